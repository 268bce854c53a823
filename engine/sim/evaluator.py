"""Evaluate many tables on the same episodes, quickly."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from ..model.axes import Table
from ..model.report import Counts, Report, mismatch
from . import moves
from .draws import Stream
from .simulator import Guests, Simulator

MOVES_BYTES = 450_000_000
"""The most that worked-out moves may take. Episodes that do not fit are played directly."""

DIRECT_EVALUATIONS = 8
"""Working out moves costs dozens of direct evaluations, so a short session never does it."""

Count = Callable[[Table, NDArray[np.int64], Counts], None]
"""Evaluates a table into its visits per cell, and its counts."""


class Evaluator:
    """Table in, report out, on the training or the selection episodes. For one thread at a time."""

    def __init__(self, simulator: Simulator, seed: int, stream: Stream, episodes: int) -> None:
        self._simulator = simulator
        chunks = simulator.chunks(range(episodes))
        self._direct = [simulator.guests(seed, stream, chunk) for chunk in chunks]
        self._moves: Count | None = None
        self._evaluations = 0
        self._prepared = False
        self.benchmark = simulator.by_region(simulator.visits(simulator.benchmark, self._direct))
        self.benchmark.flags.writeable = False

    def prepare(self) -> None:
        """Work out the moves now, so that no later evaluation has to."""
        if self._prepared:
            return
        self._prepared = True
        simulator = self._simulator
        axes = simulator.axes
        if _stride(simulator) * len(axes.markets) > 2**16:
            return
        room = MOVES_BYTES // _bytes_per_episode(simulator)
        chunks, self._direct = self._direct, []
        fitting = []
        for guests in chunks:
            episodes = np.arange(guests.market.shape[1])
            if room > 0:
                fitting.append(guests.take(episodes[:room]))
            if room < episodes.size:
                self._direct.append(guests.take(episodes[max(room, 0) :]))
            room -= episodes.size
        if fitting:
            self._moves = _worked_out(simulator, fitting)

    def count(self, table: Table) -> tuple[Counts, NDArray[np.int64]]:
        """The table's visits per [region, level], and per cell."""
        self._evaluations += 1
        if self._evaluations > DIRECT_EVALUATIONS:
            self.prepare()
        counts = np.zeros(self.benchmark.shape, np.int64)
        traffic = np.zeros(table.shape, np.int64)
        if self._moves:
            self._moves(table, traffic, counts)
        if self._direct:
            visits = self._simulator.visits(self._simulator.policy(table), self._direct)
            counts += self._simulator.by_region(visits)
            traffic += visits.sum(axis=3)
        return counts, traffic

    def report(self, table: Table) -> Report:
        counts, traffic = self.count(table)
        return Report(counts, self.benchmark, mismatch(counts, self.benchmark), traffic)


def _stride(simulator: Simulator) -> int:
    return simulator.axes.rooms + (1 if simulator.scenario.fixed_rival else simulator.most_demand)


def _pair_type(simulator: Simulator) -> np.dtype[np.unsignedinteger]:
    """The narrowest that holds both hotels' demand, since the cache limits long horizons."""
    most = simulator.most_demand
    return np.dtype(np.uint8 if most < 2**4 else np.uint16 if most < 2**8 else np.uint32)


def _bytes_per_episode(simulator: Simulator) -> int:
    axes, side = simulator.axes, simulator.axes.levels + 1
    if not simulator.scenario.fixed_rival:
        return axes.days * side * side * _pair_type(simulator).itemsize
    expected = axes.rooms * simulator.model.cancellations[..., 0].max(axis=1)
    return 2 * int((side + 1 + expected + 6 * np.sqrt(expected) + 4 * (expected > 0)).sum())


def _worked_out(simulator: Simulator, chunks: list[Guests]) -> Count:
    axes, stride = simulator.axes, _stride(simulator)
    market, draws, opening = Guests.joined(chunks)
    # Alike episodes post the same prices, so side by side they read the same cache lines.
    luck = draws[: axes.days // 2].sum(axis=(0, 2), dtype=np.uint64)
    order = np.lexsort((luck, market.sum(axis=0, dtype=np.int64) * 4 // axes.days))
    market, draws, opening = Guests(market, draws, opening).take(order)
    side, episodes, model = axes.levels + 1, order.size, simulator.model
    bases = market * np.uint16(stride)
    sold_out = axes.levels * episodes * (1 if simulator.scenario.fixed_rival else side)
    frame = tuple(
        moves.MoveBands(
            region_of=axes.region_of,
            time_edges=np.array(axes.time_edges, np.int64),
            occupancy_edges=np.array(axes.occupancy_edges, np.int64),
            offsets=np.full(len(axes.markets) * stride, sold_out, np.uint32),
            tally=np.empty(len(axes.markets) * stride, np.uint32),
        )
    )
    if simulator.scenario.fixed_rival:
        demand = np.empty((axes.days, side, episodes), np.uint16)
        moves.fill_solo_demand(tuple(model), market, draws, demand)
        first_step, steps = _cancellation_steps(simulator, market, draws)
        work = np.empty((2, episodes), np.uint16)
        alone = (frame, opening, bases, demand, first_step, steps, work)
        return lambda table, visits, counts: moves.count_solo_moves(table, *alone, visits, counts)
    demands = np.empty((axes.days, side, side, episodes), _pair_type(simulator))
    moves.fill_moves(tuple(model), market, draws, demands)
    rival = simulator.benchmark.levels.take(np.arange(stride), axis=2, mode="clip")
    offsets = rival.reshape(axes.days, -1) * np.uint32(episodes)
    drifts = np.diff(bases, axis=0, append=bases[-1:])  # one down wraps round, as the sums do
    states, drawn = np.empty((2, episodes), np.uint16), np.empty(episodes, demands.dtype)
    both = (frame, bases[0], drifts, offsets, demands, states, drawn)
    return lambda table, visits, counts: moves.count_moves(table, *both, visits, counts)


def _cancellation_steps(
    simulator: Simulator, market: NDArray[np.uint8], draws: NDArray[np.uint32]
) -> tuple[NDArray[np.int64], NDArray[np.uint16]]:
    chance = (simulator.model.cancellations, simulator.axes.rooms, market, draws)
    most = np.empty(market.shape, np.int64)
    moves.fill_most_cancelled(*chance, most)
    first_step = np.concatenate(([0], most.max(axis=1).cumsum()))
    steps = np.full((first_step[-1], market.shape[1]), 2**16 - 1, np.uint16)
    moves.fill_steps(*chance, most, first_step, steps)
    return first_step, steps
