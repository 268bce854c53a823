"""The table: a heat map per market, with a cursor and a rectangular selection."""

from collections.abc import Callable
from functools import cache

import numpy as np
from rich.cells import set_cell_size
from rich.segment import Segment
from rich.style import Style
from rich.text import Text
from textual import events
from textual.geometry import Size

from ....engine.model.axes import Axes, inversions
from ....sessions.report.palette import blend, hex_code, ink_on, level_colour
from ...render.heat import day_rows, legend, occupancy_column, ticks
from ..snapshot import Picture
from .cell_cursor import Cell, CellCursor

FIXED_ROWS = 3
"""The rows that never scroll: one of market names above, and two of labels below."""
_PLAIN, _DIM = Style(bold=True), Style(dim=True)
SHADES = " ·•●"

type _Facts = tuple[int, ...]
"""A cell's level, which way it moved, whether it falls, whether it is kept, and its shade."""
type _Look = tuple[str, Style]


@cache
def price_style(
    level: int, levels: int, changed: bool, selected: bool, fade: int, dark: bool
) -> Style:
    colour = level_colour(level, levels)
    if fade:
        ground = (18, 18, 18) if dark else (230, 230, 230)
        colour = blend(colour, ground, (0.2, 0.4, 0.75)[fade - 1])
    if selected:
        colour = blend(colour, (255, 255, 255), 0.7)
    ink = ink_on(colour)
    # Reversed and swapped back: it looks the same, and still shows where there is no colour.
    front, back = (colour, ink) if selected else (ink, colour)
    return Style(
        color=hex_code(front), bgcolor=hex_code(back), bold=changed or selected, reverse=selected
    )


