"""Spread stays over their nights, and follow each night's books from day to day."""

import calendar
from dataclasses import dataclass
from datetime import date

import numpy as np
from numpy.typing import NDArray

from ..arrays import Floats, Ints
from ..errors import BadInput
from ..files.reservations.stays import Stays
from ..files.reservations.values import NO_DATE

FEWEST_NIGHTS = 56
SLACK_DAYS = 2
"""An export that ends this near the end of a month still has all of it."""


def _end_of(values: Ints, *, last: bool) -> int:
    """The first or the last, ignoring a few stray dates."""
    strays = min(values.size // 500, 3)
    return int(np.sort(values)[-1 - strays if last else strays])


def complete_nights(stays: Stays, since: date | None) -> Ints:
    """The nights to fit, as ordinals: the last twelve complete months, or those from `since`.

    Early nights lack guests who arrived or booked before the export begins, and late ones those
    who had not booked yet. Months in which nobody stayed are taken to be closed.
    """
    lead = stays.arrival - stays.booked
    known = _end_of(np.maximum(stays.booked, stays.cancelled), last=True) + int(
        np.quantile(lead, 0.01)
    )
    last = min(_end_of(stays.arrival, last=True), known + SLACK_DAYS)
    first = max(
        _end_of(stays.arrival, last=False) + int(np.quantile(stays.nights, 0.99)) - 1,
        _end_of(stays.booked, last=False) + int(np.quantile(lead, 0.9)),
    )
    following = date.fromordinal(last + 1 + SLACK_DAYS).replace(day=1)
    year = range(following.replace(year=following.year - 1).toordinal(), following.toordinal())
    if since:
        nights = np.arange(max(since.toordinal(), first), last + 1)
    elif first <= year.start:
        nights = np.arange(year.start, min(year.stop, last + 1))
    else:
        nights = np.arange(max(first, last - 364), last + 1)
    if nights.size:
        stayed = stays.arrival[stays.cancelled == NO_DATE]
        stayed = stayed[(stayed >= nights[0] - 31) & (stayed <= nights[-1])]
        nights = nights[np.isin(months_of(nights, years=True), months_of(stayed, years=True))]
    if nights.size < FEWEST_NIGHTS:
        span = f" ({date.fromordinal(first)} to {date.fromordinal(last)})" if first < last else ""
        advice = "Pass an earlier --since" if since and since.toordinal() > first else "Export more"
        raise BadInput(
            f"too little history: {nights.size} complete nights{span}, "
            f"and a fit needs {FEWEST_NIGHTS}. {advice}: a year of past arrivals is best."
        )
    return nights


def months_of(nights: Ints, *, years: bool = False) -> Ints:
    """From 0 for January, and with `years`, for January 1970."""
    days = (nights - date(1970, 1, 1).toordinal()).astype("datetime64[D]")
    months = days.astype("datetime64[M]").astype(np.int64)
    return months if years else months % 12


def is_weekend(nights: Ints) -> NDArray[np.bool_]:
    return np.isin((nights - 1) % 7, (calendar.FRIDAY, calendar.SATURDAY))


@dataclass(frozen=True, kw_only=True)
class Books:
    """By [night, selling day], in rooms or money. `held` has one more day, for the end."""

    held: Floats
    """On the books as the day begins."""
    booked: Floats
    booked_fixed: Floats
    cancelled: Floats
    stayed: Floats
    """Rooms booked that day at the posted price, and not cancelled."""
    paid: Floats
    """What those paid."""
    totals: Floats
    """[night, (opening, fixed, all), (rooms that stayed, what they paid)]"""

    def of(self, nights: NDArray[np.bool_]) -> "Books":
        return Books(**{name: values[nights] for name, values in vars(self).items()})

    @property
    def revenue(self) -> Floats:
        return self.totals[:, 2, 1]


def books_of(stays: Stays, nights: Ints, days: int, last_day: int) -> Books:
    """A booking that is cancelled on the day that it is made was never on the books."""
    inside = (stays.arrival <= nights[-1]) & (stays.arrival + stays.nights > nights[0])
    lengths = stays.nights * inside
    stay = np.repeat(np.arange(lengths.size, dtype=np.int32), lengths)
    night = stays.arrival[stay] + np.arange(stay.size) - (np.cumsum(lengths) - lengths)[stay]
    place = nights.searchsorted(night).clip(max=nights.size - 1)

    def day_of(dates: Ints) -> Ints:
        """0 is before sales open, and the selling days follow."""
        return np.asarray(days - (night - dates[stay] - last_day)).clip(0, days)

    made, kept = day_of(stays.booked), stays.cancelled[stay] == NO_DATE
    gone = day_of(stays.cancelled)
    rooms = stays.rooms[stay] * ((nights[place] == night) & (kept | (gone > made)))
    rate, fixed = stays.rate[stay], stays.fixed[stay]

    def total(day: Ints, weights: NDArray[np.number]) -> Floats:
        sums = np.bincount(place * (days + 1) + day, weights, nights.size * (days + 1))
        return sums.reshape(nights.size, days + 1).astype(np.float64)

    booked, cancelled = total(made, rooms), total(gone, rooms * ~kept)
    free = np.stack([total(made, rooms * kept * ~fixed * each) for each in (1, rate)], axis=2)
    every = np.stack([total(made, rooms * kept * each) for each in (1, rate)], axis=2)
    return Books(
        held=np.cumsum(booked - cancelled, axis=1),
        booked=booked[:, 1:],
        booked_fixed=total(made, rooms * fixed)[:, 1:],
        cancelled=cancelled[:, 1:],
        stayed=free[:, 1:, 0],
        paid=free[:, 1:, 1],
        totals=np.stack([every[:, 0], (every - free)[:, 1:].sum(1), every.sum(1)], axis=1),
    )
