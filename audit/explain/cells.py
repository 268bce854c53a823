"""Split the gap in revenue between a table and the benchmark exactly over the table's cells.

Let R(t) be an episode's revenue per room if the hotel follows the table before day t, and the
benchmark from then on. R(0) is the benchmark's revenue and R(days) is the table's, so

    gap = sum over t of R(t + 1) - R(t)

Each term belongs to the cell that the table was in on day t.
"""

import numpy as np

from ...engine.arrays import Floats, Ints
from ...engine.model.axes import Axes
from ...engine.sim.draws import Stream
from ...engine.sim.episodes import Guests, Policy, Trace
from ...engine.sim.simulator import Simulator
from ..intervals import of_sums
from .explanation import RegionGap

CHUNK_DAYS = 1_000_000
"""Chunks here are larger than the simulator's own, since each costs several calls for each day."""


def cells_on(day: int, trace: Trace, axes: Axes) -> Ints:
    """Return the cell that each episode is in on this day, as an index into the flattened table.

    The index is -1 for a hotel that is full, and for every episode once the last day is over.
    """
    if day == axes.days:
        return np.full(trace.sold.shape[1], -1)
    sold = trace.sold[day]
    bands = axes.time_band[day] * axes.shape[1] + axes.occupancy_band.take(sold, mode="clip")
    return np.where(sold < axes.rooms, bands * axes.shape[2] + trace.market[day], -1)


def split_gap(simulator: Simulator, seed: int, policy: Policy) -> tuple[Floats, list[RegionGap]]:
    """Return each cell's mean part of the held-out gap, and each region's with its interval."""
    axes, episodes = simulator.axes, simulator.scenario.episodes.held_out
    cells, (sums, squares) = np.zeros(axes.cells), np.zeros((2, len(axes.regions)))
    # An episode needs a number for each region, so with very many regions a chunk must be smaller.
    days = CHUNK_DAYS * axes.days // max(axes.days, len(axes.regions))
    for guests in simulator.guests_in_chunks(seed, Stream.HELD_OUT, range(episodes), days):
        by_region = _add_chunk(simulator, policy, guests, cells)
        sums, squares = sums + by_region.sum(axis=0), squares + (by_region**2).sum(axis=0)
    regions = []
    for region, total, square in zip(axes.regions, sums.tolist(), squares.tolist(), strict=True):
        gap = of_sums(total, square, episodes)
        regions.append(RegionGap(gap.value, gap.low, gap.high, region.name))
    return cells.reshape(axes.shape) / episodes, regions


def _add_chunk(simulator: Simulator, policy: Policy, guests: Guests, cells: Floats) -> Floats:
    """Add these episodes' parts to the flat array `cells`, and return them by [episode, region].

    The terms for a run of days in one cell add up to R at its end less R at its start. So R is only
    worked out when an episode leaves a cell, and not even then if the table posted the benchmark's
    level on all those days.
    """
    axes, benchmark = simulator.axes, simulator.benchmark
    on_entering = simulator.play(benchmark, guests).revenue
    trace = simulator.blank_trace(guests)
    by_region = np.zeros((on_entering.size, len(axes.regions)))
    differed = np.zeros(on_entering.size, np.bool_)
    next_cell = cells_on(0, trace, axes)
    for day in range(axes.days):
        simulator.play_day(policy, guests, trace, day)
        differed |= trace.level[day] != benchmark.levels[day, trace.market[day], trace.sold[day]]
        cell, next_cell = next_cell, cells_on(day + 1, trace, axes)
        (leaving,) = (differed & (cell != next_cell)).nonzero()
        rest = simulator.revenue_from(day + 1, benchmark, guests, trace, leaving)
        on_leaving = trace.revenue[leaving] + rest
        parts = (on_leaving - on_entering[leaving]) / axes.rooms
        np.add.at(cells, cell[leaving], parts)
        by_region[leaving, axes.region_of.ravel()[cell[leaving]]] += parts
        on_entering[leaving], differed[leaving] = on_leaving, False
    return by_region
