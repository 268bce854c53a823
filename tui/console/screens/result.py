"""The audit: the dialog that confirms it, and its result."""

from typing import ClassVar

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import BindingType
from textual.containers import VerticalScroll
from textual.widgets import OptionList, Static

from ....sessions.session import Session
from ....sessions.summary import assumed_text, author, spent
from ...render.result import ResultView
from ..widgets.key_bar import KeyBar
from .base import Dialog, Page, bindings_for
from .export import ExportDialog


class AuditDialog(Dialog[int]):
    """Answers with the candidate to lock."""

    heading = "Audit"

    def __init__(self, session: Session, selected: int) -> None:
        super().__init__()
        self._session = session
        self._choices = list(dict.fromkeys((selected, session.state.current)))

    def _choice(self, title: str, candidate: int) -> Text:
        entry = self._session.state.archive.candidates[candidate]
        by = f"by {author(entry)}" if candidate else "the start table"
        return Text.assemble(
            (title, "bold"), f"\n  #{candidate}, {by}, training mismatch {entry.mismatch:.3f}"
        )

    def content(self) -> ComposeResult:
        episodes = self._session.header.scenario.episodes.held_out
        yield Static(
            Text.assemble(
                ("\nThis is final. ", "bold"),
                f"The table that you choose is locked, and meets {episodes:,} episodes that no "
                "editor has seen. After that the session takes no more patches.",
            )
        )
        titles = ["The selector's choice", "Your current table"]
        if len(self._choices) == 1:
            titles = ["The selector's choice, which is your current table"]
        yield OptionList(*map(self._choice, titles, self._choices), compact=True)

    def on_mount(self) -> None:
        self.query_one(OptionList).highlighted = 0
        choose = [("↑↓", "Choose")] * (len(self._choices) - 1)
        self.show_keys(*choose, ("enter", "Lock and audit"), ("close", "Not yet"))

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        if self.roomy:
            self.leave(self._choices[event.option_index])


class ResultScreen(Page[None]):
    PLACE = "result"
    BINDINGS: ClassVar[list[BindingType]] = bindings_for(PLACE)

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session

    def compose(self) -> ComposeResult:
        session, state = self._session, self._session.state
        assert state.result
        about = f" · {session.header.scenario.name} · candidate {state.current} · {spent(state)}"
        yield Static(Text.assemble(("Audit result", "bold"), about), classes="title")
        with VerticalScroll(classes="page"):
            yield Static(ResultView(state.result, state.table, session.axes))
            yield Static(Text(assumed_text(session), "dim"))
        yield KeyBar()

    def on_mount(self) -> None:
        back = ("close", "Table")
        self.show_keys(("↑↓", "Scroll"), "export", "replay", back, "sessions", "help", "quit")

    def action_export(self) -> None:
        self.app.push_screen(ExportDialog.of(self._session.path))

    def action_replay(self) -> None:
        self.console.replay(self._session.path)

    def action_sessions(self) -> None:
        self.console.leave_session()
