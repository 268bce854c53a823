"""A widget for a long text with tables, such as a report or the help."""

from rich.console import Console, ConsoleOptions, RenderableType, RenderResult
from rich.segment import Segment
from textual.widgets import Static


class _LaidOutOnce:
    """Textual lays a text out to measure it, and again to paint it. This keeps the first result."""

    def __init__(self, content: RenderableType) -> None:
        self._content = content
        self._width = 0
        self._segments: list[Segment] = []

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        if options.max_width != self._width:
            self._segments = list(console.render(self._content, options))
            self._width = options.max_width
        return self._segments


class Document(Static):
    """A page of text that is laid out only once for each width. Change it with `show`."""

    def __init__(self, content: RenderableType = "") -> None:
        super().__init__(_LaidOutOnce(content))

    def show(self, content: RenderableType) -> None:
        self.update(_LaidOutOnce(content))
