"""Fit one season's demand in the simulator, so that its past prices give its past bookings.

The rooms asked for on selling day `t`, at price `p`, have the mean

    (traffic × share(p) + fixed_per_day) × booking_curve[t]

where `share` is the simulator's share of shoppers who book, and `fixed_per_day` stands for groups
and contracts. The curve, the traffic and the cancellations are measured from the books. Demand is
then scaled so that the simulated occupancy is the real one, and `paid_share` so that revenue is.
"""

import math
from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace
from numpy.typing import NDArray

from .. import limits
from ..arrays import Floats
from ..model.axes import Axes
from ..model.scenario import Market
from ..sim.demand import Terms, by_day, share, terms_of
from ..sim.recursions import spread_forward
from .history import occupancy_bands
from .nights import Books

NEST = 0.5
NEARLY_FULL = 0.93
"""A day that began fuller says little of demand, since the hotel may have turned guests away."""
CURVE_POINTS = 16
OPENINGS = 20
BLOCKS = 400
"""A hotel with more rooms is searched in so many blocks of them, and tested room by room."""
ELASTICITIES = (0.3, 6.0)
"""The range that is searched for the elasticity at which the past price level was the best."""
USUAL_ELASTICITY = 2.0
"""The elasticity that stands in until the season's own has been found."""
_PER_SENSITIVITY = 0.5 / NEST + 0.25
"""The elasticity is this times the sensitivity times the price, at the hotel's mean price."""


class Played(NamedTuple):
    books: Floats
    """The chance of each number of rooms sold, by [day, rooms], with one more day for the end."""
    revenue: float
    sold: float


def play(terms: Terms, levels: NDArray[np.uint8]) -> Played:
    """Play one night exactly, with no sampling. `levels` has the shape [day, rooms sold]."""
    days, rooms = levels.shape
    books = np.zeros((days + 1, rooms + 1))
    books[0] = np.bincount(terms.opening, minlength=rooms + 1) / len(terms.opening)
    scratch = np.zeros((5, rooms + 1))
    revenue = spread_forward(
        terms.means, terms.earnings, terms.lumpiness, terms.cancellations, levels, books, scratch
    )
    revenue += terms.opening_earnings * float(np.mean(terms.opening))
    return Played(books, revenue, float(books[-1] @ np.arange(rooms + 1)))


def _play_in_blocks(terms: Terms, levels: NDArray[np.uint8]) -> Played:
    """Approximate `play`, whose time grows with the square of the rooms, by selling blocks of them.

    The `books` of the result count blocks, and its other fields are for the whole hotel.
    """
    size = levels.shape[1] / BLOCKS
    if size <= 1:
        return play(terms, levels)
    blocked = terms._replace(
        means=terms.means / size,
        lumpiness=max(terms.lumpiness / size, 1.0),
        opening=tuple(round(rooms / size) for rooms in terms.opening),
    )
    middles = ((np.arange(BLOCKS) + 0.5) * size).astype(np.int64)
    books, revenue, sold = play(blocked, levels.take(middles, axis=1))
    return Played(books, revenue * size, sold * size)


def rounded(value: float, digits: int = 4) -> float:
    return float(f"{value:.{digits}g}")


@lru_cache(maxsize=1)
def _hats(days: int) -> Floats:
    """Return how much each point of a curve counts on each day, with the shape [point, day]."""
    return np.stack([by_day(row.tolist(), days) for row in np.eye(min(CURVE_POINTS, days))])


def _curve(events: Floats, exposure: Floats) -> Floats:
    """Find evenly spaced rates whose interpolation best explains each day's events.

    The events are taken to be Poisson with the mean `rate × exposure`, and the likelihood is
    maximised by expectation-maximisation.
    """
    hats = _hats(events.size)
    # A little of the overall rate everywhere decides the days that were never open.
    prior = 1e-3 * exposure.mean() + 1e-9
    events, exposure = events + prior * events.sum() / (exposure.sum() + 1e-9), exposure + prior
    rates = np.full(len(hats), events.sum() / exposure.sum() + 1e-12)
    exposure_by_point = hats @ exposure
    for _ in range(60):
        rates *= hats @ (events / (rates @ hats + 1e-300)) / exposure_by_point
    return rates


