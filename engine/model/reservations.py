"""A hotel's past reservations, as the backtest needs them: dates, rooms and rates only."""

import zlib
from datetime import date
from typing import Annotated, NamedTuple

import numpy as np
from msgspec import Meta, Struct

from .. import limits
from ..arrays import Floats, Ints, Mask
from ..errors import BadInput
from ..text import plural
from .axes import Axes
from .grid import Grid

STAYED = 0
"""Stands for the date of cancellation of a reservation that was not cancelled."""
CLOSED = 255
"""Stands for the season of a night on which the hotel was closed."""
MOST_NIGHTS = 3660


class Bookings(NamedTuple):
    """Each array has one item for each reservation. Dates are ordinals, as in `date.toordinal`."""

    booked: Ints
    arrival: Ints
    nights: Ints
    rooms: Ints
    cancelled: Ints
    fixed: Mask
    """True for groups, contracts and free rooms, which do not pay the posted price."""
    rate: Floats
    """What one room paid for one night."""

    def take(self, chosen: Ints | Mask) -> Bookings:
        return Bookings._make(column[chosen] for column in self)

    def check(self) -> None:
        """Refuse values that no reservation can have."""
        last = date.max.toordinal()
        sound = (
            (self.booked >= 1)
            & (self.arrival >= 1)
            & (np.maximum(self.booked, self.arrival) <= last)
            & (self.booked <= self.arrival + self.nights)
            & (self.nights >= 1)
            & (self.nights <= 366)
            & (self.rooms >= 1)
            & (self.rooms <= limits.ROOMS)
            & ((self.cancelled == STAYED) | (self.cancelled > self.booked))
            & (self.rate >= 0)
            & (self.rate <= 1e12)
        )
        if not sound.all():
            raise BadInput(f"reservation {sound.argmin() + 1:,} has impossible dates or amounts.")
        if not (self.rate[self.cancelled == STAYED] > 0).any():
            raise BadInput("no reservation was paid for.")


def pack_bookings(bookings: Bookings) -> bytes:
    """Store the columns in turn as 64-bit whole numbers, with rates in cents, and compress them.

    All the first bytes come before all the second bytes, and so on, which compresses far better.
    """
    columns = np.array([*bookings[:-1], np.rint(bookings.rate * 100)]).astype("<i8")
    return zlib.compress(columns.view(np.uint8).reshape(-1, 8).T.tobytes(), 1)


class Summary(Struct, frozen=True, kw_only=True):
    """What anyone may know of the reservations before the audit. It holds no money."""

    first_night: date
    last_night: date
    season_nights: tuple[int, ...]
    whole_year: bool
    elasticity: float | None
    start_was_in_force: bool
    warnings: tuple[str, ...]

    @property
    def nights(self) -> int:
        """The nights on which the hotel was open."""
        return sum(self.season_nights)

    @property
    def period(self) -> str:
        """What an amount of money covers, in words that follow it."""
        return "a year" if self.whole_year else f"over {plural(self.nights, 'night')}"


class Reservations(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """All that a backtest needs besides the table's bands. A session carries its own copy."""

    first_night: date
    seasons: Annotated[bytes, Meta(min_length=1, max_length=MOST_NIGHTS)]
    """The number of each night's season, from the first night to the last, or `CLOSED`."""
    whole_year: bool
    """Whether these nights are a year, or all of one that the hotel was open."""
    packed: bytes
    """The reservations, as `pack_bookings` stores them."""
    elasticity: Annotated[float, Meta(ge=0.05, le=20)] | None = None
    """The user's own figure for it, if they gave one."""
    in_force: Grid | None = None
    """The grid that the guests met, if that is not the session's start table."""
    warnings: tuple[Annotated[str, Meta(max_length=1000)], ...] = ()
    """The doubts that `fit` had about the reservations, which every report repeats."""

    def summary(self, seasons: int) -> Summary:
        return Summary(
            first_night=self.first_night,
            last_night=date.fromordinal(self.first_night.toordinal() + len(self.seasons) - 1),
            season_nights=tuple(self.seasons.count(season) for season in range(seasons)),
            whole_year=self.whole_year,
            elasticity=self.elasticity,
            start_was_in_force=self.in_force is None,
            warnings=self.warnings,
        )

    def check(self, axes: Axes) -> None:
        """Refuse stored values that do not fit the hotel."""
        known = {*range(len(axes.markets)), CLOSED}
        too_late = self.first_night.toordinal() + len(self.seasons) > date.max.toordinal()
        if too_late or self.seasons[0] == CLOSED or not set(self.seasons) <= known:
            raise BadInput("the reservations' nights do not fit the hotel's seasons.")
        if self.in_force:
            self.in_force.check(axes)

    def bookings(self) -> Bookings:
        width = len(Bookings._fields)
        try:
            data = zlib.decompressobj().decompress(self.packed, 8 * width * limits.RESERVATIONS)
            planes = np.frombuffer(data, np.uint8).reshape(8, -1)
            *dates, fixed, cents = planes.T.copy().view("<i8").reshape(width, -1)
        except zlib.error, ValueError:
            raise BadInput("the session's copy of the reservations is damaged.") from None
        bookings = Bookings._make((*dates, fixed > 0, cents / 100))
        bookings.check()
        return bookings
