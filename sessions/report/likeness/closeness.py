"""How close the table came to the benchmark, in revenue and in prices."""

from ....audit.conclusion import Conclusion
from ....audit.metrics import METRICS
from ....audit.result import Metrics
from ..blocks import Block, Cell, Depth, Prose, Section, Table
from ..charts import IntervalChart, MixChart
from .facts import start_name, unit_of

_TITLE = "Revenue and likeness"
_PLOTTED = ("gap", "composition", "pooled", "reference_d1")
BASELINES = (
    "The projection is a simple baseline, which gives each region the benchmark's mean price. The "
    "reference gives each cell the benchmark's median price, so it is about as close as a table on "
    "these bands can come. Distances run from 0, for the same prices, to 2, for no price in common."
)


def _sides(conclusion: Conclusion) -> dict[str, Metrics]:
    result = conclusion.result
    start = "Your grid" if conclusion.from_grid else "Start table"
    sides = {"This table": result.metrics, start: result.start, "Projection": result.projection}
    return sides | ({"Reference": result.reference} if result.reference else {})


def key_figures(conclusion: Conclusion) -> Section:
    """The two figures behind the verdict. A repair of a grid gives its changes in their place."""
    keys = ("gap", "composition")
    rows: list[list[Cell]] = [
        [name, *(unit_of(key, conclusion)(side[key]) for key in keys)]
        for name, side in _sides(conclusion).items()
    ]
    table = Table(("", "RevPAR gap", "Composition distance"), rows)
    depth = Depth.DETAILS if conclusion.from_grid else Depth.SHORT
    return Section(_TITLE, [table, Prose(BASELINES, "quiet")], depth)


def closeness(conclusion: Conclusion) -> Section:
    result, sides = conclusion.result, _sides(conclusion)
    if not conclusion.from_grid:
        del sides["Start table"]  # it is so far off that the others would shrink to a point
    blocks: list[Block] = []
    for key in _PLOTTED:
        unit, margin = unit_of(key, conclusion), result.margin if key == "gap" else 0
        meaning = METRICS[key].meaning[0].upper() + METRICS[key].meaning[1:]
        reading = "The shaded band counts as a match" if margin else "Lower is closer"
        rows = {name: unit(side[key]) for name, side in sides.items()}
        blocks.append(IntervalChart(METRICS[key].title, rows, f"{meaning}. {reading}.", margin))
    mixes = {
        "The benchmark": result.mixes.benchmark,
        "This table": result.mixes.table,
        start_name(conclusion).capitalize(): result.mixes.start,
        "The projection": result.mixes.projection,
    }
    note = "The share of selling days at each price."
    blocks.append(MixChart("Price mix", conclusion.axes.price_labels, mixes, note))
    return Section("How close it is to the benchmark", blocks, sheet=None)


def every_metric(conclusion: Conclusion) -> Section:
    result, sides = conclusion.result, _sides(conclusion)
    rows: list[list[Cell]] = [
        [
            metric.title,
            *(unit_of(key, conclusion)(s[key]) if key in s else "" for s in sides.values()),
        ]
        for key, metric in METRICS.items()
        if key != "benchmark_revpar"
    ]
    own = ", ".join(
        f"{METRICS[key].title} {unit_of(key, conclusion)(interval).text}"
        for key, interval in result.benchmark.items()
    )
    note = (
        f"Each has its 95% interval, on {result.episodes:,} held-out episodes: simulated nights "
        f"that no editor saw. The benchmark has {own}."
    )
    return Section("Every metric", [Table(("", *sides), rows, note=note)], sheet="Why")
