"""What a person's seat does to its trial. Only the worker's thread calls it."""

from msgspec.structs import replace

from ...editors.instructions import AUDIT, GOAL, SELECTION, patch_cost, time_limit
from ...engine.text import plural
from ...sessions.study.seat import Seat
from ..settings import Settings
from .controller import Controller


class SeatController(Controller):
    """It controls one of the seat's problems, or its practice."""

    def __init__(self, seat: Seat, settings: Settings) -> None:
        session = seat.session()
        assert session
        self.name = seat.shown_name
        super().__init__(session, replace(settings, name=self.name), None)
        self.seat, self.problem, self.deadline = seat, seat.problem, session.state.deadline
        self.terms = seat.terms
        """The limits of the problems that count, which the practice may not share."""

    @property
    def instructions(self) -> list[str]:
        """The task, in the sentences that models and agents get too."""
        budget, max_edits, minutes = self.terms
        size = (
            f"There {'is' if self.seat.problems == 1 else 'are'} "
            f"{plural(self.seat.problems, 'problem')} after a short practice, with "
            f"{plural(budget, 'evaluation')} for each."
        )
        patches = (
            "You change the table by patches. Each edit in a patch moves the prices in one block "
            "of cells, and evaluating the patch tells you the new mismatch."
        )
        return [
            GOAL,
            f"{patches} {patch_cost(max_edits)}",
            f"{size} {time_limit(minutes)}" if minutes else size,
            f"{SELECTION} {AUDIT}",
        ]

    def hand_in(self) -> SeatController | None:
        if self.seat.problem == self.problem:  # a second press must not skip the next problem
            self.seat.hand_in()
        return take_seat(self.seat, self._settings)

    def close(self) -> None:
        if self.seat.problem == self.problem:
            self.seat.release()


def take_seat(seat: Seat, settings: Settings) -> SeatController | None:
    """Open the seat's problem in hand. Return None if it has handed everything in."""
    return SeatController(seat, settings) if seat.session() else None
