"""Widgets that repaint quickly, because they do it a line at a time and only where needed.

Textual's usual painting passes every line of a widget through borders, padding and colour filters,
and most of the time between a key and its repaint went there. These widgets have no borders, so
they filter each style once, and keep each finished line until its text changes.
"""

from typing import Self

from rich.console import OverflowMethod
from rich.segment import Segment
from rich.style import Style
from rich.text import Text
from textual.cache import LRUCache
from textual.geometry import Region
from textual.strip import Strip
from textual.widget import Widget


class Painted(Widget):
    """A subclass gives `line_segments`. Of the CSS box, only padding at the sides is supported."""

    ALLOW_SELECT = False

    def __init__(self, *, id: str | None = None, classes: str | None = None) -> None:
        self._painted: list[tuple[list[Segment], Strip]] = []
        """Each line on the screen as `line_segments` gave it, and then in its final colours."""
        self._final_styles: dict[Style | None, Style | None] = {}
        self._painted_width = 0
        super().__init__(id=id, classes=classes)

    def line_segments(self, y: int) -> list[Segment]:
        """What to show on line `y`. It is padded or cut to the widget's width."""
        raise NotImplementedError

    def forget_drawing(self) -> None:
        """Drop what was kept of the last painting, as after a scroll or a change of theme."""
        self._painted.clear()

    def refresh(
        self, *regions: Region, repaint: bool = True, layout: bool = False, recompose: bool = False
    ) -> Self:
        if repaint:
            self.forget_drawing()
        return super().refresh(*regions, repaint=repaint, layout=layout, recompose=recompose)

    def notify_style_update(self) -> None:
        self.forget_drawing()
        self._final_styles.clear()
        super().notify_style_update()

    def refresh_changed(self) -> None:
        """Repaint the lines that `line_segments` now draws differently."""
        if not self._painted:
            self.refresh()
            return
        changed = []
        for y, (before, _) in enumerate(self._painted):
            if (segments := self.line_segments(y)) != before:
                self._painted[y] = segments, self._finished(segments)
                changed.append(y)
        if changed:
            width = self.size.width
            super().refresh(*(Region(0, y, width, 1) for y in changed))

    def render_lines(self, crop: Region) -> list[Strip]:
        width, height = self.region.size
        if (width, height) != (self._painted_width, len(self._painted)):
            self.forget_drawing()
            self._painted_width = width
            lines = map(self.line_segments, range(height))
            self._painted = [(segments, self._finished(segments)) for segments in lines]
        strips = [strip for _, strip in self._painted[crop.y : crop.bottom]]
        return strips if crop.width == width else [s.crop(crop.x, crop.right) for s in strips]

    def _finished(self, segments: list[Segment]) -> Strip:
        """A line at the widget's full width, in which neighbours of one style are joined."""
        joined: list[Segment] = []
        run, last = "", None
        for text, style, _ in (Segment(" " * self.styles.padding.left), *segments):
            if (final := self._final_styles.get(style)) is None:
                final = self._final_styles[style] = self._filtered(style)
            if final is not last and run:
                joined.append(Segment(run, last))
                run = ""
            run, last = run + text, final
        joined.append(Segment(run, last))
        width, blank = self._painted_width, self._final_styles[None]
        return Strip(Segment.adjust_line_length(joined, width, blank), width)

    def _filtered(self, style: Style | None) -> Style | None:
        """The style on top of the widget's own, in the theme's colours, or in none if so asked."""
        segments = [Segment(" ", self.rich_style + style)]
        for line_filter in self.get_line_filters():
            segments = line_filter.apply(segments, self.background_colors[1])
        return segments[0].style

    def segments(self, text: Text) -> list[Segment]:
        """The text as segments. It is assembled first, which keeps a style of the whole text."""
        return list(Text.assemble(text).render(self.app.console))


class TextLines(Painted):
    """Text that changes at every key. A long line is wrapped, or else ends in an ellipsis."""

    def __init__(
        self, *, wrap: bool = False, id: str | None = None, classes: str | None = None
    ) -> None:
        super().__init__(id=id, classes=classes)
        self._wrap = wrap
        self._texts: tuple[Text, ...] = ()
        self._lines: list[list[Segment]] = []
        self._lines_width: int | None = None
        self._laid_out: LRUCache[object, list[list[Segment]]] = LRUCache(64)

    def update(self, *texts: Text) -> None:
        """Show these, each starting on a line of its own."""
        self._texts, self._lines_width = texts, None
        self.refresh_changed()

    def line_segments(self, y: int) -> list[Segment]:
        if self._lines_width != self._painted_width:
            self._lines_width, width = self._painted_width, max(self.size.width, 1)
            self._lines = [*self._lay_out(text, width) for text in self._texts]
        return self._lines[y] if y < len(self._lines) else []

    def _lay_out(self, text: Text, width: int) -> list[list[Segment]]:
        key = (text.plain, text.style, tuple(text.spans), width)
        if key not in self._laid_out:
            lines = list(Segment.split_lines(self.segments(text))) or [[]]
            if any(Segment.get_line_length(line) > width for line in lines):
                overflow: OverflowMethod = "fold" if self._wrap else "ellipsis"
                fitted = text.wrap(
                    self.app.console, width, overflow=overflow, no_wrap=not self._wrap
                )
                lines = [self.segments(line) for line in fitted]
            self._laid_out[key] = lines
        return self._laid_out[key]
