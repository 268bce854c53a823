"""Spread stays over their nights, and follow each night's books from day to day."""

import calendar
from dataclasses import dataclass
from datetime import date

import numpy as np
from numpy.typing import NDArray

from .. import limits
from ..arrays import Floats, Ints
from ..errors import BadInput
from ..files.reservations.stays import Stays
from ..files.reservations.values import NO_DATE
from ..model.reservations import MOST_NIGHTS
from ..model.season_dates import day_words
from .closures import closed_nights

FEWEST_NIGHTS = 56
SLACK_DAYS = 2
"""An export that ends this near the end of a month still has all of it."""


def _end_of(values: Ints, *, last: bool) -> int:
    """Return the earliest or the latest of some dates, ignoring a few strays."""
    strays = min(values.size // 500, 3)
    return int(np.sort(values)[-1 - strays if last else strays])


def nights_to_fit(stays: Stays, since: date | None, *, never_closed: bool) -> tuple[Ints, Ints]:
    """Return the open nights and the closed ones, as ordinals, of the period to fit.

    That period is the last twelve complete months, or begins at `since`. It avoids both ends of the
    export. Its early nights lack guests who arrived or booked before it begins, and its late ones
    lack those who had not booked yet.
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
    limits.check_range("the nights since --since", nights.size, 0, MOST_NIGHTS)
    closed = nights[:0]
    if nights.size and not never_closed:
        shut = closed_nights(stays, nights)
        nights, closed = nights[~shut], nights[shut]
    if nights.size < FEWEST_NIGHTS:
        span = f" ({date.fromordinal(first)} to {date.fromordinal(last)})" if first < last else ""
        advice = "Pass an earlier --since" if since and since.toordinal() > first else "Export more"
        raise BadInput(
            f"too little history: {nights.size} complete nights{span}, "
            f"and a fit needs {FEWEST_NIGHTS}. {advice}: a year of past arrivals is best."
        )
    return nights, closed


def span_words(nights: Ints) -> str:
    """Write the first and the last of some nights, as in "7 Jan 2026 to 25 Feb 2026"."""
    ends = (date.fromordinal(int(night)) for night in nights[[0, -1]])
    return " to ".join(dict.fromkeys(map(day_words, ends)))


def months_of(nights: Ints) -> Ints:
    """Return each night's month, from 0 for January."""
    days = (nights - date(1970, 1, 1).toordinal()).astype("datetime64[D]")
    return days.astype("datetime64[M]").astype(np.int64) % 12


def is_weekend(nights: Ints) -> NDArray[np.bool_]:
    return np.isin((nights - 1) % 7, (calendar.FRIDAY, calendar.SATURDAY))


@dataclass(frozen=True, kw_only=True)
class Books:
    """What happened to each night's books on each selling day.

    The arrays have the shape [night, selling day], and count rooms, unless they say otherwise.
    """

    held: Floats
    """The rooms on the books as each day begins. One more day holds those that stayed."""
    booked: Floats
    booked_fixed: Floats
    """The part of `booked` that groups and contracts booked."""
    cancelled: Floats
    stayed: Floats
    """The rooms that were booked that day at the posted price, and never cancelled."""
    paid: Floats
    """The money that the rooms in `stayed` paid."""
    totals: Floats
    """Sums over the selling days, with the shape [night, 3, 2].

    The three kinds of stay are those booked before sales opened, later groups and contracts, and
    all stays. The two sums are of their rooms and of their money.
    """

    def of(self, nights: NDArray[np.bool_]) -> Books:
        return Books(**{name: values[nights] for name, values in vars(self).items()})

    @property
    def revenue(self) -> Floats:
        return self.totals[:, 2, 1]


def books_of(stays: Stays, nights: Ints, days: int, last_day: int) -> Books:
    """Follow the books of `nights` over `days` selling days, the last being `last_day` days out.

    A booking that is cancelled on the day that it is made was never on the books.
    """
    inside = (stays.arrival <= nights[-1]) & (stays.arrival + stays.nights > nights[0])
    lengths = stays.nights * inside
    stay = np.repeat(np.arange(lengths.size, dtype=np.int32), lengths)
    night = stays.arrival[stay] + np.arange(stay.size) - (np.cumsum(lengths) - lengths)[stay]
    place = nights.searchsorted(night).clip(max=nights.size - 1)

    def day_of(dates: Ints) -> Ints:
        """Number each date's selling day from 1. A date before sales open gets 0."""
        return np.asarray(days - (night - dates[stay] - last_day)).clip(0, days)

    made, kept = day_of(stays.booked), stays.cancelled[stay] == NO_DATE
    gone = day_of(stays.cancelled)
    rooms = stays.rooms[stay] * ((nights[place] == night) & (kept | (gone > made)))
    rate, fixed = stays.rate[stay], stays.fixed[stay]

    def total(day: Ints, weights: Ints | Floats) -> Floats:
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
