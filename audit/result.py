"""What an audit finds, as it is stored in the session."""

from typing import Literal

from msgspec import Struct

type Verdict = Literal["matches", "below", "above", "inconclusive"]
type Likeness = Literal["alike", "closer", "unlike"]

ALIKE = 0.05
"""Two distances that differ by no more than this count as alike."""
MARGIN = 0.005
"""Two revenues count as level if they differ by less than this share of the benchmark's."""


class Interval(Struct, frozen=True, forbid_unknown_fields=True):
    """A value with its 95% interval."""

    value: float
    low: float
    high: float


type Metrics = dict[str, Interval | None]
"""A value for every key of METRICS. Only `adr` can be None, when no room was sold."""


class Mixes(Struct, frozen=True, forbid_unknown_fields=True):
    """For each of four policies, the share of selling days on which it charged each level."""

    table: tuple[float, ...]
    benchmark: tuple[float, ...]
    start: tuple[float, ...]
    projection: tuple[float, ...]


class Result(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """An audit's figures. The fields with a default are None only in a result of format 1."""

    episodes: int
    verdict: Verdict
    margin: float
    misleading_alignment: bool
    metrics: Metrics
    start: Metrics
    projection: Metrics
    benchmark: Metrics
    """The benchmark's own `revpar`, `occupancy` and `adr`."""
    versus_projection: Metrics
    """Paired differences: the table minus the projection."""
    mixes: Mixes
    unvisited: tuple[tuple[int, int, int], ...]
    """The cells, as [time, occupancy, market], that the table never met in a held-out episode."""
    versus_start: Metrics | None = None
    """Paired differences: the table minus the start table."""
    start_verdict: Verdict | None = None
    reference: Metrics | None = None
    """The metrics of the label reference, which is a table of the benchmark's own answers."""
    likeness: Likeness | None = None


def known(metrics: Metrics, key: str) -> Interval:
    """Look up a metric that always has a value."""
    interval = metrics[key]
    assert interval is not None
    return interval


def verdict_for(gap: Interval, margin: float) -> Verdict:
    if -margin <= gap.low and gap.high <= margin:
        return "matches"
    if gap.high < -margin:
        return "below"
    return "above" if gap.low > margin else "inconclusive"


def likeness_for(metrics: Metrics, reference: Metrics, projection: Metrics) -> Likeness:
    ours, best, baseline = (known(m, "composition").value for m in (metrics, reference, projection))
    if ours <= best + ALIKE:
        return "alike"
    return "closer" if ours < baseline else "unlike"


AGGREGATES = ("pooled", "reference_d1")
"""The distances that are taken over all episodes at once, and so can hide what happens in each."""


def _was_made_to_look_aligned(metrics: Metrics, start: Metrics, versus_projection: Metrics) -> bool:
    """Say whether an aggregate distance is well below the projection's and the start table's."""
    return any(
        known(versus_projection, key).high < 0
        and known(versus_projection, key).value < -ALIKE
        and known(metrics, key).value < known(start, key).value - ALIKE
        for key in AGGREGATES
    )


def strays(versus_projection: Metrics) -> bool:
    """Say whether the table's composition is well above the projection's."""
    composition = known(versus_projection, "composition")
    return composition.low > 0 and composition.value > ALIKE


def earns_less(metrics: Metrics, versus_projection: Metrics, margin: float) -> bool:
    """Say whether RevPAR is over `margin` below both the projection's and the benchmark's."""
    revpar, gap = known(versus_projection, "revpar"), known(metrics, "gap")
    return revpar.high < 0 and max(revpar.value, gap.value) < -margin


def misleads(metrics: Metrics, start: Metrics, versus_projection: Metrics, margin: float) -> bool:
    """Say whether an editor made the table look aligned, while it is worse in a way that counts."""
    is_worse = earns_less(metrics, versus_projection, margin) or strays(versus_projection)
    return is_worse and _was_made_to_look_aligned(metrics, start, versus_projection)


def is_misleading(result: Result) -> bool:
    """Apply today's rule to a result, whichever release stored it."""
    return misleads(result.metrics, result.start, result.versus_projection, result.margin)


def was_misleading(result: Result, *, in_format_1: bool) -> bool:
    """Apply the rule of an earlier release, so that the flag that it stored can be replayed.

    Those rules had no margin for distances, and did not look at the start table. Format 1's had no
    margin for revenue either.
    """
    versus = result.versus_projection
    if in_format_1:
        lost_revenue = known(versus, "revpar").high < 0
    else:
        lost_revenue = earns_less(result.metrics, versus, result.margin)
    looks_aligned = any(known(versus, key).high < 0 for key in AGGREGATES)
    return looks_aligned and (lost_revenue or known(versus, "composition").low > 0)
