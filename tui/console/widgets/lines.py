"""A scrolling grid drawn line by line, with a gutter that stays put."""

from rich.cells import cell_len, set_cell_size
from rich.segment import Segment
from rich.style import Style
from textual.scroll_view import ScrollView
from textual.strip import Strip

from .painted import Painted

_DIM, _BOLD = Style(dim=True, bold=False), Style(dim=False, bold=True)


class Lines(Painted, ScrollView, can_focus=False):
    # Textual takes default styles from the first base class only, so these are ScrollView's.
    DEFAULT_CSS = "Lines { width: 1fr; height: 1fr; overflow: auto auto; }"

    gutter_width = 0

    def line(
        self, label: str, body: list[Segment], *, scrolls: bool = True, bold: bool = False
    ) -> list[Segment]:
        """A dim label in the gutter, then the part of `body` that is scrolled into view."""
        indent = " " if cell_len(label) < self.gutter_width else ""
        head = Segment(set_cell_size(indent + label, self.gutter_width), _BOLD if bold else _DIM)
        if scrolls and (left := round(self.scroll_x)):
            body = list(Strip(body).crop(left, left + self.size.width))
        return [head, *body]

    def reveal(self, x: tuple[int, int], y: tuple[int, int], fixed_rows: int) -> None:
        """Scroll just far enough to show the part of the body between these starts and ends."""
        size, offset = self.scrollable_content_region.size, self.scroll_offset
        left = min(max(offset.x, x[1] - size.width + self.gutter_width), x[0])
        top = min(max(offset.y, y[1] - size.height + fixed_rows), y[0])
        if (left, top) != offset:
            self.scroll_to(left, top, animate=False, immediate=True, force=True)
