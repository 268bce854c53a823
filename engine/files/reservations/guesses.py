"""Guess what columns mean from their values alone, whatever the language of their headings.

A guess is only ever proposed to the user as the likeliest answer to a question.
"""

from itertools import permutations

import numpy as np

from ...arrays import Floats, Ints
from ...currencies import codes_of
from . import clues
from .columns import Column
from .values import NO_DATE
from .vendors import Role

type Roles = dict[Role, Column]

MANY_SAME_DAY = 0.15
"""If more than this share of stays end on the day they begin, the end is likely the last night."""
_MOST_DATE_COLUMNS = 7
_SAMPLE_ROWS = 3000


def growth(prices: Floats, sizes: Floats, days: Ints) -> float | None:
    """Measure how a price grows with a size, such as the number of nights or rooms.

    This fits `log(price) = growth × log(size) + a constant for each fortnight of arrival`. A total
    gives about 1, and a price for each night or room about 0. The constants keep a season that has
    both longer stays and higher prices from looking like growth.

    Returns:
        The growth, or None if the sizes vary too little to tell 0 from 1.
    """
    rows = np.flatnonzero((prices > 0) & (sizes >= 1) & (days != NO_DATE))
    if rows.size < 30 or not np.ptp(sizes[rows]):
        return None
    fortnight = (days[rows] - days[rows].min()) // 14
    counts = np.bincount(fortnight).clip(min=1)

    def centred(values: Floats) -> Floats:
        logs = np.log(values[rows])
        return np.asarray(logs - (np.bincount(fortnight, logs) / counts)[fortnight])

    size, price = centred(sizes), centred(prices)
    if (spread := float(size @ size)) < 1:
        return None
    slope = float(size @ price) / spread
    standard_error = np.std(price - slope * size) / np.sqrt(spread)
    return slope if standard_error < 0.12 else None


def guess_dates(free: list[Column], known: Roles) -> Roles:
    """Guess the booking date, the arrival and the length of stay, where `known` lacks them."""
    given = (
        known.get(Role.BOOKED),
        known.get(Role.ARRIVAL) or known.get(Role.NIGHT),
        known.get(Role.DEPARTURE) or known.get(Role.LAST_NIGHT),
    )
    dated = [column for column in free if column.holds_dates and column.filled.mean() > 0.6]
    booked, arrival, end = _best_order(given, dated[:_MOST_DATE_COLUMNS])
    guessed: Roles = {}
    if arrival:
        guessed[Role.ARRIVAL] = arrival
    if arrival and end:
        same_day = (end.days == arrival.days).mean() > MANY_SAME_DAY
        guessed[Role.LAST_NIGHT if same_day else Role.DEPARTURE] = end
    elif nights := _guess_nights(free, known, arrival):
        guessed[Role.NIGHTS] = nights
    if booked:
        guessed[Role.BOOKED] = booked
    elif lead := next(filter(_looks_like_lead_times, free), None):
        guessed[Role.LEAD] = lead
    return guessed


def _best_order(given: tuple[Column | None, ...], dated: list[Column]) -> tuple[Column | None, ...]:
    """Fill the gaps in (booked, arrival, end) with the columns that make the likeliest stays."""
    gaps = [place for place, column in enumerate(given) if column is None]

    def filled(picks: tuple[Column | None, ...]) -> tuple[Column | None, ...]:
        chosen = dict(zip(gaps, picks, strict=True))
        return tuple(chosen.get(place, column) for place, column in enumerate(given))

    orders = dict.fromkeys(permutations([*[None] * len(gaps), *dated], len(gaps)))
    return max(map(filled, orders), key=lambda order: _sense(*order))


def _sense(booked: Column | None, arrival: Column | None, end: Column | None) -> float:
    """Score a reading by its share of stays that were booked beforehand and last a few nights."""
    if not arrival:
        return 0
    step = arrival.codes.size // _SAMPLE_ROWS + 1
    first, score = arrival.days[::step], 0.01
    if booked:
        lead = first - booked.days[::step]
        # A reservation's date of last change also precedes its arrival, but by less.
        score += 1.6 * ((lead >= 0) & (lead < 1000)).mean() - 0.8 + 0.02 * (lead > 14).mean()
    if end:
        nights = end.days[::step] - first
        score += 2 * ((nights >= 0) & (nights <= 15)).mean() - 1 - 0.2 * (nights == 0).mean()
    return float(score)


def _guess_nights(free: list[Column], known: Roles, arrival: Column | None) -> Column | None:
    """Find a column of small numbers with which some price grows, or else the most varied one."""
    prices = [column for column in (*known.values(), *free) if _looks_like_prices(column)]
    counts = [
        column
        for column in free
        if column.holds_counts and 1 <= np.nanmedian(column.counts) <= 14
        if not clues.HARMLESS_HEADING(column.heading) and not clues.ROOM_COUNT(column.heading)
    ]

    def evidence(column: Column) -> tuple[bool, int]:
        days = arrival.days if arrival else np.zeros(column.codes.size, np.int64)
        slopes = (growth(price.money().amounts, column.counts, days) or 0 for price in prices)
        return any(slope > 0.5 for slope in slopes), len(column.values)

    return max(counts, key=evidence, default=None)


def _looks_like_lead_times(column: Column) -> bool:
    """Some guests book on the day, and some months ahead."""
    if not column.holds_counts:
        return False
    soon, usual, early = np.nanquantile(column.counts, (0.05, 0.5, 0.99))
    return bool(soon <= 3 <= usual and 35 < early < 800)


def _looks_like_prices(column: Column) -> bool:
    """Tell prices from ids, which hardly differ in size, and from counts, which are small."""
    if not column.holds_money or column.filled.mean() < 0.5:
        return False
    amounts = column.money().amounts
    if not (amounts := amounts[amounts > 0]).size:
        return False
    low, usual, high = np.quantile(amounts, (0.05, 0.5, 0.95))
    named = clues.PRICE(column.heading)
    return bool(usual >= 15 and (named or 1.15 * low < high < 100 * low))


def guess_price(free: list[Column], known: Roles) -> Roles:
    """Guess the price's column, and whether it is a total or a nightly rate."""
    first = known.get(Role.ARRIVAL)
    end = known.get(Role.DEPARTURE) or known.get(Role.LAST_NIGHT)

    def slope(column: Column) -> float | None:
        if first and end:
            nights = (end.days - first.days + (Role.DEPARTURE not in known)).astype(np.float64)
        elif first and Role.NIGHTS in known:
            nights = known[Role.NIGHTS].counts
        else:
            return None
        return growth(column.money().amounts, nights, first.days)

    def evidence(column: Column) -> tuple[bool, ...]:
        return (
            not clues.EXTRA_CHARGE(column.heading),
            (slope(column) or 0) > 0.5,
            clues.PRICE(column.heading),
            any(map(codes_of, column.money().signs)),
            len(column.values) < 0.9 * column.codes.size,  # Only ids never repeat.
        )

    best = max(filter(_looks_like_prices, free), key=evidence, default=None)
    if best is None:
        return {}
    nightly = (found := slope(best)) is not None and found < 0.5
    return {Role.RATE if nightly else Role.TOTAL: best}
