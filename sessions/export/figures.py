"""Figures as SVG that stands alone, or goes inside a report."""

import math
import textwrap
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from ...engine.text import one_line
from ..compare.charts import FIGURES as FIGURES
from ..compare.result import Comparison
from .comparison import _figure
from .html import render

WIDTH, HEADING, GAP = 760, 24, 22
LINE_HEIGHT = 16
PLOTTED = ("gap", "composition")

Line = Sequence[tuple[int, float]]
"""(evaluations, value), from 0 evaluations."""


class Panel(NamedTuple):
    """Positions are in pixels from the panel's plot."""

    title: str
    notes: list[str]
    height: int
    across: list[tuple[float, str]]
    """Ticks."""
    up: Sequence[tuple[float, str]] = ()
    lines: Sequence[tuple[str, str, float, float]] = ()
    """Names, paths, and where each ends."""
    rows: Sequence[tuple[str, float, float, float, str]] = ()
    """Names, the interval's low, middle and high, and its text."""


def _scale(low: float, high: float, size: int) -> tuple[Callable[[float], float], list[float]]:
    """A value's position, and round ticks that span the values and zero."""
    low, high = min(low, 0), max(high, 0)
    rough = ((high - low) or 1) / 5
    unit = 10 ** math.floor(math.log10(rough))
    step = next(unit * factor for factor in (1, 2, 5, 10) if unit * factor >= rough)
    first, last = math.floor(low / step), max(math.ceil(high / step), math.floor(low / step) + 1)
    ticks = [step * number for number in range(first, last + 1)]
    return lambda value: round(size * (value / step - first) / (last - first), 1), ticks


def lines_panel(title: str, note: str, series: Mapping[str, Line]) -> Panel:
    """Steps, with evaluations on a log scale if they are many."""
    most = max(1, *(line[-1][0] for line in series.values()))
    values = [value for line in series.values() for _, value in line]
    height = max(200, 18 * len(series))
    up, levels = _scale(min(values), max(values), height)
    stretch = math.log1p if most > 30 else float

    def x(evaluations: int) -> float:
        return round(480 * stretch(evaluations) / stretch(most), 1)

    def path(line: Line) -> str:
        steps = "".join(f"H{x(n)}V{height - up(value):.1f}" for n, value in line[1:])
        return f"M0 {height - up(line[0][1]):.1f}{steps}"

    marks = [0, *(10**power for power in range(len(str(most))))]
    ticks = marks if most > 30 else list(range(0, most + 1, 1 if most <= 12 else 5))
    return Panel(
        title,
        textwrap.wrap(note, 120),
        height,
        [(x(tick), f"{tick:,}") for tick in ticks],
        [(height - up(level), f"{level:,.6g}") for level in levels],
        [
            (one_line(name, 30), path(line), x(line[-1][0]), height - up(line[-1][1]))
            for name, line in series.items()
        ],
    )


def search_panel(series: Mapping[str, tuple[Line, int]]) -> Panel:
    """Each curve comes with its last evaluation."""
    lines = {
        name: [*curve, (max(last, curve[-1][0]), curve[-1][1])]
        for name, (curve, last) in series.items()
    }
    return lines_panel("Training mismatch against evaluations", "The lowest so far.", lines)


def svg(panels: Sequence[Panel]) -> bytes:
    placed, top = [], 8
    for panel in panels:
        plot = top + HEADING + LINE_HEIGHT * len(panel.notes) + 12
        placed.append((top, plot, panel))
        top = plot + panel.height + (40 if panel.lines else 22) + GAP
    return render("figure.svg", panels=placed, width=WIDTH, height=top - GAP + 8)


def figure(comparison: Comparison, name: str | None) -> bytes:
    return _figure(comparison, name)
