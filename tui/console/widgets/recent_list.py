"""The list of recent sessions on the start screen."""

from datetime import datetime
from pathlib import Path

from rich.cells import set_cell_size
from rich.text import Text
from textual.widgets.option_list import Option

from ....engine.text import one_line
from ..host import Host
from .paging import ChangingList
lazy from ....sessions.store.recent import RecentSession, describe_recent, recent_paths


def _when(time: float | None) -> str:
    return f"{datetime.fromtimestamp(time):%d %b %H:%M}" if time else ""


class RecentList(ChangingList):
    def __init__(self) -> None:
        super().__init__(Option("Looking…", disabled=True), id="recent", compact=True)
        self.can_focus = False
        self._sessions: list[RecentSession] = []
        self.marked: list[Path] = []
        """The sessions that the user has marked for comparing."""
        self._listing = 0

    @property
    def chosen(self) -> Path | None:
        index = self.highlighted if self._sessions else None
        return None if index is None else self._sessions[index].path

    def stop_listing(self) -> None:
        self._listing += 1

    def list_again(self, host: Host) -> None:
        """Each file is a job of its own, so that starting a session never waits for the list."""
        self._listing = listing = self._listing + 1

        def read(paths: list[Path], found: list[RecentSession]) -> None:
            if listing != self._listing:
                return
            if found or not paths:
                self._sessions = found
                self._show()
            if paths:
                host.later(
                    lambda: describe_recent(paths[0]),
                    lambda recent: read(paths[1:], [*found, recent]),
                )

        # The lambda leaves the lazy import, which loads NumPy, to the worker's thread.
        host.later(lambda: recent_paths(), lambda paths: read(paths, []))

    def toggle_mark(self) -> None:
        if path := self.chosen:
            others = [other for other in self.marked if other != path]
            self.marked = others if path in self.marked else [*others, path]
            self._show()

    def _show(self) -> None:
        highlighted = self.highlighted or 0
        rows = [
            Text.assemble(
                "● " if recent.path in self.marked else "  ",
                (set_cell_size(one_line(recent.path.stem, 21), 22), "bold"),
                f"{_when(recent.time):<14}{recent.about}",
            )
            for recent in self._sessions
        ]
        self.set_options(rows or [Option("None yet.", disabled=True)])
        self.can_focus = bool(rows)
        self.highlighted = min(highlighted, len(rows) - 1) if rows else None
