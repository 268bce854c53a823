"""What the workbenches of both goals do: step and watch editors, decide, and audit."""

from collections.abc import Sequence
from functools import partial

from rich.text import Text

from ....engine.errors import RepairError
from ....engine.model.axes import rectangle
from ....engine.model.changes import Change, place_words
from ....engine.model.patch_text import patch_text
from ....engine.text import one_line, plain
from ....sessions.run.interruptible import Abandoned
from ....sessions.run.resume import EditorChoice
from ....sessions.run.turns import REASONS, Outcome
from ....sessions.session import Choice
from ....sessions.store.archive import Entry
from ....sessions.store.events import Action
from ....sessions.summary import assumed_text, grid_notes, refit_text
from ...keys import COMMANDS
from ...render.words import tidy_patch
from ..controller import Controller
from ..host import LeaveSession, ReplaySession
from ..jobs import Job, JobQueue
from ..snapshot import Snapshot
from .archive import ArchiveDialog
from .audit import AuditDialog
from .drafting import AnyBoard, Drafting
from .editors import EditorDialog
from .export import ExportDialog
from .result import ResultScreen

MOST_EDITED = 500
"""The most edits that the patch line takes from a proposal."""
_CHANGES = frozenset(
    "step accept reject edit run fast editor patch raise lower evaluate undo redo keep".split()  # noqa: SIM905
)


