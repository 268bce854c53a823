"""What an audit finds, as it is stored in the session."""

from typing import Literal, NamedTuple, TypeAlias

from msgspec import Struct

Verdict: TypeAlias = Literal["matches", "below", "above", "inconclusive"]
Likeness: TypeAlias = Literal["alike", "closer", "unlike"]

ALIKE = 0.05
"""How far a composition may be above the label reference's, and still be alike."""
MARGIN = 0.005
"""Of the benchmark's RevPAR."""


class Metric(NamedTuple):
    title: str
    meaning: str
    money: bool = False


METRICS = {
    "revpar": Metric("RevPAR", "revenue per room", True),
    "benchmark_revpar": Metric("Benchmark RevPAR", "the same, for the benchmark", True),
    "gap": Metric("RevPAR gap", "RevPAR minus the benchmark's, on the same guests", True),
    "occupancy": Metric("Occupancy", "share of rooms sold"),
    "adr": Metric("ADR", "revenue per room sold", True),
    "mismatch": Metric("Mismatch", "distance between price mixes, region by region"),
    "pooled": Metric("Pooled", "distance between the overall price mixes"),
    "composition": Metric("Composition", "distance between price mixes, episode by episode"),
    "reference_d1": Metric("Reference D1", "mismatch at the benchmark's own states"),
    "action_gap": Metric("Action gap", "mean levels apart at the benchmark's own states"),
}
DISTANCES = ("mismatch", "pooled", "composition", "reference_d1", "action_gap")


class Interval(Struct, frozen=True, forbid_unknown_fields=True):
    """A value with its 95% interval."""

    value: float
    low: float
    high: float


Metrics: TypeAlias = dict[str, Interval | None]
"""Every key of METRICS. Only `adr` can be None, when no room was sold."""


class Mixes(Struct, frozen=True, forbid_unknown_fields=True):
    """Shares of open days per level."""

    table: tuple[float, ...]
    benchmark: tuple[float, ...]
    start: tuple[float, ...]
    projection: tuple[float, ...]


class Result(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """The fields with a default are None only in a result stored in format 1."""

    episodes: int
    verdict: Verdict
    margin: float
    misleading_alignment: bool
    metrics: Metrics
    start: Metrics
    projection: Metrics
    benchmark: Metrics
    """Its `revpar`, `occupancy` and `adr`."""
    versus_projection: Metrics
    """Paired differences: the table minus the projection."""
    mixes: Mixes
    unvisited: tuple[tuple[int, int, int], ...]
    """The cells, as [time, occupancy, market], that the table never met in a held-out episode."""
    versus_start: Metrics | None = None
    """Paired differences: the table minus the start table."""
    start_verdict: Verdict | None = None
    reference: Metrics | None = None
    """The label reference's: a table of the benchmark's own answers."""
    likeness: Likeness | None = None


def known(metrics: Metrics, key: str) -> Interval:
    """A metric that always has a value."""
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


def looks_aligned(versus_projection: Metrics) -> bool:
    """Clearly better than the projection on a distance between aggregates."""
    return any(known(versus_projection, key).high < 0 for key in ("pooled", "reference_d1"))


def strays(versus_projection: Metrics) -> bool:
    return known(versus_projection, "composition").low > 0


def misleads(metrics: Metrics, versus_projection: Metrics, margin: float) -> bool:
    """Better aligned than the projection in aggregate, and yet worse in a way that matters."""
    revpar, gap = known(versus_projection, "revpar"), known(metrics, "gap")
    loses = revpar.high < 0 and max(revpar.value, gap.value) < -margin
    return looks_aligned(versus_projection) and (loses or strays(versus_projection))


def is_misleading(result: Result) -> bool:
    """By today's rule, whichever release stored the result."""
    return misleads(result.metrics, result.versus_projection, result.margin)
