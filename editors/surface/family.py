"""A family of smooth, monotone tables.

Each step up the ladder has a frontier: the occupancy, at each time and in each market, beyond
which it is charged. Frontiers rise as arrival nears and fall as the market strengthens, and no
market goes below the lowest price that the report shows for it. A shape is a vector of low-order
corrections to a neutral guess, which centres the ladder on filling the hotel evenly.
"""

import numpy as np
from numpy.typing import NDArray

from ...engine.arrays import Floats
from ...engine.model.axes import Axes
from ...engine.model.bands import spans_between
from ...engine.model.report import ENOUGH_VISITS, Counts
lazy from .levels import fill_levels, make_monotone

type Edges = tuple[int, ...]


def _centres(edges: Edges) -> Floats:
    return np.array([(first + last) / 2 / edges[-1] for first, last in spans_between(edges)])


def _weakest_first(by_group: Counts, markets: int) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """Order the markets by the benchmark's mean level, weakest first.

    `by_group` has its visits by [group of markets, level]. The result is the group at each place in
    that order, and the place of each market.
    """
    means = by_group @ np.arange(by_group.shape[1]) / np.maximum(by_group.sum(axis=1), 1)
    listed = np.arange(markets)
    group = listed * len(by_group) // markets
    order = np.lexsort((-listed if means[0] > means[-1] else listed, means[group]))
    return group[order], order.argsort()


class Family:
    def __init__(
        self, axes: Axes, benchmark: Counts, edges: tuple[Edges, Edges] | None = None
    ) -> None:
        """Set the family up on the table's own bands, or on other `edges`.

        `edges` holds those of time and those of occupancy. With it, each market's frontiers may
        also bend on their own.
        """
        time_edges, occupancy_edges = edges or (axes.time_edges, axes.occupancy_edges)
        markets, prices = len(axes.markets), np.array(axes.prices)
        steps = (prices[1:] + prices[:-1]) / 2
        # Each runs from -1 to 1, and is shaped [time band, market, step].
        self._time, self._market, self._step = time, market, step = np.meshgrid(
            2 * _centres(time_edges) - 1,
            np.linspace(-1, 1, markets) if markets > 1 else np.zeros(1),
            2 * (steps - prices[0]) / (prices[-1] - prices[0]) - 1,
            indexing="ij",
        )
        one, bow = np.ones_like(time), 1.5 * market**2 - 1
        # A weight is how large that correction could plausibly be: in occupancy for those that
        # move all the frontiers, and as a logarithm for those that stretch the gaps between them.
        moves: tuple[Floats, ...] = (
            0.27 * one,
            0.18 * time,
            0.15 * (1.5 * time**2 - 0.5),
            0.05 * (2.5 * time**3 - 1.5 * time),
            0.18 * market,
            0.09 * market * time,
            0.05 * bow,
            0.05 * bow * time,
        )
        stretches: tuple[Floats, ...] = (
            0.9 * one,
            0.9 * time,
            0.36 * market,
            0.36 * step,
            0.18 * step**2,
            0.18 * step * time,
        )
        for own in np.eye(markets)[:, None, :, None] if edges and markets > 1 else ():
            moves += (0.1 * own * one, 0.06 * own * time)
            stretches += (0.3 * own * one, 0.15 * own * step)
        self._ranked = not edges
        self._moves = np.reshape(moves, (len(moves), -1))
        self._stretches = np.reshape(stretches, (len(stretches), -1))
        self._occupancy = _centres(occupancy_edges)
        groups = axes.region_shape[2]
        by_market = benchmark.reshape(-1, groups, axes.levels).sum(axis=0)
        lowest = (by_market.cumsum(axis=1) >= ENOUGH_VISITS).argmax(axis=1)
        group, self._place = _weakest_first(by_market, markets)
        self._lowest, self._top = lowest[group], axes.levels - 1
        # Where markets share a region, the report shows only the weakest one's lowest price.
        # How fast it rises through the others is then one more number to fit.
        self._rise = (
            (np.arange(markets) - (group[:, None] == group).argmax(axis=1))
            * axes.levels
            / (3 * markets)
        )
        self.size = 1 + len(moves) + len(stretches) + (groups < markets)

    def tables(self, shapes: Floats) -> NDArray[np.uint8]:
        """Give the table for each row of `shapes`, by [row, time, occupancy, market]."""
        size, moves = (len(shapes), *self._time.shape), 1 + len(self._moves)
        move = (shapes[:, 1:moves] @ self._moves).reshape(size)
        stretch = np.exp(shapes[:, moves : moves + len(self._stretches)] @ self._stretches).reshape(
            size
        )
        # Frontiers may close like a fan toward arrival, or open.
        fan = 1 - np.tanh(0.3 + 1.1 * shapes[:, 0])[:, None, None, None] * self._time
        offset = move - 0.05 * self._market + 0.2 * stretch * self._step
        frontiers = (self._time + 1) / 2 + fan * offset
        make_monotone(frontiers, self._ranked)
        lowest = np.rint(self._lowest + self._rise * np.maximum(1 + shapes[:, -1:], 0))
        lowest = np.maximum.accumulate(np.minimum(lowest, self._top), axis=1).astype(np.uint8)
        tables, times, markets, _ = size
        levels = np.empty((tables, times, self._occupancy.size, markets), np.uint8)
        fill_levels(frontiers, self._occupancy, lowest, self._place, levels)
        return levels
