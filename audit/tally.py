"""Play tables on the held-out episodes, and sum up what they did in blocks of episodes."""

import os
import threading
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

import numpy as np
from numpy import uint64
from numpy.typing import NDArray

from ..engine.arrays import Floats, Mask
from ..engine.jit import Array, in_place_kernel
from ..engine.model.axes import Table
from ..engine.model.bands import split
from ..engine.sim.draws import Stream
from ..engine.sim.simulator import Simulator
from .metrics import PER_EPISODE, Episodes
from .progress import Progress

BLOCKS = 200
TABLES_AT_ONCE = 8


class Tally(NamedTuple):
    """Sums over each block of episodes. Policy 0 is the benchmark, and the tables follow it."""

    sums: Floats
    """The per-episode metrics, by [block, policy, metric], in the order of PER_EPISODE."""
    squares: Floats
    """The squares of their paired differences, by [block, policy, earlier policy, metric].

    Where the two policies are the same, it holds the squares of the values themselves.
    """
    visits: NDArray[np.int64]
    """The selling days in each policy's own episodes, by [block, policy, region, level]."""
    answers: NDArray[np.int64]
    """The levels that each table would have charged on the benchmark's days, shaped as `visits`."""
    levels_apart: NDArray[np.int64]
    """How far those levels are from the benchmark's, by [block, policy]."""


@in_place_kernel
def _count_days(
    bands: tuple[Array, Array, Array],
    tables: Array,
    block_of: Array,
    traces: tuple[Array, Array, Array],
    days_at: Array,
    visited: Array,
    tally: tuple[Array, Array, Array],
) -> None:
    """Count each selling day of some episodes, into `days_at`, `visited` and the tally.

    `traces` has the market by [day, episode], and the rooms sold and the level charged by
    [policy, day, episode]. `days_at` is by [episode, policy, level], and `visited` by
    [policy, time band, occupancy band, market].
    """
    time_band, occupancy_band, region_of = bands
    market, sold, level = traces
    visits, answers, levels_apart = tally
    policies, days, episodes = level.shape
    for day in range(days):
        time = uint64(time_band[day])
        for policy in range(uint64(policies)):
            states, rooms_sold, levels = market[day], sold[policy, day], level[policy, day]
            for episode in range(uint64(episodes)):
                before, state, posted = rooms_sold[episode], states[episode], levels[episode]
                if before == occupancy_band.size:
                    continue  # the hotel is full today, but a cancellation may open it again
                block, band = uint64(block_of[episode]), uint64(occupancy_band[before])
                region = uint64(region_of[time, band, state])
                days_at[episode, policy, posted] += 1
                visits[block, policy, region, posted] += 1
                visited[policy, time, band, state] = True
                if policy == 0:
                    for other in range(uint64(1), uint64(policies)):
                        answer = tables[other - uint64(1), time, band, state]
                        answers[block, other, region, answer] += 1
                        levels_apart[block, other] += abs(np.int64(answer) - np.int64(posted))


@in_place_kernel
def _add_values(values: Array, block_of: Array, sums: Array, squares: Array) -> None:
    """Add `values[episode, policy, metric]` one episode at a time, so no sum depends on chunks."""
    episodes, policies, metrics = values.shape
    for episode in range(episodes):
        block = block_of[episode]
        for policy in range(policies):
            for metric in range(metrics):
                value = values[episode, policy, metric]
                sums[block, policy, metric] += value
                squares[block, policy, policy, metric] += value * value
                for other in range(policy):
                    apart = value - values[episode, other, metric]
                    squares[block, policy, other, metric] += apart**2


def play_held_out(
    simulator: Simulator,
    seed: int,
    tables: Sequence[Table],
    progress: Progress | None = None,
    threads: int | None = None,
    each: Floats | None = None,
) -> tuple[Tally, Mask]:
    """Give the tally, and which cells each policy visited.

    If `each` is given, it is filled with the values by [episode, policy, metric], and only as many
    episodes are played as it has room for.
    """
    axes = simulator.axes
    episodes = simulator.scenario.episodes.held_out if each is None else len(each)
    blocks = split(episodes, min(BLOCKS, episodes))
    policies = [simulator.benchmark, *map(simulator.policy, tables)]
    size = (len(blocks), len(policies))
    tally = Tally(
        np.zeros((*size, len(PER_EPISODE))),
        np.zeros((*size, len(policies), len(PER_EPISODE))),
        np.zeros((*size, len(axes.regions), axes.levels), np.int64),
        np.zeros((*size, len(axes.regions), axes.levels), np.int64),
        np.zeros(size, np.int64),
    )
    bands = (axes.time_band, axes.occupancy_band, axes.region_of)
    stacked, abandoned = np.stack(tables), threading.Event()

    def play_chunk(chunk: range, visited: Mask) -> None:
        # Its arrays are freed before the next chunk's are made, which then reuse their pages.
        guests = simulator.guests(seed, Stream.HELD_OUT, chunk)
        traces = [simulator.play(policy, guests) for policy in policies]
        sold, level = np.stack([t.sold for t in traces]), np.stack([t.level for t in traces])
        block_of = np.arange(chunk.start, chunk.stop) * len(blocks) // episodes
        days_at = np.zeros((len(chunk), len(policies), axes.levels), np.int64)
        counts = (tally.visits, tally.answers, tally.levels_apart)
        _count_days(
            bands, stacked, block_of, (guests.market, sold, level), days_at, visited, counts
        )
        revenue = np.stack([trace.revenue for trace in traces], axis=1)
        played = Episodes(axes.rooms, revenue, sold[:, -1].T, days_at)
        values = np.empty((len(chunk), len(policies), len(PER_EPISODE)))
        for column, formula in enumerate(PER_EPISODE.values()):
            values[..., column] = formula(played)
        _add_values(values, block_of, tally.sums, tally.squares)
        if each is not None:
            each[chunk.start : chunk.stop] = values

    def play(part: range) -> Mask:
        visited = np.zeros((len(policies), *axes.shape), np.bool_)
        for chunk in simulator.chunks(part):
            if not abandoned.is_set():
                play_chunk(chunk, visited)
        return visited

    # A part is a run of whole blocks, so no two threads add to the same sums.
    threads = threads or os.process_cpu_count() or 1
    count = min(len(blocks), len(simulator.chunks(range(episodes))) // 2 + 2)
    parts = [range(blocks[a][0], blocks[b][1] + 1) for a, b in split(len(blocks), count)]
    visited = np.zeros((len(policies), *axes.shape), np.bool_)
    with ThreadPoolExecutor(threads) as pool:
        try:
            for part, seen in zip(parts, pool.map(play, parts), strict=True):
                visited |= seen
                if progress:
                    progress(part.stop, episodes)
        finally:
            abandoned.set()
    return tally, visited


def per_episode(
    simulator: Simulator, seed: int, tables: Sequence[Table], episodes: int
) -> dict[str, Floats]:
    """Give each per-episode metric by [episode, policy], on the first held-out episodes."""
    parts: list[Floats] = []
    for first in range(0, len(tables), TABLES_AT_ONCE):
        some = tables[first : first + TABLES_AT_ONCE]
        each = np.empty((episodes, len(some) + 1, len(PER_EPISODE)))
        play_held_out(simulator, seed, some, each=each)
        parts.append(each[:, 1:] if parts else each)
    return dict(zip(PER_EPISODE, np.moveaxis(np.concatenate(parts, axis=1), 2, 0), strict=True))
