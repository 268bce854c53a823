"""A likeness session on the workbench, which shows how each region differs from the benchmark."""

from collections.abc import Sequence
from functools import partial

from rich.text import Text

from ....engine.model.axes import Axes, Table
from ....engine.model.patch import Patch
from ....engine.text import one_line, plural
from ....sessions.summary import grid_notes
from ...render.charts import area
from ..controller import Controller
from ..screens.changes import effects_dialog
from ..snapshot import Snapshot
from ..widgets.board import BOARD_HELP, Board
from .goal_view import GoalView, KeyOf, Keys, MakeChangesDialog


class LikenessView(GoalView):
    board: Board

    def __init__(self, axes: Axes) -> None:
        self.board = Board(axes)
        self._toured: tuple[int, int] | None = None
        """The candidate whose worst regions are being visited, and how far down the list."""

    def opening_note(self, snapshot: Snapshot) -> str:
        notes = [] if snapshot.latest else grid_notes(snapshot.conditions)[1:]
        return one_line(" ".join(notes), 400)

    def help_text(self, about_grid: Sequence[str]) -> list[str]:
        return [*about_grid, *BOARD_HELP]

    def score(self, snapshot: Snapshot) -> list[Text]:
        past, budget = snapshot.past, snapshot.conditions.budget
        mismatch = Text.assemble("mismatch ", (f"{snapshot.mismatch:.3f}", "bold"))
        if len(past.curve) > 2 and not snapshot.usage:
            mismatch.append(f" {area(past.curve, past.evaluations, 6)[0]}", "cyan")
        return [Text(f"{snapshot.evaluations:,}/" + (f"{budget:,}" if budget else "∞")), mismatch]

    def first_hint(self, snapshot: Snapshot, editor: str, key: KeyOf) -> Text:
        return Text(
            f"Press {key('step')} for a proposal from {editor}, and accept or reject it.\n"
            f"Or do it yourself: {key('worst')} selects the worst region, and "
            f"{key('raise')} or {key('lower')} shifts it."
        )

    def usual_keys(self, snapshot: Snapshot) -> Keys:
        from_grid = snapshot.rules.from_grid
        first = ("step", "run", "changes" if from_grid else "patch", "undo", "audit", "patch")
        rest = ("editor", "changes", "inspect", "worst", "archive", "replay", "export", "palette")
        return list(dict.fromkeys((*first, *rest, "quit", "help")))

    def draft_caption(self, snapshot: Snapshot, patch: Patch, table: Table, base: Table) -> Text:
        cells = plural(int((table != base).sum()), "cell")
        remark = one_line(patch.rationale) or "Its effect is not known until you evaluate it."
        return Text.assemble(("Draft", "bold"), f" changes {cells}. {remark}")

    def dropped_caption(self, snapshot: Snapshot, key: KeyOf) -> Text:
        return Text(f"Dropped. Its cells are now kept, and {key('keep')} frees them.")

    def weigh_changes(self, controller: Controller) -> MakeChangesDialog:
        return partial(effects_dialog, effects=controller.effects())

    def select_worst(self, snapshot: Snapshot) -> None:
        picture, place = snapshot.shown, 0
        order = picture.report.worst_first
        if self._toured and self._toured[0] == picture.candidate:
            last = picture.axes.regions[order[self._toured[1]]]
            if self.board.table.selection == last.spans:
                place = (self._toured[1] + 1) % len(order)
        self._toured = picture.candidate, place
        self.board.select_region(order[place])

    def select_region(self, snapshot: Snapshot) -> None:
        self.board.select_region(self.board.region_number)
