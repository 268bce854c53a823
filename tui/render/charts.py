"""Small charts made of characters."""

from bisect import bisect_right
from collections.abc import Mapping, Sequence

from rich.columns import Columns
from rich.text import Text

from ...audit.result import Interval
from ...engine.model.bands import split
from ...sessions.store.ranking import Curve
from .colours import bar_style

_EIGHTHS = " ▁▂▃▄▅▆▇█"
MARKERS = "123456789abcdefghijklmnopqrstuvwxyz"
SERIES = ("cyan", "magenta", "green", "yellow", "blue", "red")

Series = Sequence[tuple[Sequence[float], str, str]]


def bar_cell(value: float, row: int, height: int) -> str:
    """The character on `row`, counted from the top, of a bar of 0 to 1."""
    # An eighth is left free, so that a full bar does not run into the one above.
    eighths = max(round(value * (height * 8 - 1)), value >= 0.01)
    return _EIGHTHS[min(max(eighths - (height - 1 - row) * 8, 0), 8)]


def histogram(mix: Sequence[float], width: int, height: int = 1) -> list[Text]:
    """Bars in the prices' colours, `width` wide in all. A long ladder shares its bars."""
    bins = split(len(mix), min(width, len(mix)))
    thickness = width // len(bins)
    solid = thickness - (thickness > 2)
    lines = []
    for row in range(height):
        line = Text()
        for first, last in bins:
            cell = bar_cell(sum(mix[first : last + 1]), row, height)
            if cell == " " and row == height - 1:
                line.append("·".center(solid).ljust(thickness), "dim")
            else:
                line.append((cell * solid).ljust(thickness), bar_style(first, len(mix)))
        line.pad_right(width - thickness * len(bins))
        lines.append(line)
    return lines


def _at(curve: Curve, evaluations: float) -> float:
    return curve[bisect_right(curve, evaluations, key=lambda point: point[0]) - 1][1]


def area(curve: Curve, evaluations: int, width: int, height: int = 1) -> list[str]:
    """The lowest mismatch so far, over evaluations on a log axis, on a scale from 0."""
    top = curve[0][1] or 1
    reached = ((evaluations + 2) ** (x / width) - 1 for x in range(1, width))
    values = [_at(curve, min(count, evaluations)) / top for count in (*reached, evaluations)]
    return ["".join(bar_cell(value, row, height) for value in values) for row in range(height)]


def curves(series: Sequence[tuple[Curve, int]], width: int, height: int) -> Text:
    """Several curves, each drawn with its marker up to its last evaluation, on a log axis."""
    top = max(value for curve, _ in series for _, value in curve) or 1
    most = max(evaluations for _, evaluations in series)
    width = max(width - 6, 10)
    cells = [[Text(" ")] * width for _ in range(height)]
    for x in range(width):
        evaluations = int((most + 2) ** (x / (width - 1)) - 1)
        # The order turns from column to column, so that curves which overlap all show.
        for index in sorted(range(len(series)), key=lambda index: (index + x) % len(series)):
            curve, last = series[index]
            if min(evaluations, most) <= last:
                row = round((1 - _at(curve, evaluations) / top) * (height - 1))
                cells[row][x] = Text(MARKERS[index % len(MARKERS)], SERIES[index % len(SERIES)])
    lines = [
        Text.assemble((f"{top * (1 - row / (height - 1)):4.2f} ┤", "dim"), *cells[row])
        for row in range(height)
    ]
    axis = "0" + "evaluations (log scale)".center(width - 1 - len(f"{most:,}")) + f"{most:,}"
    return Text("\n").join([*lines, Text(" " * 6 + axis, "dim")])


def booking_charts(
    markets: Mapping[str, Series], days: tuple[int, int], width: int, height: int
) -> Columns:
    """A chart for each market, three abreast. `days` are those at its two ends."""
    each = min(max(width // min(len(markets), 3) - 7, 12), 46)
    axis = Text(f"{'':5}{days[0]:<{each - 1}}{days[1]}", "dim")
    return Columns(
        Text("\n", no_wrap=True).join(
            [Text(f"{'':5}{name[:each]}", "bold"), *_lines_chart(series, each, height), axis]
        )
        for name, series in markets.items()
    )


def _lines_chart(series: Series, width: int, height: int) -> list[Text]:
    """Shares from 0 to 1 over evenly spaced steps, each series with its sign and style.

    Where several meet, the cell has ◆.
    """
    cells = [[Text(" ")] * width for _ in range(height)]
    for values, sign, style in series:
        for x in range(width):
            value = values[round(x / (width - 1) * (len(values) - 1))]
            row = round((1 - min(max(value, 0), 1)) * (height - 1))
            cells[row][x] = Text(sign, style) if cells[row][x].plain == " " else Text("◆")
    marks = {0: "100%", (height - 1) // 2: "50%", height - 1: "0%"}
    return [
        Text.assemble((f"{marks.get(row, ''):>4}┤", "dim"), *line) for row, line in enumerate(cells)
    ]


def interval_bar(
    interval: Interval, low: float, high: float, width: int, band: tuple[float, float] | None = None
) -> Text:
    """An interval on the scale `low … high`, over a shaded band. An arrow points off the scale."""

    def column(value: float) -> int:
        return round((value - low) / ((high - low) or 1) * (width - 1))

    first, middle, last = map(column, (interval.low, interval.value, interval.high))
    line = Text()
    for x in range(width):
        if x == min(max(middle, 0), width - 1):
            line.append("●" if x == middle else "◀▶"[middle > 0], "bold")
        elif first <= x <= last:
            line.append("├" if x == first else "┤" if x == last else "─", "bold")
        else:
            line.append("░" if band and column(band[0]) <= x <= column(band[1]) else "·", "dim")
    return line
