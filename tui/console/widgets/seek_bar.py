"""The replay's position, which a click moves."""

from rich.segment import Segment
from rich.style import Style
from textual import events
from textual.message import Message

from .painted import Painted

_DONE, _TO_COME = Style(color="cyan", bold=True), Style(dim=True)


class SeekBar(Painted):
    class Sought(Message):
        def __init__(self, position: int) -> None:
            super().__init__()
            self.position = position

    _position = _last = 0

    def show(self, position: int, last: int) -> None:
        self._position, self._last = position, last
        self.refresh_changed()

    def line_segments(self, y: int) -> list[Segment]:
        width = max(self.size.width - 1, 0)
        done = width * self._position // max(self._last, 1)
        return [Segment("━" * done + "●", _DONE), Segment("─" * (width - done), _TO_COME)]

    def on_click(self, event: events.Click) -> None:
        x = event.get_content_offset_capture(self).x
        self.post_message(self.Sought(round(x / max(self.size.width - 1, 1) * self._last)))
