"""The charts of a comparison, which go into its report or stand alone as SVG."""

from collections.abc import Callable, Mapping, Sequence

from ...audit.metrics import METRICS
from ..report.charts import Axis, IntervalChart, Line, LineChart, MixChart
from ..report.figures import COUNT
from ..report.grids import GridPanel, Grids
from .result import QUALITY_EPISODES, USUAL_PRIMARY, Comparison
from .wording import drawn_sessions, means_of, pair_name, unit_of

MOST_ON_A_PLAIN_AXIS = 30
"""With more evaluations than this, they are drawn on a logarithmic axis."""


def results(comparison: Comparison) -> list[IntervalChart]:
    shown = "Means, with 95% intervals" if comparison.grouped else "Each has its 95% interval"
    charts = []
    for key in USUAL_PRIMARY:
        unit, metric, means = unit_of(comparison, key), METRICS[key], means_of(comparison, key)
        if reference := comparison.reference[key]:
            means["Label reference"] = reference.mean
        note = f"{metric.meaning[0].upper()}{metric.meaning[1:]}. {shown}."
        charts.append(IntervalChart(metric.title, {n: unit(i) for n, i in means.items()}, note))
    return charts


def differences(comparison: Comparison) -> list[IntervalChart]:
    pairs, note = comparison.group_pairs, "Paired over problems, each with its own 95% interval."
    if not pairs:
        pairs = comparison.pairs
        note = "Paired on the same guests, with 95% intervals. They compare tables, not editors."
    return [
        IntervalChart(
            f"Differences in {METRICS[key].title}",
            {
                pair_name(p): unit_of(comparison, key, signed=True)(p.differences[key])
                for p in pairs
            },
            note,
        )
        for key in comparison.primary
        if any(pair.differences[key] for pair in pairs)
    ]


def _against_evaluations(
    title: str, note: str, curves: Mapping[str, Sequence[tuple[int, float]]]
) -> LineChart:
    lines = [
        Line(name, [point[0] for point in curve], [point[1] for point in curve])
        for name, curve in curves.items()
    ]
    many = max(line.x[-1] for line in lines) > MOST_ON_A_PLAIN_AXIS
    across = Axis("Evaluations", COUNT, log=many)
    return LineChart(f"{title} against evaluations", {"": lines}, across, note=note, steps=True)


def quality(comparison: Comparison) -> list[LineChart]:
    """Chart what each group would have reached with fewer evaluations, if that was measured."""
    episodes = min(QUALITY_EPISODES, comparison.sessions[0].result.episodes)
    note = (
        f"Measured after the lock, on {episodes:,} held-out episodes that no editor saw. "
        "Each point is the table of lowest training mismatch by then, averaged over problems."
    )
    groups = [group for group in comparison.groups if group.quality]
    return [
        _against_evaluations(
            METRICS[key].title,
            note,
            {g.who: [(p.evaluations, getattr(p, key)) for p in g.quality] for g in groups},
        )
        for key in USUAL_PRIMARY
        if groups
    ]


def search(comparison: Comparison) -> list[LineChart]:
    curves = {
        s.name: [*s.curve, (max(s.evaluations, s.curve[-1][0]), s.curve[-1][1])]
        for s in drawn_sessions(comparison)
    }
    return [_against_evaluations("Training mismatch", "It is the lowest so far.", curves)]


FIGURES: dict[str, Callable[[Comparison], Sequence[IntervalChart | LineChart]]] = {
    "results": results,
    "differences": differences,
    "quality": quality,
    "search": search,
}
"""The charts that `export --figure` can write, by name."""


def price_mixes(comparison: Comparison) -> MixChart:
    sessions = sorted(drawn_sessions(comparison), key=lambda audited: audited.seed)
    several = sessions[0].seed != sessions[-1].seed
    mixes: dict[str, Sequence[float]] = {}
    for audited in sessions:
        benchmark = f"Benchmark, seed {audited.seed}" if several else "Benchmark"
        mixes[benchmark] = audited.result.mixes.benchmark
        mixes[audited.name] = audited.result.mixes.table
    return MixChart("How often each price is charged", comparison.axes.price_labels, mixes)


def audited_tables(comparison: Comparison) -> list[Grids]:
    sessions, axes = drawn_sessions(comparison), comparison.axes
    return [
        Grids(axes, [GridPanel(s.name, s.table, market) for s in sessions], f"Market: {name}")
        for market, name in enumerate(axes.markets)
    ]
