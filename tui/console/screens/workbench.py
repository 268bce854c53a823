"""The workbench of a likeness session, which shows how each region differs from the benchmark."""

from collections.abc import Sequence
from typing import ClassVar

from rich.text import Text
from textual.binding import BindingType

from ....engine.model.axes import Table
from ....engine.model.patch import Patch
from ....engine.text import one_line, plural
from ....sessions.effects import Effect
from ....sessions.summary import grid_notes
from ...render.charts import area
from ..controller import Controller
from ..jobs import Job
from ..widgets.board import BOARD_HELP, Board
from .base import bindings_for
from .bench import Bench
from .changes import TrafficDialog, effects_dialog
from .inspector import Inspector


class Workbench(Bench[Board]):
    BINDINGS: ClassVar[list[BindingType]] = bindings_for(Bench.PLACE, priority=True)

    def __init__(self, controller: Controller) -> None:
        super().__init__(controller, Board(controller.first_snapshot.axes))
        self._toured: tuple[int, int] | None = None
        """The candidate whose worst regions are being visited, and how far down the list."""

    def on_mount(self) -> None:
        if (notes := grid_notes(self.snapshot.conditions)[1:]) and not self.snapshot.latest:
            about = f"Your grid ({self.key('help')} shows this again)"
            self.notify(one_line(" ".join(notes), 400), title=about, markup=False, timeout=12)

    def help_text(self) -> Sequence[str]:
        return [*self._about_this_grid(), *BOARD_HELP]

    def _hint(self) -> Text | None:
        if self.snapshot.latest:
            return None
        return Text(
            f"Press {self.key('step')} for a proposal from {self._editor_name}, and accept or "
            f"reject it.\nOr do it yourself: {self.key('worst')} selects the worst region, and "
            f"{self.key('raise')} or {self.key('lower')} shifts it."
        )

    def _score(self) -> list[Text]:
        snapshot, past = self.snapshot, self.snapshot.past
        budget = snapshot.conditions.budget
        mismatch = Text.assemble("mismatch ", (f"{snapshot.mismatch:.3f}", "bold"))
        if len(past.curve) > 2 and not snapshot.usage:
            mismatch.append(f" {area(past.curve, past.evaluations, 6)[0]}", "cyan")
        return [Text(f"{snapshot.evaluations:,}/" + (f"{budget:,}" if budget else "∞")), mismatch]

    def _usual_keys(self) -> Sequence[str | tuple[str, str]]:
        rest = (
            "editor",
            "changes",
            "inspect",
            "worst",
            "archive",
            "replay",
            "export",
            "palette",
            "quit",
        )
        first = ("changes", "undo") if self.snapshot.rules.from_grid else ("patch", "undo")
        return list(dict.fromkeys(("step", "run", *first, "audit", "patch", *rest, "help")))

    def draft_caption(self, patch: Patch, table: Table, base: Table) -> Text:
        cells = plural(int((table != base).sum()), "cell")
        remark = one_line(patch.rationale) or "Its effect is not known until you evaluate it."
        return Text.assemble(("Draft", "bold"), f" changes {cells}. {remark}")

    def action_region(self) -> None:
        self.board.select_region(self.board.region_number)

    def action_worst(self) -> None:
        picture, place = self.snapshot.shown, 0
        order = picture.report.worst_first
        if self._toured and self._toured[0] == picture.candidate:
            last = picture.axes.regions[order[self._toured[1]]]
            place = (self._toured[1] + 1) % len(order) if self.table.selection == last.spans else 0
        self._toured = picture.candidate, place
        self.board.select_region(order[place])

    def action_inspect(self) -> None:
        def chosen(region: int | None) -> None:
            if region is not None:
                self.board.select_region(region)

        self.app.push_screen(Inspector(self.picture(), self.board.region_number), chosen)

    def action_before(self) -> None:
        self.comparing = not self.comparing
        self.redraw()

    def action_changes(self) -> None:
        def show(effects: list[Effect]) -> None:
            if self.is_active:
                self.app.push_screen(effects_dialog(self.snapshot, effects), self._choose_change)

        if self._jobs.current in (None, Job.RUNNING):
            self._jobs.submit(self._controller.effects, show, job=Job.WEIGHING)

    def action_traffic(self) -> None:
        def switch(on: bool | None) -> None:
            if on:
                self._jobs.submit(self._controller.show_traffic, saves="switching on cell traffic")

        if self.snapshot.conditions.cell_traffic:
            self.board.table.toggle_shading()
        elif self._can_change:
            self.app.push_screen(TrafficDialog(), switch)
