"""What `explain` finds. All money is revenue per room (RevPAR) on the held-out episodes."""

from msgspec import Struct

from ...engine.model.patch import Edit
from ..result import Interval

FIXES = 5
"""The number of fixes that are suggested unless the user asks for another."""
MOST_FIXES = 50

type Figures = dict[str, float | None]
"""A policy's `revpar`, `occupancy`, `adr` and share of nights `sold_out`, or None where unknown."""


class Gain(Struct, frozen=True):
    """A change to one rectangle of cells, its description in words, and what it earns."""

    edit: Edit
    text: str
    gain: Interval


class RegionGap(Interval, frozen=True):
    """One region's part of the gap in revenue between the table and the benchmark."""

    name: str


class MarketFigures(Struct, frozen=True):
    """How the three policies did on the nights that began in one market."""

    name: str
    table: Figures
    start: Figures
    benchmark: Figures


class Stress(Struct, frozen=True):
    """What the table earns over the benchmark, and over the start table, if demand is different."""

    name: str
    gap: Interval
    versus_start: Interval


class Explanation(Struct, frozen=True, kw_only=True):
    gap: float
    """The table's revenue less the benchmark's."""
    cells: list[list[list[float]]]
    """Each cell's part of the gap, by [time band][occupancy band][market]. They add up to it."""
    regions: list[RegionGap]
    reference_table: list[list[list[int]]]
    """The benchmark's median level in each cell, or the start table's where it never went."""
    benchmark_met: list[list[list[bool]]]
    """Whether the benchmark visited each cell."""
    rule: str
    """The benchmark's rule, in words."""
    markets: list[MarketFigures]
    pace: dict[str, list[list[float | None]]]
    """Each policy's mean rooms on the books by [day][market], with a last row for the night."""
    changes: list[Gain]
    """What each change from a start grid adds to the rest. It is empty if there are very many."""
    fixes: list[Gain]
    """Further changes that would earn more, each measured on top of those before it."""
    stress: list[Stress]
