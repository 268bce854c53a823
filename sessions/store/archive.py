"""The archive: every candidate and refusal. It knows no scenario and no seed."""

import hashlib
import math
from array import array
from enum import StrEnum

from msgspec import Struct

from ...editors.base import Exchange
from ...engine.model.axes import Axes, Table
from ...engine.model.money import Money
from ...engine.model.patch import Patch, shift_cells
from ...engine.model.report import Counts
from .events import Origin, Turn


def digest(cells: bytes) -> str:
    return hashlib.blake2b(cells, digest_size=8).hexdigest()


def pack(visits: list[int]) -> bytes:
    return array("q", visits).tobytes()


class Anchor(Struct, frozen=True, gc=False):
    """The table that editors carry on from. Each turn and each decision sets a new anchor."""

    serial: int
    candidate: int


class Decision(StrEnum):
    """What the operator decided about a candidate."""

    ACCEPTED = "accepted"
    REJECTED = "rejected"
    EDITED = "edited"


class Entry(Struct, frozen=True, eq=False, gc=False, kw_only=True):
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
    mismatch: float = math.inf
    gain: Money | None = None
    loss: float = math.inf
    """What candidates are ranked by, the lowest first. A refusal is worse than any candidate."""
    digest: str = ""
    counts: bytes = b""
    traffic: bytes | None = None

    @property
    def watched(self) -> bool:
        return self.turn is not None and self.turn.budget is not None


class Archive:
    """A session's candidates and refusals. Its lists only ever grow, so a screen may share them."""

    def __init__(self, axes: Axes, benchmark: Counts, start: Entry, cells: bytes) -> None:
        self.axes, self.benchmark = axes, benchmark
        self.candidates = [start]
        self.entries: list[Entry] = []
        """Every proposal, refused ones included."""
        self.decisions: dict[int | None, Decision] = {}
        self.barred: set[str] = set()
        """The digests of rejected tables."""
        self.late_traffic: dict[int, bytes] = {}
        """The cell traffic of candidates that were made before it was switched on, by their ids."""
        self._cells = {0: cells}

    def rejected(self, candidate: int) -> bool:
        return self.candidates[candidate].digest in self.barred

    def remember(self, candidate: int, table: Table) -> None:
        """Keep a candidate's table, so that `table` need not rebuild it from its patches."""
        self._cells[candidate] = table.tobytes()

    def table(self, candidate: int) -> Table:
        """Return a candidate's table, which is rebuilt from its patches when it is first needed."""
        chain = []
        while (cells := self._cells.get(candidate)) is None:
            chain.append(candidate)
            candidate = self.candidates[candidate].parent
        for candidate in reversed(chain):
            patch = self.candidates[candidate].patch
            assert patch
            cells = self._cells[candidate] = shift_cells(cells, patch.edits, self.axes)
        return self.axes.table(cells)
