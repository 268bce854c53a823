"""The operator's screen, which adds editors, the list of changes and the audit to the bench."""

from functools import partial
from typing import ClassVar

from rich.text import Text
from textual.binding import BindingType

from ....engine.model.axes import rectangle
from ....engine.model.changes import Change, place_words
from ....engine.model.patch_text import patch_text
from ....sessions.store.events import Action
from ...render.words import tidy_patch
from ..controller import Controller
from ..host import LeaveSession, ReplaySession
from ..screens.base import bindings_for
from ..screens.export import ExportDialog
from ..screens.proposal import proposal_screen
from ..screens.result import ResultScreen
from .audit_steps import AuditSteps
from .bench import WIDE, Bench
from .editor_runner import EditorRunner
from .goal_view import Keys, MakeChangesDialog
from .jobs import Job
from .likeness_view import LikenessView
from .revenue_view import RevenueView

MOST_EDITED = 500
"""The most edits that the patch line takes from a proposal."""


class Workbench(Bench):
    PLACE = "workbench"
    BINDINGS: ClassVar[list[BindingType]] = bindings_for(PLACE, priority=True)

    def __init__(self, controller: Controller) -> None:
        super().__init__(
            controller,
            RevenueView(controller, self.console.call_later, self.redraw)
            if controller.earnings
            else LikenessView(controller.first_snapshot.axes),
        )
        self._editor = EditorRunner(self)
        self._audit = AuditSteps(self, self._show_result)
        self._proposal: int | None = None
        """The waiting proposal as last drawn. Nobody can decide on one that they have not seen."""

    def on_mount(self) -> None:
        if self.snapshot.locked:
            self._audit.go_on()

    def redraw(self) -> None:
        super().redraw()
        self._proposal = None if self.draft.text or not self.shown else self.snapshot.pending

    def _heading(self) -> list[Text]:
        snapshot, job = self.snapshot, self.jobs.current
        stage = job or (
            "audited" if snapshot.audited else "locked" if snapshot.locked else "paused"
        )
        if job is Job.AUDITING:
            stage += f" {self._audit.share_done:.0%}"
        elif job is Job.RUNNING and self._editor.fast:
            stage += " fast"
        return self.goal.heading(snapshot, self._editor.name, stage, wide=self.size.width >= WIDE)

    def _first_hint(self) -> Text:
        return self.goal.first_hint(self.snapshot, self._editor.name, self.key)

    def _keys_without_draft(self) -> Keys:
        if self.snapshot.locked:
            return [("audit", "Result"), "archive", "replay", "export", "sessions", "quit", "help"]
        if self.jobs.editor_is_busy:
            speed = "Slow" if self._editor.fast else "Fast"
            return [("run", "Pause"), ("fast", speed), "quit", "help"]
        if self.snapshot.pending is not None:
            before = [] if self.withholds("before") else ["before"]
            return ["accept", "reject", "edit", ("step", "Skip"), *before, "exchange", "help"]
        return self.goal.usual_keys(self.snapshot)

    # The editor and its proposals.

    def action_step(self) -> None:
        self._editor.step()

    def action_run(self) -> None:
        self._editor.run_or_pause()

    def action_fast(self) -> None:
        self._editor.change_speed()

    def action_editor(self) -> None:
        self._editor.choose()

    def _judge(self, action: Action) -> None:
        if self._proposal is not None and not self.jobs.unsaved and not self.jobs.current:
            self.decide(action, self._proposal)

    def action_accept(self) -> None:
        self._judge("accept")

    def action_reject(self) -> None:
        self._judge("reject")

    def action_edit(self) -> None:
        step, axes = self.snapshot.shown.step, self.snapshot.axes
        if self._proposal is None or not step or not (patch := tidy_patch(step, axes)):
            return
        if len(patch.edits) > MOST_EDITED:
            self.say("This proposal is too long to edit. Accept it, and then patch it.")
            return
        self.draft.began_as = self._proposal
        self.set_draft(patch_text(patch, axes))
        self.action_patch()

    def action_exchange(self) -> None:
        if entry := self.snapshot.latest:
            self.app.push_screen(proposal_screen(entry, self.snapshot.axes))

    # The list of changes.

    def action_changes(self) -> None:
        def show(make_dialog: MakeChangesDialog) -> None:
            if self.is_active:
                self.app.push_screen(make_dialog(self.snapshot), self._choose_change)

        if self.jobs.current in (None, Job.RUNNING):
            weigh = partial(self.goal.weigh_changes, self.controller)
            self.jobs.submit(weigh, show, job=Job.WEIGHING)

    def _choose_change(self, answer: tuple[Change, bool] | None) -> None:
        """Select the cells of a change from the list, and drop it if that was asked for."""

        def dropped(_: object) -> None:
            self.message = self.goal.dropped_caption(self.snapshot, self.key)

        if not answer:
            return
        change, dropping = answer
        first, last = zip(*change.edit.spans(self.snapshot.axes), strict=True)
        self.table.select((first[0], first[1], first[2]), (last[0], last[1], last[2]))
        if dropping and self.can_change and not self.draft_in_the_way():
            drop = partial(self.controller.drop, change)
            self.jobs.submit(drop, dropped, saves="the dropped change")

    def action_keep(self) -> None:
        cells = self.table.selection
        keep = not self.snapshot.rules.kept[rectangle(cells)].all()
        done = f"{'Kept' if keep else 'Free again'}: {place_words(cells, self.snapshot.axes)}."
        work = partial(self.controller.keep, cells, keep)
        self.jobs.submit(work, lambda _: self.say(done), saves="the cells to keep")

    # Finishing.

    def action_audit(self) -> None:
        self._audit.go_on()

    def _show_result(self) -> None:
        if self.is_active:
            actions = {"export": self.action_export, "replay": self.action_replay}
            self.app.push_screen(ResultScreen(self.snapshot, self.controller, **actions))

    def action_replay(self) -> None:
        self.controller.stop.set()
        self.app.post_message(ReplaySession(self.controller.saved_path))

    def action_export(self) -> None:
        self.controller.stop.set()
        name = self.controller.export_name
        self.app.push_screen(ExportDialog(self.controller.export, name, "the rate grid"))

    def action_sessions(self) -> None:
        self.post_message(LeaveSession())
