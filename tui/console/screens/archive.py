"""The archive: every candidate, with who proposed what."""

from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import BindingType

from ..snapshot import Snapshot
from ..widgets.archive_list import ArchiveList
from .base import Dialog, bindings_for


class ArchiveDialog(Dialog[int]):
    """Lists every candidate, and closes with the one that the operator wants to jump to."""

    PLACE = "archive"
    BINDINGS: ClassVar[list[BindingType]] = bindings_for(PLACE)
    LARGE = True
    heading = "Archive"

    def __init__(self, snapshot: Snapshot) -> None:
        super().__init__()
        self._snapshot = snapshot

    def content(self) -> ComposeResult:
        yield ArchiveList(self._snapshot.past, self._snapshot.current)

    def on_mount(self) -> None:
        jump = [] if self._snapshot.locked else [("enter", "Jump here")]
        self.show_keys(("↑↓", "Move"), *jump, ("order", "Best or newest first"), "close")

    def action_order(self) -> None:
        self.query_one(ArchiveList).reorder()

    def on_archive_list_chosen(self, event: ArchiveList.Chosen) -> None:
        if not self._snapshot.locked:
            self.leave(event.candidate)
