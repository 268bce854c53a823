"""Choose seasons for a hotel that has none: sets of months, perhaps split by weekends."""

from string import ascii_uppercase

import numpy as np
from numpy.typing import NDArray

from ..arrays import Floats, Ints
from ..errors import BadInput
from ..model.season_dates import SHORT_MONTHS, runs_in_cycle
from .nights import is_weekend, months_of

WEEKENDS_HELP = 0.85
"""Weekends get markets of their own if that leaves at most this share of the variance."""
FEWEST_NIGHTS = 12
"""A season needs this many nights outside the held-out weeks."""

_NAMES = {
    1: ("all year",),
    2: ("low", "high"),
    3: ("low", "shoulder", "high"),
    4: ("low", "shoulder", "high", "peak"),
}


def season_names(count: int) -> tuple[str, ...]:
    """Name so many seasons, from the weakest to the strongest."""
    return _NAMES.get(count) or tuple(f"season {letter}" for letter in ascii_uppercase[:count])


def _grouped(classes: Ints, values: Floats, count: int) -> tuple[Ints, float]:
    """Sort the classes by their mean value, and cut them into `count` groups with the least error.

    A night's class is twice its month, plus 1 on a weekend. The result is each class's group, or -1
    for a class with no nights, and the squared error that is left.
    """
    sizes, sums = np.bincount(classes, minlength=24), np.bincount(classes, values, 24)
    present = np.flatnonzero(sizes)
    order = present[np.argsort(sums[present] / sizes[present], kind="stable")]
    size, total = (np.concatenate(([0], np.cumsum(each[order]))) for each in (sizes, sums))
    best: dict[int, tuple[float, tuple[int, ...]]] = {0: (float(values @ values), ())}
    for _ in range(count):  # by where the last market ends: the error, and every end
        best = {
            end: min(options)
            for end in range(1, order.size + 1)
            if (
                options := [
                    (error - (total[end] - total[at]) ** 2 / (size[end] - size[at]), (*ends, end))
                    for at, (error, ends) in best.items()
                    if size[end] - size[at] >= FEWEST_NIGHTS
                ]
            )
        }
    error, ends = best.get(order.size, (np.inf, (order.size,)))
    market = np.full(24, -1)
    market[order] = np.searchsorted(ends, np.arange(order.size), "right")
    return market, error


def choose_seasons(
    nights: Ints, revenue: Floats, fitted: NDArray[np.bool_], count: int
) -> tuple[Ints, list[str]]:
    """Return each night's season, numbered from the weakest, and each season's dates in words.

    Only the fitted nights' revenue decides, and only as the mean of their month.
    """
    months = 2 * months_of(nights)
    whole, error = _grouped(months[fitted], revenue[fitted], count)
    classes = months + is_weekend(nights)
    split, split_error = _grouped(classes[fitted], revenue[fitted], count)
    if split_error < WEEKENDS_HELP * error:
        market = np.where(split < 0, split.reshape(12, 2)[:, ::-1].ravel(), split)
    elif error < np.inf:
        market = whole[::2].repeat(2)
    else:
        raise BadInput(
            f"too little history for {count} markets: each needs {FEWEST_NIGHTS} nights outside "
            "the held-out weeks. Pass fewer --markets, or export more months."
        )
    for number in sorted(set(classes[market[classes] < 0].tolist())):  # only in a held-out week
        known = np.flatnonzero(market >= 0)
        market[number] = market[known[np.abs((known - number + 12) % 24 - 12).argmin()]]
    return market[classes], [_words(market.reshape(12, 2) == number) for number in range(count)]


def _words(chosen: NDArray[np.bool_]) -> str:
    """Write a season's dates. `chosen` has the shape [month, 2], for weekdays and weekends."""
    kinds = (
        ("", chosen[:, 0] & chosen[:, 1]),
        ("Sunday to Thursday nights in ", chosen[:, 0] & ~chosen[:, 1]),
        ("Friday and Saturday nights in ", chosen[:, 1] & ~chosen[:, 0]),
    )
    return "; ".join(lead + month_words(months) for lead, months in kinds if months.any())


def month_words(chosen: NDArray[np.bool_]) -> str:
    """Turn a mask of the twelve months into words such as "Mar-May, Oct"."""
    ends = ((SHORT_MONTHS[run[0]], SHORT_MONTHS[run[-1]]) for run in runs_in_cycle(chosen))
    return ", ".join("-".join(dict.fromkeys(pair)) for pair in ends)
