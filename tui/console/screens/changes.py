"""The repair as a list of changes, and the question before cell traffic is switched on."""

from collections.abc import Sequence
from typing import ClassVar

from rich.table import Table
from rich.text import Text
from textual.app import ComposeResult
from textual.binding import BindingType
from textual.widgets import OptionList, Static

from ....engine.model.changes import Change
from ....engine.text import plain, plural
from ....sessions.effects import MOST_WEIGHED, Effect
from ..snapshot import Snapshot
from .base import Dialog, bindings_for


def _row(found: Effect) -> Table:
    row = Table.grid(padding=(0, 1))
    row.add_column(width=7, justify="right")
    row.add_column()
    row.add_row(Text(found.words, "bold"), Text(plain(found.change.text)))
    return row


class ChangesDialog(Dialog[tuple[Change, bool]]):
    """Answers with a change, and whether to drop it or only to select its cells."""

    PLACE = "changes"
    BINDINGS: ClassVar[list[BindingType]] = bindings_for(PLACE)
    LARGE = True

    def __init__(self, snapshot: Snapshot, effects: Sequence[Effect]) -> None:
        super().__init__()
        self._snapshot, self._effects = snapshot, effects[: 5 * MOST_WEIGHED]
        self.heading = f"{plural(len(effects), 'change')} from the start table"

    def content(self) -> ComposeResult:
        about = "Each has what it does for mismatch; ≈ marks an estimate. Below 0 is good."
        rules = plain(self._snapshot.rules.words)
        yield Static(Text(f"{about} {rules}" if self._effects else rules or "None yet.", "italic"))
        yield OptionList(*map(_row, self._effects), compact=True)

    def on_mount(self) -> None:
        self.query_one(OptionList).highlighted = 0 if self._effects else None
        drop = [] if self._snapshot.locked else [("drop", "Drop")]
        keys = [("↑↓", "Move"), ("enter", "Show in the table"), *drop]
        self.show_keys(*(keys if self._effects else []), "close")

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        self.leave((self._effects[event.option_index].change, False))

    def action_drop(self) -> None:
        index = self.query_one(OptionList).highlighted
        if index is not None and not self._snapshot.locked:
            self.leave((self._effects[index].change, True))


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