class Bench(Drafting[AnyBoard]):
    PLACE = "workbench"

    def __init__(self, controller: Controller, board: AnyBoard) -> None:
        super().__init__(controller.first_snapshot, board)
        self._controller = controller
        self._host = self.console  # it is still needed after this screen has gone
        self._jobs = JobQueue(self._host, controller, self)
        self._editor = controller.first_editor
        self._audited_share = 0.0
        self._proposal: int | None = None
        """The waiting proposal as last drawn. Nobody can decide on one that they have not seen."""

    @property
    def _can_change(self) -> bool:
        return self.roomy and not self.snapshot.locked and self._jobs.current is not Job.AUDITING

    @property
    def shown(self) -> bool:
        return self.board.is_mounted and self in self.app.screen_stack

    def receive(self, snapshot: Snapshot) -> None:
        if snapshot.path != self.snapshot.path:
            moved = f"Something replaced, changed or deleted {self.snapshot.path.name}."
            text = plain(f"{moved} All the work is saved in {snapshot.path}")
            self._host.notify(text, severity="warning", markup=False, timeout=60)
        self.snapshot = snapshot

    def job_began(self) -> None:
        self.message, self.comparing = None, False

    def job_failed(self, error: RepairError) -> None:
        self.say(str(error), "" if isinstance(error, Abandoned) else "bold red")
        if len(str(error)) > 2 * self.size.width - 10 or not self.shown:
            self._host.complain(error)

    def _about_this_grid(self) -> list[str]:
        """How the grid was read, and the rules, as a paragraph for the help."""
        read = " ".join([*grid_notes(self.snapshot.conditions), self.snapshot.rules.words]).strip()
        return [read] if read else []

    def on_mount(self) -> None:
        conditions = self.snapshot.conditions
        if assumed := assumed_text(conditions) or refit_text(conditions):
            self.message = Text(assumed, "italic")
        self.redraw()
        if self.snapshot.locked:
            self.action_audit()

    def on_resize(self) -> None:
        self.redraw()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if self.focused and self.is_active and action in COMMANDS:  # the draft takes the keys
            return action == "discard"
        if self.withholds(action):
            return False
        if action == "audit":
            return self.roomy or self.snapshot.locked
        pausing = action == "run" and self._jobs.current in (Job.RUNNING, Job.ASKING)
        return action not in _CHANGES or pausing or self._can_change

    def redraw(self) -> None:
        if not self.shown:
            return
        self.draft.disabled = self.snapshot.locked
        picture, caption = self.draft_picture() if self.draft.value else (self.picture(), None)
        self._proposal = None if self.draft.value else self.snapshot.pending
        self.board.show(picture, self.message or caption or self._hint(), self._remark())
        self.status.update(self._status())
        self.show_keys(*self._keys())

    @property
    def _editor_name(self) -> str:
        name = one_line(self._editor.editor, 24)
        return f"{name} (shuffled)" if self._editor.shuffled else name

    def _hint(self) -> Text | None:
        """What to try first, while the session has no patch."""
        raise NotImplementedError

    def _score(self) -> list[Text]:
        """The parts of the top line that say how good the current table is."""
        raise NotImplementedError

    def _usual_keys(self) -> Sequence[str | tuple[str, str]]:
        raise NotImplementedError

    def _remark(self) -> Text | None:
        shown = self.snapshot.shown
        by_hand = shown.entry and not shown.entry.turn and not self.snapshot.locked
        past = self.snapshot.past
        if by_hand and shown.parent and past[shown.candidate].loss > past[shown.parent.id].loss:
            return Text(f"That made it worse. Press {self.key('undo')} to undo it.", "bold")
        return None

    def _heading(self, stage: str) -> list[Text]:
        scenario = one_line(self.snapshot.conditions.scenario, 16)
        return [Text(scenario, "bold"), Text(f"{self._editor_name}, {stage}")]

    def _status(self) -> Text:
        snapshot = self.snapshot
        if not self.roomy:
            return Text("Too small to change anything", "bold")
        stage = self._jobs.current or (
            "audited" if snapshot.audited else "locked" if snapshot.locked else "paused"
        )
        if self._jobs.current is Job.AUDITING:
            stage += f" {self._audited_share:.0%}"
        elif self._jobs.current is Job.RUNNING and self._controller.fast.is_set():
            stage += " fast"
        parts = [*self._heading(stage), *self._score()]
        if snapshot.conditions.informed:
            parts.insert(1, Text("informed", "italic"))
        if snapshot.usage:
            wide = self.size.width >= 110
            parts.append(Text(snapshot.usage if wide else f"{snapshot.tokens:,} tok"))
        if not self.console.warm:
            parts.append(Text("⟳ compiling", "italic"))
        else:
            parts.append(Text("saving" if self._jobs.unsaved else "saved", "dim"))
        return Text(" · ").join(parts)

    def _keys(self) -> list[str | tuple[str, str]]:
        if self.focused:
            return [("enter", "Evaluate"), ("discard", "Back to the table"), ("f1", "Help")]
        if self.snapshot.locked:
            return [("audit", "Result"), "archive", "replay", "export", "sessions", "quit", "help"]
        if self.draft.value:
            return ["evaluate", "raise", "lower", ("patch", "Type"), "discard", "help"]
        if self._jobs.current in (Job.RUNNING, Job.ASKING):
            speed = "Slow" if self._controller.fast.is_set() else "Fast"
            return [("run", "Pause"), ("fast", speed), "quit", "help"]
        if self.snapshot.pending is not None:
            before = [] if self.withholds("before") else ["before"]
            return ["accept", "reject", "edit", ("step", "Skip"), *before, "exchange", "help"]
        return list(self._usual_keys())

    def action_step(self) -> None:
        def stepped(entry: Entry | None) -> None:
            if not entry and not stop.is_set():
                self.say(f"{self._editor_name} has nothing new to propose.")

        if self._jobs.current is Job.RUNNING:
            self._controller.stop.set()
        elif not self._jobs.current and not self.draft_in_the_way():
            stop = self._jobs.new_stop()
            self._jobs.submit(
                partial(self._controller.step, self._editor, stop), stepped, job=Job.ASKING
            )

    def action_run(self) -> None:
        def ended(outcome: Outcome) -> None:
            if outcome.reason != "paused":
                stopped = f"{self._editor_name} stopped: {REASONS[outcome.reason]}."
                next_move = f"Patch on, or press {self.key('audit')} to audit."
                self.say(f"{stopped} {next_move}\n{self.snapshot.usage}")

        def warn(calls: int) -> None:
            self._host.notify(f"This run makes at most {calls:,} calls to the model.")

        if self._jobs.current:
            self._controller.stop.set()
        elif not self.draft_in_the_way():
            watch = partial(self._controller.watch, self._editor, self._jobs.new_stop())
            self._jobs.submit(
                partial(watch, show=self._jobs.post, warn=warn), ended, job=Job.RUNNING
            )

    def action_fast(self) -> None:
        fast = self._controller.fast
        (fast.clear if fast.is_set() and self._jobs.current else fast.set)()
        if not self._jobs.current:
            self.action_run()

    def action_editor(self) -> None:
        def switch(choice: EditorChoice | None) -> None:
            def switched(name: str) -> None:
                assert choice
                self._editor = choice._replace(editor=name)

            if choice:
                find = partial(self._controller.find, choice.editor, self._jobs.new_stop())
                self._jobs.submit(lambda: find().name, switched, job=Job.ASKING)

        self.app.push_screen(EditorDialog(self._editor, self.snapshot.conditions.goal), switch)

    def _decide(self, action: Action, candidate: int | None = None) -> None:
        self.edited = None
        decide = partial(self._controller.decide, action, candidate)
        self._jobs.submit(decide, saves=f"the decision to {action}")

    def _judge(self, action: Action) -> None:
        if self._proposal is not None and not self._jobs.unsaved and not self._jobs.current:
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
            self.say("This proposal is too long to edit. Accept it, and then patch it.")
            return
        self.edited = self._proposal
        self.set_draft(patch_text(patch, axes))
        self.action_patch()

    def on_input_submitted(self) -> None:
        self.action_evaluate()

    def action_evaluate(self) -> None:
        text = self.draft.value
        if (
            not self._can_change
            or self._jobs.current is Job.EVALUATING
            or not self.draft_is_valid()
        ):
            return

        def applied(_: None) -> None:
            if self.draft.value == text:  # kept until now, so that a failure loses no typing
                self.set_draft("")

        self.set_focus(None)
        apply = partial(self._controller.apply, text, "both" if self.editing else "person")
        self._jobs.submit(apply, applied, job=Job.EVALUATING, saves=f"the patch {text}")

    def action_archive(self) -> None:
        def jump(candidate: int | None) -> None:
            if candidate not in (None, self.snapshot.current) and self._can_change:
                self._decide("jump", candidate)

        self._controller.stop.set()
        self.app.push_screen(ArchiveDialog(self.snapshot), jump)

    def action_audit(self) -> None:
        def note(done: int, total: int) -> None:
            self._audited_share = done / total

        if self._jobs.current in (Job.SELECTING, Job.AUDITING):
            return
        if self.snapshot.locked:
            self._jobs.submit(
                partial(self._controller.audit, note), self._show_result, job=Job.AUDITING
            )
        else:
            self._jobs.submit(self._controller.select, self._confirm, job=Job.SELECTING)

    def _confirm(self, selected: int) -> None:
        def lock(choice: Choice) -> None:
            if choice is not None:
                self.set_draft("")
                self._jobs.submit(
                    partial(self._controller.lock, choice),
                    lambda _: self.action_audit(),
                    job=Job.AUDITING,
                    saves="the lock",
                )

        if self.is_active:
            self.app.push_screen(AuditDialog(self.snapshot, selected), lock)

    def _show_result(self, _: None) -> None:
        if self.is_active:
            actions = {"export": self.action_export, "replay": self.action_replay}
            self.app.push_screen(ResultScreen(self.snapshot, self._controller, **actions))

    def _choose_change(self, answer: tuple[Change, bool] | None) -> None:
        """Select the cells of a change from the list, and drop it if that was asked for."""
        if not answer:
            return
        change, dropping = answer
        first, last = zip(*change.edit.spans(self.snapshot.axes), strict=True)
        self.table.select((first[0], first[1], first[2]), (last[0], last[1], last[2]))
        if dropping and self._can_change and not self.draft_in_the_way():
            work = partial(self._controller.drop, change)
            self._jobs.submit(work, lambda _: self._say_dropped(), saves="the dropped change")

    def _say_dropped(self) -> None:
        self.say(f"Dropped. Its cells are now kept, and {self.key('keep')} frees them.")

    def action_keep(self) -> None:
        cells = self.table.selection
        keep = not self.snapshot.rules.kept[rectangle(cells)].all()
        done = f"{'Kept' if keep else 'Free again'}: {place_words(cells, self.snapshot.axes)}."
        work = partial(self._controller.keep, cells, keep)
        self._jobs.submit(work, lambda _: self.say(done), saves="the cells to keep")

    def action_replay(self) -> None:
        self._controller.stop.set()
        self.app.post_message(ReplaySession(self._controller.saved_path))

    def action_export(self) -> None:
        self._controller.stop.set()
        name = self._controller.export_name
        self.app.push_screen(ExportDialog(self._controller.export, name, "the rate grid"))

    def action_sessions(self) -> None:
        self.post_message(LeaveSession())
