"""The diagnostic grid: one cell per region, under its market."""

from functools import lru_cache
from itertools import chain

from rich.cells import set_cell_size
from rich.segment import Segment
from rich.text import Text
from textual import events
from textual.cache import LRUCache
from textual.geometry import Size
from textual.message import Message

from ....engine.model.axes import Axes
from ....engine.model.report import Row
from ...render.charts import histogram_cells
from ...render.words import BETTER, WORSE, direction
from ..snapshot import Picture
from .lines import Lines

NARROWEST = 21
_NOTES = 18
"""The width of the words beside tall histograms."""


@lru_cache(512)
def _histogram(mix: tuple[float, ...], width: int, height: int) -> list[list[Segment]]:
    """A histogram's lines, each with a space after it. The benchmark's never change."""
    rounded = [round(share, 2) for share in mix]
    return [[*line, Segment(" ")] for line in histogram_cells(rounded, width, height)]


class RegionGrid(Lines):
    class Picked(Message):
        def __init__(self, region: int) -> None:
            super().__init__()
            self.region = region

    def __init__(self, axes: Axes) -> None:
        super().__init__()
        self._axes = axes
        self._across = axes.region_shape[2]
        self.rows = len(axes.regions) // self._across
        self._picture: Picture | None = None
        self._here = 0
        self._drawn: dict[int, tuple[object, list[list[Segment]]]] = {}
        """The lines of each region's cell, with everything that they were drawn from."""
        self._drawn_notes: LRUCache[object, list[Segment]] = LRUCache(512)
        self.pitch, self._tall, self.headers = NARROWEST, 1, 1

    def arrange_for(self, width: int, gutter: int, tall: int, under_markets: bool) -> bool:
        """Lay the grid out with `tall` lines for each region, and say whether it fits `width`."""
        room = (width - gutter) // self._across
        self.pitch, self.gutter_width = max(room, NARROWEST), gutter
        self._tall = tall
        aligned = under_markets and self.pitch == room and self._across == len(self._axes.markets)
        self.headers = 2 - aligned
        self.virtual_size = Size(
            gutter + self.pitch * self._across, self.rows * tall + self.headers
        )
        self._drawn.clear()
        self.refresh()
        return self.pitch == room

    def show(self, picture: Picture) -> None:
        old, self._picture = self._picture, picture
        if not old or self._signature(old) != self._signature(picture):
            self.refresh_changed()

    @staticmethod
    def _signature(picture: Picture) -> tuple[object, ...]:
        return picture.candidate, picture.comparing, picture.before is None

    def point_at(self, region: int) -> None:
        if region != self._here:
            self._here = region
            row, column = divmod(region, self._across)
            x, y = column * self.pitch, row * self._tall
            self.reveal((x, x + self.pitch), (y, y + self._tall), self.headers)
            self.refresh_changed()

    def on_click(self, event: events.Click) -> None:
        x, y = event.offset + self.scroll_offset
        row, column = (y - self.headers) // self._tall, (x - self.gutter_width) // self.pitch
        if event.y >= self.headers and row < self.rows and 0 <= column < self._across:
            self.post_message(self.Picked(row * self._across + column))

    @property
    def _wordy(self) -> bool:
        """Whether there is room for words beside the histograms."""
        return self.pitch >= 2 * min(self._axes.levels, 7) + _NOTES + 3

    @property
    def _bars(self) -> int:
        """The width of one histogram, in cells."""
        room = (self.pitch - 3 - (_NOTES if self._wordy else 4)) // 2
        levels = self._axes.levels
        return min(room // levels, 3) * levels or room

    def line_segments(self, y: int) -> list[Segment]:
        picture, regions = self._picture, self._axes.regions
        if not picture:
            return self.line("", [])
        if y < self.headers - 1:
            names = (set_cell_size(f" {r.labels[2]}", self.pitch) for r in regions[: self._across])
            return self.line("", self.segments(Text("".join(names), "bold")))
        if y < self.headers:
            line = self._header(picture.comparing).ljust(self.pitch)[: self.pitch] * self._across
            return self.line("region", self.segments(Text(line, "dim underline")))
        row, line_number = divmod(y - self.headers + self.scroll_offset.y, self._tall)
        if row >= self.rows:
            return self.line("", [])
        numbers = range(row * self._across, (row + 1) * self._across)
        cells = [self._cell(picture, number) for number in numbers]
        label = ", ".join(regions[numbers[0]].labels[:2]) if line_number == self._label_line else ""
        return self.line(label, [*cell[line_number] for cell in cells])

    def _header(self, comparing: bool) -> str:
        """The titles over one region's cell, with "benchmark" spelled out wherever it fits."""
        column = self._bars + 1
        ours = f" {'after' if comparing else 'yours'}"
        if comparing and not self._wordy:
            return ours.ljust(column + 1) + "its mismatch"
        last = "" if self._wordy else "move"
        whole = ours.ljust(column + (column > 9)) + "benchmark ".ljust(column) + last
        if len(whole.rstrip()) <= self.pitch:
            return whole
        return ours.ljust(column + 1) + "bench".ljust(column) + last

    @property
    def _label_line(self) -> int:
        return min(self._tall - 1, 2) if self._tall < 4 else self._tall - 2

    def _cell(self, picture: Picture, number: int) -> list[list[Segment]]:
        """A region's lines. A patch leaves most regions as they were, and those are not redrawn."""
        earlier = picture.before
        before = earlier.rows[number].part if earlier else None
        facts = (picture.report.rows[number], before, picture.comparing, number == self._here)
        if number not in self._drawn or self._drawn[number][0] != facts:
            self._drawn[number] = facts, self._draw(*facts)
        return self._drawn[number][1]

    def _draw(
        self, row: Row, before: float | None, comparing: bool, here: bool
    ) -> list[list[Segment]]:
        height = self._tall - (self._tall > 3)  # a blank line parts tall cells
        yours, theirs = (
            _histogram(mix, self._bars, height) for mix in (row.mix, row.benchmark_mix)
        )
        words = self._notes(row, before, comparing)[:height]
        notes: list[list[Segment]] = [[]] * (height - len(words)) + list(map(self._note, words))
        columns = [yours, theirs, notes]
        if comparing and not self._wordy:
            columns = [yours, notes]
        elif row.too_few and not comparing:
            columns = [[[]] * (height - 1) + [self.segments(direction(row))]]
        edge = Segment("▐" if here else " ")
        lines = [[edge, *chain.from_iterable(parts)] for parts in zip(*columns, strict=True)]
        lines += [[]] * (self._tall - height)
        return [Segment.adjust_line_length(line, self.pitch) for line in lines]

    def _note(self, text: Text) -> list[Segment]:
        """A note as segments. Most read the same after a patch, so they are cached."""
        key = (text.plain, text.style, tuple(text.spans))
        if (note := self._drawn_notes.get(key)) is None:
            note = self._drawn_notes[key] = self.segments(text)
        return note

    def _notes(self, row: Row, before: float | None, comparing: bool) -> list[Text]:
        """The words beside a region's histograms, the most useful first.

        `before` is the region's mismatch before the last patch, if there was one.
        """
        moved = 0 if before is None else round(row.part, 3) - round(before, 3)
        style = BETTER if moved < 0 else WORSE if moved else "dim"
        change = f"{'fell' if moved < 0 else 'rose'} {abs(moved):.3f}" if moved else "the same"
        if not self._wordy:
            return [Text.assemble((change, style)) if comparing else direction(row)]
        mismatch = Text.assemble(("mismatch ", "dim"), f"{row.part:.3f}")
        if moved:
            mismatch = Text.assemble((f"mismatch {change.replace(' 0.', ' .')}", style))
        move, days = direction(row, wordy=True), Text(f"{row.share:.0%} of your days", "dim")
        return [mismatch, move, days] if comparing else [move, mismatch, days]
