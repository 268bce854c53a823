"""A report's rate grids, drawn for the terminal."""

from functools import cache

from rich.style import Style
from rich.text import Text

from ...engine.text import one_line
from ...sessions.report.grids import HOW_TO_READ, GridPanel, Grids, money_shades
from ...sessions.report.palette import MONEY_COLOURS, hex_code, ink_on
from .colours import cell_style
from .figure_table import wrapped
from .plots import side_by_side

MOST_CELLS = 2000
_CHANGED = Style(color="#101418", bgcolor="#ffe699", bold=True)


def draw_grids(grids: Grids, width: int) -> Text:
    axes = grids.axes
    if axes.time_bands * axes.occupancy_bands * len(grids.panels) > MOST_CELLS:
        return Text("The grid is too large to draw here. Export it to .html or .xlsx.", "dim")
    pieces = [*_pieces(grids, panel, width) for panel in grids.panels]
    return Text("\n").join([Text(HOW_TO_READ, "dim"), side_by_side(pieces, width)])


@cache
def _money_style(shade: int) -> Style:
    colour = MONEY_COLOURS[shade + 3]
    return Style(color=hex_code(ink_on(colour)), bgcolor=hex_code(colour))


def _column(grids: Grids, panel: GridPanel, time: int) -> list[tuple[str, Style]]:
    """The text and the style of each cell in one band of days."""
    axes, cells = grids.axes, []
    shades = None if panel.money is None else money_shades(panel.money)
    for band in range(axes.occupancy_bands):
        cell = (time, band, panel.market)
        level = int(panel.table[cell])
        old = level if panel.before is None else int(panel.before[cell])
        text, style = axes.price_labels[level], cell_style(level, axes.levels)
        if shades is not None:
            shade = int(shades[cell])
            text = ("▼" if shade < -1 else "▲" if shade > 1 else "") + text
            style = _money_style(shade)
        if old != level and grids.old_prices:
            text, style = f"{axes.price_labels[old]}→{text}", _CHANGED
        elif old != level:
            text = ("▴" if level > old else "▾") + text
        if panel.faint is not None and panel.faint[cell]:
            style += Style(italic=True, dim=True)
        cells.append((text, style))
    return cells


def _pieces(grids: Grids, panel: GridPanel, width: int) -> list[list[Text]]:
    """The lines of one grid, cut between columns into pieces that fit `width`."""
    axes = grids.axes
    labels = ["days", *(axes.occupancy_words((n, n)) for n in range(axes.occupancy_bands))]
    gutter = max(map(len, labels))
    pieces: list[list[Text]] = []
    for time in range(axes.time_bands):
        cells = [(axes.days_words((time, time)), Style(dim=True)), *_column(grids, panel, time)]
        size = 1 + max(len(text) for text, _ in cells)
        if not pieces or pieces[-1][0].cell_len + size > width:
            pieces.append([Text().append(label.rjust(gutter) + " ", "dim") for label in labels])
        for line, (text, style) in zip(pieces[-1], cells, strict=True):
            line.append(text.rjust(size), style)
    return [[*_heading(panel, piece[0].cell_len), *piece] for piece in pieces]


def _heading(panel: GridPanel, width: int) -> list[Text]:
    caption = wrapped(one_line(panel.caption), width) if panel.caption else ()
    return [
        *(Text(line, "bold") for line in wrapped(one_line(panel.title), width)),
        *(Text(line, "dim") for line in caption),
    ]
