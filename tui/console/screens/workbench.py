"""The workbench: step and watch editors, decide, and audit."""

from functools import partial
from typing import ClassVar

from rich.text import Text
from textual.binding import BindingType

from ....audit.conclusion import Conclusion
from ....engine.model.patch_text import patch_text
from ....engine.text import one_line
from ....sessions.run.resume import EditorChoice
from ....sessions.run.turns import REASONS, Outcome
from ....sessions.store.archive import Entry
from ....sessions.store.events import Action
from ....sessions.summary import assumed_text, grid_notes
from ...keys import COMMANDS
from ...render.charts import area
from ...render.words import tidy_patch
from ..controller import Controller
from ..host import LeaveSession, ReplaySession
from .archive import ArchiveDialog
from .audit import AuditDialog
from .base import bindings_for
from .editors import EditorDialog
from .export import ExportDialog
from .result import ResultScreen
from .reviewing import Reviewing
from .working import Job

MOST_EDITED = 500
"""The most edits that the patch line takes from a proposal."""
_CHANGES = frozenset(
    "step accept reject edit run fast editor patch raise lower evaluate undo redo keep".split()  # noqa: SIM905
)


class Workbench(Reviewing):
    PLACE = "workbench"
    BINDINGS: ClassVar[list[BindingType]] = bindings_for(PLACE, priority=True)

    def __init__(self, controller: Controller) -> None:
        super().__init__(controller)
        self._editor = controller.first_editor
        self._audited_share = 0.0
        self._proposal: int | None = None
        """The waiting proposal as last drawn. Nobody can decide on one that they have not seen."""

    def on_mount(self) -> None:
        conditions = self.snapshot.conditions
        if assumed := assumed_text(conditions):
            self.message = Text(assumed, "italic")
        if (notes := grid_notes(conditions)[1:]) and not self.snapshot.latest:
            about = f"Your grid ({self.key('help')} shows this again)"
            self.notify(one_line(" ".join(notes), 400), title=about, markup=False, timeout=12)
        self.redraw()
        if self.snapshot.locked:
            self.action_audit()

    def on_resize(self) -> None:
        self.redraw()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if self.focused and self.is_active and action in COMMANDS:  # the draft takes the keys
            return action == "discard"
        if action == "audit":
            return self.roomy or self.snapshot.locked
        pausing = action == "run" and self._job in (Job.RUNNING, Job.ASKING)
        return action not in _CHANGES or pausing or self._can_change

    def redraw(self) -> None:
        if not self._shown:
            return
        self.draft.disabled = self.snapshot.locked
        picture, caption = self.draft_picture() if self.draft.value else (self.picture(), None)
        self._proposal = None if self.draft.value else self.snapshot.pending
        self.board.show(picture, self.message or caption or self._hint(), self._remark())
        self.status.update(self._status(), layout=False)
        self.show_keys(*self._keys())

    @property
    def _editor_name(self) -> str:
        name = one_line(self._editor.editor, 24)
        return f"{name} (shuffled)" if self._editor.shuffled else name

    def _hint(self) -> Text | None:
        if self.snapshot.latest:
            return None
        return Text(
            f"Press {self.key('step')} for a proposal from {self._editor_name}, and accept or "
            f"reject it.\nOr do it yourself: {self.key('worst')} selects the worst region, and "
            f"{self.key('raise')} or {self.key('lower')} shifts it."
        )

    def _remark(self) -> Text | None:
        shown = self.snapshot.shown
        by_hand = shown.entry and not shown.entry.turn and not self.snapshot.locked
        if by_hand and shown.before and shown.report.mismatch > shown.before.mismatch:
            return Text(f"That made it worse. Press {self.key('undo')} to undo it.", "bold")
        return None

    def _heading(self, stage: str) -> list[Text]:
        scenario = one_line(self.snapshot.conditions.scenario, 16)
        return [Text(scenario, "bold"), Text(f"{self._editor_name}, {stage}")]

    def _status(self) -> Text:
        snapshot, past = self.snapshot, self.snapshot.past
        if not self.roomy:
            return Text("Too small to change anything", "bold")
        stage = self._job or (
            "audited" if snapshot.audited else "locked" if snapshot.locked else "paused"
        )
        if self._job is Job.AUDITING:
            stage += f" {self._audited_share:.0%}"
        elif self._job is Job.RUNNING and self._controller.fast.is_set():
            stage += " fast"
        budget = snapshot.conditions.budget
        parts = [
            *self._heading(stage),
            Text(f"{snapshot.evaluations:,}/" + (f"{budget:,}" if budget else "∞")),
            Text.assemble("mismatch ", (f"{snapshot.mismatch:.3f}", "bold")),
        ]
        if snapshot.conditions.informed:
            parts.insert(1, Text("informed", "italic"))
        if snapshot.usage:
            wide = self.size.width >= 110
            parts.append(Text(snapshot.usage if wide else f"{snapshot.tokens:,} tok"))
        elif len(past.curve) > 2:
            parts[-1].append(f" {area(past.curve, past.evaluations, 6)[0]}", "cyan")
        if not self.console.warm:
            parts.append(Text("⟳ compiling", "italic"))
        else:
            parts.append(Text("saving" if self._unsaved else "saved", "dim"))
        return Text(" · ").join(parts)

    def _keys(self) -> list[str | tuple[str, str]]:
        if self.focused:
            return [("enter", "Evaluate"), ("discard", "Back to the table"), ("f1", "Help")]
        if self.snapshot.locked:
            return [("audit", "Result"), "archive", "replay", "export", "sessions", "quit", "help"]
        if self.draft.value:
            return ["evaluate", "raise", "lower", ("patch", "Type"), "discard", "help"]
        if self._job in (Job.RUNNING, Job.ASKING):
            speed = "Slow" if self._controller.fast.is_set() else "Fast"
            return [("run", "Pause"), ("fast", speed), "quit", "help"]
        if self.snapshot.pending is not None:
            return ["accept", "reject", "edit", ("step", "Skip"), "before", "exchange", "help"]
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

    def action_step(self) -> None:
        def stepped(entry: Entry | None) -> None:
            if not entry and not stop.is_set():
                self._say(f"{self._editor_name} has nothing new to propose.")

        if self._job is Job.RUNNING:
            self._controller.stop.set()
        elif not self._job and not self._draft_in_the_way():
            stop = self._new_stop()
            self._work(partial(self._controller.step, self._editor, stop), stepped, job=Job.ASKING)

    def action_run(self) -> None:
        def ended(outcome: Outcome) -> None:
            if outcome.reason != "paused":
                stopped = f"{self._editor_name} stopped: {REASONS[outcome.reason]}."
                next_move = f"Patch on, or press {self.key('audit')} to audit."
                self._say(f"{stopped} {next_move}\n{self.snapshot.usage}")

        def warn(calls: int) -> None:
            self._host.notify(f"This run makes at most {calls:,} calls to the model.")

        if self._job:
            self._controller.stop.set()
        elif not self._draft_in_the_way():
            watch = partial(self._controller.watch, self._editor, self._new_stop())
            self._work(partial(watch, show=self._post, warn=warn), ended, job=Job.RUNNING)

    def action_fast(self) -> None:
        fast = self._controller.fast
        (fast.clear if fast.is_set() and self._job else fast.set)()
        if not self._job:
            self.action_run()

    def action_editor(self) -> None:
        def switch(choice: EditorChoice | None) -> None:
            def switched(name: str) -> None:
                assert choice
                self._editor = choice._replace(editor=name)

            if choice:
                find = partial(self._controller.find, choice.editor, self._new_stop())
                self._work(lambda: find().name, switched, job=Job.ASKING)

        self.app.push_screen(EditorDialog(self._editor), switch)

    def _decide(self, action: Action, candidate: int | None = None) -> None:
        self.edited = None
        decide = partial(self._controller.decide, action, candidate)
        self._work(decide, saves=f"the decision to {action}")

    def _judge(self, action: Action) -> None:
        if self._proposal is not None and not self._unsaved and not self._job:
            self._decide(action, self._proposal)

    def action_accept(self) -> None:
        self._judge("accept")

    def action_reject(self) -> None:
        self._judge("reject")

    def action_undo(self) -> None:
        self._decide("undo")

    def action_redo(self) -> None:
        self._decide("redo")

    def action_edit(self) -> None:
        step, axes = self.snapshot.shown.step, self.snapshot.axes
        if self._proposal is None or not step or not (patch := tidy_patch(step, axes)):
            return
        if len(patch.edits) > MOST_EDITED:
            self._say("This proposal is too long to edit. Accept it, and then patch it.")
            return
        self.edited = self._proposal
        self.set_draft(patch_text(patch, axes))
        self.action_patch()

    def on_input_submitted(self) -> None:
        self.action_evaluate()

    def action_evaluate(self) -> None:
        text = self.draft.value
        if not self._can_change or self._job is Job.EVALUATING or not self.draft_is_valid():
            return

        def applied(_: None) -> None:
            if self.draft.value == text:  # kept until now, so that a failure loses no typing
                self.set_draft("")

        self.set_focus(None)
        apply = partial(self._controller.apply, text, "both" if self.editing else "person")
        self._work(apply, applied, job=Job.EVALUATING, saves=f"the patch {text}")

    def action_archive(self) -> None:
        def jump(candidate: int | None) -> None:
            if candidate not in (None, self.snapshot.current) and self._can_change:
                self._decide("jump", candidate)

        self._controller.stop.set()
        self.app.push_screen(ArchiveDialog(self.snapshot), jump)

    def action_audit(self) -> None:
        def note(done: int, total: int) -> None:
            self._audited_share = done / total

        if self._job in (Job.SELECTING, Job.AUDITING):
            return
        if self.snapshot.locked:
            self._work(partial(self._controller.audit, note), self._show_result, job=Job.AUDITING)
        else:
            self._work(self._controller.select, self._confirm, job=Job.SELECTING)

    def _confirm(self, selected: int) -> None:
        current = self.snapshot.current

        def lock(by_selector: bool | None) -> None:
            if by_selector is not None:
                self.set_draft("")
                self._work(
                    partial(self._controller.lock, None if by_selector else current),
                    lambda _: self.action_audit(),
                    job=Job.AUDITING,
                    saves="the lock",
                )

        if self.is_active:
            self.app.push_screen(AuditDialog(self.snapshot, selected), lock)

    def _show_result(self, conclusion: Conclusion) -> None:
        if self.is_active:
            actions = {"export": self.action_export, "replay": self.action_replay}
            self.app.push_screen(
                ResultScreen(self.snapshot, conclusion, self._controller, **actions)
            )

    def action_replay(self) -> None:
        self._controller.stop.set()
        self.app.post_message(ReplaySession(self._controller.saved_path))

    def action_export(self) -> None:
        self._controller.stop.set()
        name = self._controller.export_name
        self.app.push_screen(ExportDialog(self._controller.export, name, "the rate grid"))

    def action_sessions(self) -> None:
        self.post_message(LeaveSession())
