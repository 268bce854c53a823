"""The archive: every candidate and refusal. It knows no scenario and no seed."""

import hashlib
from array import array
from collections.abc import Callable, Iterator, Sequence
from typing import overload

import numpy as np
from msgspec import Struct

from ...editors.base import Exchange
from ...editors.view import Candidate, Step
from ...engine.model.axes import Axes, Table
from ...engine.model.patch import Patch, shift_cells
from ...engine.model.report import Counts, Report
from .events import Origin, Turn


def digest(cells: bytes) -> str:
    return hashlib.blake2b(cells, digest_size=8).hexdigest()


def pack(visits: list[int]) -> bytes:
    return array("q", visits).tobytes()


class Anchor(Struct, frozen=True, gc=False):
    """Where editors carry on from. Each turn and each operator's decision sets a new one."""

    serial: int
    candidate: int


class Entry(Struct, eq=False, gc=False):
    """A candidate, or a refused proposal, which has no id. Candidate 0 is the start table."""

    id: int | None
    parent: int
    who: str
    origin: Origin
    time: float
    patch: Patch | None
    anchor: Anchor
    turn: Turn | None = None
    restart: int = 0
    step: int = 0
    memo: tuple[float, ...] = ()
    exchange: Exchange | None = None
    refusal: str = ""
    mismatch: float = 2.0
    digest: str = ""
    counts: bytes = b""
    traffic: bytes | None = None
    cells: bytes | None = None
    """The table, once something has needed it."""
    decision: str = ""

    @property
    def rank(self) -> tuple[float, int, int, int]:
        """Best first, then earliest, however concurrent replies happened to arrive."""
        return self.mismatch, self.anchor.serial, self.step, self.restart

    @property
    def watched(self) -> bool:
        return self.turn is not None and self.turn.budget is not None


class Archive:
    def __init__(self, axes: Axes, benchmark: Counts, start: Entry) -> None:
        self.axes, self.benchmark = axes, benchmark
        self.candidates = [start]
        self.entries: list[Entry] = []
        """Every proposal, refused ones included."""
        self.barred: set[str] = set()
        """The digests of rejected tables."""

    def rejected(self, candidate: int) -> bool:
        return self.candidates[candidate].digest in self.barred

    def table(self, candidate: int) -> Table:
        entry = self.candidates[candidate]
        chain = []
        while (cells := entry.cells) is None:
            chain.append(entry)
            entry = self.candidates[entry.parent]
        for entry in reversed(chain):
            assert entry.patch
            cells = entry.cells = shift_cells(cells, entry.patch.edits, self.axes)
        return self.axes.table(cells)


class Viewer:
    """Shows the archive to an editor: truly, or with the regions' rows in another order."""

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
        counts = self._arrange(np.ndarray(self._benchmark.shape, np.int64, entry.counts))
        traffic = np.ndarray(archive.axes.shape, np.int64, entry.traffic) if entry.traffic else None
        report = Report(counts, self._benchmark, entry.mismatch, traffic)
        return Candidate(number, archive.table(number), report, entry.digest in archive.barred)

    def step(self, entry: Entry) -> Step:
        parent = self._parent  # runs of steps share a parent
        if parent is None or parent.id != entry.parent:
            parent = self._parent = self.candidate(entry.parent)
        candidate = None if entry.id is None else self.candidate(entry.id)
        better = entry.mismatch < parent.report.mismatch and not (candidate and candidate.rejected)
        kept = better if entry.watched else entry.decision == "accepted"
        return Step(entry.who, parent, entry.patch, candidate, entry.refusal, kept, entry.memo)

    def history(self, entries: list[Entry]) -> Sequence[Step]:
        """The steps of `entries` as it is now. Each is built only when it is read."""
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
