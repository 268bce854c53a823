"""The replay's position, which a click moves."""

from rich.text import Text
from textual import events
from textual.message import Message
from textual.widget import Widget


class SeekBar(Widget):
    ALLOW_SELECT = False

    class Sought(Message):
        def __init__(self, position: int) -> None:
            super().__init__()
            self.position = position

    _position = _last = 0

    def show(self, position: int, last: int) -> None:
        self._position, self._last = position, last
        self.refresh()

    def render(self) -> Text:
        width = max(self.size.width - 1, 0)
        done = width * self._position // max(self._last, 1)
        return Text.assemble(("━" * done + "●", "bold cyan"), ("─" * (width - done), "dim"))

    def on_click(self, event: events.Click) -> None:
        x = event.get_content_offset_capture(self).x
        self.post_message(self.Sought(round(x / max(self.size.width - 1, 1) * self._last)))
