"""The archive: every candidate, with who proposed what."""

from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import BindingType

from ....sessions.store.state import State
from ..widgets.archive_list import ArchiveList
from .base import Dialog, bindings_for


class ArchiveDialog(Dialog[int]):
    """Answers with the candidate to jump to."""

    PLACE = "archive"
    BINDINGS: ClassVar[list[BindingType]] = bindings_for(PLACE)
    LARGE = True
    heading = "Archive"

    def __init__(self, state: State) -> None:
        super().__init__()
        self._state = state

    def content(self) -> ComposeResult:
        yield ArchiveList(self._state)

    def on_mount(self) -> None:
        jump = [] if self._state.lock else [("enter", "Jump here")]
        self.show_keys(("↑↓", "Move"), *jump, ("order", "Best or newest first"), "close")

    def action_order(self) -> None:
        self.query_one(ArchiveList).reorder()

    def on_archive_list_chosen(self, event: ArchiveList.Chosen) -> None:
        if not self._state.lock:
            self.leave(event.candidate)
