"""The bootstrap, which works each metric out again on blocks of episodes drawn at random."""

from functools import cached_property

import numpy as np

from ..engine.arrays import Floats, Ints
from .intervals import resampling
from .metrics import METRICS, PER_EPISODE, Totals
from .tally import Tally


class Bootstrap:
    """Every policy gets the same resamples, so that differences between policies are paired."""

    def __init__(self, tally: Tally, seed: int) -> None:
        self._tally, self._seed = tally, seed

    def metrics(self, policy: int) -> dict[str, Floats]:
        """Give each metric that comes from totals, by [resample]. Policy 0 is the benchmark."""
        tally, benchmark = self._tally, self._benchmark_visits
        totals = Totals(
            sums=dict(zip(PER_EPISODE, self._total(tally.sums[:, policy]).T, strict=True)),
            visits=self._total_days(tally.visits[:, policy]) if policy else benchmark,
            benchmark_visits=benchmark,
            answers=self._total_days(tally.answers[:, policy]) if policy else benchmark,
            levels_apart=self._total(tally.levels_apart[:, policy]),
        )
        return {key: m.from_totals(totals) for key, m in METRICS.items() if m.from_totals}

    @cached_property
    def _weights(self) -> Floats:
        return resampling(self._seed, len(self._tally.sums))

    @cached_property
    def _benchmark_visits(self) -> Floats:
        return self._total_days(self._tally.visits[:, 0])

    def _total(self, by_block: Floats | Ints) -> Floats:
        """Add up the blocks that each resample drew, turning [block, …] into [resample, …]."""
        return np.tensordot(self._weights, by_block.astype(np.float64), 1)

    def _total_days(self, by_block: Ints) -> Floats:
        """Do as `_total` does, but skip the prices that a region never saw, which are most."""
        seen, totals = by_block.any(axis=0), np.zeros((len(self._weights), *by_block.shape[1:]))
        totals[:, seen] = self._total(by_block[:, seen])
        return totals
