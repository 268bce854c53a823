"""Play tables on the held-out episodes, and sum up what they did in blocks of episodes."""

import os
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..engine.jit import Array, kernel
from ..engine.model.axes import Table
from ..engine.model.bands import split
from ..engine.sim.draws import Stream
from ..engine.sim.simulator import Simulator

BLOCKS = 200
TABLES_AT_ONCE = 8
PER_EPISODE = ("revpar", "occupancy", "composition")

Progress = Callable[[int, int], object]
"""Called with the work done and the work in all."""


class Tally(NamedTuple):
    """Sums per [block, policy, …]. Policy 0 is the benchmark, and the tables follow."""

    sums: NDArray[np.float64]
    """[…, PER_EPISODE]"""
    squares: NDArray[np.float64]
    """[…, other policy, PER_EPISODE]: of paired differences, and of values on the diagonal."""
    counts: NDArray[np.int64]
    """[…, region, level], in the policy's own rollouts."""
    asked: NDArray[np.int64]
    """[…, region, level], with the table asked at the benchmark's states."""
    action_gap: NDArray[np.int64]


@kernel
def _add(
    frame: tuple[Array, Array, Array],
    tables: Array,
    block_of: Array,
    market: Array,
    sold: Array,
    level: Array,
    revenue: Array,
    mix: Array,
    values: Array,
    visited: Array,
    tally: tuple[Array, Array, Array, Array, Array],
) -> None:
    """Add a chunk of traces, episode by episode, so that no sum depends on the chunks."""
    time_band, occupancy_band, region_of = frame
    sums, squares, counts, asked, action_gap = tally
    policies, days, episodes = level.shape
    rooms = occupancy_band.size
    for episode in range(episodes):
        block = block_of[episode]
        benchmark_days = 0
        for policy in range(policies):
            for index in range(mix.shape[1]):
                mix[policy, index] = 0
            open_days = 0
            for day in range(days):
                before = sold[policy, day, episode]
                if before == rooms:
                    continue  # a cancellation may open it again
                time, band, state = time_band[day], occupancy_band[before], market[day, episode]
                region, posted = region_of[time, band, state], level[policy, day, episode]
                open_days += 1
                mix[policy, posted] += 1
                counts[block, policy, region, posted] += 1
                visited[policy, time, band, state] = True
                if policy == 0:
                    for other in range(1, policies):
                        answer = tables[other - 1, time, band, state]
                        asked[block, other, region, answer] += 1
                        action_gap[block, other] += abs(np.int64(answer) - np.int64(posted))
            if policy == 0:
                benchmark_days = open_days
            distance = 0
            for index in range(mix.shape[1]):
                distance += abs(mix[policy, index] * benchmark_days - mix[0, index] * open_days)
            values[episode, policy, 0] = revenue[policy, episode] / rooms
            values[episode, policy, 1] = sold[policy, days, episode] / rooms
            values[episode, policy, 2] = distance / max(open_days * benchmark_days, 1)
            for metric in range(3):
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
    each: NDArray[np.float64] | None = None,
) -> tuple[Tally, NDArray[np.bool_]]:
    """The tally, and which cells each policy visited.

    With `each`, shaped [episode, policy, PER_EPISODE], it plays only so many, and fills that in.
    """
    axes = simulator.axes
    episodes = simulator.scenario.episodes.held_out if each is None else len(each)
    blocks = split(episodes, min(BLOCKS, episodes))
    policies = [simulator.benchmark, *map(simulator.policy, tables)]
    size = (len(blocks), len(policies))
    tally = Tally(
        np.zeros((*size, 3)),
        np.zeros((*size, len(policies), 3)),
        np.zeros((*size, len(axes.regions), axes.levels), np.int64),
        np.zeros((*size, len(axes.regions), axes.levels), np.int64),
        np.zeros(size, np.int64),
    )
    frame = (axes.time_band, axes.occupancy_band, axes.region_of)
    stacked, abandoned = np.stack(tables), threading.Event()

    def play_chunk(chunk: range, visited: NDArray[np.bool_]) -> None:
        # Its arrays are freed before the next chunk's are made, which then reuse their pages.
        guests = simulator.guests(seed, Stream.HELD_OUT, chunk)
        traces = [simulator.play(policy, guests) for policy in policies]
        sold, level = np.stack([t.sold for t in traces]), np.stack([t.level for t in traces])
        revenue = np.stack([trace.revenue for trace in traces])
        block_of = np.arange(chunk.start, chunk.stop) * len(blocks) // episodes
        mix = np.empty((len(policies), axes.levels), np.int64)
        shape = (len(chunk), len(policies), 3)
        values = np.empty(shape) if each is None else each[chunk.start : chunk.stop]
        sums = (tally.sums, tally.squares, tally.counts, tally.asked, tally.action_gap)
        _add(
            frame,
            stacked,
            block_of,
            guests.market,
            sold,
            level,
            revenue,
            mix,
            values,
            visited,
            sums,
        )

    def play(part: range) -> NDArray[np.bool_]:
        visited = np.zeros((len(policies), *axes.shape), np.bool_)
        for chunk in simulator.chunks(part):
            if not abandoned.is_set():
                play_chunk(chunk, visited)
        return visited

    # A part is a run of whole blocks, so no two threads add to the same sums.
    threads = threads or os.cpu_count() or 1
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
) -> NDArray[np.float64]:
    """[episode, policy, PER_EPISODE], on the first held-out episodes."""
    parts: list[NDArray[np.float64]] = []
    for first in range(0, len(tables), TABLES_AT_ONCE):
        some = tables[first : first + TABLES_AT_ONCE]
        each = np.empty((episodes, len(some) + 1, len(PER_EPISODE)))
        play_held_out(simulator, seed, some, each=each)
        parts.append(each[:, 1:] if parts else each)
    return np.concatenate(parts, axis=1)
