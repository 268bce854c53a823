"""Summarise groups of sessions, and test the differences between them.

`crossed.py` has the statistical model. This file arranges sessions for it, and corrects for the
number of tests.
"""

import statistics
from collections.abc import Callable, Sequence
from functools import cache

import numpy as np

from ...audit.intervals import Estimate, holm
from ...audit.metrics import METRICS
from ...audit.result import Interval, Metrics, is_misleading
from .audited import grouped
from .crossed import Scores, difference_of, mean_of
from .result import AuditedSession, Group, Pair, Spread

type Sessions = Sequence[AuditedSession]


def _bounds(key: str, audited: AuditedSession) -> tuple[float, float]:
    """Give the lowest and highest value that a metric can have."""
    return METRICS[key].bounds(len(audited.header.scenario.hotel.prices))


def _within(interval: Interval, low: float, high: float) -> Interval:
    return Interval(interval.value, max(interval.low, low), min(interval.high, high))


def _scores(values: Sequence[tuple[str, int, float]]) -> tuple[list[int], Scores]:
    """Arrange (seat, seed, value) as a table, and give the seed of each of its columns.

    An editor's sessions have no seat, so they make one row. Several values for one cell, such as
    two runs of an editor on one problem, are averaged.
    """
    seats, seeds, numbers = zip(*values, strict=True)
    row_names, rows = np.unique(seats, return_inverse=True)
    column_of = {seed: column for column, seed in enumerate(sorted(set(seeds)))}
    cells = rows, np.array([column_of[seed] for seed in seeds])
    totals, counts = np.zeros((2, len(row_names), len(column_of)))
    np.add.at(totals, cells, numbers)
    np.add.at(counts, cells, 1)
    return list(column_of), Scores.of(totals / np.where(counts, counts, np.nan))


def _metric_scores(sessions: Sessions, key: str) -> tuple[list[int], Scores] | None:
    values = [(s.seat, s.seed, found.value) for s in sessions if (found := s.result.metrics[key])]
    return _scores(values) if values else None


def _spread(scores: Scores, bounds: tuple[float, float]) -> Spread:
    by_problem, estimate = scores.problem_means.tolist(), mean_of(scores)
    mean = statistics.fmean(by_problem)
    interval = _within(estimate.interval(), *bounds) if estimate else Interval(mean, mean, mean)
    return Spread(interval, statistics.median(by_problem), min(by_problem), max(by_problem))


def summarise(sessions: Sessions) -> Group:
    """Describe the sessions of one group."""

    def spread(key: str) -> Spread | None:
        found = _metric_scores(sessions, key)
        return _spread(found[1], _bounds(key, sessions[0])) if found else None

    edits = [s.edits_per_patch for s in sessions if s.edits_per_patch is not None]
    return Group(
        who=sessions[0].who,
        sessions=len(sessions),
        evaluations=statistics.median(audited.evaluations for audited in sessions),
        misleading=sum(is_misleading(audited.result) for audited in sessions),
        metrics={key: spread(key) for key in METRICS},
        problems=len({audited.seed for audited in sessions}),
        failed=sum(audited.status == "failed" for audited in sessions),
        active_seconds=statistics.median(audited.active_seconds for audited in sessions),
        tokens=statistics.median(audited.tokens for audited in sessions),
        seats=list(dict.fromkeys(audited.seat for audited in sessions if audited.seat)),
        edits_per_patch=statistics.fmean(edits) if edits else None,
    )


def summarise_reference(sessions: Sessions) -> dict[str, Spread | None]:
    """Describe the label reference, which has one result for each problem."""
    by_seed: dict[int, Metrics] = {
        same[0].seed: same[0].result.reference or {}
        for same in grouped(sessions, lambda audited: audited.seed)
    }

    def spread(key: str) -> Spread | None:
        values = [("", seed, found.value) for seed, m in by_seed.items() if (found := m.get(key))]
        return _spread(_scores(values)[1], _bounds(key, sessions[0])) if values else None

    return {key: spread(key) for key in METRICS}


def _difference(
    first: tuple[list[int], Scores] | None, second: tuple[list[int], Scores] | None
) -> Estimate | None:
    """Estimate a difference over the problems that both groups faced."""
    if not first or not second:
        return None
    shared = set(first[0]) & set(second[0])
    ours, theirs = (
        scores.on([column for column, seed in enumerate(seeds) if seed in shared])
        for seeds, scores in (first, second)
    )
    return difference_of(ours, theirs)


def group_pairs(
    groups: Sequence[Sessions], pairings: Sequence[tuple[int, int]], primary: Sequence[str]
) -> list[Pair]:
    """Give the difference in every metric for each pairing of groups, and test the primary ones.

    A pairing is left out if its error cannot be estimated, as with fewer than two shared problems.
    """
    scores: Callable[[int, str], tuple[list[int], Scores] | None] = cache(
        lambda group, key: _metric_scores(groups[group], key)
    )
    estimates = {
        (a, b): {key: _difference(scores(a, key), scores(b, key)) for key in METRICS}
        for a, b in pairings
    }
    tests = {
        (pairing, key): estimate.p_value
        for pairing, by_metric in estimates.items()
        for key in primary
        if (estimate := by_metric[key])
    }
    corrected = dict(zip(tests, holm(list(tests.values())), strict=True))

    def interval(pairing: tuple[int, int], key: str, family: int) -> Interval | None:
        low, high = _bounds(key, groups[0][0])
        estimate = estimates[pairing][key]
        return _within(estimate.interval(family), low - high, high - low) if estimate else None

    return [
        Pair(
            first=groups[a][0].who,
            second=groups[b][0].who,
            count=len({s.seed for s in groups[a]} & {s.seed for s in groups[b]}),
            differences={key: interval((a, b), key, 1) for key in METRICS},
            adjusted={key: interval((a, b), key, len(tests)) for key in primary},
            p_values={key: corrected[(a, b), key] for key in primary if ((a, b), key) in tests},
        )
        for a, b in pairings
        if estimates[a, b]["revpar"]
    ]
