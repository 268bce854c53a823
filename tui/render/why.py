"""An explanation, drawn for the terminal."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

from rich.console import Console, ConsoleOptions, RenderableType, RenderResult
from rich.table import Table
from rich.text import Text

from ...engine.text import plain
from ...sessions.export import why as words
from ...sessions.export.tables import TextTable
from ...sessions.export.why import Why
from .charts import booking_charts
from .heat import MOST_CELLS, TOO_LARGE, heat_maps
from .tables import draw_table

Parts = Iterable[RenderableType]
Section = Callable[[Why, int], Parts]
"""It is given the width."""

_LINES = (("●", "cyan"), ("·", "dim"), ("○", "yellow"))


def _about(text: str) -> Text:
    return Text(f"{plain(text)}\n", "italic")


def _listing(figures: TextTable) -> Table:
    """A table whose first column is prose."""
    table = Table(box=None, pad_edge=False, padding=(0, 0, 0, 2))
    for number, heading in enumerate((figures.title, *figures.columns[1:])):
        table.add_column(Text(heading), justify="right" if number else "left", no_wrap=bool(number))
    for row in figures.rows:
        cells = (plain(cell).partition("\n") for cell in row)
        table.add_row(*(Text.assemble(a, b, (c, "dim")) for a, b, c in cells))
    return table


def changes(why: Why, width: int) -> Parts:
    return [_listing(why.changes()), Text()] if why.found.changes else []


def money(why: Why, width: int) -> Parts:
    return [_about(words.MONEY), _listing(why.losses(8)), Text(), *draw_table(why.regions(), width)]


def reference(why: Why, width: int) -> Parts:
    axes, table = why.conclusion.axes, why.conclusion.table
    yield _about(
        f"{why.found.rule} {words.REFERENCE} ▴ and ▾ mark where it is above or below yours."
    )
    for market, name in enumerate(axes.markets if axes.cells <= MOST_CELLS else ()):
        panels = [(f"{name}: yours", table, market), ("the benchmark's", why.reference, market)]
        yield heat_maps(panels, axes, width, table)
    yield Text() if axes.cells <= MOST_CELLS else TOO_LARGE


def pace(why: Why, width: int) -> Parts:
    axes = why.conclusion.axes
    curves = {
        name: [(v, *line) for v, line in zip(why.paces(market).values(), _LINES, strict=True)]
        for market, name in enumerate(axes.markets)
    }
    key = (
        Text(f"{sign} {name}", style)
        for name, (sign, style) in zip(why.paces(0), _LINES, strict=True)
    )
    yield Text(words.PACE, "italic")
    yield Text("  ").join([*key, Text("◆ several")])
    yield booking_charts(curves, (axes.furthest, 0), width, 11 if width < 120 else 21)
    yield Text()
    yield from draw_table(why.markets(), width)


def fixes(why: Why, width: int) -> Parts:
    return [_about(why.fixes_words()), *([_listing(why.fixes())] if why.found.fixes else [])]


def stress(why: Why, width: int) -> Parts:
    return [_about(why.stress_words()), *draw_table(why.stress(), width)]


@dataclass(frozen=True)
class WhyView:
    why: Why
    sections: tuple[Section, ...] = (changes, fixes, stress, money, reference, pace)

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        for number, section in enumerate(self.sections):
            yield from [Text()] if number else []
            yield from section(self.why, options.max_width)
