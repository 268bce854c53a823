"""Rate grids drawn from a seed, which are the benchmarks of `blind-grid` and `blind-irregular`.

They are made for three markets and seven prices, with steps at tenths of the days and of the rooms.
"""

from enum import Enum, auto

import numpy as np
from numpy.typing import NDArray

from ..model.axes import Axes
from ..model.grid import Grid
from ..sim.draws import Stream, whole_numbers


class Kind(Enum):
    OCCUPANCY = auto()
    """Each market has a base price, which rises in three steps as the hotel fills."""
    RISING = auto()
    """The price rises in two steps as the hotel fills, and in two more as arrival nears."""
    DISCOUNTS = auto()
    """The price rises in two steps as the hotel fills, with early-bird and last-minute cuts."""


def drawn_kind(seed: int) -> Kind:
    return Kind(whole_numbers(seed, Stream.GRID)(1, len(Kind)))


def drawn_grid(seed: int, axes: Axes) -> Grid:
    """Draw a grid of one of the usual kinds, in which prices rise with occupancy and market."""
    between = whole_numbers(seed, Stream.GRID)
    kind = Kind(between(1, len(Kind)))
    time, occupancy, market = np.indices((10, 10, 3))
    rises = np.cumsum([between(0, 1), between(0, 1), 1])
    levels = rises[market] + (occupancy >= between(2, 4)) + (occupancy >= between(5, 7))
    if kind is Kind.OCCUPANCY:
        levels += occupancy >= between(8, 9)
    elif kind is Kind.RISING:
        levels += (time >= between(3, 5)).astype(np.int64) + (time >= between(7, 9)) - 1
    else:
        late = (time >= between(7, 8)) & (occupancy <= between(3, 5))
        levels += 1 - (time <= between(1, 3)) - late * between(1, 2)
    return _as_grid(levels, axes)


def irregular_grid(seed: int, axes: Axes) -> Grid:
    """Draw a grid in which each market goes its own way.

    A market's price takes two steps along time and two along occupancy, and each pair is as likely
    to go down as up. One band of days then has a promotion, which lowers it, or an event, which
    raises it. The markets' base prices are in no order.
    """
    between = whole_numbers(seed, Stream.GRID)
    time, occupancy = np.indices((10, 10))

    def up_or_down() -> int:
        return 2 * between(0, 1) - 1

    def two_steps(bands: NDArray[np.int64]) -> NDArray[np.int64]:
        steps = (bands >= between(2, 4)).astype(np.int64) + (bands >= between(5, 8)) - 1
        return up_or_down() * steps

    markets = [between(2, 4) + two_steps(time) + two_steps(occupancy) for _ in range(3)]
    first_band = between(1, 6)
    special = (time >= first_band) & (time < first_band + between(2, 3))
    shift = up_or_down() * between(1, 2)
    return _as_grid(np.stack([levels + shift * special for levels in markets], axis=2), axes)


def _as_grid(levels: NDArray[np.int64], axes: Axes) -> Grid:
    """Turn levels by [tenth of the days, tenth of the rooms, market] into a grid on the ladder."""
    return Grid(
        tuple(-(-band * axes.days // 10) for band in range(10)),
        tuple(-(-band * axes.rooms // 10) for band in range(10)),
        tuple(tuple(map(tuple, band)) for band in levels.clip(0, axes.levels - 1).tolist()),
    )
