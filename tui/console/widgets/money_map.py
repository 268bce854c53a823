"""The audited table, coloured by money lost and won, with a cursor that says how much."""

from dataclasses import replace

import numpy as np
from rich.style import Style
from rich.text import Text
from textual.app import ComposeResult
from textual.containers import Vertical
from textual.widgets import Static

from ....engine.text import plain
from ....sessions.report.likeness.facts import Why
from ....sessions.report.likeness.money import MONEY
from ....sessions.report.palette import MONEY_COLOURS, hex_code, ink_on
from ..snapshot import Picture
from .cell_cursor import Cell
from .table_view import FIXED_ROWS, TableView

_MARKS = "▼▼▽ △▲▲"
GUTTER = 12


class MoneyMap(Vertical):
    def __init__(self, picture: Picture) -> None:
        super().__init__(classes="page")
        self._picture = replace(picture, base=None)
        self._why: Why | None = None
        self.table, self._cell = TableView(picture.axes), Static()
        self.table.repaint = self._paint

    def compose(self) -> ComposeResult:
        yield Static(Text(f"{MONEY} ▼▽ lost, ▲△ won.", "italic"))
        yield self.table
        yield self._cell

    def on_resize(self) -> None:
        rows = self._picture.axes.occupancy_bands + FIXED_ROWS
        room = max(self.size.height - 6, 4)
        fits = self.table.arrange_for(self.size.width, GUTTER, scroll_bar=rows > room)
        self.table.styles.height = min(rows + (not fits), room)

    def show(self, why: Why) -> None:
        self._why = why
        self.table.show(self._picture)
        self.table.refresh()
        t, o, m = map(int, np.unravel_index(why.cells.argmin(), why.cells.shape))
        self.table.select((t, o, m))

    def on_cell_cursor_moved(self) -> None:
        if self._why:
            self._cell.update(Text(plain(f"\n{self._why.cell_words(self.table.cursor)}"), "bold"))

    def _paint(self, cell: Cell, mark: str, selected: bool) -> tuple[str, Style]:
        shade = 3 + (int(self._why.shades[cell]) if self._why else 0)
        colour = MONEY_COLOURS[shade]
        style = Style(color=hex_code(ink_on(colour)), bgcolor=hex_code(colour), reverse=selected)
        return mark if mark in "[]" else _MARKS[shade], style
