"""The board: table, diagnostic grid and proposal, with history and curve where there is room."""

from rich.text import Text
from textual.app import ComposeResult
from textual.containers import Horizontal, Vertical

from ....engine.model.axes import Axes, inversions, rectangle
from ....engine.model.patch_text import patch_words
from ....engine.model.rectangle_text import spans_text
from ....engine.model.report import LEGEND, advice
from ....engine.text import one_line, plural
from ....sessions.store.archive import Decision
from ...render.charts import area
from ...render.words import change, tidy_patch
from ..snapshot import Picture
from .archive_list import HEADER, candidate_line
from .painted import TextLines
from .region_grid import RegionGrid
from .table_view import FIXED_ROWS, TableView

BOARD_HELP = (
    "The table holds a price for each band of days before arrival (left to right, toward arrival), "
    "occupancy (upward) and market. Where prices do not fit, it shows their places on the ladder, "
    "and the cursor's price in its corner. Under it, each region has your price mix beside the "
    "benchmark's, cheapest on the left, and which way to move: ▲ raise or ▼ lower, by that many "
    "steps on average. In the table, ▴ and ▾ mark a patch's cells, [ ] the selection, = a kept "
    "cell, and ! a price that falls as occupancy rises.",
    LEGEND,
)

_TEXT_ROWS = 3
"""The rows of text that always show: one of advice, and two about the proposal."""
_LOWER_ROWS = 7
"""The history and the curve get room of their own only if this many rows can be spared."""


