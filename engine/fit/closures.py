"""Find the nights on which a hotel was closed, which say nothing of its demand."""

import numpy as np

from ..arrays import Ints, Mask
from ..files.reservations.stays import Stays
from ..files.reservations.values import NO_DATE

SHORTEST_CLOSURE = 3
ALWAYS_A_CLOSURE = 28
"""A run of this many empty nights is a closure, however small the hotel."""
MISSING_ARRIVALS = 12
"""A shorter run is a closure if this many arrivals were due in it, which chance cannot explain."""
_NIGHTS_COMPARED = 14


def runs_of(nights: Ints) -> list[Ints]:
    """Split rising ordinals into runs of consecutive nights."""
    return np.split(nights, np.flatnonzero(np.diff(nights) > 1) + 1) if nights.size else []


def closed_nights(stays: Stays, nights: Ints) -> Mask:
    """Mark the closures among `nights`, which are consecutive ordinals.

    Arrivals are taken to be due at the pace of the occupied nights just before or just after a run
    of empty ones, whichever is slower. So a week with no guests is a closure in a hotel of thirty
    rooms, and only a quiet week in one of three.
    """
    stayed = stays.cancelled == NO_DATE
    first = stays.arrival[stayed] - nights[0]
    begins, ends = (
        np.bincount(days.clip(0, nights.size), minlength=nights.size + 1)[:-1]
        for days in (first, first + stays.nights[stayed])
    )
    empty = np.cumsum(begins - ends) == 0
    # A group's rooms are booked together, so they count as one arrival.
    parties = np.unique(first * 100_000 + (stays.arrival - stays.booked)[stayed].clip(0)) // 100_000
    inside = (parties >= 0) & (parties < nights.size)
    arrivals = np.bincount(parties[inside], minlength=nights.size)
    occupied, closed = np.flatnonzero(~empty), np.zeros(nights.size, np.bool_)
    for run in runs_of(np.flatnonzero(empty)):
        sides = (
            occupied[occupied < run[0]][-_NIGHTS_COMPARED:],
            occupied[occupied > run[-1]][:_NIGHTS_COMPARED],
        )
        pace = min((arrivals[side].mean() for side in sides if side.size), default=0)
        unlikely = run.size >= SHORTEST_CLOSURE and run.size * pace >= MISSING_ARRIVALS
        closed[run] = unlikely or run.size >= ALWAYS_A_CLOSURE
    return closed