class TableView(CellCursor):
    def __init__(self, axes: Axes) -> None:
        super().__init__(axes)
        self._picture: Picture | None = None
        self._rows: dict[int, tuple[object, list[Segment]]] = {}
        """The segments of each row, with what they were drawn from."""
        self._usual_looks: tuple[dict[_Facts, _Look], ...] = ({}, {})
        """How cells outside the selection look, without shading and with it. Most are alike."""
        self.shading = True
        self.repaint: Callable[[Cell, str, bool], tuple[str, Style]] | None = None
        """If set, it replaces each cell's mark and style, given whether that is selected."""
        self.cell_width, self.pitch = 2, 2 * axes.time_bands + 2
        self._prices = self._tight = False
        self._labels = occupancy_column(axes)
        self._days: list[tuple[str, str]] = []

    def arrange_for(self, width: int, gutter: int, *, scroll_bar: bool) -> bool:
        """Show prices if they fit `width`, and otherwise levels. Say whether either fits."""
        axes = self._axes
        times, _, markets = axes.shape
        room = (width - 1 - gutter) // markets
        fitting = (room - 2) // times
        price, level = (1 + max(map(len, axes.price_labels))), 1 + len(str(axes.levels - 1))
        words = occupancy_column(axes)
        numbered = [f"{band:<2} {text:>{gutter - 5}}" for band, text in enumerate(words)]
        self._labels = numbered if max(map(len, numbered)) < gutter else words
        self._prices, self._tight = fitting >= price, False
        widest = max(price + 1, *(1 + len(axes.days_words((t, t))) for t in range(times)))
        self.cell_width = min(max(fitting, level), widest if self._prices else level + 1)
        self.pitch, self.gutter_width = max(room, self.cell_width * times + 2), gutter
        # To make room for prices, the gaps between markets go, and then the bands' upper ends.
        spare = width - scroll_bar - 1 - markets * times * price
        for labels in () if self._prices else (words, [text.partition("-")[0] for text in words]):
            if (needed := max(4, *map(len, labels))) <= spare:
                self.gutter_width = needed + (needed < spare)
                self._labels = [text.rjust(needed) for text in labels]
                self._prices = self._tight = True
                self.cell_width = price
                self.pitch = times * price + (spare - self.gutter_width) // markets
                break
        total = self.gutter_width + self.pitch * markets + self._tight
        self.virtual_size = Size(total, axes.occupancy_bands + FIXED_ROWS)
        self._days = day_rows(axes, self.cell_width, most=2 if self._prices else 1)
        self.call_after_refresh(self._show_cell, self.cursor)
        self.refresh()
        return total <= width

    def show(self, picture: Picture) -> None:
        old, self._picture = self._picture, picture
        if old and old.looks_like(picture):
            return
        self._moves = picture.moves()
        if len(changed := np.argwhere(self._moves)) and self.size:
            # On a table that scrolls, bring in the patch, and above all its end near the cursor.
            steps = np.abs(changed - self.cursor) @ (1, 1, self._axes.time_bands)
            for end in (steps.argmax(), steps.argmin()):
                self._show_cell(tuple(changed[end].tolist()))
        self._falls = inversions(picture.table)
        traffic = picture.report.traffic
        self._shade = np.zeros(self._axes.shape, np.int64)
        if traffic is not None:
            self._shade = np.ceil(3 * np.sqrt(traffic / traffic.max(initial=1))).astype(np.int64)
        self.refresh_changed()

    def toggle_shading(self) -> None:
        self.shading = not self.shading
        self.refresh()

    def _show_cell(self, cell: Cell) -> None:
        time, occupancy, market = cell
        x, y = market * self.pitch + time * self.cell_width, self._axes.occupancy_bands - occupancy
        self.reveal((x, x + self.cell_width + 1), (y - 1, y), FIXED_ROWS)

    def _cell_at(self, event: events.MouseEvent) -> Cell:
        times, occupancies, markets = self._axes.shape
        x, y = event.get_content_offset_capture(self) + self.scroll_offset
        market = min(max((x - self.gutter_width) // self.pitch, 0), markets - 1)
        time = (x - self.gutter_width - market * self.pitch) // self.cell_width
        return min(max(time, 0), times - 1), min(max(occupancies - y, 0), occupancies - 1), market

    def line_segments(self, y: int) -> list[Segment]:
        axes = self._axes
        rows = min(self.scrollable_content_region.height - FIXED_ROWS, axes.occupancy_bands)
        if y == 0:
            passed, indent = divmod(self.scroll_offset.x, self.pitch)  # the name stays in view
            names = "".join(
                set_cell_size(" " * (1 + indent * (market == passed)) + name, self.pitch)
                for market, name in enumerate(axes.markets)
            )
            strip = [Segment(names, _PLAIN)]
            if self._prices or not self._picture:
                return self.line("sold", strip)
            price = axes.price_labels[self._picture.table[self.cursor]]
            return self.line(f"[{price}]", strip, bold=True)
        band = axes.occupancy_bands - y - self.scroll_offset.y
        if self._picture and y <= rows and band >= 0:
            return self.line(self._labels[band], self._row(self._picture, band))
        if 0 <= (below := y - rows - 1) < len(self._days):
            return self.line(self._days[below][0], self._under_each(self._days[below][1]))
        if y == rows + 2 and self._prices:
            numbers = ticks([str(time) for time in range(axes.time_bands)], self.cell_width)
            return self.line("time", self._under_each(numbers))
        if y == rows + 2:
            key = self.segments(Text.assemble(" ", legend(axes)))
            return self.line("prices", key, scrolls=False)
        return self.line("", [])

    def _under_each(self, text: str) -> list[Segment]:
        line = text.ljust(self.pitch)[: self.pitch] * len(self._axes.markets)
        return [Segment(line, _DIM)]

    def _row(self, picture: Picture, band: int) -> list[Segment]:
        """One band of occupancy. Most keys change few rows, and the others are not redrawn."""
        arrays = (picture.table, self._moves, self._falls, picture.kept, self._shade)
        _, (lowest, highest), _ = selection = self.selection
        facts = (
            [array[:, band].tobytes() for array in arrays],
            lowest <= band <= highest and selection,
            picture.report.traffic is None,
        )
        if band not in self._rows or self._rows[band][0] != facts:
            self._rows[band] = facts, self._draw_row(picture, band)
        return self._rows[band][1]

    def forget_drawing(self) -> None:
        super().forget_drawing()
        self._rows, self._usual_looks = {}, ({}, {})

    def _draw_row(self, picture: Picture, band: int) -> list[Segment]:
        axes, width = self._axes, self.cell_width
        (t0, t1), (o0, o1), (m0, m1) = self.selection
        shading = self.shading and picture.report.traffic is not None
        arrays = (picture.table, self._moves, self._falls, picture.kept, self._shade)
        left, usual_looks = self.scroll_offset.x, self._usual_looks[shading]
        right = left + self.size.width
        pieces: list[tuple[str, Style | None]] = []
        for market in range(len(axes.markets)):
            origin = market * self.pitch
            # Only what is in view is drawn, so a long table costs no more than a short one.
            first = min(max((left - origin) // width, 0), axes.time_bands)
            end = min(max((right - origin) // width + 1, first), axes.time_bands)
            inside = o0 <= band <= o1 and m0 <= market <= m1
            cells = zip(*(array[first:end, band, market].tolist() for array in arrays), strict=True)
            pieces.append((" " * (first * width), None))
            for time, facts in enumerate(cells, first):
                look: _Look | None
                if inside or self.repaint:
                    selected = inside and t0 <= time <= t1
                    bracket = {t0: "[", t1 + 1: "]"}.get(time, "") if inside else ""
                    look = self._look(facts, (time, band, market), shading, selected, bracket)
                elif not (look := usual_looks.get(facts)):
                    look = usual_looks[facts] = self._look(facts, (time, band, market), shading)
                if self._tight and not time:  # its mark is left unpainted, to part the markets
                    mark, text, style = look[0][0], look[0][1:], look[1]
                    closes = market and o0 <= band <= o1 and m0 < market <= m1 + 1
                    closes = closes and t1 == axes.time_bands - 1 and self.pitch == end * width
                    pieces.append(("]" if closes and mark != "[" else mark, _PLAIN))
                    look = text, style
                if pieces[-1][1] is look[1]:  # every segment costs again on its way out
                    look = pieces.pop()[0] + look[0], look[1]
                pieces.append(look)
            closing = "]" if inside and t1 == end - 1 else ""
            gap = self.pitch - end * width + (self._tight and market == len(axes.markets) - 1)
            pieces.append((closing.ljust(gap)[:gap], _PLAIN))
        return [Segment(text, style) for text, style in pieces]

    def _look(
        self, facts: _Facts, cell: Cell, shading: bool, selected: bool = False, bracket: str = ""
    ) -> _Look:
        """Give a cell's text and style. A `bracket` of the selection replaces its mark."""
        axes, (level, move, falls, kept, shade) = self._axes, facts
        mark = "=" if kept else "!" if falls else SHADES[shade * shading]
        mark = bracket or (" ▴▾"[move] if move else mark)
        fade, dark = (3 - shade) * shading, self.app.current_theme.dark
        style = price_style(level, axes.levels, bool(move), selected, fade, dark)
        if self.repaint:
            mark, style = self.repaint(cell, mark, selected)
        label = axes.price_labels[level] if self._prices else str(level)
        if mark in "[]" or self._tight:
            return mark + label.rjust(self.cell_width - 1), style
        return (mark + label).rjust(self.cell_width), style  # The mark is beside its own price.
