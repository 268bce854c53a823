"""Charts drawn as SVG, for a page or for a file of their own.

All markup is built with `Markup.format`, which escapes the text that is put into it.
"""

import textwrap
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from markupsafe import Markup

from ...engine.text import one_line
from .charts import IntervalChart, Line, LineChart

PAGE_WIDTH = 360
"""The width of a drawing on a page, in pixels. At this width its text can be read on a phone."""
FILE_WIDTH = 640

_STROKES = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#555", "#000")
_DASHES = ("none", "7 3", "2 3")
_INK, _QUIET, _RULE = "#1c2430", "#5c6675", "#e6e9ee"
_LETTER = 6.4
"""The width of an average letter, in pixels."""
_LINE = 16


class Drawing(NamedTuple):
    width: int
    height: int
    parts: Sequence[Markup]

    def markup(self, title: str) -> Markup:
        return Markup(
            '<svg xmlns="http://www.w3.org/2000/svg" role="img" width="{0}" height="{1}" '
            'viewBox="0 0 {0} {1}" font-family="system-ui, sans-serif" font-size="12">'
            "<title>{2}</title>\n{3}\n</svg>"
        ).format(self.width, self.height, one_line(title, 500), Markup("\n").join(self.parts))


def _text(x: float, y: float, text: str, anchor: str = "start", fill: str = _INK) -> Markup:
    return Markup('<text x="{:.1f}" y="{:.1f}" text-anchor="{}" fill="{}">{}</text>').format(
        x, y, anchor, fill, one_line(text)
    )


def _path(path: str, stroke: str, width: float = 1, dashes: str = "none") -> Markup:
    return Markup(
        '<path d="{}" fill="none" stroke="{}" stroke-width="{}" stroke-dasharray="{}"/>'
    ).format(path, stroke, width, dashes)


def _dot(x: float, y: float, fill: str, radius: float = 4.5) -> Markup:
    return Markup('<circle cx="{:.1f}" cy="{:.1f}" r="{}" fill="{}"/>').format(x, y, radius, fill)


def _area(path: str, fill: str) -> Markup:
    return Markup('<path d="{}Z" fill="{}" opacity=".14"/>').format(path, fill)


def _through(points: Iterable[tuple[float, float]]) -> str:
    return "M" + "L".join(f"{x:.1f} {y:.1f}" for x, y in points)


def intervals(chart: IntervalChart, width: int = PAGE_WIDTH) -> Drawing:
    """Each row has its name and its figure on one line, and its range drawn under them."""
    scale, row_height, inset = chart.scale.widened(), 36, 24

    def x(value: float) -> float:
        return round(inset + (width - 2 * inset) * scale.position(value), 1)

    parts, top = [], 0
    for name, (low, value, high) in chart.spans.items():
        figure, y = str(chart.rows[name]), top + 24
        room = max(int(width / _LETTER) - len(figure) - 1, 12)
        parts += [_text(0, top + 12, one_line(name, room)), _text(width, top + 12, figure, "end")]
        if chart.margin:
            band = f"M{x(-chart.margin)} {y - 7}H{x(chart.margin)}v14H{x(-chart.margin)}"
            parts.append(_area(band, _STROKES[2]))
        parts += [
            _path(f"M{inset} {y}H{width - inset}", _RULE),
            _path(f"M{x(0)} {y - 7}v14", _QUIET),
            _path(f"M{x(low)} {y}H{x(high)}", _STROKES[0], 3),
            _dot(x(value), y, _STROKES[0]),
        ]
        top += row_height
    parts += [_text(x(t), top + 10, scale.label(t), "middle", _QUIET) for t in scale.ticks()]
    return Drawing(width, top + _LINE, parts)


def _look(chart: LineChart, name: str) -> tuple[str, str]:
    """A line's colour and dashes."""
    number = chart.names.index(name)
    return _STROKES[number % len(_STROKES)], _DASHES[number % len(_DASHES)]


