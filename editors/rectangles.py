"""Draw patches of one rectangle, either at random or where the report suggests."""

from collections.abc import Callable
from itertools import accumulate
from random import Random

import numpy as np

from ..engine.model.axes import Axes
from ..engine.model.bands import Span
from ..engine.model.change_rules import Rules
from ..engine.model.patch import Edit, Patch, shift_cells
from ..engine.model.report import ENOUGH_VISITS
from .view import Candidate

REDRAWS = 20
TO_TABLE_EDGE = 0.1
TO_REGION_EDGE = 0.4
PART_WAY = 0.3
"""How often a suggestion moves only part of the way to the price that the region lacks."""


def _between(low: int, high: int, rng: Random) -> int:
    return low + int(rng.random() * (high - low + 1))


def _any_span(size: int, rng: Random) -> Span:
    """Draw a span of bands, so that each of the axis's spans is as likely as any other."""
    first = _between(0, size, rng)
    second = (first + _between(1, size, rng)) % (size + 1)
    return (first, second - 1) if first < second else (second, first - 1)


def _span_around(band: int, region: Span, size: int, rng: Random) -> Span:
    """Draw a span around a band. Each end is the table's edge, the region's, or inside it."""
    ends = []
    for edge, outer in zip(region, (0, size - 1), strict=True):
        chance = rng.random()
        if chance < TO_TABLE_EDGE:
            ends.append(outer)
        elif chance < TO_TABLE_EDGE + TO_REGION_EDGE:
            ends.append(edge)
        else:
            ends.append(_between(min(band, edge), max(band, edge), rng))
    return ends[0], ends[1]


def random_rectangle(parent: Candidate, axes: Axes, rng: Random) -> Patch:
    """Pick a random rectangle, and move its prices up or down by one or two levels.

    If all its prices are already at one end of the ladder, they move toward the other.
    """
    time, occupancy, market = (_any_span(size, rng) for size in axes.shape)
    top = axes.levels - 1
    shift = min(_between(1, 2, rng), top) * (1 if rng.random() < 0.5 else -1)
    block = parent.table[
        time[0] : time[1] + 1, occupancy[0] : occupancy[1] + 1, market[0] : market[1] + 1
    ]
    if block.tobytes().count(top if shift > 0 else 0) == block.size:
        shift = -shift
    return Patch((Edit(time=time, occupancy=occupancy, market=market, shift=shift),))


class Suggestions:
    """Rectangles that move cells from a price that a region overuses toward one that it lacks."""

    def __init__(self, parent: Candidate, axes: Axes) -> None:
        self.parent, self._axes = parent, axes
        report = parent.report
        visits = np.minimum(report.counts.sum(axis=1), report.benchmark.sum(axis=1))
        excess = report.excess * (visits >= ENOUGH_VISITS)[:, None]
        surplus = np.maximum(excess, 0)
        self._lack = (surplus - excess).tolist()
        movable = surplus * (surplus > excess).any(axis=1, keepdims=True)
        self._weights = movable.ravel().cumsum().tolist()
        self._cells: dict[int, list[int]] = {}

    def draw(self, rng: Random) -> Patch:
        axes = self._axes
        if not self._weights[-1]:
            return random_rectangle(self.parent, axes, rng)
        (choice,) = rng.choices(range(len(self._weights)), cum_weights=self._weights)
        number, over = divmod(choice, axes.levels)
        lack = list(accumulate(self._lack[number]))
        (under,) = rng.choices(range(axes.levels), cum_weights=lack)
        if choice not in self._cells:
            charging = (axes.region_of == number) & (self.parent.table == over)
            self._cells[choice] = charging.ravel().nonzero()[0].tolist()
        if not self._cells[choice]:  # only a shuffled report names a price that is not there
            self._cells[choice] = (axes.region_of == number).ravel().nonzero()[0].tolist()
        rest, m = divmod(rng.choice(self._cells[choice]), axes.shape[2])
        t, o = divmod(rest, axes.shape[1])
        region = axes.regions[number]
        time, occupancy, market = (
            _span_around(*where, rng)
            for where in zip((t, o, m), region.spans, axes.shape, strict=True)
        )
        shift = under - over
        if rng.random() < PART_WAY:
            shift = _between(1, abs(shift), rng) * (1 if shift > 0 else -1)
        if self.parent.table.item(t, o, m) == (axes.levels - 1 if shift > 0 else 0):
            return random_rectangle(self.parent, axes, rng)
        prices = axes.price_labels
        return Patch(
            (Edit(time=time, occupancy=occupancy, market=market, shift=shift),),
            f"{region.name}: too much {prices[over]}, too little {prices[under]}",
        )


def within_rules(draw: Callable[[], Patch], parent: Candidate, rules: Rules) -> Patch:
    """Draw patches until one obeys the rules. If none does, return the last, to be refused."""
    patch, cells = draw(), parent.table.tobytes()
    for _ in range(REDRAWS if rules.binding else 0):
        if not rules.breach(rules.axes.table(shift_cells(cells, patch.edits, rules.axes))):
            break
        patch = draw()
    return patch
