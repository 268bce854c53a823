"""A made-up hotel, drawn from a seed, that can play any rate grid on as many years as we like."""

from collections.abc import Sequence
from datetime import date
from functools import cached_property

import numpy as np

from ..arrays import Floats, Ints
from ..model.axes import Axes, Table
from ..model.bands import Bands
from ..model.season_dates import dates_in_label, season_of_each
from .shoppers import NOT_CANCELLED, Shoppers, sell

CALENDARS = (
    {"Low (Nov-Feb)": 0.6, "Shoulder (Mar-May, Oct)": 0.85, "High (Jun-Sep)": 1.1},
    {"Winter (Dec-Mar)": 1.1, "Spring (Apr-Jun)": 0.65, "Summer (Jul-Nov)": 0.85},
    {"Weekday": 0.95, "Weekend": 0.75},
    {
        "Low (Nov-Mar)": 0.5,
        "Shoulder (Apr-May, Oct)": 0.8,
        "High (Jun, Sep)": 0.95,
        "Peak (Jul-Aug)": 1.15,
        "Christmas (22 Dec - 2 Jan)": 1.0,
    },
)
"""Each season's label, with its demand at the usual price as a share of the hotel's rooms."""
YEAR = 2026
RUN_UP = 61
"""Guests also arrive on this many nights before the year, so that its first nights are whole."""
LONGEST_STAY = 14
SUPERIOR_EXTRA = 1.2
"""A superior room costs this many times the grid's price."""

_FIRST = date(YEAR, 1, 1).toordinal() - RUN_UP
_ARRIVALS = RUN_UP + 365
_DAY_BANDS = (0, 4, 8, 22, 46, 91)
_OCCUPANCY_BANDS = (0, 40, 60, 75, 90)
_SHOPPERS_PER_BOOKING = 3
_ONE_IN_THREE = 0.4307
"""One in three normal draws lies over this many standard deviations above the mean."""


