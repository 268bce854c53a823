"""Tables printed as heat maps."""

import math
from collections.abc import Sequence

from rich.cells import set_cell_size
from rich.text import Text

from ...engine.model.axes import Axes, Table
from .colours import cell_style

MOST_CELLS = 2000
TOO_LARGE = Text("Too large to draw here: export it to .html or .xlsx.", "dim")


def legend(axes: Axes) -> Text:
    keys = [
        Text.assemble((f"{level}={price}", cell_style(level, axes.levels)))
        for level, price in enumerate(axes.price_labels)
    ]
    return Text(" ").join([*keys, *filter(None, [Text(axes.currency)])])


def occupancy_column(axes: Axes) -> list[str]:
    """Each band, short enough for a gutter."""
    bands = range(axes.occupancy_bands)
    return [axes.occupancy_words((band, band)).partition(" ")[0] for band in bands]


def ticks(labels: Sequence[str], width: int) -> str:
    """Labels under cells of that width, with as many left out as must be."""
    every = math.ceil((max(map(len, labels)) + 1) / width)
    return "".join(f" {text}".rjust(width).ljust(every * width) for text in labels[::every])


def day_rows(axes: Axes, width: int, most: int) -> list[tuple[str, str]]:
    """(title, text) of the rows that give each column's days: whole, or each end on its own."""
    words = [axes.days_words((band, band)) for band in range(axes.time_bands)]
    if max(map(len, words)) < width:
        return [("days", ticks(words, width))]
    ends = [text.rpartition("-") for text in words]
    rows = [("days", [high for *_, high in ends]), ("to", [low for low, *_ in ends])]
    return [(title, ticks(labels, width)) for title, labels in rows[:most]]


def table_maps(table: Table, axes: Axes, width: int, start: Table | None = None) -> Text:
    """One table, market by market, with the cells marked that differ from `start`."""
    panels = [(name, table, market) for market, name in enumerate(axes.markets)]
    return heat_maps(panels, axes, width, start)


def heat_maps(
    panels: Sequence[tuple[str, Table, int]], axes: Axes, width: int, start: Table | None = None
) -> Text:
    """(title, table, market) side by side, in as many rows as `width` needs."""
    cell = 1 + max(map(len, (*axes.price_labels, str(axes.furthest))))
    digits = len(str(axes.occupancy_bands - 1))
    labels = [f"{band:>{digits}} {text}" for band, text in enumerate(occupancy_column(axes))]
    gutter = max(4, *map(len, labels)) + 1
    span = min(axes.time_bands, max(1, (width - gutter) // cell))
    pitch = max(span * cell + 1, 16)
    across = max(1, (width - gutter + 1) // pitch)
    numbers = "".join(f"{band:>{cell}}" for band in range(axes.time_bands))
    footer = [*day_rows(axes, cell, most=2), ("time", numbers)]
    pieces = [(*panel, first) for panel in panels for first in range(0, axes.time_bands, span)]
    lines = []
    for row in (pieces[at : at + across] for at in range(0, len(pieces), across)):
        titles = [set_cell_size(f" {title}", pitch - 1) for title, *_ in row]
        lines.append(Text.assemble(("occ".ljust(gutter), "dim"), (" ".join(titles), "bold")))
        for band in reversed(range(axes.occupancy_bands)):
            line = Text.assemble((labels[band].ljust(gutter), "dim"))
            for _, table, market, first in row:
                index = (slice(first, first + span), band, market)
                levels, before = (
                    t[index].tolist() for t in (table, table if start is None else start)
                )
                for level, old in zip(levels, before, strict=True):
                    mark = "▴" if level > old else "▾" if level < old else " "
                    price = axes.price_labels[level].rjust(cell - 1)
                    line.append(mark + price, cell_style(level, axes.levels))
                line.append(" " * (pitch - len(levels) * cell))
            lines.append(line)
        for title, text in footer:
            parts = (text[first * cell : (first + span) * cell].ljust(pitch) for *_, first in row)
            lines.append(Text(title.ljust(gutter) + "".join(parts), "dim"))
    for line in lines:
        line.rstrip()
    return Text("\n", no_wrap=True).join(lines)
