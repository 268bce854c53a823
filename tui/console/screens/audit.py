"""The dialog that confirms the audit."""

from rich.text import Text
from textual.app import ComposeResult
from textual.widgets import OptionList, Static

from ....engine.text import plural
from ....sessions.session import Choice
from ....sessions.summary import author
from ..snapshot import Snapshot
from .base import Dialog


class AuditDialog(Dialog[Choice]):
    """Answers with the table to audit. The first option is the one that `audit` would take."""

    heading = "Audit"

    def __init__(self, snapshot: Snapshot, selected: int) -> None:
        super().__init__()
        self._snapshot = snapshot
        self._options = self._offers(selected)

    def _offers(self, selected: int) -> list[tuple[Choice, Text]]:
        snapshot, current = self._snapshot, self._snapshot.current
        if snapshot.conditions.goal == "revenue":
            title = f"Audit your current table, with its {plural(snapshot.changes, 'change')}"
            return [(current, Text(title, "bold"))]
        from_grid = snapshot.conditions.from_grid
        if selected == current and not (from_grid and selected):
            title = "The selector's choice, which is your current table"
            return [("selector", self._option(title, current))]
        tidied = ", rid of any new inversion or untested change" if from_grid else ""
        options: list[tuple[Choice, Text]] = [
            ("selector", self._option(f"The selector's choice{tidied}", selected)),
            (current, self._option(f"Your current table{', as it is' * from_grid}", current)),
        ]
        return options[::-1] if snapshot.chosen_by_hand else options

    def _option(self, title: str, candidate: int) -> Text:
        entry = self._snapshot.past[candidate]
        by = f"by {author(entry)}" if candidate else "the start table"
        return Text.assemble(
            (title, "bold"), f"\n  #{candidate}, {by}, training mismatch {entry.mismatch:.3f}"
        )

    def content(self) -> ComposeResult:
        conditions = self._snapshot.conditions
        test = f"meets {conditions.held_out_episodes:,} episodes that no editor has seen"
        if conditions.goal == "revenue":
            test = "is priced on all the weeks, including those that were held back from you"
        yield Static(
            Text.assemble(
                ("\nThis is final. ", "bold"),
                f"The table that you choose is locked, and {test}. "
                "After that the session takes no more patches.",
            )
        )
        yield OptionList(*(text for _, text in self._options), compact=True)

    def on_mount(self) -> None:
        self.query_one(OptionList).highlighted = 0
        choose = [("↑↓", "Choose")] if self._options[1:] else []
        self.show_keys(*choose, ("enter", "Lock and audit"), ("close", "Not yet"))

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        if self.roomy:
            self.leave(self._options[event.option_index][0])
