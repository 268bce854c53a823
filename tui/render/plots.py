"""A report's charts, drawn with characters."""

from collections.abc import Sequence
from itertools import zip_longest

import numpy as np
from rich.cells import cell_len, set_cell_size
from rich.text import Text

from ...engine.text import one_line, plain
from ...sessions.report.charts import IntervalChart, Line, LineChart, MixChart
from .charts import histogram

_SIGNS = "●○+x*#@%&="
_STYLES = ("cyan", "yellow", "green", "magenta", "blue", "red")
_SEVERAL = "◆"


def side_by_side(panels: Sequence[Sequence[Text]], width: int, gap: int = 3) -> Text:
    """Panels, each a list of lines, in as many rows as `width` needs."""
    each = max((line.cell_len for panel in panels for line in panel), default=0) + gap
    across = max(1, (width + gap) // each)
    lines: list[Text] = []
    for first in range(0, len(panels), across):
        lines += [Text()] if first else []
        for parts in zip_longest(*panels[first : first + across], fillvalue=Text()):
            line = Text()
            for part in parts:
                line.append_text(part).append(" " * (each - part.cell_len))
            line.rstrip()
            lines.append(line)
    return Text("\n", no_wrap=True).join(lines)


def draw_intervals(chart: IntervalChart, width: int) -> Text:
    """A line for each row: its name, its value, its range as a bar, and its range in figures."""
    rows = [
        (one_line(name, 30), plain(chart.rows[name].text), plain(chart.rows[name].range_text))
        for name in chart.spans
    ]
    names, values, ranges = (max((cell_len(row[n]) for row in rows), default=0) for n in range(3))
    length = min(max(width - names - values - ranges - 4, 8), 60)

    def column(value: float) -> int:
        return round(chart.scale.position(value) * (length - 1))

    band = range(column(-chart.margin), column(chart.margin) + 1)
    lines = []
    for (name, value, ends), span in zip(rows, chart.spans.values(), strict=True):
        low, middle, high = map(column, span)
        line = Text.assemble(set_cell_size(name, names), (value.rjust(values + 2), "bold"), " ")
        for x in range(length):
            if x == middle or low <= x <= high:
                line.append(
                    "●" if x == middle else "├" if x == low else "┤" if x == high else "─", "bold"
                )
            else:
                line.append(("░" if chart.margin else "│") if x in band else "·", "dim")
        lines.append(line.append(f" {ends}", "dim"))
    return Text("\n", no_wrap=True).join(lines)


def draw_lines(chart: LineChart, width: int) -> Text:
    """The key, and then the panels, up to three abreast."""
    height = 11 if width < 120 or len(chart.panels) > 3 else 16
    up = chart.y_scale
    labels = {round((1 - up.position(tick)) * (height - 1)): up.label(tick) for tick in up.ticks()}
    gutter = max(map(len, labels.values()))
    across = max(1, min(len(chart.panels), 3, (width + 2) // (gutter + 17)))
    length = min(max((width + 2) // across - gutter - 3, 10), 70)
    panels = []
    for title, lines in chart.panels.items():
        heading = [(title, "bold"), (chart.captions.get(title, ""), "dim")]
        panel = [Text(one_line(text, gutter + length), style) for text, style in heading if text]
        for row, cells in enumerate(_plot(chart, lines, length, height)):
            panel.append(Text.assemble((f"{labels.get(row, ''):>{gutter}}┤", "dim"), *cells))
        panels.append([*panel, Text(" " * (gutter + 1) + _x_axis(chart, length), "dim")])
    return Text("\n").join([_key(chart), side_by_side(panels, width, gap=2)])


def _mark(chart: LineChart, name: str) -> tuple[str, str]:
    number = chart.names.index(name)
    return _SIGNS[number % len(_SIGNS)], _STYLES[number % len(_STYLES)]


def _key(chart: LineChart) -> Text:
    items = [Text.assemble(_mark(chart, name), f" {one_line(name)}") for name in chart.names]
    items = [*items, Text(f"{_SEVERAL} several")] if len(items) > 1 else []
    axes = {"Across": chart.x.label + " (log scale)" * chart.x.log, "Up": chart.y.label}
    about = " ".join(f"{way}: {one_line(label)}." for way, label in axes.items() if label)
    return Text("  ").join([*items, Text(about, "dim")])


def _x_axis(chart: LineChart, length: int) -> str:
    first, last = (chart.x_scale.label(chart.x_scale.value_at(end)) for end in (0, 1))
    return first.ljust(length - len(last)) + last


def _plot(
    chart: LineChart, lines: Sequence[Line], length: int, height: int
) -> list[list[tuple[str, str]]]:
    """The character and the style of each cell of a panel, from the top row down."""
    cells = [[(" ", "")] * length for _ in range(height)]
    for line in lines:
        order = np.argsort(line.x, kind="stable")
        xs, ys = np.asarray(line.x)[order], np.asarray(line.y)[order]
        ends = sorted(round(chart.x_scale.position(x) * (length - 1)) for x in (xs[0], xs[-1]))
        for column in range(ends[0], ends[1] + 1):
            x = chart.x_scale.value_at(column / (length - 1))
            reached = max(int(np.searchsorted(xs, x + 1e-9, "right")) - 1, 0)
            y = float(ys[reached] if chart.steps else np.interp(x, xs, ys))
            row = cells[round((1 - chart.y_scale.position(y)) * (height - 1))]
            row[column] = _mark(chart, line.name) if row[column][0] == " " else (_SEVERAL, "")
    return cells


def draw_mixes(chart: MixChart, width: int, height: int = 3) -> Text:
    """A histogram for each name, all on one scale, with the prices under the bars."""
    prices = chart.prices
    wanted = max(max(map(len, prices)) + 1, 4 if len(prices) > 7 else 5)
    each = min(wanted, max(width // len(prices), 1))
    span = min(each * len(prices), width)
    top = max(max(mix) for mix in chart.mixes.values()) or 1
    panels = []
    for name, mix in chart.mixes.items():
        bars = histogram([share / top for share in mix], span, height)
        panel = [Text(one_line(name, span), "bold"), *bars]
        if each > max(3, *map(len, prices)):
            panel.append(Text("".join(price.ljust(each) for price in prices)))
            panel.append(Text("".join(f"{share:.0%}".ljust(each) for share in mix), "dim"))
        else:
            panel.append(Text(prices[0].ljust(span - len(prices[-1])) + prices[-1]))
        panels.append(panel)
    return side_by_side(panels, width)
