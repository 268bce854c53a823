"""The nights of a backtest: their seasons, the weeks that are held back, and sums over them."""

import math
from enum import Enum, auto

import numpy as np

from ..arrays import Floats, Mask
from ..model.money import Money
from ..model.reservations import CLOSED, Reservations

HELD_BACK_EVERY = 3
"""One week in this many is kept from every editor."""
NINE_IN_TEN = 1.645
"""A normal variable lies within this many standard deviations of its mean nine times in ten."""


class Weeks(Enum):
    """Which weeks a figure is measured on. It is always scaled to all the nights."""

    SEEN = auto()
    HELD_BACK = auto()
    ALL = auto()


class Period:
    """Every array here has one item for each night, from the first to the last."""

    def __init__(self, reservations: Reservations, seasons: int, roughness: float = 0) -> None:
        """`roughness` is the standard deviation of the method's own error, as a share of a gain."""
        self._roughness = roughness
        stored = np.frombuffer(reservations.seasons, np.uint8).astype(np.int64)
        self.seasons = seasons
        self.ordinals = reservations.first_night.toordinal() + np.arange(stored.size)
        self.open: Mask = stored != CLOSED
        # A stay that runs into a closure still needs a price, so it takes the last open night's.
        last_open = np.maximum.accumulate(np.where(self.open, np.arange(stored.size), 0))
        self.season = stored[last_open]
        week = (self.ordinals - 1) // 7  # weeks run from Monday to Sunday
        self._week = week - week[0]
        third = self.open & (self._week % HELD_BACK_EVERY == HELD_BACK_EVERY - 1)
        # A season of a week or so could fall mostly in a held-back week. It is then not split.
        splits = 2 * self.nights_by_season(third) <= self.nights_by_season(self.open)
        held_back = third & splits[self.season]
        self._chosen: dict[Weeks, Mask] = {
            Weeks.SEEN: self.open & ~held_back,
            Weeks.HELD_BACK: held_back,
            Weeks.ALL: self.open,
        }
        self._scales = {weeks: self._scale(chosen) for weeks, chosen in self._chosen.items()}

    def nights_by_season(self, chosen: Mask) -> Floats:
        return np.bincount(self.season, chosen, self.seasons).astype(np.float64)

    def nights_in(self, weeks: Weeks) -> Mask:
        return self._chosen[weeks]

    def _scale(self, chosen: Mask) -> Floats:
        """How many of its season's nights each chosen night stands for. It is 0 for the others."""
        every, some = self.nights_by_season(self.open), self.nights_by_season(chosen)
        return np.asarray((every / np.maximum(some, 1))[self.season] * chosen)

    def scaled(self, by_night: Floats, weeks: Weeks) -> Floats:
        """Keep the rows of `by_night` [night, case] for these weeks, scaled up to all nights."""
        return by_night * self._scales[weeks][:, None]

    def by_season(self, by_night: Floats, weeks: Weeks) -> Floats:
        """Sum `by_night` [night, case] to [season, case]."""
        sums = np.zeros((self.seasons, by_night.shape[1]))
        np.add.at(sums, self.season, self.scaled(by_night, weeks))
        return sums

    def gain(self, by_night: Floats, weeks: Weeks, only: Mask | None = None) -> Money:
        """Sum `by_night` [night, case] to one figure, with a range for three kinds of doubt.

        The value is the mean of the cases' totals. The range is that mean ± 1.645 × the root of
        three variances: between the cases, from the luck of the weeks, and from `roughness`.
        `only` narrows the figure to some of the nights, such as those of one month.
        """
        scaled, counted = self.scaled(by_night, weeks), self._chosen[weeks]
        if only is not None:
            scaled, counted = scaled * only[:, None], counted & only
        totals = scaled.sum(axis=0)
        variance = totals.var(ddof=1) + self._variance_of_weeks(scaled.mean(axis=1), counted)
        value = float(totals.mean())
        margin = NINE_IN_TEN * math.sqrt(variance + (self._roughness * value) ** 2)
        return Money(value, value - margin, value + margin)

    def _variance_of_weeks(self, by_night: Floats, counted: Mask) -> float:
        """The variance of the total, judged by how the weeks of each season differ."""
        width = int(self._week[-1]) + 1
        group, size = self.season * width + self._week, self.seasons * width
        sums = np.bincount(group, by_night, size).reshape(-1, width)
        nights = np.bincount(group, counted, size).reshape(-1, width)
        count = (nights > 0).sum(axis=1, keepdims=True)
        mean = sums.sum(axis=1, keepdims=True) / np.maximum(nights.sum(axis=1, keepdims=True), 1)
        # One week alone cannot show how weeks differ, so its whole gain counts as luck.
        luck = sums - mean * nights * (count > 1)
        return float((luck**2 * count / np.maximum(count - 1, 1)).sum())
