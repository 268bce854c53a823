"""Turn reservations into the requests that the kernels play, with the guests who were turned away.

A guest who found the hotel full left no record, so the backtest borrows such guests from the
weeks around. Each real reservation is copied one, two and three weeks earlier and later within its
season, and a copy is kept only if the real books had no room for it.
"""

from functools import reduce
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..arrays import Floats, Ints, Mask
from ..model.reservations import STAYED, Bookings
from . import cases
from .kernels import BORROWED, FIXED, FLEXIBLE, Guests, Prices, Requests, read_real_books
from .lanes import WIDTH
from .period import Period, Weeks

BORROWED_FROM = (-21, -14, -7, 7, 14, 21)
"""The days by which a reservation's copies are moved."""
LONGEST_LEAD = 200
"""Guests who book further ahead than this answer a price as those who book this far ahead do."""
NEVER = np.iinfo(np.int32).max
"""The day on which a stay that took place was cancelled."""

Singles = NDArray[np.float32]


class Demand(NamedTuple):
    """Everything that stays the same from one backtest of a hotel to the next."""

    requests: Requests
    guests: Guests
    limits: Singles
    """[night, case]: the rooms at which the night is full."""
    revenue: Floats
    """[night]: what the hotel really earned."""


class _Stays(NamedTuple):
    """Requests in any order, with days counted from the period's first night."""

    booked: Ints
    first: Ints
    end: Ints
    cancelled: Ints
    rooms: Ints
    kind: Ints
    source: Ints
    """The number of the real reservation that this is, or that it is a copy of."""

    def take(self, chosen: Ints | Mask) -> _Stays:
        return _Stays._make(column[chosen] for column in self)

    def joined(self, *others: _Stays) -> _Stays:
        return _Stays._make(map(np.concatenate, zip(self, *others, strict=True)))

    def by_night(self, amounts: Floats | Ints, nights: int) -> Floats:
        """Add each stay's amount to every one of its nights."""
        lengths = self.end - self.first
        night = np.arange(lengths.sum()) + np.repeat(self.end - np.cumsum(lengths), lengths)
        return np.bincount(night, np.repeat(amounts, lengths), nights).astype(np.float64)

    def mean_of(self, by_night: Floats) -> Floats:
        """Each stay's mean of a figure that is given for every night."""
        running = np.concatenate(([0], np.cumsum(by_night)))
        return np.asarray((running[self.end] - running[self.first]) / (self.end - self.first))

    def in_order(self) -> tuple[Requests, Ints]:
        """The requests by day of booking, and where each of them stands among these stays.

        On each day the cancellations come first, as they free rooms for that day's bookings. An
        export has no times of day, so each day's bookings and copies come in one fixed shuffle.
        """
        time_of_day = self.source * 40_503 % 65_536  # steps of the golden ratio spread evenly
        order = np.argsort(self.booked * 65_536 + time_of_day, kind="stable")
        booked = self.booked.astype(np.int32)[order]
        leaving = np.flatnonzero((self.cancelled != NEVER)[order])
        times = np.concatenate((2 * booked + 1, 2 * self.cancelled[order[leaving]]))
        events = np.concatenate((np.arange(order.size), ~leaving))[times.argsort(kind="stable")]
        requests = Requests(
            booked=booked,
            first=self.first.astype(np.uint16)[order],
            end=self.end.astype(np.uint16)[order],
            rooms=self.rooms.astype(np.float32)[order],
            kind=self.kind.astype(np.uint8)[order],
            events=events.astype(np.int32),
        )
        return requests, order


def demand_of(bookings: Bookings, period: Period, rooms: int, in_force: Prices) -> Demand:
    nights = period.ordinals.size
    real, rate = _real_stays(bookings, period)
    old_price, _, peak = _real_books(real, in_force, np.zeros((nights, WIDTH), np.float32))
    limits = _limits(peak, rooms)
    copies, weight = _turned_away(real, period, in_force, limits, peak)
    stays = real.joined(copies)
    _, real_room, _ = _real_books(stays, in_force, limits)

    stayed = (real.cancelled == NEVER) * real.rooms
    posted = stayed * (real.kind == FLEXIBLE)
    paid, asked = (real.by_night(posted * each, nights) for each in (rate, old_price))
    paid_share = _paid_share(copies, paid / np.maximum(asked, 1e-9), period)
    rates = np.concatenate((rate, paid_share * old_price[copies.source]))
    sold = np.bincount(period.season, real.by_night(posted, nights), period.seasons)
    usual = np.bincount(period.season, asked, period.seasons) / np.maximum(sold, 1)
    usual = np.where(sold > 0, usual, old_price.mean())

    requests, order = stays.in_order()
    guests = Guests(
        old_price=old_price[stays.source].astype(np.float32),
        usual_price=stays.mean_of(usual[period.season]).astype(np.float32),
        rate=(rates * (stays.cancelled == NEVER)).astype(np.float32),
        weight=np.concatenate((np.ones(rate.size), weight)).astype(np.float32),
        season=period.season[stays.first].astype(np.uint8),
        lead=(stays.first - stays.booked).clip(0, LONGEST_LEAD).astype(np.uint8),
        real_room=real_room,
    )
    revenue = real.by_night(stayed * rate, nights) * period.open
    return Demand(requests, Guests._make(column[order] for column in guests), limits, revenue)


