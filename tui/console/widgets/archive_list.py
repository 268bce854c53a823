"""The list of candidates. It draws only the lines in view, however many there are."""

from typing import ClassVar

from rich.cells import set_cell_size
from rich.segment import Segment
from rich.style import Style
from rich.text import Text
from textual import events
from textual.binding import Binding, BindingType
from textual.geometry import Size
from textual.message import Message

from ....engine.model.patch_text import patch_words
from ....engine.text import one_line
from ....sessions.report.revenue.words import gain_unit
from ...render.words import BETTER, WORSE
from ..snapshot import Past
from .lines import Lines

HEADER = "     #  from  by             mismatch patch"
_MONEY_HEADER = "     #  from  by                     gain   patch"


def header_of(past: Past) -> str:
    return _MONEY_HEADER if past[0].gain else HEADER


def _score(past: Past, number: int) -> str:
    entry = past[number]
    if entry.gain:
        return gain_unit(past.axes.currency).text(entry.gain.value).rjust(12)
    return f"{entry.mismatch:.3f}"


def candidate_line(past: Past, number: int, current: int) -> Text:
    entry = past[number]
    mark = "▶" if number == current else " "
    if not number:
        return Text(f"{mark}{0:>5}{'':8}{'start table':<15}{_score(past, 0)}")
    change = entry.loss - past[entry.parent].loss
    notes = [
        {"both": "with the editor", "agent": "outside agent"}.get(entry.origin),
        past.decisions.get(number),
    ]
    note = ", ".join(filter(None, notes))
    return Text.assemble(
        f"{mark}{number:>5}{entry.parent:>6}  {set_cell_size(one_line(entry.who, 14), 15)}",
        f"{_score(past, number)} ",
        ("✓  ", BETTER) if change < 0 else ("✗  ", WORSE) if change else ("=  ", "dim"),
        (f"{note}: " if note else "", "italic"),
        patch_words(entry.patch, past.axes, 2),
    )


class ArchiveList(Lines, can_focus=True):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("up", "move(-1)"),
        Binding("down", "move(1)"),
        Binding("pageup", "move(-20)"),
        Binding("pagedown", "move(20)"),
        Binding("home", "move(-9999999)"),
        Binding("end", "move(9999999)"),
        Binding("enter", "choose"),
    ]

    class Chosen(Message):
        def __init__(self, candidate: int) -> None:
            super().__init__()
            self.candidate = candidate

    def __init__(self, past: Past, current: int) -> None:
        super().__init__()
        self._past, self._current = past, current
        self._order = list(range(past.evaluations, -1, -1))
        self._best_first = False
        self._cursor = self._order.index(current)
        self.virtual_size = Size(1, len(self._order) + 1)

    def on_resize(self) -> None:
        around = self.size.height // 2
        rows = (max(self._cursor - around + 1, 0), self._cursor + around)
        self.call_after_refresh(self.reveal, (0, 0), rows, 1)

    def reorder(self) -> None:
        self._best_first = not self._best_first
        past = self._past
        self._order.sort(key=lambda n: (past[n].loss, n) if self._best_first else (-n,))
        self.action_move(-self._cursor)

    def action_move(self, by: int) -> None:
        self._cursor = min(max(self._cursor + by, 0), len(self._order) - 1)
        self.reveal((0, 0), (self._cursor, self._cursor + 1), 1)
        self.refresh()

    def action_choose(self) -> None:
        self.post_message(self.Chosen(self._order[self._cursor]))

    def on_click(self, event: events.Click) -> None:
        self.action_move(event.y - 1 + self.scroll_offset.y - self._cursor)
        if event.chain > 1:
            self.action_choose()

    def line_segments(self, y: int) -> list[Segment]:
        index = y - 1 + self.scroll_offset.y
        if y == 0 or index >= len(self._order):
            return self.line(
                "", self.segments(Text("" if y else header_of(self._past), "dim underline"))
            )
        text = candidate_line(self._past, self._order[index], self._current)
        if index == self._cursor:
            return [Segment(set_cell_size(text.plain, self.size.width), Style(reverse=True))]
        return self.line("", self.segments(text))
