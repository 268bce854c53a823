"""Statistics over problems. Sessions of one group on one problem are averaged into one value."""

import math
import statistics
from collections.abc import Sequence

from ...audit.intervals import holm, of_sample, p_value
from ...audit.result import METRICS, Interval, is_misleading
from .audited import grouped
from .result import PAIRED, AuditedSession, Group, Pair, Spread


def _bounds(key: str, audited: AuditedSession) -> tuple[float, float]:
    if METRICS[key].money:
        return -math.inf if key == "gap" else 0, math.inf
    levels = len(audited.header.scenario.hotel.prices)
    return 0, {"occupancy": 1, "action_gap": levels - 1}.get(key, 2)


def _by_problem(same: Sequence[AuditedSession], key: str) -> dict[int, float]:
    values = [(e.seed, interval.value) for e in same if (interval := e.result.metrics[key])]
    problems = grouped(values, lambda value: value[0])
    return {pairs[0][0]: statistics.fmean(value for _, value in pairs) for pairs in problems}


def summarise(same: Sequence[AuditedSession]) -> Group:
    def spread(key: str) -> Spread | None:
        if not (values := list(_by_problem(same, key).values())):
            return None
        mean = of_sample(values, _bounds(key, same[0])) if values[1:] else Interval(*values * 3)
        return Spread(mean, statistics.median(values), min(values), max(values))

    return Group(
        who=same[0].who,
        sessions=len(same),
        evaluations=statistics.median(audited.evaluations for audited in same),
        misleading=sum(is_misleading(audited.result) for audited in same),
        metrics={key: spread(key) for key in METRICS},
        problems=len({audited.seed for audited in same}),
        failed=sum(audited.status == "failed" for audited in same),
        active_seconds=statistics.median(audited.active_seconds for audited in same),
        tokens=statistics.median(audited.tokens for audited in same),
    )


def _gaps(
    first: Sequence[AuditedSession], second: Sequence[AuditedSession], key: str
) -> list[float]:
    ours, theirs = _by_problem(first, key), _by_problem(second, key)
    return [ours[seed] - theirs[seed] for seed in sorted(ours.keys() & theirs.keys())]


def group_pairs(
    sides: Sequence[tuple[Sequence[AuditedSession], Sequence[AuditedSession]]],
) -> list[Pair]:
    """Differences over the problems that both sides faced, if those are two or more."""
    found = [(a, b, {key: _gaps(a, b, key) for key in METRICS}) for a, b in sides]
    found = [(a, b, gaps) for a, b, gaps in found if gaps["revpar"][1:]]
    tests = [(n, key) for n, (*_, gaps) in enumerate(found) for key in PAIRED if gaps[key][1:]]
    corrected = dict(zip(tests, holm([p_value(found[n][2][key]) for n, key in tests]), strict=True))

    def interval(number: int, key: str, family: int) -> Interval | None:
        first, _, gaps = found[number]
        low, high = _bounds(key, first[0])
        return of_sample(gaps[key], (low - high, high - low), family) if gaps[key][1:] else None

    return [
        Pair(
            a[0].who,
            b[0].who,
            len(gaps["revpar"]),
            {key: interval(n, key, 1) for key in METRICS},
            {key: interval(n, key, len(tests)) for key in PAIRED},
            {key: corrected[n, key] for key in PAIRED if (n, key) in corrected},
        )
        for n, (a, b, gaps) in enumerate(found)
    ]
