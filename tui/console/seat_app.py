"""The console of a trial's participant. It shows one seat, and can open nothing else."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, cast

from textual.screen import Screen

from ...engine.errors import RepairError
from ..settings import Settings
from .app import RepairConsole
from .host import Failed, LeaveSeat, NextProblem
from .screens.base import Page
from .screens.seat_pages import ReadingPage, WaitingPage
lazy from ...sessions.store.paths import data_folder
lazy from ...sessions.study.seat import CLOSED, FINISHED, Seat
lazy from . import opening
lazy from .seat_controller import SeatController, take_seat
lazy from .workbench.seat import SeatScreen

IN_USE = "This seat is open in another program. Close it there, and try again."
FILE_TROUBLE = "This seat's work cannot be read or saved now. Please tell whoever runs the trial."


class SeatConsole(RepairConsole):
    """It leads a person through the briefing, the task, the practice and the problems."""

    CAN_REMAP = False

    def __init__(self, settings: Settings, folder: Path, seat: str) -> None:
        super().__init__(settings)
        self._folder, self._seat_name = folder.absolute(), seat
        self._seat: Seat | None = None
        self.farewell = ""
        """What to tell the person when the console has closed by itself, with the debrief."""
        self.last_error: RepairError | None = None
        """The latest error with its paths left in, for whoever runs the trial."""

    def get_default_screen(self) -> Screen[None]:
        return WaitingPage(id="_default")

    def _begin(self) -> None:
        def find_seat() -> Seat:
            return opening.find_seat(self._folder, self._seat_name)

        self.later(find_seat, self._brief, self._give_up)

    def _brief(self, seat: Seat) -> None:
        self._seat = seat
        self._warm_up(None)
        if seat.closed:
            self.post_message(LeaveSeat())
        elif briefing := seat.briefing:
            page = ReadingPage("Before you begin", [briefing], "I accept")
            self.push_screen(page, lambda _: self._sit(seat))
        else:
            self._sit(seat)

    def _sit(self, seat: Seat) -> None:
        def sit() -> SeatController | None:
            seat.accept_briefing()
            return take_seat(seat, self.settings)

        self.later(sit, self._introduce, self._give_up)

    def _introduce(self, controller: SeatController | None) -> None:
        """Someone who has not yet tried anything reads the task first."""
        if not controller or controller.problem or controller.first_snapshot.evaluations:
            self.on_next_problem(NextProblem(controller))
            return

        def begin(_: None) -> None:
            self.push_screen(SeatScreen(controller))

        self.controller = controller
        paragraphs = [*controller.instructions, self._how_to_play()]
        self.push_screen(ReadingPage("Your task", paragraphs, "Begin the practice"), begin)

    def _how_to_play(self) -> str:
        key = cast(Page[None], self.screen).key
        return (
            f"Select cells with the mouse, or a region with {key('worst')}, and press "
            f"{key('raise')} or {key('lower')} to draft an edit. {key('evaluate').capitalize()} "
            f"evaluates the draft, {key('hand_in')} goes on to the next problem, and "
            f"{key('help')} explains the screen."
        )

    def on_next_problem(self, request: NextProblem) -> None:
        if not request.controller:
            self.post_message(LeaveSeat())
            return
        self._close_session()
        self.controller = request.controller
        self.push_screen(SeatScreen(request.controller))

    def on_leave_seat(self, _: LeaveSeat) -> None:
        assert self._seat
        why = CLOSED.capitalize() if self._seat.closed else FINISHED
        self.farewell = f"{why}\n\n{self._seat.debrief}".strip()
        self.exit()

    def later[Value](
        self,
        job: Callable[[], Value],
        done: Callable[[Value], object] = lambda _: None,
        failed: Failed | None = None,
        *,
        saves: str | None = None,
    ) -> None:
        """Every error of a job passes here on its way to the screen, and loses any path."""

        def report(error: RepairError) -> None:
            self.last_error = error
            said = self._without_paths(str(error))
            (failed or self.complain)(error if said == str(error) else RepairError(said))

        super().later(job, done, report, saves=saves)

    def notify(self, message: str, **options: Any) -> None:
        super().notify(self._without_paths(message), **options)

    def _without_paths(self, message: str) -> str:
        """Return `message`, or words of our own if it names a trial's file or a copy of one."""
        if not any(str(folder) in message for folder in (self._folder, data_folder())):
            return message
        return IN_USE if "open in another program" in message else FILE_TROUBLE
