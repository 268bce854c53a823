"""The workbench of a revenue session, which shows money on everything that the operator decides."""

from collections.abc import Sequence
from typing import ClassVar

from rich.text import Text
from textual import events
from textual.binding import BindingType

from ....engine.arrays import Floats
from ....engine.model.axes import Table
from ....engine.model.changes import PricedChange
from ....engine.model.money import Money, StepGains
from ....engine.model.patch import Patch
from ....engine.text import one_line, plural
from ....sessions.report.revenue.words import money_words
from ...render.words import money_text
from ..background_prices import LatestAnswer
from ..controller import Controller
from ..jobs import Job
from ..widgets.cell_cursor import Cell
from ..widgets.revenue_board import REVENUE_HELP, RevenueBoard
from .base import bindings_for
from .bench import Bench
from .changes import priced_dialog

_LIKENESS_ONLY = ("inspect", "before", "traffic")


class RevenueWorkbench(Bench[RevenueBoard]):
    BINDINGS: ClassVar[list[BindingType]] = bindings_for(Bench.PLACE, priority=True)

    def __init__(self, controller: Controller) -> None:
        snapshot, earnings = controller.first_snapshot, controller.earnings
        assert earnings
        self._earnings = earnings
        self._words = money_words(snapshot.axes.currency, snapshot.conditions.reservations)
        super().__init__(controller, RevenueBoard(snapshot.axes, self._words))
        self._drafts = LatestAnswer[tuple[Money, Money]](self._host.call_later, self.redraw)
        self._maps = LatestAnswer[tuple[Floats, StepGains]](self._host.call_later, self.redraw)
        self._visited: Cell | None = None

    @property
    def pricing(self) -> bool:
        """Whether a draft or the maps are still being priced."""
        return self._drafts.busy or self._maps.busy

    def on_unmount(self) -> None:
        self._drafts.close()
        self._maps.close()

    def withholds(self, command: str) -> bool:
        return command in _LIKENESS_ONLY

    def help_text(self) -> Sequence[str]:
        paging = "Page Up and Page Down turn to the other seasons, as does moving the cursor on."
        return [*REVENUE_HELP, paging, *self._words.reservations.warnings, *self._about_this_grid()]

    def redraw(self) -> None:
        if self.shown:
            self.board.step_gain = self.snapshot.step_gain
            self._update_maps()
            super().redraw()

    def _update_maps(self) -> None:
        """The maps are those of the current table. A run moves on too fast to draw them."""
        table, earnings, grids = self.snapshot.hand_base.table, self._earnings, self.board.table
        found = None
        if self._jobs.current is not Job.RUNNING:
            found = self._maps.get(
                table.tobytes(), lambda: (earnings.room_nights(), earnings.step_gains(table))
            )
        sold, steps = found or (grids.sold, None)
        if sold is not None and steps is not grids.steps:
            grids.show_maps(sold, steps)

    def _heading(self, stage: str) -> list[Text]:
        """In a narrow window, the money takes the place of what goes without saying."""
        hotel, editor = super()._heading(stage)
        if self.size.width >= 110:
            return [Text(one_line(self.snapshot.conditions.scenario, 30), "bold"), editor]
        return [hotel] if stage == "paused" else [editor]

    def _score(self) -> list[Text]:
        snapshot = self.snapshot
        gain, count = snapshot.past[snapshot.current].gain, snapshot.changes
        if not count or not gain:
            return [Text("no changes")]
        gain = snapshot.audited_gain or gain
        return [Text.assemble(f"{plural(count, 'change')}: ", money_text(gain, self._words))]

    def _hint(self) -> Text | None:
        if self.snapshot.latest:
            return None
        first = f"Press {self.key('step')} for a priced change from {self._editor_name}."
        if self.snapshot.changes:
            first = f"This table already has changes, which {self.key('changes')} lists. {first}"
        return Text(
            f"{first}\nOr do it yourself: {self.key('worst')} goes to the cell that would earn "
            f"most, and {self.key('raise')} or {self.key('lower')} moves it."
        )

    def _usual_keys(self) -> Sequence[str | tuple[str, str]]:
        paging = [("pgdn", "Seasons")] if self.board.table.page_words else []
        rest = ("patch", ("worst", "Best cell"), "keep", "editor", "archive", "export", "quit")
        return ["step", "run", "changes", "undo", "audit", *paging, *rest, "help"]

    def draft_caption(self, patch: Patch, table: Table, base: Table) -> Text:
        earnings, cells = self._earnings, plural(int((table != base).sum()), "cell")
        priced = self._drafts.get(
            (table.tobytes(), base.tobytes()),
            lambda: (earnings.gain_over(table, base), earnings.gain(table)),
        )
        caption = Text.assemble(("Draft", "bold"), f" of {cells}: ")
        if not priced:
            caption.append("pricing…", "italic")
        else:
            caption.append(money_text(priced[0], self._words))
            if (base != self.snapshot.rules.start).any():
                caption.append(f"; in all, {self._words.gain.text(priced[1].value)}")
        return caption.append(f"\n{one_line(patch.rationale, 400)}")

    def _say_dropped(self) -> None:
        self.message = Text.assemble(
            "Dropped, which leaves ",
            *self._score(),
            f"\nIts cells are now kept as they are, and {self.key('keep')} frees them.",
        )

    def action_changes(self) -> None:
        def show(priced: list[PricedChange]) -> None:
            if self.is_active:
                dialog = priced_dialog(self.snapshot, priced, self._words)
                self.app.push_screen(dialog, self._choose_change)

        if self._jobs.current in (None, Job.RUNNING):
            self._jobs.submit(self._controller.priced_changes, show, job=Job.WEIGHING)

    def action_worst(self) -> None:
        """Go to the cell where a step would earn most, and from there to the next best."""
        grids = self.board.table
        if grids.steps and (cells := grids.steps.best_cells(self.snapshot.axes.cells)):
            following = (
                cells.index(grids.cursor) + 1 if self._visited == grids.cursor in cells else 0
            )
            self._visited = cells[following % len(cells)]
            grids.select(self._visited)

    def action_region(self) -> None:
        (times, bands, _), season = self.snapshot.axes.shape, self.table.cursor[2]
        self.table.select((times - 1, bands - 1, season), (0, 0, season))

    def on_key(self, event: events.Key) -> None:
        if event.key in ("pageup", "pagedown") and not self.focused:
            self.board.table.turn_page(1 if event.key == "pagedown" else -1)
