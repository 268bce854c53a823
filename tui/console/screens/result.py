"""The audit: the dialog that confirms it, and its result."""

from collections.abc import Callable, Sequence
from typing import ClassVar

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import BindingType
from textual.containers import VerticalScroll
from textual.widgets import OptionList, Static

from ....audit.conclusion import Conclusion
from ....audit.result import METRICS
from ....sessions.summary import assumed_text, author
from ...render.result import ResultView
from ..host import LeaveSession
from ..snapshot import Snapshot
from ..widgets.key_bar import KeyBar
from .base import Dialog, Page, bindings_for

_READING = (
    "Every table met the same guests, whom no editor had seen. Ranges are 95% intervals. The "
    "projection gives each region the benchmark's mean price. The reference gives each cell its "
    "median price, so it is about as close as a table on these bands can come. Distances run "
    "from 0, for the same prices, to 2, for no price in common."
)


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


class ResultScreen(Page[None]):
    PLACE = "result"
    BINDINGS: ClassVar[list[BindingType]] = bindings_for(PLACE)

    def __init__(
        self,
        snapshot: Snapshot,
        conclusion: Conclusion,
        *,
        export: Callable[[], object],
        replay: Callable[[], object],
    ) -> None:
        super().__init__()
        self._snapshot, self._conclusion = snapshot, conclusion
        self._export, self._replay = export, replay

    def compose(self) -> ComposeResult:
        snapshot = self._snapshot
        about = (
            f" · {snapshot.conditions.scenario} · candidate {snapshot.current} · {snapshot.spent}"
        )
        yield Static(Text.assemble(("Audit result", "bold"), about), classes="title")
        with VerticalScroll(classes="page"):
            yield Static(ResultView(self._conclusion))
            yield Static(Text(assumed_text(snapshot.conditions), "dim"))
        yield KeyBar()

    def on_mount(self) -> None:
        back = ("close", "Table")
        self.show_keys(("↑↓", "Scroll"), "export", "replay", back, "sessions", "help", "quit")

    def help_text(self) -> Sequence[str]:
        metrics = "\n".join(f"{metric.title}: {metric.meaning}." for metric in METRICS.values())
        return [_READING, metrics]

    def action_export(self) -> None:
        self._export()

    def action_replay(self) -> None:
        self._replay()

    def action_sessions(self) -> None:
        self.post_message(LeaveSession())
