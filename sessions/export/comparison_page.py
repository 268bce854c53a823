"""The HTML report of a comparison."""

from ...audit.result import is_misleading
from ...audit.words import benchmark_revpar
from ...engine.text import plural
from ..compare.result import Comparison
from .comparison_tables import (
    comparison_tables,
    differences_table,
    intervals_of,
    ranking_lines,
    shown_sessions,
    study_table,
)
from .figures import FIGURES, figure, svg
from .page import PLOTTED, inline_figure, interval_plot, render_report
from .rate_grid import RateGrid


def comparison_page(comparison: Comparison) -> bytes:
    shown, first = shown_sessions(comparison), comparison.sessions[0].result
    revpar, tables = benchmark_revpar(first), comparison_tables(comparison)
    flagged = sum(is_misleading(audited.result) for audited in comparison.counted)
    notes = ranking_lines(comparison) + comparison.notes
    if flagged:
        notes.insert(
            0,
            f"Misleading alignment in {plural(flagged, 'session')}: closer to the benchmark than "
            "the projection in aggregate, and yet worse in revenue or within episodes.",
        )
    foremost = [study_table(comparison)] + (
        [differences_table(comparison)] if comparison.group_pairs else []
    )
    best = comparison.rankings
    luck = (
        " Those are means: the differences below say which are clear."
        if comparison.group_pairs
        else ""
    )
    mixes: dict[str, tuple[float, ...]] = {}
    seeds = {audited.seed for audited in shown}
    for audited in sorted(shown, key=lambda audited: audited.seed):
        benchmark = f"Benchmark, seed {audited.seed}" if len(seeds) > 1 else "Benchmark"
        mixes |= {
            benchmark: audited.result.mixes.benchmark,
            audited.name: audited.result.mixes.table,
        }
    return render_report(
        comparison.axes,
        title=f"Pricing repair: {len(comparison.sessions)} sessions on {comparison.scenario}",
        findings=[
            (
                "",
                "",
                f"Earns most: {best['gap'][0]}. Closest in prices: {best['composition'][0]}.{luck}",
            )
        ],
        why=None,
        changes=(),
        notes=notes,
        plots=[
            interval_plot(key, intervals_of(comparison, key), revpar, first.margin)
            for key in PLOTTED
        ],
        mixes=mixes,
        tables=foremost if comparison.grouped else tables,
        folded=[table for table in tables if table not in foremost] if comparison.grouped else (),
        figures=[
            inline_figure(svg(panels))
            for name in ("differences", "quality")
            if (panels := FIGURES[name](comparison))
        ],
        search=inline_figure(figure(comparison, "search")),
        grids={
            e.name: RateGrid.marked(comparison.axes, e.table, e.start, e.result.unvisited)
            for e in shown
        },
    )