class Board(Vertical):
    def __init__(self, axes: Axes) -> None:
        super().__init__()
        self._axes = axes
        self._picture: Picture | None = None
        self._caption: Text | None = None
        self._remark: Text | None = None
        self._lower_rows = 0
        self._lower_moment: object = None
        """What the history and the curve were last drawn for."""
        self.table, self.grid = TableView(axes), RegionGrid(axes)
        self._texts = {
            name: TextLines(id=name, wrap=name == "proposal")
            for name in ("advice", "history", "curve", "proposal")
        }
        self._lower = Horizontal(self._texts["history"], self._texts["curve"], id="lower")

    def compose(self) -> ComposeResult:
        yield from (self.table, self.grid, self._texts["advice"], self._lower)
        yield self._texts["proposal"]

    def on_resize(self) -> None:
        """Share out the height: every part is always on screen, and scrolls if it must."""
        axes, (width, height) = self._axes, self.size
        labels = (len(", ".join(region.labels[:2])) for region in axes.regions)
        gutter = max(12, min(max(labels) + 1, 26))
        scrolls = axes.occupancy_bands + FIXED_ROWS > (height - _TEXT_ROWS) * 3 // 4
        fits = self.table.arrange_for(width, gutter, scroll_bar=scrolls)
        table = axes.occupancy_bands + FIXED_ROWS + (not fits)
        room = height - _TEXT_ROWS
        spare = room - table - 2
        about = spare > self.grid.rows
        room, spare = room - about, spare - about
        self._texts["advice"].styles.height = 1 + about
        if spare - 2 * self.grid.rows >= _LOWER_ROWS:
            spare -= _LOWER_ROWS
        tall = min(max(spare // self.grid.rows, 1), 4)
        if table > room * 2 // 3 and room >= 30:
            tall = max(tall, min(3, room // 3 // self.grid.rows))
        grid_fits = self.grid.arrange_for(
            width - 1, gutter, tall, fits and self.table.gutter_width == gutter
        )
        grid = self.grid.rows * tall + self.grid.headers + (not grid_fits)
        grid = min(grid, max(room - table, room * 2 // 5))
        table = min(table, room - grid)
        self.table.styles.height, self.grid.styles.height = max(table, 0), max(grid, 0)
        self._lower_rows = max(room - table - grid, 0)
        self._lower.styles.height = self._lower_rows
        self._lower_moment = None
        self._redraw()

    def show(
        self, picture: Picture, caption: Text | None = None, remark: Text | None = None
    ) -> None:
        """Draw `picture`. A `caption` replaces its proposal, and a `remark` only the rationale."""
        self._picture, self._caption, self._remark = picture, caption, remark
        self.table.show(picture)
        self.grid.show(picture)
        self._redraw()

    @property
    def region_number(self) -> int:
        return int(self._axes.region_of[self.table.cursor])

    def select_region(self, number: int) -> None:
        (t0, t1), (o0, o1), (m0, m1) = self._axes.regions[number].spans
        self.table.select((t1, o1, m1), (t0, o0, m0))

    def on_region_grid_picked(self, event: RegionGrid.Picked) -> None:
        self.select_region(event.region)

    def on_cell_cursor_moved(self) -> None:
        self.grid.point_at(self.region_number)
        if self._picture:
            self._texts["advice"].update(self._advice(self._picture))

    def _redraw(self) -> None:
        if not (picture := self._picture):
            return
        self._texts["advice"].update(self._advice(picture))
        self._texts["proposal"].update(self._caption or self._proposal(picture))
        moment = (picture.past.evaluations, picture.candidate, picture.decision)
        if self._lower_moment != moment:
            self._lower_moment = moment
            shown = self._lower_rows >= 4
            plotted = shown and picture.past.evaluations and self.size.width > 50
            self._texts["history"].update(*(self._history(picture) if shown else ()))
            self._texts["curve"].update(*(self._curve(picture) if plotted else ()))

    def _advice(self, picture: Picture) -> Text:
        axes, cursor = self._axes, self.table.cursor
        selection = self.table.selection
        about = f"price {picture.price_range(selection)}"
        if (traffic := picture.report.traffic) is not None:
            visits = traffic[rectangle(selection)].sum()
            about += f", {visits:,} visits"
        if inversions(picture.table)[cursor]:
            about += " ! falls as rooms fill"
        return Text.assemble(
            advice(picture.report.rows[self.region_number], axes),
            (f"\n{spans_text(selection, axes) or 'all'}: {about}", "dim"),
        )

    def _proposal(self, picture: Picture) -> Text:
        entry, step, width = picture.entry, picture.step, max(self.size.width - 2, 10)
        if not entry or not step:
            return Text()
        who = one_line(entry.who, 20) + (" edited" if entry.origin == "both" else "")
        if not step.candidate:
            return Text.assemble((f"{who} was refused: ", "bold red"), one_line(entry.refusal, 400))
        outcome = change(step.parent.report.mismatch, step.candidate.report.mismatch)
        if picture.decision is Decision.REJECTED:
            outcome.append(", rejected")
        patch = tidy_patch(step, self._axes)
        line = Text.assemble((f"#{entry.id} {who}  ", "bold"), patch_words(patch, self._axes, 8))
        line.truncate(max(width - outcome.cell_len - 2, 1), overflow="ellipsis", pad=True)
        rationale = self._remark or Text(one_line(patch.rationale if patch else "", 400), "italic")
        rationale.truncate(width, overflow="ellipsis")
        return Text.assemble(line, "  ", outcome, "\n", rationale)

    def _history(self, picture: Picture) -> list[Text]:
        numbers = range(picture.past.evaluations, -1, -1)[: self._lower_rows - 2]
        lines = (candidate_line(picture.past, n, picture.candidate) for n in numbers)
        return [Text(), Text.assemble((HEADER, "dim underline")), *lines]

    def _curve(self, picture: Picture) -> list[Text]:
        width, height = self.size.width * 2 // 5 - 10, min(self._lower_rows - 2, 10)
        rows = area(picture.past.curve, picture.past.evaluations, width, height)
        labels = [f"{picture.past.curve[0][1]:.2f}", *[""] * (height - 2), "0"]
        title = (
            f"lowest mismatch, over {plural(picture.past.evaluations, 'evaluation')} (log scale)"
        )
        lines = [
            Text.assemble((f"{label:>4} ", "dim"), (row, "cyan"))
            for label, row in zip(labels, rows, strict=True)
        ]
        return [Text(), Text.assemble((title, "dim underline")), *lines]
