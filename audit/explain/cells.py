"""Split the gap exactly over the table's cells.

`R(t)` is an episode's revenue under the table before day `t`, and the benchmark from then on.
`R(t + 1) - R(t)` belongs to the cell that the table was in on day `t`.
"""

import numpy as np
from numpy.typing import NDArray

from ...engine.arrays import Floats
from ...engine.model.axes import Axes
from ...engine.sim.draws import Stream
from ...engine.sim.simulator import Guests, Policy, Simulator, Trace
from ..intervals import of_sums
from .explanation import RegionGap

CHUNK_DAYS = 1_000_000
"""Large, since each chunk makes a call for each day."""


def cells_on(day: int, trace: Trace, axes: Axes) -> NDArray[np.int64]:
    """Each episode's cell, flat, or -1 if it is full or over."""
    if day == axes.days:
        return np.full(trace.sold.shape[1], -1)
    sold = trace.sold[day]
    bands = axes.time_band[day] * axes.shape[1] + axes.occupancy_band.take(sold, mode="clip")
    return np.where(sold < axes.rooms, bands * axes.shape[2] + trace.market[day], -1)


def play_day(simulator: Simulator, policy: Policy, guests: Guests, trace: Trace, day: int) -> None:
    simulator.play_on(policy, guests._replace(market=guests.market[: day + 1]), trace, day)


def split_gap(simulator: Simulator, seed: int, policy: Policy) -> tuple[Floats, list[RegionGap]]:
    axes, episodes = simulator.axes, simulator.scenario.episodes.held_out
    cells, (sums, squares) = np.zeros(axes.cells), np.zeros((2, len(axes.regions)))
    size = CHUNK_DAYS * axes.days // max(axes.days, len(axes.regions))
    for chunk in simulator.chunks(range(episodes), size):
        guests = simulator.guests(seed, Stream.HELD_OUT, chunk)
        by_region = _add_chunk(simulator, policy, guests, cells)
        sums, squares = sums + by_region.sum(axis=0), squares + (by_region**2).sum(axis=0)
    intervals = (
        of_sums(*pair, episodes) for pair in zip(sums.tolist(), squares.tolist(), strict=True)
    )
    regions = zip(intervals, axes.regions, strict=True)
    return cells.reshape(axes.shape) / episodes, [
        RegionGap(gap.value, gap.low, gap.high, region.name) for gap, region in regions
    ]


def _add_chunk(simulator: Simulator, policy: Policy, guests: Guests, cells: Floats) -> Floats:
    """It returns the parts by [episode, region].

    A run of days in one cell needs only its two ends, and none if the two always agreed.
    """
    axes, benchmark = simulator.axes, simulator.benchmark
    value, trace = simulator.play(benchmark, guests).revenue, simulator.blank_trace(guests)
    by_region, differed = np.zeros((value.size, len(axes.regions))), np.zeros(value.size, np.bool_)
    following = cells_on(0, trace, axes)
    for day in range(axes.days):
        play_day(simulator, policy, guests, trace, day)
        differed |= trace.level[day] != benchmark.levels[day, trace.market[day], trace.sold[day]]
        cell, following = following, cells_on(day + 1, trace, axes)
        (ended,) = (differed & (cell != following)).nonzero()
        rest = simulator.revenue_from(day + 1, benchmark, guests, trace, ended)
        parts = (trace.revenue[ended] + rest - value[ended]) / axes.rooms
        np.add.at(cells, cell[ended], parts)
        by_region[ended, axes.region_of.ravel()[cell[ended]]] += parts
        value[ended], differed[ended] = trace.revenue[ended] + rest, False
    return by_region
