"""The HTML report of a session."""

from collections.abc import Mapping, Sequence

from markupsafe import Markup

from ...audit.result import METRICS, Interval, known
from ...audit.words import benchmark_revpar, number, range_text, value_text
from ...engine.model.axes import Axes
from ..report.palette import MONEY_COLOURS, hex_code, ink_on, level_colour
from ..session import Session
from ..summary import NOT_AUDITED, change_lines, session_notes
from . import why as words
from .figures import search_panel, svg
from .html import render
from .rate_grid import RateGrid
from .tables import TextTable, metrics_table
from .why import Why

PLOTTED = ("gap", "composition", "pooled", "reference_d1")


def interval_plot(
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


def inline_figure(drawn: bytes) -> Markup:
    return Markup(drawn.decode())


def render_report(axes: Axes, **context: object) -> bytes:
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
            interval_plot(
                key,
                {name: known(side, key) for name, side in sides.items()},
                benchmark_revpar(result),
                result.margin,
            )
            for key in PLOTTED
        ]
        mixes = {
            "Benchmark": result.mixes.benchmark,
            "This table": result.mixes.table,
            "Projection": result.mixes.projection,
            "Start table": result.mixes.start,
        }
        tables = [metrics_table(result)]
    return render_report(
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
        search=inline_figure(
            svg([search_panel({"This session": (state.curve, state.evaluations)})])
        ),
        grids={"The table": RateGrid.of(session)},
    )
