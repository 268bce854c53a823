"""Tables printed as heat maps."""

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


def table_maps(table: Table, axes: Axes, width: int) -> Text:
    """One table, market by market, with its legend."""
    panels = [(name, table, market) for market, name in enumerate(axes.markets)]
    return Text("\n").join([heat_maps(panels, axes, width), legend(axes)])


def heat_maps(panels: Sequence[tuple[str, Table, int]], axes: Axes, width: int) -> Text:
    """(title, table, market) side by side, in as many rows as `width` needs."""
    cell = 1 + len(str(max(axes.levels, axes.time_bands) - 1))
    digits = len(str(axes.occupancy_bands - 1))
    labels = [f"{band:>{digits}} {label}" for band, label in enumerate(axes.occupancy_labels)]
    gutter = max(map(len, labels)) + 1
    span = min(axes.time_bands, max(1, (width - gutter) // cell))
    pitch = max(span * cell + 1, 16)
    across = max(1, (width - gutter + 1) // pitch)
    pieces = [
        (title, table[first : first + span, :, market], first)
        for title, table, market in panels
        for first in range(0, axes.time_bands, span)
    ]
    lines = []
    for start in range(0, len(pieces), across):
        row = pieces[start : start + across]
        titles = [set_cell_size(f" {title}", pitch - 1) for title, _, _ in row]
        lines.append(Text.assemble(("occ".ljust(gutter), "dim"), (" ".join(titles), "bold")))
        for band in reversed(range(axes.occupancy_bands)):
            line = Text.assemble((labels[band].ljust(gutter), "dim"))
            for _, levels, _ in row:
                for level in levels[:, band].tolist():
                    line.append(f"{level:>{cell}}", cell_style(level, axes.levels))
                line.append(" " * (pitch - len(levels) * cell))
            lines.append(line)
        numbers = (
            "".join(f"{first + band:>{cell}}" for band in range(len(levels))).ljust(pitch)
            for _, levels, first in row
        )
        lines.append(Text("time".ljust(gutter) + "".join(numbers), "dim"))
    for line in lines:
        line.rstrip()
    return Text("\n", no_wrap=True).join(lines)
