"""A study's problem, for a person: the workbench with nothing but their own hands."""

from collections.abc import Sequence
from typing import ClassVar

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import BindingType
from textual.widgets import OptionList, Static

from ....engine.text import one_line, plural
from ....sessions.study.seat import CLOSED
from ...keys import COMMANDS
from ..host import LeaveSeat, NextProblem
from ..seat_controller import SeatController
from .base import Dialog, bindings_for
from .workbench import Workbench
from .working import Job

WATCH_SECONDS = 0.5

_GOAL = (
    "Make the table price like the hidden benchmark, which is to say: lower the mismatch. Each "
    "patch costs one evaluation. Your best table counts, not your last, "
    "so a bad try costs only itself."
)


class HandInDialog(Dialog[bool]):
    heading = "Next problem"

    def __init__(self, words: str) -> None:
        super().__init__()
        self._words = words

    def content(self) -> ComposeResult:
        yield Static(Text(f"\n{self._words}"))
        yield OptionList("Go on", compact=True)

    def on_mount(self) -> None:
        self.query_one(OptionList).highlighted = 0
        self.show_keys(("enter", "Go on"), ("close", "Not yet"))

    def on_option_list_option_selected(self) -> None:
        if self.roomy:
            self.leave(True)


class SeatScreen(Workbench, inherit_bindings=False):
    PLACE = "seat"
    BINDINGS: ClassVar[list[BindingType]] = bindings_for(PLACE, priority=True)

    def __init__(self, controller: SeatController) -> None:
        super().__init__(controller)
        self._sitting = controller

    def on_mount(self) -> None:
        def watch() -> None:
            if self._sitting.seat.closed:
                self.post_message(LeaveSeat(CLOSED.capitalize()))

        self.set_interval(WATCH_SECONDS, watch)

    def help_text(self) -> Sequence[str]:
        return [_GOAL, *super().help_text()]

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        places = COMMANDS[action].places.split() if action in COMMANDS else []
        withheld = action == "traffic" and not self.snapshot.conditions.cell_traffic
        if withheld or ("workbench" in places and self.PLACE not in places):
            return False
        return super().check_action(action, parameters)

    @property
    def _can_change(self) -> bool:
        return super()._can_change and self._job is not Job.HANDING_IN

    @property
    def _spent(self) -> bool:
        return self.snapshot.evaluations == self.snapshot.conditions.budget

    def _heading(self, stage: str) -> list[Text]:
        seat, problem = self._sitting.seat, self._sitting.problem
        where = f"problem {problem} of {seat.problems}" if problem else "practice"
        return [Text(one_line(seat.name, 16), "bold"), Text(where)]

    def _hint(self) -> Text | None:
        if self.snapshot.latest:
            return None
        budget = plural(self.snapshot.conditions.budget or 0, "evaluation")
        aim = (
            "Lower the mismatch"
            if self._sitting.problem
            else "This is a practice. Lower the mismatch"
        )
        return Text(
            f"{aim}, in {budget}.\n{self.key('worst')} selects the worst region, "
            f"{self.key('raise')} or {self.key('lower')} shifts it, and enter evaluates the draft."
        )

    def _remark(self) -> Text | None:
        if self._spent:
            return Text(f"The budget is spent. Press {self.key('hand_in')} to go on.", "bold")
        return super()._remark()

    def _keys(self) -> list[str | tuple[str, str]]:
        if self.focused or self.draft.value:
            return super()._keys()
        first = ("hand_in",) if self._spent else ("worst", "raise", "lower", "patch", "undo")
        rest = ("hand_in", "inspect", "archive", "before", "quit", "help")
        return list(dict.fromkeys((*first, *rest)))

    def action_audit(self) -> None:
        """A study is audited whole, by whoever runs it."""

    def action_hand_in(self) -> None:
        def go_on(confirmed: bool | None) -> None:
            if confirmed:
                self._work(
                    self._sitting.hand_in,
                    lambda following: self.post_message(NextProblem(following)),
                    job=Job.HANDING_IN,
                    saves="handing the problem in",
                )

        if self._job or (not self._spent and self._draft_in_the_way()):
            return
        seat, snapshot = self._sitting.seat, self.snapshot
        words = (
            f"The practice ends here. {plural(seat.problems, 'problem')} to come, and they count."
        )
        if self._sitting.problem:
            left = (snapshot.conditions.budget or 0) - snapshot.evaluations
            unused = f" You have {plural(left, 'evaluation')} left." if left else ""
            words = f"This hands the problem in, and you cannot come back to it.{unused}"
        self.app.push_screen(HandInDialog(words), go_on)
