"""What a person can do to a table by hand, as the operator or in a trial's seat."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from rich.text import Text
from textual import events
from textual.app import ComposeResult
from textual.containers import Horizontal
from textual.widgets import Input, Label

from ....engine.errors import PatchError, RepairError
from ....engine.model.patch_text import example
from ....engine.model.rectangle_text import spans_text
from ....engine.text import plain
from ....sessions.run.interruptible import Abandoned
from ....sessions.store.events import Action
from ....sessions.summary import assumed_text, grid_notes, refit_text
from ...keys import COMMANDS
from ..controller import Controller
from ..screens.archive import ArchiveDialog
from ..screens.base import Page
from ..screens.changes import TrafficDialog
from ..screens.inspector import Inspector
from ..snapshot import Picture, Snapshot
from ..widgets.board import Board
from ..widgets.cell_cursor import CellCursor
from ..widgets.key_bar import KeyBar
from ..widgets.painted import TextLines
from .draft import Draft
from .goal_view import GoalView, Keys
from .jobs import Job, JobQueue

WIDE = 110
"""From this many columns, the top line has room for its longer wording."""
_CHANGES = frozenset(
    "step accept reject edit run fast editor patch raise lower evaluate undo redo keep".split()  # noqa: SIM905
)
"""The commands that can change the session, or begin to."""


class Bench(Page[None]):
    """A subclass gives the heading, the first hint, and the keys to show when there is no draft."""

    AUTO_FOCUS = ""

    def __init__(self, controller: Controller, goal: GoalView) -> None:
        super().__init__()
        self.controller, self.goal, self.board = controller, goal, goal.board
        self.snapshot = controller.first_snapshot
        """All that the screen knows of the session."""
        self._host = self.console  # it is still needed after this screen has gone
        self.jobs = JobQueue(self._host, controller, self)
        self.draft = Draft()
        self.status = TextLines(classes="title")
        self.message: Text | None = None
        self._comparing = False
        self._unmarked: int | None = None
        """The candidate whose patch is no longer marked on the table."""

    def compose(self) -> ComposeResult:
        yield self.status
        yield self.board
        yield Horizontal(Label("›"), self.draft.line, id="entry")
        yield KeyBar()

    def on_mount(self) -> None:
        conditions, like = self.snapshot.conditions, example(self.snapshot.axes)
        self.draft.line.placeholder = f"press {self.key('patch')} to type a patch, like {like}"
        assumed = assumed_text(conditions) or refit_text(conditions)
        if assumed and not self.snapshot.locked:
            self.message = Text(assumed, "italic")
        if note := self.goal.opening_note(self.snapshot):
            about = f"Your grid ({self.key('help')} shows this again)"
            self.notify(note, title=about, markup=False, timeout=12)
        self.redraw()

    def on_unmount(self) -> None:
        self.goal.close()

    def on_resize(self) -> None:
        self.redraw()

    def on_descendant_focus(self) -> None:
        self.redraw()

    # What is allowed at the moment.

    @property
    def can_change(self) -> bool:
        finishing = self.jobs.current in (Job.AUDITING, Job.HANDING_IN)
        return self.roomy and not self.snapshot.locked and not finishing

    def withholds(self, command: str) -> bool:
        return command in self.goal.WITHHELD

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if self.focused and self.is_active and action in COMMANDS:  # the draft takes the keys
            return action == "discard"
        if self.withholds(action):
            return False
        if action == "audit":
            return self.roomy or self.snapshot.locked
        pausing = action == "run" and self.jobs.editor_is_busy
        return action not in _CHANGES or pausing or self.can_change

    # What the job queue reports.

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
        self.message, self._comparing = None, False

    def job_failed(self, error: RepairError) -> None:
        self.say(str(error), "" if isinstance(error, Abandoned) else "bold red")
        if len(str(error)) > 2 * self.size.width - 10 or not self.shown:
            self._host.complain(error)

    # Drawing.

    def say(self, text: str, style: str = "") -> None:
        self.message = Text(plain(text), style)
        self.redraw()

    def redraw(self) -> None:
        if not self.shown:
            return
        self.goal.before_redraw(self.snapshot, running=self.jobs.current is Job.RUNNING)
        self.draft.line.disabled = self.snapshot.locked
        picture, caption = self._draft_picture() if self.draft.text else (self._picture(), None)
        hint = None if self.snapshot.latest else self._first_hint()
        self.board.show(picture, self.message or caption or hint, self._remark())
        self.status.update(self._status())
        self.show_keys(*self._keys())

    def _heading(self) -> list[Text]:
        """Give the parts of the top line that come before the score."""
        raise NotImplementedError

    def _first_hint(self) -> Text | None:
        """Say what to try first, while the session has no patch."""
        raise NotImplementedError

    def _keys_without_draft(self) -> Keys:
        raise NotImplementedError

    def _picture(self) -> Picture:
        shown, waiting = self.snapshot.shown, self.snapshot.pending is not None
        unmarked = shown.candidate == self._unmarked and not waiting
        return replace(
            shown,
            base=None if unmarked else shown.base,
            comparing=self._comparing != waiting and shown.before is not None,
        )

    def _draft_picture(self) -> tuple[Picture, Text]:
        """Give the table as the draft would leave it, and a caption that says what it does."""
        base = self.draft.base(self.snapshot)
        try:
            patch, table = self.draft.preview(self.snapshot)
        except PatchError as error:
            return base, Text(f"✗ {plain(str(error))}", "red")
        caption = self.goal.draft_caption(self.snapshot, patch, table, base.table)
        return replace(base, table=table, base=base.table), caption

    def _remark(self) -> Text | None:
        shown, past = self.snapshot.shown, self.snapshot.past
        by_hand = shown.entry and not shown.entry.turn and not self.snapshot.locked
        if by_hand and shown.parent and past[shown.candidate].loss > past[shown.parent.id].loss:
            return Text(f"That made it worse. Press {self.key('undo')} to undo it.", "bold")
        return None

    def _status(self) -> Text:
        snapshot = self.snapshot
        if not self.roomy:
            return Text("Too small to change anything", "bold")
        parts = [*self._heading(), *self.goal.score(snapshot)]
        if snapshot.conditions.informed:
            parts.insert(1, Text("informed", "italic"))
        if snapshot.usage:
            wide = self.size.width >= WIDE
            parts.append(Text(snapshot.usage if wide else f"{snapshot.tokens:,} tok"))
        if not self.console.warm:
            parts.append(Text("⟳ compiling", "italic"))
        else:
            parts.append(Text("saving" if self.jobs.unsaved else "saved", "dim"))
        return Text(" · ").join(parts)

    def _keys(self) -> Keys:
        if self.focused:
            return [("enter", "Evaluate"), ("discard", "Back to the table"), ("f1", "Help")]
        if self.draft.text and not self.snapshot.locked:
            return ["evaluate", "raise", "lower", ("patch", "Type"), "discard", "help"]
        return self._keys_without_draft()

    def help_text(self) -> Sequence[str]:
        read = " ".join([*grid_notes(self.snapshot.conditions), self.snapshot.rules.words]).strip()
        return self.goal.help_text([read] if read else [])

    # The draft.

    def set_draft(self, text: str) -> None:
        self.draft.replace(text)
        self.message = None
        self.redraw()

    def draft_in_the_way(self) -> bool:
        """Say whether there is a draft, and if so, ask the person to deal with it first."""
        if self.draft.text:
            self.say(f"Evaluate your draft first, or discard it with {self.key('discard')}.")
        return bool(self.draft.text)

    def on_input_changed(self, event: Input.Changed) -> None:
        self.message = None
        if not event.value:
            self.draft.began_as = None
        if event.value != plain(event.value):
            self.draft.replace(plain(event.value))
        self.redraw()

    def on_input_submitted(self) -> None:
        self.action_evaluate()

    def on_paste(self, event: events.Paste) -> None:
        if not self.draft.line.disabled:
            self.action_patch()
            self.draft.line.paste(event.text)

    def action_patch(self) -> None:
        self.set_focus(self.draft.line)

    def _nudge(self, steps: int) -> None:
        axes = self.snapshot.axes
        text = self.draft.nudged(spans_text(self.table.selection, axes), steps, axes)
        if text is not None:
            self.set_draft(text)

    def action_raise(self) -> None:
        self._nudge(1)

    def action_lower(self) -> None:
        self._nudge(-1)

    def action_discard(self) -> None:
        if not self.draft.text and not self.focused:
            self.table.move(0, 0)
            self._unmarked = self.snapshot.current
        elif not self.focused:
            self.set_draft("")
        self.set_focus(None)
        self.redraw()

    def action_evaluate(self) -> None:
        text, busy = self.draft.text, self.jobs.current is Job.EVALUATING
        if busy or not self.can_change or not self.draft.is_valid(self.snapshot):
            return

        def applied(_: None) -> None:
            if self.draft.text == text:  # kept until now, so that a failure loses no typing
                self.set_draft("")

        self.set_focus(None)
        edited = self.draft.replaces_proposal(self.snapshot)
        apply = partial(self.controller.apply, text, "both" if edited else "person")
        self.jobs.submit(apply, applied, job=Job.EVALUATING, saves=f"the patch {text}")

    # The history.

    def decide(self, action: Action, candidate: int | None = None) -> None:
        self.draft.began_as = None
        decide = partial(self.controller.decide, action, candidate)
        self.jobs.submit(decide, saves=f"the decision to {action}")

    def action_undo(self) -> None:
        self.decide("undo")

    def action_redo(self) -> None:
        self.decide("redo")

    def action_archive(self) -> None:
        def jump(candidate: int | None) -> None:
            if candidate not in (None, self.snapshot.current) and self.can_change:
                self.decide("jump", candidate)

        self.controller.stop.set()
        self.app.push_screen(ArchiveDialog(self.snapshot), jump)

    # Looking more closely at a likeness session's regions.

    def action_before(self) -> None:
        self._comparing = not self._comparing
        self.redraw()

    def action_inspect(self) -> None:
        board = self.board
        assert isinstance(board, Board)

        def chosen(region: int | None) -> None:
            if region is not None:
                board.select_region(region)

        self.app.push_screen(Inspector(self._picture(), board.region_number), chosen)

    def action_traffic(self) -> None:
        def switch(on: bool | None) -> None:
            if on:
                self.jobs.submit(self.controller.show_traffic, saves="switching on cell traffic")

        assert isinstance(self.board, Board)
        if self.snapshot.conditions.cell_traffic:
            self.board.table.toggle_shading()
        elif self.can_change:
            self.app.push_screen(TrafficDialog(), switch)

    # The cursor and the selection.

    @property
    def table(self) -> CellCursor:
        return self.board.table

    def on_key(self, event: events.Key) -> None:
        if event.key in ("pageup", "pagedown") and not self.focused:
            self.goal.turn_page(1 if event.key == "pagedown" else -1)

    def action_worst(self) -> None:
        self.goal.select_worst(self.snapshot)

    def action_region(self) -> None:
        self.goal.select_region(self.snapshot)

    def action_left(self) -> None:
        self.table.move(-1, 0)

    def action_right(self) -> None:
        self.table.move(1, 0)

    def action_up(self) -> None:
        self.table.move(0, 1)

    def action_down(self) -> None:
        self.table.move(0, -1)

    def action_select_left(self) -> None:
        self.table.move(-1, 0, stretch=True)

    def action_select_right(self) -> None:
        self.table.move(1, 0, stretch=True)

    def action_select_up(self) -> None:
        self.table.move(0, 1, stretch=True)

    def action_select_down(self) -> None:
        self.table.move(0, -1, stretch=True)
