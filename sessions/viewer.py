"""Turn a session's saved candidates into the `View` that an editor is given."""

from collections.abc import Callable, Iterator, Sequence
from typing import overload

import numpy as np

from ..editors.view import Candidate, Step
from ..engine.model.report import Counts, Report
from .store.archive import Archive, Decision, Entry
from .store.ranking import is_better


def derangement(size: int, chance: Callable[[str, int], int]) -> list[int]:
    """Return a seeded order of the regions, in which none keeps its place."""
    cycle = sorted(range(size), key=lambda region: chance("shuffle", region))
    following = dict(zip(cycle, cycle[1:] + cycle[:1], strict=True))
    return [following[region] for region in range(size)]


class Viewer:
    """Makes an editor's views. For the placebo, it gives each region another region's row."""

    def __init__(self, archive: Archive, order: Sequence[int] | None = None) -> None:
        self._archive = archive
        self._order = np.array(order) if order else None
        self._benchmark = self._arrange(archive.benchmark)
        self._parent: Candidate | None = None

    def _arrange(self, counts: Counts) -> Counts:
        if self._order is None:
            return counts
        return np.ndarray(counts.shape, np.int64, counts[self._order].tobytes())

    def candidate(self, number: int) -> Candidate:
        archive = self._archive
        entry = archive.candidates[number]
        if entry.gain:
            rejected = entry.digest in archive.barred
            return Candidate(number, archive.table(number), None, rejected, entry.gain)
        counts = self._arrange(np.ndarray(self._benchmark.shape, np.int64, entry.counts))
        visits = entry.traffic or archive.late_traffic.get(number)
        traffic = np.ndarray(archive.axes.shape, np.int64, visits) if visits else None
        report = Report(counts, self._benchmark, entry.mismatch, traffic)
        return Candidate(number, archive.table(number), report, entry.digest in archive.barred)

    def step(self, entry: Entry) -> Step:
        parent = self._parent  # runs of steps share a parent
        if parent is None or parent.id != entry.parent:
            parent = self._parent = self.candidate(entry.parent)
        candidate = None if entry.id is None else self.candidate(entry.id)
        kept = self.kept(entry)
        return Step(entry.who, parent, entry.patch, candidate, entry.refusal, kept, entry.memo)

    def kept(self, entry: Entry) -> bool:
        archive = self._archive
        if not entry.watched:
            return archive.decisions.get(entry.id) is Decision.ACCEPTED
        allowed = entry.id is not None and entry.digest not in archive.barred
        return allowed and is_better(entry, archive.candidates[entry.parent])

    def history(self, entries: list[Entry]) -> Sequence[Step]:
        """Return the steps that `entries` holds now. Each is built only when it is read."""
        return _History(entries, len(entries), self.step)


class _History(Sequence[Step]):
    def __init__(self, entries: list[Entry], size: int, step: Callable[[Entry], Step]) -> None:
        self._entries, self._size, self._step = entries, size, step

    def __len__(self) -> int:
        return self._size

    def __iter__(self) -> Iterator[Step]:
        return (self[index] for index in range(self._size))

    @overload
    def __getitem__(self, index: int) -> Step: ...
    @overload
    def __getitem__(self, index: slice) -> Sequence[Step]: ...
    def __getitem__(self, index: int | slice) -> Step | Sequence[Step]:
        if isinstance(index, slice):
            return tuple(self[at] for at in range(self._size)[index])
        return self._step(self._entries[range(self._size)[index]])
