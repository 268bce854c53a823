"""The board of a revenue session: the grids, the cursor's figures, and the proposal's money."""

import numpy as np
from rich.text import Text
from textual.app import ComposeResult
from textual.containers import Vertical

from ....engine.model.axes import Axes, rectangle
from ....engine.model.changes import describe_briefly, place_words
from ....engine.model.money import Money
from ....engine.model.patch import MOST_LISTED
from ....engine.text import one_line, plural
from ....sessions.report.revenue.words import MoneyWords
from ....sessions.store.archive import Decision
from ...render.words import money_text
from ..snapshot import Picture
from .archive_list import candidate_line, header_of
from .painted import TextLines
from .season_grids import SeasonGrids

REVENUE_HELP = (
    "The top grid has your prices, season by season. Rows are the share of rooms sold, and columns "
    "are the days before the night, counting down. ▴ and ▾ mark the cells that a patch moves, [ ] "
    "the selection, = a cell that is kept as it is, and ! a price that falls as the hotel fills. "
    "In a small window, the dots · • ● show where most room-nights are sold.",
    "Under it, each cell shows what one step on your ladder of prices would earn if that cell "
    "alone moved: ▲ for a step up, ▼ for a step down, and × where both would lose.",
    "Money comes from playing your real reservations again under the new prices. Its range covers "
    "what they cannot tell, such as how much guests mind the price. Every third week is held back "
    "until the audit, and the other weeks are scaled up to stand for it.",
    "A patch names cells and a move, as in: peak days 0-3 occ 90%+ +1. The move can be steps (+1), "
    "per cent (+10%), money (+10 EUR) or a price (=235). Put ; between several.",
)

_TEXT_ROWS = 5
"""Two rows are about the selection, and three about the proposal."""


class RevenueBoard(Vertical):
    def __init__(self, axes: Axes, words: MoneyWords, *, with_maps: bool = True) -> None:
        super().__init__()
        self._axes, self._words = axes, words
        self._picture: Picture | None = None
        self._caption: Text | None = None
        self._remark: Text | None = None
        self._history_rows = 0
        self.step_gain: Money | None = None
        """What the patch in the picture earns, with its range, if that is known."""
        self.table = SeasonGrids(axes, words.period, with_maps=with_maps)
        self._texts = {
            name: TextLines(id=name, wrap=name == "proposal")
            for name in ("advice", "history", "proposal")
        }

    def compose(self) -> ComposeResult:
        yield self.table
        yield from self._texts.values()

    def on_resize(self) -> None:
        width, height = self.size
        self.table.styles.height = grids = self.table.arrange_for(width, height - _TEXT_ROWS)
        self._texts["history"].styles.height = self._history_rows = max(
            height - _TEXT_ROWS - grids, 0
        )
        self._redraw()

    def show(
        self, picture: Picture, caption: Text | None = None, remark: Text | None = None
    ) -> None:
        """`caption` takes the place of the proposal, and `remark` of its reason."""
        self._picture, self._caption, self._remark = picture, caption, remark
        self.table.show(picture)
        self._redraw()

    def on_cell_cursor_moved(self) -> None:
        if self._picture:
            self._texts["advice"].update(self._selection(self._picture))

    def _redraw(self) -> None:
        if picture := self._picture:
            self._texts["advice"].update(self._selection(picture))
            self._texts["proposal"].update(self._caption or self._proposal(picture))
            self._texts["history"].update(self._history(picture))

    def _selection(self, picture: Picture) -> Text:
        axes, grids, gain = self._axes, self.table, self._words.gain
        cells = rectangle(grids.selection)
        levels = picture.table[cells]
        prices = picture.price_range(grids.selection)
        line = Text.assemble((place_words(grids.selection, axes), "bold"), f": {prices}")
        page, width = grids.page_words, self.size.width - 2
        if page and line.cell_len + len(page) + 2 <= width:
            line.append(page.rjust(width - line.cell_len), "dim")
        facts = [] if grids.sold is None else [f"{grids.sold[cells].sum():,.0f} room-nights sold"]
        if facts and grids.has_dots:
            facts[0] += " (·•● mark more)"
        if grids.steps and levels.size == 1:
            up, down = (gain.text(float(np.sum(each[cells]))) for each in grids.steps)
            facts += [f"step up {up}"] if levels.max() < axes.levels - 1 else []
            facts += [f"step down {down}"] if levels.min() else []
        return Text.assemble(line, "\n", ("; ".join(facts), "dim"))

    def _proposal(self, picture: Picture) -> Text:
        entry, step, width = picture.entry, picture.step, max(self.size.width - 2, 10)
        if not entry or not step:
            return Text()
        who = one_line(entry.who, 20) + (" edited" if entry.origin == "both" else "")
        if not step.candidate or not step.patch or not entry.gain or not step.parent.gain:
            return Text.assemble((f"{who} was refused: ", "bold red"), one_line(entry.refusal, 400))
        edits = step.patch.edits[:MOST_LISTED]
        what = describe_briefly(edits[0], step.parent.table, self._axes)
        more = f", and {plural(len(edits) - 1, 'other edit')}" if edits[1:] else ""
        difference = entry.gain.value - step.parent.gain.value
        known = self.step_gain if picture.parent else None
        money = money_text(known or Money(difference, difference, difference), self._words)
        outcome = ", rejected" if picture.decision is Decision.REJECTED else ""
        total = f"; in all, {self._words.gain.text(entry.gain.value)}" if step.parent.id else ""
        lines = [
            Text(what + more, "bold"),
            Text.assemble(f"#{entry.id} by {who}{outcome}: ", money, total),
            self._remark or Text(one_line(step.patch.rationale, 400), "italic"),
        ]
        for line in lines:
            line.truncate(width, overflow="ellipsis")
        return Text("\n").join(lines)

    def _history(self, picture: Picture) -> Text:
        if self._history_rows < 4:
            return Text()
        past = picture.past
        numbers = range(past.evaluations, -1, -1)[: self._history_rows - 2]
        lines = (candidate_line(past, number, picture.candidate) for number in numbers)
        return Text("\n").join([Text(), Text.assemble((header_of(past), "dim underline")), *lines])
