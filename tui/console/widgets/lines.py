"""A scrolling grid drawn line by line, with a gutter that stays put."""

from rich.cells import cell_len
from rich.segment import Segment
from rich.style import Style
from rich.text import Text
from textual.scroll_view import ScrollView
from textual.strip import Strip


class Lines(ScrollView, can_focus=False):
    ALLOW_SELECT = False
    gutter_width = 0

    def strip(self, text: Text) -> Strip:
        return Strip(Text.assemble(text).render(self.app.console))  # keeps the text's own style

    def line(self, label: str, body: Strip, *, scrolls: bool = True, bold: bool = False) -> Strip:
        """A dim label in the gutter, then the part of `body` that is scrolled into view."""
        width, left = self.scrollable_content_region.width, self.scroll_offset.x * scrolls
        gutter = self.gutter_width
        indent = " " if cell_len(label) < gutter else ""
        head = Strip([Segment(indent + label, Style(dim=not bold, bold=bold))]).adjust_cell_length(
            gutter
        )
        strip = head + body.crop(left, left + max(width - gutter, 0))
        return strip.adjust_cell_length(width).apply_style(self.rich_style)

    def reveal(self, x: tuple[int, int], y: tuple[int, int], fixed_rows: int) -> None:
        """Scroll just far enough to show the part of the body between these starts and ends."""
        size, offset = self.scrollable_content_region.size, self.scroll_offset
        left = min(max(offset.x, x[1] - size.width + self.gutter_width), x[0])
        top = min(max(offset.y, y[1] - size.height + fixed_rows), y[0])
        if (left, top) != offset:
            self.scroll_to(left, top, animate=False, immediate=True, force=True)
