"""A report as one HTML page, which has no scripts and fetches nothing."""

import re
from collections.abc import Iterator
from functools import cache
from itertools import groupby
from pathlib import Path

import jinja2
from markupsafe import Markup, escape

from ...engine.text import plain
from ...engine.version import VERSION
from . import svg
from .blocks import Block, Depth, Report, Section, Table
from .charts import IntervalChart, MixChart
from .figures import Figure
from .grids import HOW_TO_READ, GridPanel, Grids, money_shades
from .palette import MONEY_COLOURS, hex_code, ink_on, level_colour

_SIGNED_AMOUNT = re.compile(r"(?<![\w;])[+±-][^\w\s&]\d[\d,.]*")
_LONG_NAME = 28


def html_page(report: Report) -> bytes:
    blocks = [*section.blocks for section in report.shown()]
    ladders = {b.axes.levels for b in blocks if isinstance(b, Grids)}
    ladders |= {len(b.prices) for b in blocks if isinstance(b, MixChart)}
    colours = {
        f"p{level}-{levels}": level_colour(level, levels)
        for levels in sorted(ladders)
        for level in range(levels)
    }
    colours |= {f"m{shade}": colour for shade, colour in enumerate(MONEY_COLOURS)}
    fills = {name: (hex_code(fill), hex_code(ink_on(fill))) for name, fill in colours.items()}
    return _template().render(report=report, fills=fills).encode()


@cache
def _template() -> jinja2.Template:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).with_name("templates")),
        autoescape=True,
        optimized=False,  # A template is rendered once, so optimising it costs more than it saves.
        trim_blocks=True,
        lstrip_blocks=True,
        undefined=jinja2.StrictUndefined,
        finalize=lambda value: plain(value) if type(value) is str else value,
    )
    environment.tests["figure"] = lambda cell: isinstance(cell, Figure)
    environment.filters["prose"] = _prose
    environment.globals.update(table_layout=_table_layout)
    environment.globals.update(
        version=VERSION,
        svg=svg,
        Depth=Depth,
        HOW_TO_READ=HOW_TO_READ,
        runs=_runs,
        grid_rows=_grid_rows,
    )
    return environment.get_template("report.html.jinja")


def _prose(text: str) -> Markup:
    """Text in which "-€5,000" stays whole. A browser would end a line after the minus sign."""
    escaped = str(escape(plain(text)))
    return Markup(_SIGNED_AMOUNT.sub(r'<span class="whole">\g<0></span>', escaped))


def _table_layout(table: Table) -> tuple[str, int]:
    """A table's classes, and the letters in its longest range.

    In a `roomy` table the ranges stand beside their figures, on any page wider than a phone's. In a
    `wordy` one the first column is so long that a phone gives it a line of its own.
    """
    figures = (cell for row in table.rows for cell in row if isinstance(cell, Figure))
    roomy = sum(table.ranged) <= 2 and len(table.columns) <= 4
    crowded = any(table.ranged) or len(table.columns) > 2
    long_names = any(len(str(row[0])) > _LONG_NAME for row in table.rows)
    wordy = crowded and long_names and len(table.columns) <= 5
    longest = max((len(figure.range_text) for figure in figures), default=0)
    return "roomy " * roomy + "wordy" * wordy, longest


def _runs(section: Section) -> Iterator[tuple[str, list[Block]]]:
    """The blocks in runs of one kind, so that small charts can stand side by side."""
    for kind, blocks in groupby(section.blocks, type):
        yield ("plots" if kind is IntervalChart else ""), list(blocks)


def _grid_rows(grids: Grids, panel: GridPanel) -> Iterator[tuple[str, Markup]]:
    """The heading and the cells of each row of a grid.

    The cells are written here, because a template would be slow over a grid of many thousands.
    """
    axes = grids.axes
    prices = axes.price_labels
    shades = None if panel.money is None else money_shades(panel.money)
    before = panel.table if panel.before is None else panel.before
    for band in range(axes.occupancy_bands):
        row, cells = (slice(None), band, panel.market), []
        levels = zip(panel.table[row].tolist(), before[row].tolist(), strict=True)
        for time, (level, old) in enumerate(levels):
            cell = (time, band, panel.market)
            classes, text, tip = f"p{level}-{axes.levels}", prices[level], ""
            if grids.old_prices:
                classes = "pale"  # so that only the changes stand out
            if shades is not None:
                shade = int(shades[cell])
                classes = f"m{shade + 3}"
                text = ("▼" if shade < -1 else "▲" if shade > 1 else "") + text
            if old != level:
                arrow = "▴" if level > old else "▾"
                classes += " changed"
                text = f"<s>{prices[old]}</s> {text}" if grids.old_prices else arrow + text
            if panel.faint is not None and panel.faint[cell]:
                classes += " faint"
            if panel.tip:
                tip = f' title="{escape(plain(panel.tip(cell)))}"'
            cells.append(f'<td class="{classes}"{tip}>{text}</td>')
        yield axes.occupancy_words((band, band)), Markup("".join(cells))
