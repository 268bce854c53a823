"""The HTML reports of a session and of a comparison."""

from collections.abc import Mapping, Sequence

from markupsafe import Markup

from ...audit.result import METRICS, Interval, is_misleading, known
from ...audit.words import benchmark_revpar, number, range_text, value_text
from ...engine.model.axes import Axes
from ...engine.text import plural
from ..session import Session
from ..study.comparison import Comparison
from ..summary import NOT_AUDITED, change_lines, session_notes
from . import why as words
from .figures import FIGURES, figure, search_panel, svg
from .html import render
from .palette import MONEY_COLOURS, hex_code, ink_on, level_colour
from .rate_grid import RateGrid
from .tables import (
    TextTable,
    comparison_tables,
    differences_table,
    intervals_of,
    metrics_table,
    ranking_lines,
    shown_sessions,
    study_table,
)
from .why import Why

_PLOTTED = ("gap", "composition", "pooled", "reference_d1")


def _plot(
    key: str, intervals: Mapping[str, Interval], revpar: float, margin: float
) -> dict[str, object]:
    """Positions are percentages of the plot's width."""
    margin = margin if key == "gap" else 0
    low = min(-margin, *(interval.low for interval in intervals.values()))
    high = max(margin, *(interval.high for interval in intervals.values()))

    def at(value: float) -> float:
        return round(3 + 94 * (value - low) / ((high - low) or 1), 2)

    rows = [
        (
            name,
            at(i.low),
            at(i.value),
            at(i.high),
            value_text(key, i, revpar),
            range_text(key, i, revpar),
        )
        for name, i in intervals.items()
    ]
    note = f"; shaded is ±{number('revpar', margin, revpar)}" if margin else "; lower is closer"
    return {
        "title": METRICS[key].title,
        "meaning": METRICS[key].meaning + note,
        "zero": at(0),
        "band": (at(-margin), round(at(margin) - at(-margin), 2)),
        "rows": rows,
    }


def _inline(drawn: bytes) -> Markup:
    return Markup(drawn.decode())


def _render(axes: Axes, **context: object) -> bytes:
    colours = [level_colour(level, axes.levels) for level in range(axes.levels)]
    codes = [(hex_code(colour), hex_code(ink_on(colour))) for colour in colours]
    return render(
        "report.html",
        axes=axes,
        colours=codes,
        words=words,
        money=map(hex_code, MONEY_COLOURS),
        **context,
    )


def session_page(session: Session) -> bytes:
    state, conclusion = session.state, session.conclusion()
    result = conclusion.result if conclusion else None
    changes = session.changes() if session.conditions.from_grid else ()
    plots, mixes = [], {}
    tables: Sequence[TextTable] = ()
    if result:
        sides = {"This table": result.metrics, "Projection": result.projection}
        if session.conditions.from_grid:
            sides = {"This table": result.metrics, "Your grid": result.start} | sides
        plots = [
            _plot(
                key,
                {name: known(side, key) for name, side in sides.items()},
                benchmark_revpar(result),
                result.margin,
            )
            for key in _PLOTTED
        ]
        mixes = {
            "Benchmark": result.mixes.benchmark,
            "This table": result.mixes.table,
            "Projection": result.mixes.projection,
            "Start table": result.mixes.start,
        }
        tables = [metrics_table(result)]
    return _render(
        session.axes,
        title=f"Pricing repair: {session.conditions.scenario}",
        findings=conclusion.findings if conclusion else [("not audited", "", NOT_AUDITED)],
        why=Why(conclusion, session.explain()) if conclusion else None,
        changes=change_lines(changes, 60),
        notes=[*(conclusion.caveats if conclusion else []), *session_notes(session)],
        plots=plots,
        mixes=mixes,
        tables=tables,
        folded=(),
        figures=[],
        search=_inline(svg([search_panel({"This session": (state.curve, state.evaluations)})])),
        grids={"The table": RateGrid.of(session)},
    )


def comparison_page(comparison: Comparison) -> bytes:
    shown, first = shown_sessions(comparison), comparison.sessions[0].result
    revpar, tables = benchmark_revpar(first), comparison_tables(comparison)
    flagged = sum(is_misleading(entrant.result) for entrant in comparison.counted)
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
    seeds = {entrant.seed for entrant in shown}
    for entrant in sorted(shown, key=lambda entrant: entrant.seed):
        benchmark = f"Benchmark, seed {entrant.seed}" if len(seeds) > 1 else "Benchmark"
        mixes |= {
            benchmark: entrant.result.mixes.benchmark,
            entrant.name: entrant.result.mixes.table,
        }
    return _render(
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
        plots=[_plot(key, intervals_of(comparison, key), revpar, first.margin) for key in _PLOTTED],
        mixes=mixes,
        tables=foremost if comparison.grouped else tables,
        folded=[table for table in tables if table not in foremost] if comparison.grouped else (),
        figures=[
            _inline(svg(panels))
            for name in ("differences", "quality")
            if (panels := FIGURES[name](comparison))
        ],
        search=_inline(figure(comparison, "search")),
        grids={
            e.name: RateGrid.marked(comparison.axes, e.table, e.start, e.result.unvisited)
            for e in shown
        },
    )
