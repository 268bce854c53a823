"""Search for a benchmark that is a few rectangles away from a known table."""

from random import Random
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...engine.arrays import Floats
from ...engine.model.axes import Table, inversions
from ...engine.model.change_rules import Rules
from .anneal import SHIFT, anneal, distance, paint
from .sketch import Sketch

Rows = NDArray[np.int64]
NO_ROWS: Rows = np.zeros((0, SHIFT + 1), np.int64)
BARRED = 1e3
USUAL_WORK = 12_000
"""A search makes all of its moves on a hotel with up to this many states and cells."""


class Prices(NamedTuple):
    """What each feature of a set of rectangles adds to the loss, in units of mismatch."""

    rectangle: float
    inner_edge: float
    overlap: float
    inversion: float
    island: float
    """This is paid for a span of time or occupancy that reaches neither end of its axis."""


class Found(NamedTuple):
    rows: Rows
    table: Table
    loss: float
    miss: float
    """The distance that the sketch predicts between the table and the benchmark."""


class Search:
    def __init__(
        self,
        sketch: Sketch,
        target: Floats,
        rules: Rules,
        base: Table,
        prices: Prices,
        costs: Floats,
        focus: Floats,
        weight: float = 1.0,
    ) -> None:
        """Set up a search for rectangles on `base` that make the sketch show `target`.

        A table's loss is `weight` times its distance from the target, plus the `prices` of its
        rectangles, plus `costs[time, occupancy, market, level]` for each cell. New rectangles are
        drawn around cells in proportion to `focus[time, occupancy, market]`.
        """
        self._sketch, self._target = sketch, target
        self._weight = float(weight)  # a whole number would have numba compile `anneal` again
        self._axes, self._focus = rules.axes, (focus + 0.1 * focus.mean()).ravel().cumsum()
        levels, (low, high) = np.arange(rules.axes.levels), rules.bounds
        costs = costs + BARRED * ((levels < low[..., None]) | (levels > high[..., None]))
        self._terms = (np.array(base), costs, inversions(rules.start), np.array(prices))

    def at(self, rows: Rows) -> Found:
        """Give the table that these rectangles make, with its loss."""
        axes = self._axes
        table = np.empty(axes.shape, np.uint8)
        cost = paint(rows, len(rows), self._terms, np.empty(axes.shape, np.int64), table)
        miss = distance(self._sketch.shares(table), self._target, axes.levels)
        return Found(rows, axes.table(table.tobytes()), cost + self._weight * miss, miss)

    def improve(self, rows: Rows, most: int, moves: int, heat: float, rng: Random) -> Found:
        """Anneal from `rows` to at most `most` rectangles. A large hotel gets fewer moves."""
        sketch, mesh = self._sketch, self._sketch.mesh
        work = self._axes.cells + (mesh.bins.size + sketch.counts.size // 4) * bool(self._weight)
        moves = max(int(moves * min(1, USUAL_WORK / work)), 200)
        best = np.zeros((most, SHIFT + 1), np.int64)
        best[: len(rows)] = rows[:most]
        places = (mesh.rows, mesh.columns, mesh.first_bins)
        count, _ = anneal(
            sketch.model,
            (*places, self._target, self._focus, sketch.books, sketch.counts),
            self._terms,
            self._weight,
            heat * (1 - np.arange(moves) / moves * 0.85) ** 2,
            np.array([rng.getrandbits(64)], np.uint64),
            best,
            min(len(rows), most),
        )
        return self.at(best[:count])
