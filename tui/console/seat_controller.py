"""What a person's seat does to its study. Only the worker's thread calls it."""

from msgspec.structs import replace

from ...sessions.study.seat import Seat
from ..settings import Settings
from .controller import Controller


class SeatController(Controller):
    """For one of the seat's problems."""

    def __init__(self, seat: Seat, settings: Settings) -> None:
        session = seat.session()
        assert session
        super().__init__(session, replace(settings, name=seat.name), None)
        self.seat, self.problem = seat, seat.problem

    def hand_in(self) -> "SeatController | None":
        if self.seat.problem == self.problem:  # a second press must not skip the next problem
            self.seat.hand_in()
        return take_seat(self.seat, self._settings)

    def close(self) -> None:
        if self.seat.problem == self.problem:
            self.seat.release()


def take_seat(seat: Seat, settings: Settings) -> SeatController | None:
    """None if it has handed everything in."""
    return SeatController(seat, settings) if seat.session() else None
