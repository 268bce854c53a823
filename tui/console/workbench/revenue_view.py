"""A revenue session on the workbench, which shows money on everything that the operator decides."""

from collections.abc import Callable, Sequence
from functools import partial

from rich.text import Text

from ....engine.arrays import Floats
from ....engine.model.axes import Table
from ....engine.model.money import Money, StepGains
from ....engine.model.patch import Patch
from ....engine.text import one_line, plural
from ....sessions.report.revenue.words import money_words
from ...render.words import money_text
from ..controller import Controller
from ..screens.changes import priced_dialog
from ..snapshot import Snapshot
from ..widgets.cell_cursor import Cell
from ..widgets.revenue_board import REVENUE_HELP, RevenueBoard
from ..worker import Post
from .background_prices import LatestAnswer
from .goal_view import GoalView, KeyOf, Keys, MakeChangesDialog


class RevenueView(GoalView):
    WITHHELD = ("inspect", "before", "traffic")

    board: RevenueBoard

    def __init__(self, controller: Controller, post: Post, redraw: Callable[[], None]) -> None:
        """Drafts and maps are priced in the background, and `redraw` is called as each arrives."""
        snapshot, earnings = controller.first_snapshot, controller.earnings
        assert earnings
        self._earnings = earnings
        self._words = money_words(snapshot.axes.currency, snapshot.conditions.reservations)
        self.board = RevenueBoard(snapshot.axes, self._words)
        self._drafts = LatestAnswer[tuple[Money, Money]](post, redraw)
        self._maps = LatestAnswer[tuple[Floats, StepGains]](post, redraw)
        self._visited: Cell | None = None
        self._asked_from: Cell | None = None
        """Where the cursor was, if the best cell was asked for before the maps were ready."""

    @property
    def pricing(self) -> bool:
        """Whether a draft or the maps are still being priced."""
        return self._drafts.busy or self._maps.busy

    def close(self) -> None:
        self._drafts.close()
        self._maps.close()

    def help_text(self, about_grid: Sequence[str]) -> list[str]:
        paging = "Page Up and Page Down turn to the other seasons, as does moving the cursor on."
        return [*REVENUE_HELP, paging, *self._words.reservations.warnings, *about_grid]

    def before_redraw(self, snapshot: Snapshot, *, running: bool) -> None:
        """Bring the maps up to date with the current table. A run moves on too fast for that."""
        self.board.step_gain = snapshot.step_gain
        table, earnings, grids = snapshot.hand_base.table, self._earnings, self.board.table
        found = None
        if not running:
            found = self._maps.get(
                table.tobytes(), lambda: (earnings.room_nights(), earnings.step_gains(table))
            )
        sold, steps = found or (grids.sold, None)
        if sold is not None and steps is not grids.steps:
            grids.show_maps(sold, steps)
        if steps and self._asked_from:
            asked_from, self._asked_from = self._asked_from, None
            if grids.cursor == asked_from:
                self.select_worst(snapshot)

    def heading(self, snapshot: Snapshot, editor: str, stage: str, *, wide: bool) -> list[Text]:
        """In a narrow window, the money takes the place of what goes without saying."""
        hotel, doing = super().heading(snapshot, editor, stage, wide=wide)
        if wide:
            return [Text(one_line(snapshot.conditions.scenario, 30), "bold"), doing]
        return [hotel] if stage == "paused" else [doing]

    def score(self, snapshot: Snapshot) -> list[Text]:
        gain, count = snapshot.past[snapshot.current].gain, snapshot.changes
        if not count or not gain:
            return [Text("no changes")]
        gain = snapshot.audited_gain or gain
        return [Text.assemble(f"{plural(count, 'change')}: ", money_text(gain, self._words))]

    def first_hint(self, snapshot: Snapshot, editor: str, key: KeyOf) -> Text:
        first = f"Press {key('step')} for a priced change from {editor}."
        if snapshot.changes:
            first = f"This table already has changes, which {key('changes')} lists. {first}"
        return Text(
            f"{first}\nOr do it yourself: {key('worst')} goes to the cell that would earn "
            f"most, and {key('raise')} or {key('lower')} moves it."
        )

    def usual_keys(self, snapshot: Snapshot) -> Keys:
        paging = [("pgdn", "Seasons")] if self.board.table.page_words else []
        rest = ("patch", ("worst", "Best cell"), "keep", "editor", "archive", "export", "quit")
        return ["step", "run", "changes", "undo", "audit", *paging, *rest, "help"]

    def draft_caption(self, snapshot: Snapshot, patch: Patch, table: Table, base: Table) -> Text:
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
            if (base != snapshot.rules.start).any():
                caption.append(f"; in all, {self._words.gain.text(priced[1].value)}")
        return caption.append(f"\n{one_line(patch.rationale, 400)}")

    def dropped_caption(self, snapshot: Snapshot, key: KeyOf) -> Text:
        return Text.assemble(
            "Dropped, which leaves ",
            *self.score(snapshot),
            f"\nIts cells are now kept as they are, and {key('keep')} frees them.",
        )

    def weigh_changes(self, controller: Controller) -> MakeChangesDialog:
        return partial(priced_dialog, priced=controller.priced_changes(), words=self._words)

    def select_worst(self, snapshot: Snapshot) -> None:
        grids = self.board.table
        if not grids.steps:
            self._asked_from = grids.cursor
        elif cells := grids.steps.best_cells(snapshot.axes.cells):
            touring = self._visited == grids.cursor and grids.cursor in cells
            following = cells.index(grids.cursor) + 1 if touring else 0
            self._visited = cells[following % len(cells)]
            grids.select(self._visited)

    def select_region(self, snapshot: Snapshot) -> None:
        (times, bands, _), grids = snapshot.axes.shape, self.board.table
        season = grids.cursor[2]
        grids.select((times - 1, bands - 1, season), (0, 0, season))

    def turn_page(self, by: int) -> None:
        self.board.table.turn_page(by)
