"""A cursor and a rectangular selection on a table's cells, moved by keys or by the mouse."""

from textual import events
from textual.message import Message

from ....engine.model.axes import Axes, Box
from .lines import Lines

type Cell = tuple[int, int, int]


class CellCursor(Lines):
    """A view of a table says where its cells are drawn, and this does the rest."""

    class Moved(Message):
        def can_replace(self, message: Message) -> bool:
            return isinstance(message, CellCursor.Moved)

    def __init__(self, axes: Axes) -> None:
        super().__init__()
        self._axes = axes
        self.cursor: Cell = (0, 0, 0)
        self._corner = self.cursor

    def _show_cell(self, cell: Cell) -> None:
        """Bring a cell into view."""
        raise NotImplementedError

    def _cell_at(self, event: events.MouseEvent) -> Cell:
        """The cell that is nearest to the pointer."""
        raise NotImplementedError

    @property
    def selection(self) -> Box:
        time, occupancy, market = (
            (min(ends), max(ends)) for ends in zip(self.cursor, self._corner, strict=True)
        )
        return time, occupancy, market

    def select(self, cursor: Cell, corner: Cell | None = None) -> None:
        self.cursor, self._corner = cursor, corner or cursor
        self._show_cell(cursor)
        self.refresh_changed()
        self.post_message(self.Moved())

    def move(self, right: int, up: int, stretch: bool = False) -> None:
        times, occupancies, markets = self._axes.shape
        time, occupancy, market = self.cursor
        if stretch and not 0 <= time + right < times:  # past the edge, take in the next market
            market = min(max(market + right, 0), markets - 1)
        else:
            column = min(max(market * times + time + right, 0), markets * times - 1)
            market, time = divmod(column, times)
        occupancy = min(max(occupancy + up, 0), occupancies - 1)
        self.select((time, occupancy, market), self._corner if stretch else None)

    def on_mouse_down(self, event: events.MouseDown) -> None:
        self.screen.set_focus(None)
        self.capture_mouse()
        self.select(self._cell_at(event), self._corner if event.shift else None)

    def on_mouse_move(self, event: events.MouseMove) -> None:
        if self.app.mouse_captured is self and self._cell_at(event) != self.cursor:
            self.select(self._cell_at(event), self._corner)

    def on_mouse_up(self, event: events.MouseUp) -> None:
        if self.app.mouse_captured is self:
            self.select(self._cell_at(event), self._corner)
            self.release_mouse()
