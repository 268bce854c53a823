"""The diagnostic grid: one cell per region, under its market."""

from rich.cells import set_cell_size
from rich.segment import Segment
from rich.text import Text
from textual import events
from textual.cache import LRUCache
from textual.geometry import Size
from textual.message import Message
from textual.strip import Strip

from ....engine.model.axes import Axes
from ....engine.model.report import Row
from ...render.charts import histogram
from ...render.words import BETTER, WORSE, direction
from ..snapshot import Picture
from .lines import Lines

NARROWEST = 21
_NOTES = 18
"""The width of the words beside tall histograms."""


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
        self._drawn: dict[int, list[Strip]] = {}
        self._histograms: LRUCache[object, list[Strip]] = LRUCache(512)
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
            self._drawn.clear()
            self.refresh()

    @staticmethod
    def _signature(picture: Picture) -> tuple[object, ...]:
        return picture.candidate, picture.comparing, picture.before is None

    def point_at(self, region: int) -> None:
        if region != self._here:
            self._drawn.pop(self._here, None)
            self._drawn.pop(region, None)
            self._here = region
            row, column = divmod(region, self._across)
            x, y = column * self.pitch, row * self._tall
            self.reveal((x, x + self.pitch), (y, y + self._tall), self.headers)
            self.refresh()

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

    def render_line(self, y: int) -> Strip:
        picture, regions = self._picture, self._axes.regions
        if not picture:
            return self.line("", Strip([]))
        if y < self.headers - 1:
            names = (set_cell_size(f" {r.labels[2]}", self.pitch) for r in regions[: self._across])
            return self.line("", self.strip(Text("".join(names), "bold")))
        if y < self.headers:
            line = self._header(picture.comparing).ljust(self.pitch)[: self.pitch] * self._across
            return self.line("region", self.strip(Text(line, "dim underline")))
        row, line_number = divmod(y - self.headers + self.scroll_offset.y, self._tall)
        if row >= self.rows:
            return self.line("", Strip([]))
        numbers = range(row * self._across, (row + 1) * self._across)
        for number in numbers:
            if number not in self._drawn:
                self._drawn[number] = self._cell(picture, number)
        label = ", ".join(regions[numbers[0]].labels[:2]) if line_number == self._label_line else ""
        return self.line(label, Strip.join(self._drawn[n][line_number] for n in numbers))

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

    def _cell(self, picture: Picture, number: int) -> list[Strip]:
        row = picture.report.rows[number]
        before = picture.before.rows[number].part if picture.before else None
        height = self._tall - (self._tall > 3)  # a blank line parts tall cells
        yours, theirs = (self._histogram(mix, height) for mix in (row.mix, row.benchmark_mix))
        notes = [self.strip(note) for note in self._notes(row, before, picture.comparing)[:height]]
        notes[:0] = [Strip([])] * (height - len(notes))
        columns = [yours, theirs, notes]
        if picture.comparing and not self._wordy:
            columns = [yours, notes]
        elif row.too_few and not picture.comparing:
            columns = [[Strip([])] * (height - 1) + [self.strip(direction(row))]]
        edge = Strip([Segment("▐" if number == self._here else " ")])
        strips = [Strip.join((edge, *parts)) for parts in zip(*columns, strict=True)]
        strips += [Strip([])] * (self._tall - height)
        return [strip.adjust_cell_length(self.pitch) for strip in strips]

    def _histogram(self, mix: tuple[float, ...], height: int) -> list[Strip]:
        """A histogram's lines. Most look the same after a patch, so they are cached."""
        rounded = tuple(round(share, 2) for share in mix)
        key = (rounded, self._bars, height)
        if key not in self._histograms:
            self._histograms[key] = [self.strip(line + " ") for line in histogram(*key)]
        return self._histograms[key]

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
