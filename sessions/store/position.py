"""Where a session stands in its archive: the current table, and the way back and forward."""

from .archive import Anchor, Archive, Decision, Entry
from .events import Decided
from .ranking import is_better, rank


class Position:
    def __init__(self, archive: Archive) -> None:
        self._archive = archive
        self.anchor = archive.candidates[0].anchor
        self.current = 0
        self.pending: int | None = None
        """A stepped proposal that awaits the operator."""
        self.undo: list[int] = []
        self.redo: list[int] = []

    def hand_parent(self, *, editing: bool) -> int:
        """Return the candidate that a typed patch builds on.

        An edited proposal keeps its parent.
        """
        if editing and self.pending is not None:
            return self._archive.candidates[self.pending].parent
        return self.current

    def add(self, candidate: int, entry: Entry, *, accepted: bool) -> None:
        if entry.watched:
            self._follow_best(candidate, entry)
            return
        decisions = self._archive.decisions
        if entry.origin == "both" and self.pending is not None:
            decisions[self.pending] = Decision.EDITED
        if accepted:
            decisions[candidate] = Decision.ACCEPTED
            self._move(candidate)
        self.settle()
        if entry.turn:
            self.pending = candidate

    def _follow_best(self, candidate: int, entry: Entry) -> None:
        best = self._archive.candidates[self.current]
        if is_better(best, entry) or self._archive.rejected(candidate):
            return
        if self.current != self.anchor.candidate:
            self.current = candidate if rank(entry) < rank(best) else self.current
        elif is_better(entry, best):
            self._move(candidate)  # one undo goes back over the whole run

    def decide(self, event: Decided) -> None:
        archive = self._archive
        if event.action == "reject":
            archive.decisions[event.candidate] = Decision.REJECTED
            archive.barred.add(archive.candidates[event.candidate].digest)
        elif event.action == "undo":
            self.redo.append(self.current)
            self.current = self.undo.pop()
        elif event.action == "redo":
            self.undo.append(self.current)
            self.current = self.redo.pop()
        else:
            if event.action == "accept":
                archive.decisions[event.candidate] = Decision.ACCEPTED
            self._move(event.candidate)
        self.settle()

    def _move(self, candidate: int) -> None:
        self.undo.append(self.current)
        self.redo.clear()
        self.current = candidate

    def settle(self) -> None:
        """Have editors carry on from the current table. If it was rejected, it no longer is."""
        self._archive.barred.discard(self._archive.candidates[self.current].digest)
        self.anchor = Anchor(self.anchor.serial + 1, self.current)
        self.pending = None
