"""What the sections of a likeness report are made from."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from ....audit.conclusion import Conclusion
from ....audit.explain.explanation import Explanation, Gain
from ....audit.words import benchmark_revpar
from ....engine.arrays import Mask
from ....engine.model.axes import Axes, Table
from ....engine.model.changes import Change, place_words
from ..blocks import Cell
from ..figures import Figure, Unit
from ..grids import GridCell, money_shades
from .units import metric_unit


@dataclass(frozen=True, eq=False, kw_only=True)
class Repair:
    """A session as it stands, whether or not it is audited."""

    scenario: str
    axes: Axes
    start: Table
    table: Table
    untested: Mask
    """The cells that no held-out episode met. Before the audit, it marks none."""
    from_grid: bool
    changes: Sequence[Change]
    """The changes from the user's grid. There are none if the session did not start from one."""
    notes: Sequence[str]
    """Who edited the table, under what rules, and how the grid was read."""
    curve: Sequence[tuple[int, float]]
    """The lowest training mismatch so far, at each evaluation that lowered it."""
    evaluations: int
    conclusion: Conclusion | None


def start_name(conclusion: Conclusion) -> str:
    return "your grid" if conclusion.from_grid else "the start table"


def unit_of(key: str, conclusion: Conclusion) -> Unit:
    """A metric's unit. Money has no currency here, since the report's subtitle names it once."""
    return metric_unit(key, benchmark_revpar(conclusion.result))


@dataclass(frozen=True, eq=False)
class Why:
    """An audit together with its explanation."""

    conclusion: Conclusion
    found: Explanation

    @cached_property
    def cells(self) -> NDArray[np.float64]:
        """The RevPAR that each cell won or lost against the benchmark."""
        return np.array(self.found.cells)

    @cached_property
    def shades(self) -> NDArray[np.int64]:
        return money_shades(self.cells)

    @cached_property
    def reference(self) -> Table:
        """The benchmark's usual price in each cell."""
        return np.array(self.found.reference_table, np.uint8)

    @cached_property
    def per_room(self) -> Unit:
        return unit_of("gap", self.conclusion)

    def a_year(self, revpar: float) -> Figure:
        unit = Unit(signed=True, currency=self.conclusion.axes.currency, digits=2)
        return unit(self.conclusion.yearly(revpar))

    def gain_rows(self, gains: Sequence[Gain]) -> list[list[Cell]]:
        """For each change, its number and words, and what it earns per room and in a year."""
        return [
            [f"{number}. {each.text}", self.per_room(each.gain), self.a_year(each.gain.value)]
            for number, each in enumerate(gains, 1)
        ]

    def cell_row(self, cell: GridCell) -> list[Cell]:
        """A cell's place, our price, the benchmark's, and its money per room and in a year."""
        axes, (time, band, market), gap = self.conclusion.axes, cell, float(self.cells[cell])
        theirs = axes.price_words(self.reference[cell])
        if gap and self.reference[cell] == self.conclusion.table[cell]:
            theirs = f"mostly {theirs}"  # the benchmark's price can vary within one cell
        return [
            place_words(((time, time), (band, band), (market, market)), axes),
            axes.price_words(self.conclusion.table[cell]),
            theirs if self.found.benchmark_met[time][band][market] else "never there",
            self.per_room(gap),
            self.a_year(gap),
        ]

    def cell_words(self, cell: GridCell) -> str:
        place, ours, theirs, per_room, a_year = self.cell_row(cell)
        money = f"{per_room} per room, about {a_year} a year" if self.cells[cell] else "no money"
        return f"{place}\nYours {ours} · benchmark {theirs} · {money}"
