"""A trial's problem, for a person: the bench, with a clock and a way to hand it in."""

import math
import time
from collections.abc import Sequence
from typing import ClassVar

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import BindingType
from textual.widgets import OptionList, Static

from ....editors.instructions import patch_cost
from ....engine.text import one_line, plural
from ..host import LeaveSeat, NextProblem
from ..screens.base import Dialog, bindings_for
from ..seat_controller import SeatController
from ..snapshot import Picture
from .bench import Bench
from .goal_view import Keys
from .jobs import Job
from .likeness_view import LikenessView

WATCH_SECONDS = 0.5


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


class SeatScreen(Bench):
    PLACE = "seat"
    BINDINGS: ClassVar[list[BindingType]] = bindings_for(PLACE, priority=True)

    def __init__(self, controller: SeatController) -> None:
        super().__init__(controller, LikenessView(controller.first_snapshot.axes))
        self._player = controller
        self._seconds_shown: int | None = None

    def on_mount(self) -> None:
        self.set_interval(WATCH_SECONDS, self._watch)

    def _watch(self) -> None:
        """Notice when the trial closes, and keep the clock going."""
        if self._player.seat.closed:
            self.post_message(LeaveSeat())
        elif (left := self._seconds_left) != self._seconds_shown:
            if left == 0:
                self.set_focus(None)
                self.set_draft("")
            else:
                self.status.update(self._status())

    def help_text(self) -> Sequence[str]:
        return [*self._player.instructions, *super().help_text()]

    def withholds(self, command: str) -> bool:
        return command == "traffic" and not self.snapshot.conditions.cell_traffic

    @property
    def can_change(self) -> bool:
        return super().can_change and self._seconds_left != 0

    @property
    def _seconds_left(self) -> int | None:
        deadline = self._player.deadline
        return None if deadline is None else max(math.ceil(deadline - time.time()), 0)

    @property
    def _over(self) -> str:
        """Why the problem takes no more patches, or an empty string while it does."""
        if self.snapshot.evaluations == self.snapshot.conditions.budget:
            return "The budget is spent."
        return "The time is up." if self._seconds_left == 0 else ""

    def _heading(self) -> list[Text]:
        seat, problem = self._player.seat, self._player.problem
        where = f"problem {problem} of {seat.problems}" if problem else "practice"
        parts = [Text(one_line(self._player.name, 16), "bold"), Text(where)]
        self._seconds_shown = left = self._seconds_left
        if left is not None:
            parts.append(Text(f"{left // 60}:{left % 60:02} left", "bold red" if left < 30 else ""))
        return parts

    def _first_hint(self) -> Text | None:
        if self._over:
            return self._remark()
        budget = plural(self.snapshot.conditions.budget or 0, "evaluation")
        practice = "" if self._player.problem else "This is a practice. "
        more = "" if self.snapshot.rules.max_edits == 1 else "Repeat for more. "
        return Text(
            f"{practice}Lower the mismatch, in {budget}. {self.key('help')} explains it all.\n"
            f"{self.key('worst')} selects a region, {self.key('raise')} or {self.key('lower')} "
            f"shifts it. {more}Then enter evaluates."
        )

    def _draft_picture(self) -> tuple[Picture, Text]:
        """Say that a draft may grow, since people would otherwise evaluate one edit at a time."""
        picture, caption = super()._draft_picture()
        if self.draft.is_valid(self.snapshot):
            caption.append(f"\n{patch_cost(self.snapshot.rules.max_edits)}")
        return picture, caption

    def _remark(self) -> Text | None:
        if self._over:
            return Text(f"{self._over} Press {self.key('hand_in')} to go on.", "bold")
        return super()._remark()

    def _keys_without_draft(self) -> Keys:
        first = ("hand_in",) if self._over else ("worst", "raise", "lower", "patch", "undo")
        rest = ("hand_in", "inspect", "archive", "before", "quit", "help")
        return list(dict.fromkeys((*first, *rest)))

    def action_hand_in(self) -> None:
        def go_on(confirmed: bool | None) -> None:
            if confirmed:
                self.jobs.submit(
                    self._player.hand_in,
                    lambda following: self.post_message(NextProblem(following)),
                    job=Job.HANDING_IN,
                    saves="handing the problem in",
                )

        if not self.jobs.current and (self._over or not self.draft_in_the_way()):
            self.app.push_screen(HandInDialog(self._hand_in_warning()), go_on)

    def _hand_in_warning(self) -> str:
        player, snapshot = self._player, self.snapshot
        if player.problem:
            left = (snapshot.conditions.budget or 0) - snapshot.evaluations
            unused = "" if self._over else f" You have {plural(left, 'evaluation')} left."
            words = f"This hands the problem in, and you cannot come back to it.{unused}"
        else:
            coming = plural(player.seat.problems, "problem")
            words = f"The practice ends here. {coming} to come, and they count."
        if player.terms.minutes and player.problem < player.seat.problems:
            words += " The next problem's clock starts at once."
        return words