def lines(chart: LineChart, panel: str, width: int = PAGE_WIDTH) -> Drawing:
    """One panel of a chart, with its axes."""
    across, up = chart.x_scale, chart.y_scale
    left = 10 + _LETTER * 1.2 * max(len(up.label(tick)) for tick in up.ticks())
    top, right = 26 if chart.y.label else 10, width - 18
    bottom = top + 60 + width // 3

    def point(x: float, y: float) -> tuple[float, float]:
        return left + (right - left) * across.position(x), bottom - (bottom - top) * up.position(y)

    def points(line: Line, values: Sequence[float]) -> list[tuple[float, float]]:
        placed: list[tuple[float, float]] = []
        for x, y in map(point, line.x, values, strict=True):
            placed += [(x, placed[-1][1]), (x, y)] if chart.steps and placed else [(x, y)]
        return placed

    parts = [_text(0, 12, chart.y.label, fill=_QUIET)]
    for tick in up.ticks():
        y = point(0, tick)[1]
        parts.append(_path(f"M{left:.1f} {y:.1f}H{right}", _RULE if tick else _QUIET))
        parts.append(_text(left - 6, y + 4, up.label(tick), "end", _QUIET))
    for tick in across.ticks():
        parts.append(_text(point(tick, 0)[0], bottom + _LINE, across.label(tick), "middle", _QUIET))
    parts.append(_text((left + right) / 2, bottom + 2 * _LINE, chart.x.label, "middle", _QUIET))
    for line in chart.panels[panel]:
        stroke, dashes = _look(chart, line.name)
        if len(line.low):
            outline = points(line, line.low) + points(line, line.high)[::-1]
            parts.append(_area(_through(outline), stroke))
        placed = points(line, line.y)
        parts += [_path(_through(placed), stroke, 2, dashes), _dot(*placed[-1], stroke, 3)]
    return Drawing(width, bottom + 2 * _LINE + 6, parts)


def key(chart: LineChart, width: int = PAGE_WIDTH) -> Drawing:
    """The name of each line beside a sample of it, in as many rows as `width` needs."""
    parts, x, y = [], 0.0, 12
    for name in chart.names:
        label = one_line(name, int(width / _LETTER) - 8)
        length = 44 + _LETTER * len(label)
        if x and x + length > width:
            x, y = 0, y + _LINE
        stroke, dashes = _look(chart, name)
        parts += [_path(f"M{x:.1f} {y - 4}h24", stroke, 2, dashes), _text(x + 30, y, label)]
        x += length
    return Drawing(width, y + 6, parts)


def _words(text: str, bold: bool = False) -> Drawing:
    wrapped = textwrap.wrap(one_line(text, 2000), int(FILE_WIDTH / _LETTER / (1.3 if bold else 1)))
    parts = [
        _text(0, 14 + _LINE * number, line, fill=_INK if bold else _QUIET)
        for number, line in enumerate(wrapped)
    ]
    if bold:
        parts = [Markup('<g font-size="15" font-weight="bold">'), *parts, Markup("</g>")]
    return Drawing(FILE_WIDTH, (_LINE + 3) * len(wrapped), parts)


def svg_file(charts: Sequence[IntervalChart | LineChart]) -> bytes:
    """A figure that stands alone: the charts one above another, each with its title and note."""
    parts, top, border = [Markup('<rect width="100%" height="100%" fill="#fff"/>')], 0, 12
    for chart in charts:
        drawings = [_words(chart.title, bold=True), _words(chart.note)]
        if isinstance(chart, IntervalChart):
            drawings.append(intervals(chart, FILE_WIDTH))
        else:
            drawings.append(key(chart, FILE_WIDTH))
            for panel in chart.panels:
                drawings += [_words(panel), lines(chart, panel, FILE_WIDTH)]
        top += border
        for drawing in drawings:
            moved = Markup('<g transform="translate({} {})">').format(border, top)
            parts += [moved, *drawing.parts, Markup("</g>")]
            top += drawing.height + 4
    whole = Drawing(FILE_WIDTH + 2 * border, top + border, parts)
    return whole.markup("; ".join(chart.title for chart in charts)).encode()
