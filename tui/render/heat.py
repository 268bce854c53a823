"""A table as `show` prints it: a heat map, with the band numbers that a patch may use."""

import math
from collections.abc import Sequence
from itertools import product

from rich.cells import set_cell_size
from rich.text import Text

from ...engine.model.axes import Axes, Table
from .colours import cell_style


def legend(axes: Axes) -> Text:
    keys = [
        Text.assemble((f"{level}={price}", cell_style(level, axes.levels)))
        for level, price in enumerate(axes.price_labels)
    ]
    return Text(" ").join([*keys, *filter(None, [Text(axes.currency)])])


def occupancy_column(axes: Axes) -> list[str]:
    """The label of each occupancy band, without its unit's name, so that it fits a gutter."""
    bands = range(axes.occupancy_bands)
    return [axes.occupancy_words((band, band)).partition(" ")[0] for band in bands]


def ticks(labels: Sequence[str], width: int) -> str:
    """A line of labels for cells of that width. Labels that would overlap are left out."""
    every = math.ceil((max(map(len, labels)) + 1) / width)
    return "".join(f" {text}".rjust(width).ljust(every * width) for text in labels[::every])


def day_rows(axes: Axes, width: int, most: int) -> list[tuple[str, str]]:
    """The title and the text of each row that labels the columns, and at most `most` of them.

    One row gives ranges such as "4-7" if they fit. Otherwise each end of a range has its own row.
    """
    words = [axes.days_words((band, band)) for band in range(axes.time_bands)]
    if max(map(len, words)) < width:
        return [("days", ticks(words, width))]
    ends = [text.rpartition("-") for text in words]
    rows = [("days", [high for *_, high in ends]), ("to", [low for low, *_ in ends])]
    return [(title, ticks(labels, width)) for title, labels in rows[:most]]


def table_maps(table: Table, axes: Axes, width: int) -> Text:
    """The markets side by side, in as many rows as `width` needs. A wide one is cut up."""
    cell = 1 + max(map(len, (*axes.price_labels, str(axes.furthest))))
    digits = len(str(axes.occupancy_bands - 1))
    labels = [f"{band:>{digits}} {text}" for band, text in enumerate(occupancy_column(axes))]
    gutter = max(4, *map(len, labels)) + 1
    span = min(axes.time_bands, max(1, (width - gutter) // cell))
    pitch = max(span * cell + 1, 16)
    across = max(1, (width - gutter + 1) // pitch)
    numbers = "".join(f"{band:>{cell}}" for band in range(axes.time_bands))
    footer = [*day_rows(axes, cell, most=2), ("time", numbers)]
    pieces = list(product(range(len(axes.markets)), range(0, axes.time_bands, span)))
    lines = []
    for row in (pieces[at : at + across] for at in range(0, len(pieces), across)):
        titles = [set_cell_size(f" {axes.markets[market]}", pitch - 1) for market, _ in row]
        lines.append(Text.assemble(("occ".ljust(gutter), "dim"), (" ".join(titles), "bold")))
        for band in reversed(range(axes.occupancy_bands)):
            runs = (table[first : first + span, band, market].tolist() for market, first in row)
            cells = (_prices(levels, axes, cell, pitch) for levels in runs)
            lines.append(Text.assemble((labels[band].ljust(gutter), "dim"), *cells))
        for title, text in footer:
            parts = (text[first * cell : (first + span) * cell].ljust(pitch) for _, first in row)
            lines.append(Text(title.ljust(gutter) + "".join(parts), "dim"))
    for line in lines:
        line.rstrip()
    return Text("\n", no_wrap=True).join(lines)


def _prices(levels: Sequence[int], axes: Axes, cell: int, width: int) -> Text:
    """One row of coloured prices, each `cell` wide, padded to `width`."""
    prices = ((axes.price_labels[n].rjust(cell), cell_style(n, axes.levels)) for n in levels)
    return Text.assemble(*prices, " " * (width - len(levels) * cell))
