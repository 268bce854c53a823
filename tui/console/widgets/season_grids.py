"""A hotel's grid in its own prices, over maps of where rooms sell and where a step would earn.

As many seasons are drawn side by side as fit. The page turns when the cursor leaves it.
"""

from dataclasses import dataclass
from enum import Enum, auto
from functools import cache

import numpy as np
from rich.cells import cell_len, set_cell_size
from rich.segment import Segment
from rich.style import Style
from textual import events

from ....engine.arrays import Floats
from ....engine.model.axes import Axes, inversions
from ....engine.model.bands import span_text
from ....engine.model.money import StepGains
from ....sessions.report.palette import blend, hex_code, ink_on
from ...render.heat import day_rows, occupancy_column
from ..snapshot import Picture
from .cell_cursor import Cell, CellCursor
from .table_view import SHADES, price_style

NARROWEST_CELL = 5
"""A gain such as ▲12k needs this much room."""
FEWEST_ROWS = 4
"""A map is left out if it and the prices could not each show this many occupancy bands."""

_DIM, _BOLD = Style(dim=True), Style(bold=True)
_RAISE, _LOWER, _SOLD = (217, 130, 18), (47, 159, 216), (150, 150, 165)


class Panel(Enum):
    PRICES = auto()
    STEPS = auto()
    SOLD = auto()


@dataclass(frozen=True)
class Geometry:
    """How much of the table fits, and how wide its parts are."""

    gutter: int = 0
    cell: int = NARROWEST_CELL
    seasons: int = 1
    columns: int = 1
    rows: int = 1
    panels: tuple[Panel, ...] = (Panel.PRICES,)

    @property
    def pitch(self) -> int:
        """The width of one season, with the gap after it."""
        return self.columns * self.cell + 1


def brief_amount(amount: float, width: int) -> str:
    """An amount in at most `width` characters, such as 850, 1.2k or 12k."""
    rounded = float(f"{abs(amount):.2g}")
    for size, unit in ((1, ""), (1e3, "k"), (1e6, "M"), (1e9, "G")):
        scaled = rounded / size
        for decimals in (1, 0) if unit and scaled < 10 else (0,):
            digits = f"{scaled:.{decimals}f}".removesuffix(".0").removeprefix("0") or "0"
            if scaled < 1000 and len(digits + unit) <= width:
                return digits + unit
    return "#" * width


@cache
def _map_style(colour: tuple[int, int, int], strength: int, dark: bool, selected: bool) -> Style:
    """A cell of a map, tinted with `colour` at a strength from 0 to 3."""
    tint = blend((18, 18, 18) if dark else (230, 230, 230), colour, (0, 0.25, 0.5, 0.85)[strength])
    if not strength:
        return Style(dim=not selected, underline=selected)
    return Style(color=hex_code(ink_on(tint)), bgcolor=hex_code(tint), underline=selected)


