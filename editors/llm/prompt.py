"""The text that a model gets. It is built from the view alone."""

from collections.abc import Callable
from itertools import groupby

import numpy as np
from numpy.typing import NDArray

from ...engine.model.axes import Axes
from ...engine.model.bands import span_text, split
from ...engine.model.patch_text import patch_text
from ...engine.model.report import LEGEND, Report, Row
from ...engine.text import one_line
from ..view import Step, View

MOST_REGIONS = 12
MOST_PRICES = 7
RECENT_STEPS = 3
TABLE_CELLS = 300
"""A larger table is shown in blocks, to keep the prompt near 2,500 tokens."""

_TASK = """\
You are repairing a hotel's pricing table so that it prices like a hidden benchmark. You see only \
a report of how your prices differ from the benchmark's in {regions} regions. Lower the mismatch, \
with a table that a revenue manager would find sensible. {legend} Prices change how fast rooms \
sell, and so which cells are visited later.

Reply with one JSON object and nothing else:
{{"rationale": "<one sentence>", "edits": [{{"time": [first, last], "occupancy": [first, last], \
"market": [first, last], "shift": n}}]}}
An edit adds n levels (a whole number from -{top} to {top}, not 0) to a rectangle of cells. Ranges \
are inclusive band numbers. Edits apply in order and stop at the ends of the ladder. Use many \
edits: one patch may reshape the whole table, and costs one evaluation however long it is. \
A patch is kept only if the mismatch falls. Otherwise the table stays as it is.
"""


def build_prompt(view: View, first_look: int | None = None) -> str:
    """`first_look` is a region to start from, which makes restarts differ at temperature 0."""
    axes, report = view.axes, view.current.report
    parts = [
        _TASK.format(regions=len(axes.regions), legend=LEGEND, top=axes.levels - 1),
        _axes(axes),
        _cells("Table of levels", view.current.table, axes, np.median),
    ]
    if report.traffic is not None:
        parts.append(_cells("Your table's visits", report.traffic, axes, np.sum))
    if view.rules.binding:
        parts.append(_rules(view))
    parts.append(_report(report, axes))
    if recent := view.history[-RECENT_STEPS:]:
        parts.append("Recent patches, oldest first:\n" + "".join(_step(s, axes) for s in recent))
    closing = []
    if view.budget_left is not None:
        closing.append(f"Evaluations left: {view.budget_left}.")
    if first_look is not None:
        region = axes.regions[first_look].name
        closing.append(f"This is attempt {view.restart + 1}: look first at the region {region}.")
    return "\n".join([*parts, " ".join([*closing, "Give your next patch as JSON."])])


def _axes(axes: Axes) -> str:
    def numbered(labels: tuple[str, ...]) -> str:
        return ", ".join(f"{number}={label}" for number, label in enumerate(labels))

    def ends(labels: tuple[str, ...]) -> str:
        return f"0-{len(labels) - 1}, from 0 ({labels[0]}) to {len(labels) - 1} ({labels[-1]})"

    return (
        f"Levels and their prices: {numbered(axes.price_labels)}\n"
        f"time bands, by days before arrival: {ends(axes.time_labels)}\n"
        f"occupancy bands, by rooms sold: {ends(axes.occupancy_labels)}\n"
        f"market bands: {numbered(axes.markets)}\n"
    )


def _rules(view: View) -> str:
    rules, axes = view.rules, view.axes
    lines = [f"{rules.words} A patch that breaks one is refused."]
    lines += [
        f"Keep time {span_text(t)}, occupancy {span_text(o)}, market {span_text(m)}."
        for t, o, m in rules.keep
    ]
    if (rules.start != view.current.table).any():
        lines.append(f"Your table has {rules.count(view.current.table)} changes so far.")
        lines.append(_cells("The start table", rules.start, axes, np.median))
    return "\n".join(lines).rstrip() + "\n"


def _cells(
    title: str, values: NDArray[np.integer], axes: Axes, reduce: Callable[..., object]
) -> str:
    times, occupancies, markets = axes.shape
    while times * occupancies * markets > TABLE_CELLS:
        times, occupancies = (
            (times - 1, occupancies) if times > occupancies else (times, occupancies - 1)
        )
    columns, rows = split(axes.time_bands, times), split(axes.occupancy_bands, occupancies)
    if (times, occupancies) != axes.shape[:2]:
        title += f", summarised in blocks by their {reduce.__name__}"
        values = np.array(
            [[reduce(values[a : b + 1, c : d + 1], (0, 1)) for c, d in rows] for a, b in columns]
        ).astype(np.int64)
    lines = [f"{title}. Columns are time bands {' '.join(map(span_text, columns))}."]
    for market, name in enumerate(axes.markets):
        lines.append(f"market {market} ({name})")
        by_row = zip(rows, values[:, :, market].T.tolist(), strict=True)
        for cells, same in groupby(by_row, key=lambda row: row[1]):
            spans = [span for span, _ in same]
            span = span_text((spans[0][0], spans[-1][1]))
            lines.append(f"occupancy {span}: {' '.join(map(str, cells))}")
    return "\n".join(lines) + "\n"


def _mix(mix: tuple[float, ...]) -> str:
    common = sorted(range(len(mix)), key=lambda level: -mix[level])[:MOST_PRICES]
    return " ".join(f"{n}:{mix[n]:.0%}" for n in sorted(common) if mix[n] >= 0.005)


def _row(row: Row) -> str:
    days = f"part {row.part:.3f}; days {row.share:.1%} vs {row.benchmark_share:.1%}"
    if row.too_few:
        return f"{days}; too few visits"
    return f"{days}; gap {row.gap:+.1f}; yours {_mix(row.mix)}; benchmark {_mix(row.benchmark_mix)}"


def _report(report: Report, axes: Axes) -> str:
    lines = [
        f"Report: mismatch {report.mismatch:.3f}. Regions come in order of their part of it. "
        '"days" is your share of selling days against the benchmark\'s, "gap" is your mean level '
        "minus the benchmark's, and each side's prices are given as level:share."
    ]
    ranked = [(number, report.rows[number]) for number in report.worst_first]
    for number, row in ranked[:MOST_REGIONS]:
        region = axes.regions[number]
        lines.append(
            f"R{number} {region.name} (time {span_text(region.time)}, occupancy "
            f"{span_text(region.occupancy)}, market {span_text(region.market)}): {_row(row)}"
        )
    if rest := ranked[MOST_REGIONS:]:
        lines.append(f"{len(rest)} more regions: part {sum(row.part for _, row in rest):.3f}")
    return "\n".join(lines) + "\n"


def _step(step: Step, axes: Axes) -> str:
    text = patch_text(step.patch, axes, most=4) if step.patch and not step.refusal else "a reply"
    if not step.candidate:
        return f"- {text}: refused, because {one_line(step.refusal, 300)}\n"
    before, after = step.parent.report, step.candidate.report
    pairs = enumerate(zip(before.rows, after.rows, strict=True))
    moved = sorted(pairs, key=lambda item: -abs(item[1][0].part - item[1][1].part))[:6]
    effects = ", ".join(
        f"R{number} {old.part:.3f}>{new.part:.3f}"
        for number, (old, new) in moved
        if abs(old.part - new.part) >= 0.001
    )
    outcome = "rejected by the operator" if step.candidate.rejected else "discarded"
    return (
        f"- {text}: {'kept' if step.kept else outcome}. Mismatch before>after "
        f"{before.mismatch:.3f}>{after.mismatch:.3f}; parts {effects or 'unchanged'}\n"
    )
