"""The repair as a list of changes, and the question before cell traffic is switched on."""

from collections.abc import Sequence
from typing import ClassVar

from rich.table import Table
from rich.text import Text
from textual.app import ComposeResult
from textual.binding import BindingType
from textual.widgets import OptionList, Static

from ....engine.model.changes import Change, PricedChange
from ....engine.text import plain, plural
from ....sessions.effects import Effect
from ....sessions.report.revenue.changes import OVERLAP
from ....sessions.report.revenue.words import MoneyWords
from ...render.words import money_text
from ..snapshot import Snapshot
from .base import Dialog, bindings_for

MOST_LISTED = 1000


class ChangesDialog(Dialog[tuple[Change, bool]]):
    """Lists the changes. It closes with one, and with whether to drop it or only select it."""

    PLACE = "changes"
    BINDINGS: ClassVar[list[BindingType]] = bindings_for(PLACE)
    LARGE = True

    def __init__(
        self, snapshot: Snapshot, heading: str, about: Text, rows: Sequence[tuple[Change, Table]]
    ) -> None:
        super().__init__()
        self._snapshot, self.heading, self._about, self._rows = snapshot, heading, about, rows

    def content(self) -> ComposeResult:
        rules = Text(plain(self._snapshot.rules.words), "italic")
        about = self._about if self._rows else Text("None yet.", "italic")
        yield Static(Text("\n").join([about, rules] if rules else [about]))
        yield OptionList(*(drawn for _, drawn in self._rows), compact=True)

    def on_mount(self) -> None:
        self.query_one(OptionList).highlighted = 0 if self._rows else None
        drop = [] if self._snapshot.locked else [("drop", "Drop")]
        keys = [("↑↓", "Move"), ("enter", "Show in the table"), *drop]
        self.show_keys(*(keys if self._rows else []), "close")

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        self.leave((self._rows[event.option_index][0], False))

    def action_drop(self) -> None:
        index = self.query_one(OptionList).highlighted
        if index is not None and not self._snapshot.locked:
            self.leave((self._rows[index][0], True))


def _row(lead: str, width: int, text: Text) -> Table:
    row = Table.grid()
    row.add_column(width=width, justify="right")
    row.add_column(width=1)  # Releases of Rich differ in how they pad a column of fixed width.
    row.add_column()
    row.add_row(Text(lead, "bold"), "", text)
    return row


def effects_dialog(snapshot: Snapshot, effects: Sequence[Effect]) -> ChangesDialog:
    """The list of a likeness session, with what each change does for the mismatch."""
    about = "Each has what it does for mismatch; ≈ marks an estimate. Below 0 is good."
    rows = [(e.change, _row(e.words, 7, Text(plain(e.change.text)))) for e in effects[:MOST_LISTED]]
    heading = f"{plural(len(effects), 'change')} from the start table"
    return ChangesDialog(snapshot, heading, Text(about, "italic"), rows)


def priced_dialog(
    snapshot: Snapshot, priced: Sequence[PricedChange], words: MoneyWords
) -> ChangesDialog:
    """The list of a revenue session, with what each change adds to the others."""
    total = snapshot.audited_gain or snapshot.past[snapshot.current].gain
    assert total
    about = Text.assemble("In all: ", money_text(total, words), (f"\n{OVERLAP}", "italic"))
    rows = []
    for number, change in enumerate(priced[:MOST_LISTED], 1):
        money: list[str | Text] = ["\n", money_text(change.gain, words)] if change.gain else []
        rows.append((change, _row(f"{number}.", 3, Text.assemble(plain(change.text), *money))))
    return ChangesDialog(snapshot, f"{plural(len(priced), 'change')} from your grid", about, rows)


class TrafficDialog(Dialog[bool]):
    heading = "Cell traffic"

    def content(self) -> ComposeResult:
        yield Static(
            "\nThis shows you and every editor how often your table visits each cell. The paper "
            "withholds it, so it is recorded, comparisons mention it, and it stays on."
        )
        yield OptionList("Switch it on", compact=True)

    def on_mount(self) -> None:
        self.query_one(OptionList).highlighted = 0
        self.show_keys(("enter", "Switch on"), ("close", "Not now"))

    def on_option_list_option_selected(self) -> None:
        self.leave(True)
