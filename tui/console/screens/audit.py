"""The dialog that confirms the audit."""

from rich.text import Text
from textual.app import ComposeResult
from textual.widgets import OptionList, Static

from ....sessions.summary import author
from ..snapshot import Snapshot
from .base import Dialog


class AuditDialog(Dialog[bool]):
    """Answers with whether the selector chooses."""

    heading = "Audit"

    def __init__(self, snapshot: Snapshot, selected: int) -> None:
        super().__init__()
        self._snapshot = snapshot
        self._choices = [selected, snapshot.current]
        if selected == snapshot.current and not (snapshot.conditions.from_grid and selected):
            self._choices.pop()

    def _choice(self, title: str, candidate: int) -> Text:
        entry = self._snapshot.past[candidate]
        by = f"by {author(entry)}" if candidate else "the start table"
        return Text.assemble(
            (title, "bold"), f"\n  #{candidate}, {by}, training mismatch {entry.mismatch:.3f}"
        )

    def content(self) -> ComposeResult:
        episodes = self._snapshot.conditions.held_out_episodes
        yield Static(
            Text.assemble(
                ("\nThis is final. ", "bold"),
                f"The table that you choose is locked, and meets {episodes:,} episodes that no "
                "editor has seen. After that the session takes no more patches.",
            )
        )
        titles = ["The selector's choice", "Your current table"]
        if self._snapshot.conditions.from_grid:
            titles = [
                "The selector's choice, rid of any new inversion or untested change",
                "Your current table, as it is",
            ]
        if len(self._choices) == 1:
            titles = ["The selector's choice, which is your current table"]
        yield OptionList(*map(self._choice, titles, self._choices), compact=True)

    def on_mount(self) -> None:
        self.query_one(OptionList).highlighted = 0
        choose = [("↑↓", "Choose")] if self._choices[1:] else []
        self.show_keys(*choose, ("enter", "Lock and audit"), ("close", "Not yet"))

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        if self.roomy:
            self.leave(not event.option_index)