class MadeUpHotel:
    def __init__(self, seed: int, *, rooms: int | None = None) -> None:
        self._seed, rng = seed, np.random.default_rng([seed, 0])
        drawn_rooms = int(rng.integers(40, 240))
        self.rooms = rooms or drawn_rooms
        self.seasons = CALENDARS[seed % len(CALENDARS)]
        self.ordinals = _FIRST + np.arange(_ARRIVALS + LONGEST_STAY)
        dates = [found for label in self.seasons if (found := dates_in_label(label))]
        self.season: Ints = season_of_each(self.ordinals, dates)[0]
        self._load = np.array(list(self.seasons.values())) * rng.uniform(0.85, 1.15)
        self._usual_prices = rng.uniform(110, 170) * self._load**0.8
        self._stay, self._lead = rng.uniform(1.5, 4.5), rng.uniform(20, 65)
        self._weekend, self._unevenness = rng.uniform(-0.15, 0.25), rng.uniform(0.12, 0.3)
        self._early_elasticity = rng.uniform(1.3, 2.8)
        self._late_elasticity = self._early_elasticity * rng.uniform(0.6, 1.05)
        self._groups, self._cancelling = rng.uniform(0, 0.25), rng.uniform(0.1, 0.35)
        self._insisting, self._out_of_order = rng.uniform(0, 0.7), rng.uniform(0, 0.06)
        self._by_occupancy, self._by_time = rng.uniform(0.03, 0.12), rng.uniform(-0.03, 0.04)
        self._level = rng.uniform(0.94, 1.06, len(self.seasons))

    def _busyness(self, rng: np.random.Generator) -> Floats:
        """How far each night's demand is from its season's, as a logarithm that no grid knows."""
        luck = rng.normal(size=self.ordinals.size)
        for night in range(1, luck.size):  # a busy night tends to follow a busy night
            luck[night] = 0.8 * luck[night - 1] + 0.6 * luck[night]
        weekend = np.isin((self.ordinals - 1) % 7, (4, 5)) - 2 / 7
        return np.asarray(self._unevenness * luck + self._weekend * weekend)

    def shoppers(self, year: int) -> Shoppers:
        """One year's shoppers. Year 0 is the hotel's past, and other years are fresh ones."""
        rng = np.random.default_rng([self._seed, 1, year])
        busy = self._busyness(rng)
        stays = self._load[self.season] * np.exp(busy - busy.var() / 2) * self.rooms / self._stay
        stays = stays[:_ARRIVALS] / (1 - self._cancelling)
        singles = rng.poisson(_SHOPPERS_PER_BOOKING * (1 - self._groups) * stays)
        counts = np.concatenate((singles, rng.poisson(self._groups * stays / 6)))
        arrival = np.tile(np.arange(_ARRIVALS), 2).repeat(counts)
        size, group = arrival.size, np.arange(counts.sum()) >= singles.sum()
        nights = rng.geometric(1 / self._stay, size).clip(max=LONGEST_STAY)
        lead = (rng.weibull(1.0, size) * self._lead * (1 + group)).astype(np.int64).clip(max=360)
        worth = np.cumsum(np.r_[0, self._usual_prices[self.season] * np.exp(0.25 * busy)])
        usual = (worth[arrival + nights] - worth[arrival]) / nights
        lateness = 1 / (1 + lead / 10)
        gap = self._late_elasticity - self._early_elasticity
        # With this spread, a third would pay the usual price, and demand has that elasticity there.
        spread = 1.09 / (self._early_elasticity + gap * lateness)
        most = usual * np.where(
            group, 0.8, np.exp(spread * (rng.normal(size=size) - _ONE_IN_THREE))
        )
        cancels = (rng.random(size) < self._cancelling) & (lead > 0)
        notice = (lead * rng.random(size) ** 2).astype(np.int64)
        columns = (
            arrival - lead,
            arrival,
            nights,
            np.where(group, rng.integers(3, 10, size), 1),
            most,
            group,
            (rng.random(size) < 0.25).astype(np.int64),
            rng.random(size) < self._insisting,
            np.where(cancels, arrival - notice, NOT_CANCELLED),
        )
        order = np.argsort(columns[0] + rng.random(size), kind="stable")
        working = 1 - self._out_of_order * rng.random((self.ordinals.size, 1))
        standard = round(0.7 * self.rooms)
        sellable = np.rint(working * (standard, self.rooms - standard)).astype(np.int64)
        leaving = columns[-1][order].argsort(kind="stable")
        return Shoppers._make((*(column[order] for column in columns), leaving, sellable))

    def rates_paid(self, shoppers: Shoppers, prices: Floats) -> Floats:
        """What each shopper pays for a room and night, given prices shaped like a table."""
        bands = self._axes((1.0, 2.0))
        by_state = prices[bands.time_band[::-1]][:, bands.occupancy_band]
        held, paid = np.zeros_like(shoppers.sellable), np.zeros(shoppers.asked.size)
        sell(shoppers, np.ascontiguousarray(by_state), self.season, held, paid)
        return np.asarray(paid * np.where(shoppers.superior & ~shoppers.group, SUPERIOR_EXTRA, 1))

    def revenue(self, years: Sequence[Shoppers], prices: Floats) -> Floats:
        """The mean revenue of these years under these prices, season by season."""
        changes = np.zeros(self.ordinals.size + 1)
        for year in years:
            earned = self.rates_paid(year, prices) * year.rooms * (year.cancelled == NOT_CANCELLED)
            changes += np.bincount(year.arrival, earned, changes.size)
            changes -= np.bincount(year.arrival + year.nights, earned, changes.size)
        counted = slice(RUN_UP, _ARRIVALS)
        return np.asarray(np.bincount(self.season[counted], changes.cumsum()[counted]) / len(years))

    def _axes(self, ladder: tuple[float, ...]) -> Axes:
        time, occupancy = Bands("days", _DAY_BANDS, None), Bands("%", _OCCUPANCY_BANDS, 100)
        return Axes(
            self.rooms, 120, ladder, tuple(self.seasons), time, occupancy, (1, 1, 1), "€", 0
        )

    @cached_property
    def grid(self) -> tuple[Axes, Table]:
        """A manager's grid: a plain shape, with each season within 6% of its best level."""
        by_time = self._by_time * (np.arange(len(_DAY_BANDS)) - 2.5)
        by_occupancy = self._by_occupancy * (np.arange(len(_OCCUPANCY_BANDS)) - 2)
        prices = np.exp(by_time[:, None] + by_occupancy)[..., None] * self._usual_prices
        years, tries = [self.shoppers(year) for year in (1, 2)], np.linspace(-0.45, 0.45, 10)
        earned = np.array([self.revenue(years, prices * np.exp(each)) for each in tries])
        fine = np.linspace(tries[0], tries[-1], 91)
        smooth = np.vander(fine, 5) @ np.polyfit(tries, earned, 4)
        prices = prices * np.exp(fine[smooth.argmax(axis=0)]) * self._level
        steps = np.arange(np.log(0.82 * prices.min()), np.log(1.25 * prices.max()), 0.06)
        ladder = np.rint(np.exp(steps))
        axes = self._axes(tuple(ladder.tolist()))
        levels = np.abs(prices[..., None] - ladder).argmin(axis=-1)
        return axes, axes.table(levels.astype(np.uint8).tobytes())

    def true_gain(self, prices: Floats, years: int = 12) -> float:
        """What these prices earn over the hotel's own on fresh years, as a share of revenue."""
        axes, own = self.grid
        fresh = [self.shoppers(3 + year) for year in range(years)]
        before = self.revenue(fresh, np.array(axes.prices)[own]).sum()
        return float(self.revenue(fresh, prices).sum() / before - 1)
