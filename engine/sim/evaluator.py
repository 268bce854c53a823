"""Evaluate many tables on the same episodes, quickly."""

import numpy as np
from numpy.typing import NDArray

from ..model.axes import Table
from ..model.report import Counts, Report, mismatch
from . import kernels
from .draws import Stream
from .simulator import Guests, Simulator

MOVES_BYTES = 450_000_000
"""The most that worked-out moves may take. Episodes that do not fit are played directly."""

DIRECT_EVALUATIONS = 8
"""Working out moves costs dozens of direct evaluations, so a short session never does it."""


class Evaluator:
    """Table in, report out, on the training or the selection episodes. For one thread at a time."""

    def __init__(self, simulator: Simulator, seed: int, stream: Stream, episodes: int) -> None:
        self._simulator = simulator
        chunks = simulator.chunks(range(episodes))
        self._direct = [simulator.guests(seed, stream, chunk) for chunk in chunks]
        self._moves: kernels.Moves | None = None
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
        stride = axes.rooms + simulator.most_demand
        if stride * len(axes.markets) > 2**16:
            return
        room = MOVES_BYTES // (axes.days * (axes.levels + 1) ** 2 * 4)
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
            self._moves = _moves(simulator, fitting, stride)

    def count(self, table: Table) -> tuple[Counts, NDArray[np.int64]]:
        """The table's visits per [region, level], and per cell."""
        self._evaluations += 1
        if self._evaluations > DIRECT_EVALUATIONS:
            self.prepare()
        counts = np.zeros(self.benchmark.shape, np.int64)
        traffic = np.zeros(table.shape, np.int64)
        if self._moves:
            kernels.count_moves(table, *self._moves, traffic, counts)
        if self._direct:
            visits = self._simulator.visits(self._simulator.policy(table), self._direct)
            counts += self._simulator.by_region(visits)
            traffic += visits.sum(axis=3)
        return counts, traffic

    def report(self, table: Table) -> Report:
        counts, traffic = self.count(table)
        return Report(counts, self.benchmark, mismatch(counts, self.benchmark), traffic)


def _moves(simulator: Simulator, chunks: list[Guests], stride: int) -> kernels.Moves:
    axes = simulator.axes
    market, draws = (np.concatenate(arrays, axis=1) for arrays in zip(*chunks, strict=True))
    # Alike episodes post the same prices, so side by side they read the same cache lines.
    luck = draws[: axes.days // 2].sum(axis=(0, 2), dtype=np.uint64)
    order = np.lexsort((luck, market.sum(axis=0, dtype=np.int64) * 4 // axes.days))
    market, draws = Guests(market, draws).take(order)
    side, episodes = axes.levels + 1, order.size
    moves = np.empty((axes.days, side, side, episodes), np.uint32)
    kernels.fill_moves(simulator.lookup, simulator.first_row, market, draws, stride, moves)
    rival = simulator.benchmark.levels.take(np.arange(stride), axis=2, mode="clip")
    return kernels.Moves(
        region_of=axes.region_of,
        time_edges=np.array(axes.time_edges, np.int64),
        occupancy_edges=np.array(axes.occupancy_edges, np.int64),
        opening=market[0] * np.uint32(stride * 0x10001),
        rival_offset=rival.reshape(axes.days, -1) * np.uint32(episodes),
        changes=moves,
        by_state=np.empty((2, len(axes.markets) * stride), np.uint32),
        by_episode=np.empty((2, episodes), np.uint32),
    )
