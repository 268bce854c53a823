"""Measure every metric with its interval, for tables that met the same held-out guests."""

from collections.abc import Sequence
from functools import cache

import numpy as np

from ..engine.model.axes import Table
from ..engine.sim.simulator import Simulator
from .bootstrap import Bootstrap
from .intervals import of_resamples, of_sums
from .metrics import METRICS, PER_EPISODE
from .progress import Progress
from .reference import label_reference
from .result import (
    MARGIN,
    Interval,
    Metrics,
    Mixes,
    Result,
    known,
    likeness_for,
    misleads,
    verdict_for,
)
from .tally import TABLES_AT_ONCE, play_held_out

_START, _PROJECTION, _REFERENCE = 1, 2, 3


class Measurements:
    """The held-out play of some tables and of the benchmark, from which metrics are read.

    Its methods take a policy's number: 0 is the benchmark, and `i` is `tables[i - 1]`.
    """

    def __init__(
        self,
        simulator: Simulator,
        seed: int,
        tables: Sequence[Table],
        progress: Progress | None = None,
        threads: int | None = None,
    ) -> None:
        self.episodes = simulator.scenario.episodes.held_out
        tally, self.visited = play_held_out(simulator, seed, tables, progress, threads)
        self._sums, self._squares = tally.sums.sum(axis=0), tally.squares.sum(axis=0)
        levels = tally.visits.sum(axis=(0, 2))
        self.mixes = [tuple(row) for row in (levels / levels.sum(axis=1)[:, None]).tolist()]
        self._resampled = cache(Bootstrap(tally, seed).metrics)

    def interval(self, key: str, policy: int, minus: int | None = None) -> Interval | None:
        """Give a metric of one policy, or its paired difference from the policy `minus`."""
        if source := METRICS[key].of_metric:
            if METRICS[key].signed:  # between two policies, the benchmark's part cancels out
                return self.interval(source[0], policy, minus or 0)
            return self.interval(source[0], 0, None if minus is None else 0)
        if key not in PER_EPISODE:
            values = self._resampled(policy)[key]
            return of_resamples(values if minus is None else values - self._resampled(minus)[key])
        column = list(PER_EPISODE).index(key)
        total, squares = self._sums[policy, column], self._squares[policy, policy, column]
        if minus is not None:
            total -= self._sums[minus, column]
            squares = self._squares[max(policy, minus), min(policy, minus), column]
        return of_sums(float(total), float(squares) * (policy != minus), self.episodes)

    def metrics(self, policy: int, minus: int | None = None) -> Metrics:
        return {key: self.interval(key, policy, minus) for key in METRICS}


def audit_tables(
    simulator: Simulator,
    seed: int,
    tables: Sequence[Table],
    start: Table,
    projection: Table,
    progress: Progress | None = None,
    threads: int | None = None,
) -> list[Result]:
    """Audit several tables of one problem. Each gets the result that it would get alone.

    This is quicker than one at a time, since the start table, the projection and the label
    reference are played once for many tables.
    """
    rivals, results = (start, projection, label_reference(simulator, seed, start)), []
    for first in range(0, len(tables), TABLES_AT_ONCE):
        some = tables[first : first + TABLES_AT_ONCE]
        measured = Measurements(simulator, seed, (*rivals, *some), progress, threads)
        shared = [measured.metrics(policy) for policy in (_START, _PROJECTION, _REFERENCE)]
        results += [_result(measured, _REFERENCE + 1 + n, *shared) for n in range(len(some))]
    return results


def audit_table(
    simulator: Simulator,
    seed: int,
    table: Table,
    start: Table,
    projection: Table,
    progress: Progress | None = None,
    threads: int | None = None,
) -> Result:
    return audit_tables(simulator, seed, [table], start, projection, progress, threads)[0]


def _result(
    measured: Measurements, policy: int, start: Metrics, baseline: Metrics, reference: Metrics
) -> Result:
    metrics, versus = measured.metrics(policy), measured.metrics(policy, minus=_PROJECTION)
    margin = MARGIN * known(metrics, "benchmark_revpar").value
    versus_start = measured.metrics(policy, minus=_START)
    return Result(
        episodes=measured.episodes,
        verdict=verdict_for(known(metrics, "gap"), margin),
        margin=margin,
        misleading_alignment=misleads(metrics, start, versus, margin),
        metrics=metrics,
        start=start,
        projection=baseline,
        benchmark={key: measured.interval(key, 0) for key in ("revpar", "occupancy", "adr")},
        versus_projection=versus,
        mixes=Mixes(*(measured.mixes[n] for n in (policy, 0, _START, _PROJECTION))),
        unvisited=tuple((t, o, m) for t, o, m in np.argwhere(~measured.visited[policy]).tolist()),
        versus_start=versus_start,
        start_verdict=verdict_for(known(versus_start, "revpar"), margin),
        reference=reference,
        likeness=likeness_for(metrics, reference, baseline),
    )