def _paid_share(copies: _Stays, by_night: Floats, period: Period) -> Floats:
    """A borrowed guest pays the same share of the posted price as those nights' real guests did.

    If the stay has nights that editors see, only they count, so no held-back money gets through.
    """
    seen = period.nights_in(Weeks.SEEN).astype(np.float64)
    part = copies.mean_of(seen)
    on_seen = copies.mean_of(by_night * seen) / np.maximum(part, 1e-9)
    return np.where(part > 0, on_seen, copies.mean_of(by_night))


def _real_stays(bookings: Bookings, period: Period) -> tuple[_Stays, Floats]:
    """The reservations, cut off at the ends of the period, and their rates."""
    origin, nights = int(period.ordinals[0]), period.ordinals.size
    first = (bookings.arrival - origin).clip(0, nights)
    end = (bookings.arrival + bookings.nights - origin).clip(0, nights)
    inside = first < end
    stays = _Stays(
        booked=bookings.booked - origin,
        first=first,
        end=end,
        cancelled=np.where(bookings.cancelled == STAYED, NEVER, bookings.cancelled - origin),
        rooms=bookings.rooms,
        kind=np.where(bookings.fixed, FIXED, FLEXIBLE),
        source=np.cumsum(inside) - 1,
    )
    return stays.take(inside), bookings.rate[inside]


def _real_books(stays: _Stays, prices: Prices, limits: Singles) -> tuple[Floats, Singles, Floats]:
    """Each stay's old price and free rooms [stay, case], and each night's highest books."""
    requests, order = stays.in_order()
    old_price, peak = np.zeros(order.size), np.zeros(len(limits))
    real_room = np.zeros((order.size, WIDTH), np.float32)
    read_real_books(requests, order, prices, limits, old_price, real_room, peak)
    return old_price, real_room, peak


def _limits(peak: Floats, rooms: int) -> Singles:
    """A night is full at the hotel's rooms, or at its own highest books if those came near."""
    near = rooms * (1 - np.array([case.unsellable for case in cases.CASES]))
    return np.where(peak[:, None] >= near, peak[:, None], rooms).astype(np.float32)


def _turned_away(
    real: _Stays, period: Period, prices: Prices, limits: Singles, peak: Floats
) -> tuple[_Stays, Floats]:
    """The copies that found no room in some case, and how many guests each stands for.

    A reservation could have been seen in its own week, and in every week in which its copy had
    room. So its weight is 1 over that number of weeks.
    """
    nights, flexible = len(limits), real.take(real.kind == FLEXIBLE)
    ever_full = (limits.min(axis=1) - peak < 3).astype(np.float64)
    chances, doubtful = np.ones(real.source.size), []
    for days in BORROWED_FROM:
        moved = flexible._replace(
            booked=flexible.booked + days,
            first=flexible.first + days,
            end=flexible.end + days,
            cancelled=np.where(flexible.cancelled == NEVER, NEVER, flexible.cancelled + days),
            kind=np.full_like(flexible.kind, BORROWED),
        )
        moved = moved.take((moved.first >= 0) & (moved.end <= nights))
        alike = period.season[moved.first] == period.season[moved.first - days]
        moved = moved.take(alike & period.open[moved.first])
        chances[moved.source] += 1
        doubtful.append(moved.take(moved.mean_of(ever_full) > 0))
    stays = real.joined(*doubtful)
    _, free, _ = _real_books(stays, prices, limits)
    least_free = reduce(np.minimum, free.T)  # NumPy's `min` is slow on rows this short.
    refused = stays.take(np.flatnonzero((stays.kind == BORROWED) & (least_free < stays.rooms)))
    chances -= np.bincount(refused.source, minlength=chances.size)
    return refused, 1 / chances[refused.source]
