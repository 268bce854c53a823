"""The workbench: step and watch editors, decide, and audit."""

import threading
from collections.abc import Callable
from typing import ClassVar, TypeVar

from rich.text import Text
from textual.binding import BindingType

from ....editors.registry import find_editor
from ....engine.errors import RepairError
from ....engine.model.patch_text import patch_text
from ....engine.text import one_line, plain
from ....sessions.run.turns import REASONS, Outcome
from ....sessions.store.archive import Entry
from ....sessions.store.events import Action
from ....sessions.summary import assumed_text, usage
from ...keys import COMMANDS
from ...render.charts import area
from ...render.words import tidy_patch
from ..controller import Controller
from .archive import ArchiveDialog
from .base import bindings_for
from .drafting import Drafting
from .editors import EditorDialog
from .export import ExportDialog
from .result import AuditDialog, ResultScreen

Value = TypeVar("Value")

REDRAW_SECONDS = 0.15
_CHANGES = frozenset(
    "step accept reject edit run fast editor patch raise lower evaluate undo redo".split()  # noqa: SIM905
)


class Workbench(Drafting):
    PLACE = "workbench"
    # Priority keys act before the next key is routed, so text typed in a burst after ":" reaches
    # the draft, and is not taken for commands.
    BINDINGS: ClassVar[list[BindingType]] = bindings_for(PLACE, priority=True)

    def __init__(self, controller: Controller) -> None:
        super().__init__(controller)
        self.doing = ""
        """The job that must end before another of its kind starts: running, asking, auditing."""
        self._unsaved = 0
        self._proposal: int | None = None
        """The waiting proposal as last drawn. Nobody can decide on one that they have not seen."""

    def on_mount(self) -> None:
        session = self.controller.session
        self._timer = self.set_interval(REDRAW_SECONDS, self.redraw, pause=True)
        if assumed := assumed_text(session):
            self.message = Text(assumed, "italic")
        self.redraw()
        if session.state.lock:
            self.action_audit()

    def on_resize(self) -> None:
        self.redraw()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if action in ("accept", "audit") and not self.roomy:
            return False
        if self.focused and self.is_active and action in COMMANDS:  # the draft takes the keys
            return action == "discard"
        locking = self.controller.session.state.lock or self.doing == "auditing"
        return not (locking and action in _CHANGES)

    def redraw(self) -> None:
        if (
            not self.board.is_mounted
            or not self.is_attached
            or self.console.controller is not self.controller
        ):
            return
        state = self.controller.session.state
        self.draft.disabled = bool(state.lock)
        picture, caption = self.draft_picture() if self.draft.value else (self.picture(), None)
        self._proposal = None if self.draft.value else state.pending
        self.board.show(picture, self.message or caption or self._hint())
        self.status.update(self._status(), layout=False)
        self.show_keys(*self._keys())

    def _hint(self) -> Text | None:
        if self.controller.latest:
            return None
        return Text(
            f"Press {self.key('step')} for a proposal from {self.editor_name()}, and accept or "
            f"reject it.\nOr do it yourself: {self.key('worst')} selects the worst region, and "
            f"{self.key('raise')} or {self.key('lower')} shifts it."
        )

    def _status(self) -> Text:
        controller, state = self.controller, self.controller.session.state
        if not self.roomy:
            return Text("Too small: accept and audit are off", "bold")
        stage = self.doing or ("audited" if state.result else "locked" if state.lock else "paused")
        if stage == "auditing":
            stage += f" {controller.audited_share:.0%}"
        parts = [
            Text(one_line(controller.session.header.scenario.name, 16), "bold"),
            Text(
                f"{self.editor_name()}, {stage}"
                + " fast" * (stage == "running" and controller.fast)
            ),
            Text(f"{state.evaluations:,}/" + (f"{state.budget:,}" if state.budget else "∞")),
            Text.assemble("mismatch ", (f"{state.mismatch:.3f}", "bold")),
        ]
        if state.calls:
            parts.append(Text(usage(state) if self.size.width >= 110 else f"{state.tokens:,} tok"))
        elif len(state.curve) > 2:
            parts[-1].append(f" {area(state.curve, state.evaluations, 6)[0]}", "cyan")
        if not self.console.warm:
            parts.append(Text("⟳ compiling", "italic"))
        else:
            parts.append(Text("saving" if self._unsaved else "saved", "dim"))
        return Text(" · ").join(parts)

    def _keys(self) -> list[str | tuple[str, str]]:
        state = self.controller.session.state
        if self.focused:
            return [("enter", "Evaluate"), ("discard", "Back to the table"), ("f1", "Help")]
        if state.lock:
            return [("audit", "Result"), "archive", "replay", "export", "sessions", "quit", "help"]
        if self.draft.value:
            return ["evaluate", "raise", "lower", ("patch", "Type"), "discard", "help"]
        if self.doing in ("running", "asking"):
            return [
                ("run", "Pause"),
                ("fast", "Slow" if self.controller.fast else "Fast"),
                "quit",
                "help",
            ]
        if state.pending is not None:
            return ["accept", "reject", "edit", ("step", "Skip"), "before", "exchange", "help"]
        rest = ("editor", "inspect", "worst", "archive", "replay", "export", "palette", "quit")
        return ["step", "run", "patch", "undo", "audit", *rest, "help"]

    def _work(
        self,
        job: Callable[[], Value],
        then: Callable[[Value], object] = lambda _: None,
        *,
        doing: str = "",
        precious: bool = False,
    ) -> None:
        """Pause the editor, and queue `job` behind it."""

        def finish() -> None:
            self._unsaved -= precious
            if doing and self.doing == doing:
                self.doing = ""
            if not self.doing and not self._unsaved:
                self._timer.pause()

        def done(value: Value) -> None:
            finish()
            if self.console.controller is self.controller:
                then(value)
                self.redraw()

        def failed(error: RepairError) -> None:
            finish()
            self._say(str(error), "bold red")
            if len(str(error)) > 2 * self.size.width - 10:
                self.console.complain(error)

        self._unsaved += precious
        self.message, self.comparing = None, False
        if doing not in ("running", "asking"):
            self.controller.stop.set()
        if doing:
            self.doing = doing
        # Most jobs end within a frame. Painting "busy" first would only delay their result.
        self._timer.reset()
        self.console.later(job, done, failed, precious=precious)
        if doing == "running":
            self.redraw()

    def _say(self, text: str, style: str = "") -> None:
        self.message = Text(plain(text), style)
        self.redraw()

    def _editor_args(self) -> tuple[str, bool, threading.Event]:
        self.controller.stop = threading.Event()
        return self.controller.editor, self.controller.shuffled, self.controller.stop

    def action_step(self) -> None:
        def stepped(entry: Entry | None) -> None:
            if not entry and not args[2].is_set():
                self._say(f"{self.editor_name()} has nothing new to propose.")

        if self.doing == "running":
            self.controller.stop.set()
        elif not self.doing and not self._draft_in_the_way():
            args = self._editor_args()
            self._work(lambda: self.controller.step(*args), stepped, doing="asking")

    def action_run(self) -> None:
        def ended(outcome: Outcome) -> None:
            if outcome.reason != "paused":
                stopped = f"{self.editor_name()} stopped: {REASONS[outcome.reason]}."
                next_move = f"Patch on, or press {self.key('audit')} to audit."
                self._say(f"{stopped} {next_move}\n{usage(self.controller.session.state)}")

        if self.doing:
            self.controller.stop.set()
        elif not self._draft_in_the_way():
            args = self._editor_args()
            self._work(lambda: self.controller.watch(*args, self._announce), ended, doing="running")

    def _announce(self, calls: int) -> None:
        self.app.notify(f"This run makes at most {calls:,} calls to the model.", markup=False)

    def _draft_in_the_way(self) -> bool:
        if self.draft.value:
            self._say(f"Evaluate your draft first, or discard it with {self.key('discard')}.")
        return bool(self.draft.value)

    def action_fast(self) -> None:
        self.controller.fast = not (self.controller.fast and self.doing)
        if not self.doing:
            self.action_run()

    def action_editor(self) -> None:
        def switch(choice: tuple[str, bool] | None) -> None:
            def switched(name: str) -> None:
                assert choice
                self.controller.editor, self.controller.shuffled = name, choice[1]

            if choice:
                self._work(lambda: find_editor(choice[0], self.controller.llm).name, switched)

        self.app.push_screen(EditorDialog(self.controller.editor, self.controller.shuffled), switch)

    def _decide(self, action: Action, candidate: int | None = None) -> None:
        controller = self.controller
        self._work(
            lambda: controller.session.decide(action, candidate, who=controller.operator),
            precious=True,
        )

    def _judge(self, action: Action) -> None:
        if self._proposal is not None and not self._unsaved and not self.doing:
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
        session = self.controller.session
        if self._proposal is not None:
            step = session.viewer.step(session.state.archive.candidates[self._proposal])
            patch = tidy_patch(step, session.axes)
            assert patch
            self.editing = True
            self.set_draft(patch_text(patch, session.axes))
            self.action_patch()

    def on_input_submitted(self) -> None:
        self.action_evaluate()

    def action_evaluate(self) -> None:
        text, editing = self.draft.value, self.editing
        if not text.strip() or self.doing == "evaluating" or not self.draft_is_valid():
            return

        def applied(_: None) -> None:
            if self.draft.value == text:  # kept until now, so that a failure loses no typing
                self.set_draft("")

        self.set_focus(None)
        self._work(
            lambda: self.controller.apply(text, "both" if editing else "person"),
            applied,
            doing="evaluating",
            precious=True,
        )

    def action_archive(self) -> None:
        def jump(candidate: int | None) -> None:
            if candidate not in (None, self.controller.session.state.current):
                self._decide("jump", candidate)

        self.controller.stop.set()
        self.app.push_screen(ArchiveDialog(self.controller.session.state), jump)

    def action_audit(self) -> None:
        session = self.controller.session
        if self.doing in ("selecting", "auditing"):
            return
        if session.state.result:
            self._show_result(None)
        elif session.state.lock:  # a crash came between the lock and the result
            self._work(self.controller.audit, self._show_result, doing="auditing")
        else:
            self._work(session.select, self._confirm, doing="selecting")

    def _confirm(self, selected: int) -> None:
        def lock(candidate: int | None) -> None:
            if candidate is not None:
                self.set_draft("")
                self._work(
                    lambda: self.controller.session.lock(candidate),
                    lambda _: self.action_audit(),
                    doing="auditing",
                    precious=True,
                )

        if self.is_active:
            self.app.push_screen(AuditDialog(self.controller.session, selected), lock)

    def _show_result(self, _: None) -> None:
        if self.is_active:
            self.app.push_screen(ResultScreen(self.controller.session))

    def action_replay(self) -> None:
        self.controller.stop.set()
        self.console.replay(self.controller.session.path)

    def action_export(self) -> None:
        self.controller.stop.set()
        self.app.push_screen(ExportDialog.of(self.controller.session.path))

    def action_sessions(self) -> None:
        self.console.leave_session()
