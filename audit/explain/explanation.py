"""What `explain` finds. Money is RevPAR on the held-out episodes."""

from typing import TypeAlias

from msgspec import Struct

from ...engine.model.patch import Edit
from ..result import Interval

FIXES = 5
MOST_FIXES = 50

Figures: TypeAlias = dict[str, float | None]


class Gain(Struct, frozen=True):
    """A rectangle, and what it earns."""

    edit: Edit
    text: str
    gain: Interval


class RegionGap(Interval, frozen=True):
    name: str


class MarketFigures(Struct, frozen=True):
    """RevPAR, occupancy, ADR and the share of nights sold out, by the market that they start in."""

    name: str
    table: Figures
    start: Figures
    benchmark: Figures


class Stress(Struct, frozen=True):
    name: str
    gap: Interval
    versus_start: Interval


class Explanation(Struct, frozen=True, kw_only=True):
    gap: float
    cells: list[list[list[float]]]
    """By time, occupancy and market. They add up to the gap."""
    regions: list[RegionGap]
    reference_table: list[list[list[int]]]
    benchmark_met: list[list[list[bool]]]
    """Elsewhere the reference has the start table's level."""
    rule: str
    markets: list[MarketFigures]
    pace: dict[str, list[list[float | None]]]
    """Mean rooms on the books by day, with one more for the end, and market."""
    changes: list[Gain]
    """From a start grid, each against the table without it. Empty if there are very many."""
    fixes: list[Gain]
    """Each on top of those before."""
    stress: list[Stress]
