"""Evaluate many tables on the same episodes, quickly."""

import numpy as np

from ..arrays import Ints
from ..model.axes import Table
from ..model.report import Counts, Report
from .draws import Stream
from .episodes import Guests
from .mismatch import mismatch
from .move_cache import MoveCache
from .simulator import Simulator

MOVES_BYTES = 450_000_000
"""The most memory that a cache of moves may take. Episodes that do not fit are played directly."""

DIRECT_EVALUATIONS = 8
"""So many tables are played directly before the cache is filled.

Filling it costs as much as dozens of direct evaluations, so a short session is better off without.
"""


class Evaluator:
    """Counts the prices that tables post on one fixed set of episodes.

    The results are the same with and without the cache of moves. Only one thread may use an
    evaluator at a time.
    """

    def __init__(self, simulator: Simulator, seed: int, stream: Stream, episodes: int) -> None:
        self._simulator = simulator
        self._uncached = list(simulator.guests_in_chunks(seed, stream, range(episodes)))
        self._cache: MoveCache | None = None
        self._evaluations = 0
        self._prepared = False
        self.benchmark = simulator.by_region(simulator.visits(simulator.benchmark, self._uncached))
        """The benchmark's own visits on these episodes, shaped [region, level]."""
        self.benchmark.flags.writeable = False

    def prepare(self) -> None:
        """Fill the cache of moves now, so that no later evaluation has to wait for it."""
        if self._prepared:
            return
        self._prepared = True
        cache = self._simulator.empty_move_cache()
        if cache.usable and (room := MOVES_BYTES // cache.bytes_per_episode):
            fitting, self._uncached = _split_after(room, self._uncached)
            cache.fill(Guests.joined(fitting))
            self._cache = cache

    def count(self, table: Table) -> tuple[Counts, Ints]:
        """Return the table's visits by [region, level], and its visits to each of its cells."""
        self._evaluations += 1
        if self._evaluations > DIRECT_EVALUATIONS:
            self.prepare()
        counts = np.zeros(self.benchmark.shape, np.int64)
        traffic = np.zeros(table.shape, np.int64)
        if self._cache:
            self._cache.count(table, traffic, counts)
        if self._uncached:
            visits = self._simulator.visits(self._simulator.policy(table), self._uncached)
            counts += self._simulator.by_region(visits)
            traffic += visits.sum(axis=3)
        return counts, traffic

    def report(self, table: Table) -> Report:
        """Return the report that compares the table's visits with the benchmark's."""
        counts, traffic = self.count(table)
        return Report(counts, self.benchmark, mismatch(counts, self.benchmark), traffic)


def _split_after(count: int, chunks: list[Guests]) -> tuple[list[Guests], list[Guests]]:
    """Split batches of guests after the first `count` episodes, cutting a batch if need be."""
    first, rest = [], []
    for guests in chunks:
        episodes = np.arange(guests.opening.size)
        if count > 0:
            first.append(guests.take(episodes[:count]))
        if count < episodes.size:
            rest.append(guests.take(episodes[max(count, 0) :]))
        count -= episodes.size
    return first, rest