class SeasonGrids(CellCursor):
    def __init__(self, axes: Axes, period: str, *, with_maps: bool) -> None:
        super().__init__(axes)
        self._period, self._with_maps = period, with_maps
        named = bool(axes.rate_names) and all(axes.rate_names)
        self._labels = axes.rate_names if named else axes.price_labels
        self._bands = occupancy_column(axes)
        self.geometry = Geometry()
        self._first: Cell = (0, 0, 0)
        """The lowest time band, occupancy band and season in view."""
        self._picture: Picture | None = None
        self.steps: StepGains | None = None
        self.sold: Floats | None = None
        self._shades = np.zeros(axes.shape, np.int64)
        self._top_step = 1.0
        self._day_rows: list[tuple[str, str]] = []

    def arrange_for(self, width: int, height: int) -> int:
        """Fit the grids to this much room. It returns the height that they take."""
        times, bands, seasons = self._axes.shape
        gutter = max(4, *map(cell_len, self._bands)) + 1
        narrowest = max(NARROWEST_CELL, 1 + max(map(cell_len, self._labels)))
        columns = min(times, max((width - gutter) // narrowest, 1))
        fitting = min(seasons, max((width - gutter + 1) // (columns * narrowest + 1), 1))
        room = ((width - gutter + 1) // fitting - 1) // columns
        cell = min(max(room, narrowest), max(narrowest, 9 - columns // 3))
        self._day_rows = day_rows(self._axes, cell, most=2)
        spare = height - len(self._day_rows)
        count = min(max(spare // (bands + 1), 2), 3) if self._with_maps else 1
        count = count if spare // count - 1 >= min(bands, FEWEST_ROWS) else 1
        rows = min(bands, max(spare // count - 1, 1))
        self.geometry = Geometry(gutter, cell, fitting, columns, rows, tuple(Panel)[:count])
        self.gutter_width = gutter
        self._show_cell(self.cursor)
        self.refresh()
        return count * (rows + 1) + len(self._day_rows)

    def show(self, picture: Picture) -> None:
        old, self._picture = self._picture, picture
        if old and old.looks_like(picture):
            return
        self._moves = picture.moves()
        self._falls = inversions(picture.table)
        changed = np.argwhere(self._moves)
        if len(changed) and not any(map(self._in_view, changed.tolist())):
            self.select(tuple(changed[0].tolist()))  # turn to the page that has the change
        self.refresh_changed()

    def show_maps(self, sold: Floats, steps: StepGains | None) -> None:
        self.sold, self.steps = sold, steps
        self._shades = np.ceil(3 * np.sqrt(sold / max(sold.max(), 1))).astype(np.int64)
        self._top_step = max(float(np.maximum(*steps).max()), 1e-9) if steps else 1.0
        self.refresh_changed()

    @property
    def has_dots(self) -> bool:
        """Where there is no room for the map of room-nights, dots beside the prices stand in."""
        return Panel.SOLD not in self.geometry.panels

    @property
    def page_words(self) -> str:
        """Which seasons are in view, or an empty string if all are."""
        first, count, every = self._first[2], self.geometry.seasons, len(self._axes.markets)
        shown = span_text((first + 1, min(first + count, every)))
        return "" if count == every else f"season{'s' * ('-' in shown)} {shown} of {every}"

    def turn_page(self, by: int) -> None:
        (time, band, _), count, every = self.cursor, self.geometry.seasons, len(self._axes.markets)
        page = (self._first[2] // count + by) % -(-every // count)
        self.select((time, band, page * count))

    def _in_view(self, cell: list[int]) -> bool:
        sizes = self.geometry.columns, self.geometry.rows, self.geometry.seasons
        return all(a <= n < a + size for n, a, size in zip(cell, self._first, sizes, strict=True))

    def _show_cell(self, cell: Cell) -> None:
        geometry, (times, bands, _) = self.geometry, self._axes.shape

        def window(first: int, at: int, size: int, total: int) -> int:
            return max(min(max(first, at - size + 1), at, total - size), 0)

        self._first = (
            window(self._first[0], cell[0], geometry.columns, times),
            window(self._first[1], cell[1], geometry.rows, bands),
            cell[2] - cell[2] % geometry.seasons,
        )

    def _seasons_in_view(self) -> range:
        first = self._first[2]
        return range(first, min(first + self.geometry.seasons, len(self._axes.markets)))

    def _place_of_line(self, y: int) -> tuple[Panel | None, int]:
        """The panel on a line of the screen, and the line's row in it, which is 0 for its title.

        The rows of days, under the prices, have no panel.
        """
        height, days = self.geometry.rows + 1, len(self._day_rows)
        if height <= y < height + days:
            return None, y - height
        number, row = divmod(y - days * (y >= height), height)
        return self.geometry.panels[min(number, len(self.geometry.panels) - 1)], row

    def _cell_at(self, event: events.MouseEvent) -> Cell:
        geometry, (x, y) = self.geometry, event.get_content_offset_capture(self)
        seasons = self._seasons_in_view()
        number = min(max((x - geometry.gutter) // geometry.pitch, 0), len(seasons) - 1)
        column = (x - geometry.gutter - number * geometry.pitch) // geometry.cell
        panel, row = self._place_of_line(max(y, 0))
        up = min(geometry.rows - row, geometry.rows - 1) if panel else 0
        return (
            self._first[0] + min(max(column, 0), geometry.columns - 1),
            self._first[1] + up,
            seasons[number],
        )

    def line_segments(self, y: int) -> list[Segment]:
        panel, row = self._place_of_line(y)
        geometry, seasons = self.geometry, self._seasons_in_view()
        if not self._picture:
            return self.line("", [])
        if not panel:
            title, text = self._day_rows[row]
            text = text[self._first[0] * geometry.cell :][: geometry.pitch - 1].ljust(
                geometry.pitch
            )
            return self.line(title, [Segment(text * len(seasons), _DIM)])
        if not row:
            return self._title(panel)
        band = self._first[1] + geometry.rows - row
        cells = [*self._row(panel, self._picture, band, season) for season in seasons]
        return self.line(self._bands[band].rjust(geometry.gutter - 1), cells)

    def _title(self, panel: Panel) -> list[Segment]:
        if panel is Panel.PRICES:
            axes, segments = self._axes, []
            for season in self._seasons_in_view():
                name = f" {axes.short_markets[season]}"
                dates = "".join(axes.season_dates[season : season + 1])
                text = name if dates in name else f"{name}  {dates}"
                text = set_cell_size(text, self.geometry.pitch - 1) + " "
                segments += [Segment(text[: len(name)], _BOLD), Segment(text[len(name) :], _DIM)]
            return self.line("sold", segments)
        title, about = "Room-nights sold", f" {self._period}, at the posted price"
        if panel is Panel.STEPS:
            title, about = "One step", f" ▲ up or ▼ down earns this {self._period}; × both lose"
        return self.line("", [Segment(f" {title}", _BOLD), Segment(about, _DIM)])

    def _row(self, panel: Panel, picture: Picture, band: int, season: int) -> list[Segment]:
        (t0, t1), (o0, o1), (m0, m1) = self.selection
        inside, width = o0 <= band <= o1 and m0 <= season <= m1, self.geometry.cell
        times = range(self._first[0], self._first[0] + self.geometry.columns)
        dark, segments = self.app.current_theme.dark, []
        for time in times:
            cell, selected = (time, band, season), inside and t0 <= time <= t1
            if panel is Panel.PRICES:
                text, style = self._price(picture, cell, selected, dark)
                if inside and time in (t0, t1 + 1):
                    text = ("[" if time == t0 else "]") + text[1:].strip().rjust(width - 1)
            else:
                draw = self._step if panel is Panel.STEPS else self._room_nights
                text, style = draw(cell, selected, dark)
            segments.append(Segment(" " * (width - cell_len(text)) + text, style))
        closes = panel is Panel.PRICES and inside and t1 == times[-1]
        return [*segments, Segment("]" if closes else " ", _BOLD)]

    def _price(self, picture: Picture, cell: Cell, selected: bool, dark: bool) -> tuple[str, Style]:
        level, move = int(picture.table[cell]), int(self._moves[cell])
        shade = self._shades[cell] if self.has_dots else 0
        mark = "=" if picture.kept[cell] else "!" if self._falls[cell] else SHADES[shade]
        style = price_style(level, self._axes.levels, bool(move), selected, 0, dark)
        return (" ▴▾"[move] if move else mark) + self._labels[level], style

    def _step(self, cell: Cell, selected: bool, dark: bool) -> tuple[str, Style]:
        if not self.steps:
            return "…", _DIM
        up, down = float(self.steps.up[cell]), float(self.steps.down[cell])
        if (best := max(up, down)) < 0.5:
            return "×" if min(up, down) <= -0.5 else "", _map_style(_RAISE, 0, dark, selected)
        strength = 1 + (best > 0.1 * self._top_step) + (best > 0.4 * self._top_step)
        arrow, colour = ("▲", _RAISE) if up >= down else ("▼", _LOWER)
        return arrow + brief_amount(best, self.geometry.cell - 2), _map_style(
            colour, strength, dark, selected
        )

    def _room_nights(self, cell: Cell, selected: bool, dark: bool) -> tuple[str, Style]:
        count = 0 if self.sold is None else float(self.sold[cell])
        text = brief_amount(count, self.geometry.cell - 1) if count else ""
        return text, _map_style(_SOLD, int(self._shades[cell]), dark, selected)
