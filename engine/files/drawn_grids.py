"""Approved grids as hotels write them, drawn from a seed: the benchmarks of `blind-grid`."""

from enum import Enum, auto

import numpy as np

from ..model.axes import Axes
from ..model.grid import Grid
from ..sim.draws import Stream, whole_numbers


class Kind(Enum):
    OCCUPANCY = auto()
    """A base per market, and three steps by occupancy."""
    RISING = auto()
    """Two steps by occupancy, and two up toward arrival."""
    DISCOUNTS = auto()
    """Two steps by occupancy, an early-bird cut, and a last-minute cut when empty."""


def drawn_kind(seed: int) -> Kind:
    return Kind(whole_numbers(seed, Stream.GRID)(1, len(Kind)))


def drawn_grid(seed: int, axes: Axes) -> Grid:
    """For three markets and seven prices. Its steps are at tenths of the days and of the rooms."""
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
    return Grid(
        tuple(-(-band * axes.days // 10) for band in range(10)),
        tuple(-(-band * axes.rooms // 10) for band in range(10)),
        tuple(tuple(map(tuple, band)) for band in levels.clip(0, axes.levels - 1).tolist()),
    )