def _solve(
    miss: Callable[[float], float], start: float, bounds: tuple[float, float], close: float
) -> float:
    """Find where a rising function is within `close` of 0, by secants that stay within bounds."""
    (low, high), x, last = bounds, start, None
    for _ in range(25):
        y = miss(x)
        low, high = (x, high) if y < 0 else (low, x)
        if abs(y) < close or high - low < 1e-3:
            break
        slope = (y - last[1]) / (x - last[0]) if last else 1.0
        last, guess = (x, y), x - y / slope if slope > 0 else math.nan
        untried = guess <= low == bounds[0] != x or guess >= high == bounds[1] != x
        # A step past a bound goes to that bound once. Any other stray step halves the range.
        x = min(max(guess, low), high) if untried or low < guess < high else (low + high) / 2
    return x


class MarketFit:
    """Fits one season. `table` has its past levels, in the shape [time band, occupancy band]."""

    def __init__(self, name: str, books: Books, axes: Axes, table: NDArray[np.uint8]) -> None:
        self._books, self._axes, self._prices = books, axes, np.array(axes.prices)
        self._levels = np.ascontiguousarray(table[axes.time_band][:, axes.occupancy_band])
        self._posted = table[axes.time_band, occupancy_bands(books, axes)]
        self._measured: dict[float, Market] = {}
        self._open = books.held[:, :-1] < max(NEARLY_FULL * axes.rooms, 1)
        weights = books.booked - books.booked_fixed + 1e-9
        self.price = rounded(float(np.average(self._prices[self._posted], weights=weights)))
        """The mean posted price. The competitor charges it, and elasticity is measured at it."""
        quantiles = np.sort(books.held[:, 0].clip(0, axes.rooms))
        groups = np.array_split(quantiles, min(OPENINGS, quantiles.size))
        opening = tuple(round(float(group.mean())) for group in groups)
        rates = [paid / rooms if rooms else self.price for rooms, paid in books.totals.sum(axis=0)]
        cancellations = _curve(books.cancelled.sum(axis=0), books.held[:, :-1].sum(axis=0))
        self._base = Market(
            name,
            traffic=1.0,
            appeal=0.0,
            rival_price=self.price,
            opening=opening if any(opening) else (),
            opening_rate=rounded(rates[0]) if any(opening) else None,
            cancellations=tuple(round(min(c, 1.0), 4) for c in cancellations.tolist()),
            fixed_rate=rounded(rates[1]),
        )
        if not any(self._base.cancellation_curve):
            self._base = replace(self._base, cancellations=0)

    def _shares(self, market: Market, prices: Floats) -> Floats:
        return share(market.appeal, market.price_sensitivity or 0, NEST, prices, self.price)

    def _market(self, elasticity: float, scale: float) -> Market:
        """Give the season's demand at this elasticity, multiplied by `scale`."""
        if elasticity not in self._measured:
            self._measured[elasticity] = self._measure(elasticity)
        market = self._measured[elasticity]
        return replace(
            market,
            traffic=max(rounded(market.traffic * scale), 1e-6),
            fixed_per_day=rounded(market.fixed_per_day * scale),
        )

    def _measure(self, elasticity: float) -> Market:
        """Measure the season's demand from its books, given its elasticity."""
        sensitivity = rounded(elasticity / _PER_SENSITIVITY / self.price)
        appeal = round(sensitivity * self.price - NEST * math.log(2), 4)
        market = replace(self._base, price_sensitivity=sensitivity, appeal=appeal)
        books, shares = self._books, self._shares(market, self._prices)[self._posted]
        booked, fixed = books.booked * self._open, float((books.booked_fixed * self._open).sum())
        traffic, per_day, weights = 1.0, float(fixed > 0), np.ones(self._axes.days)
        for _ in range(3):
            exposure = self._open * (traffic * shares + per_day)
            curve = _curve(booked.sum(axis=0), exposure.sum(axis=0))
            weights = by_day(curve.tolist(), self._axes.days)
            curve, weights = curve / weights.mean(), weights / weights.mean()
            traffic = (booked.sum() - fixed) / ((self._open * shares * weights).sum() + 1e-9)
            per_day = fixed / ((self._open * weights).sum() + 1e-9)
        expected = self._open * (traffic * shares + per_day) * weights
        return replace(
            market,
            traffic=traffic,
            booking_curve=tuple(max(round(point, 2), 0.01) for point in curve.tolist()),
            lumpiness=_lumpiness(booked, expected),
            fixed_per_day=per_day,
            fixed_rate=market.fixed_rate if per_day else None,
        )

    def played(self, market: Market) -> Played:
        """Play the market under its past levels."""
        return play(self._terms(market, 1.0), self._levels)

    def _tried(self, market: Market, prices: float = 1.0) -> Played:
        return _play_in_blocks(self._terms(market, prices), self._levels)

    def _terms(self, market: Market, prices: float) -> Terms:
        """Return the market's daily demand and earnings, with each price times `prices`."""
        weights = by_day(market.booking_curve or (1,), self._axes.days)
        weights /= weights.mean()
        ladder = self._prices * prices
        free = market.traffic * np.outer(weights, self._shares(market, ladder))
        return terms_of(market, free, weights, ladder)

    def _scale_for_occupancy(self, market: Market) -> float:
        """Find what demand must be multiplied by to fill as many rooms as were filled."""
        sold = float(self._books.held[:, -1].clip(max=self._axes.rooms).mean())

        def miss(log: float) -> float:
            by = math.exp(log)
            scaled = replace(
                market, traffic=market.traffic * by, fixed_per_day=market.fixed_per_day * by
            )
            return 2 * math.log((self._tried(scaled).sold + 1e-9) / (sold + 1e-9))

        return math.exp(_solve(miss, 0.0, (-1.0, 1.0), 2e-3))

    def _with_revenue(self, market: Market) -> Market:
        """Set `paid_share` so as to earn the real revenue, which is linear in that share."""
        full, half = (self._tried(replace(market, paid_share=paid)).revenue for paid in (1.0, 0.5))
        missing = float(self._books.revenue.mean()) - full
        paid = 1 + missing / (2 * (full - half)) if full > half else 1.0
        return replace(market, paid_share=round(min(max(paid, 0.5), 2.0), 3))

    def fit(self, elasticity: float | None) -> tuple[Market, float]:
        """Return the fitted market and its elasticity.

        If none is given, it is the one at which scaling all past prices gains nothing.
        """
        first = self._market(elasticity or USUAL_ELASTICITY, 1.0)
        scale = self._scale_for_occupancy(first)
        if elasticity is None:
            paid = self._with_revenue(self._market(USUAL_ELASTICITY, scale)).paid_share

            def loss_from_raising(log: float) -> float:
                market = replace(self._market(math.exp(log), scale), paid_share=paid)
                up, down = (self._tried(market, by).revenue for by in (1.02, 0.98))
                return (down - up) / (down + up + 1e-9) / 0.02

            bounds = (math.log(ELASTICITIES[0]), math.log(ELASTICITIES[1]))
            elasticity = round(math.exp(_solve(loss_from_raising, 0.5, bounds, 2e-3)), 2)
            scale *= self._scale_for_occupancy(self._market(elasticity, scale))
        return self._with_revenue(self._market(elasticity, scale)), elasticity


def _lumpiness(booked: Floats, expected: Floats) -> float:
    """Return the variance of a day's bookings over their mean. Both arrays are [night, day]."""
    ratio = float(((booked - expected) ** 2).sum() / (expected.sum() + 1e-9))
    return min(max(round(ratio, 1), 1.0), limits.LUMPINESS)
