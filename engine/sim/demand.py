"""Demand: nested-logit shares, their means, and the tables that invert their CDFs."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .. import limits
from ..arrays import Floats
from ..model.scenario import Market, Scenario
from .recursions import fill_thresholds


def by_day(curve: Sequence[float], days: int) -> Floats:
    """Evenly spaced points, from the first selling day to the last."""
    return np.interp(np.arange(days) / (days - 1), np.linspace(0, 1, len(curve)), curve)


def day_weights(scenario: Scenario) -> Floats:
    """The booking curve per [day, market], scaled to mean 1."""
    days, shared = scenario.hotel.days, scenario.demand.booking_curve
    curves = [by_day(market.booking_curve or shared, days) for market in scenario.markets]
    return np.stack([curve / curve.mean() for curve in curves], axis=1)


def share(
    appeal: ArrayLike, sensitivity: ArrayLike, nest: float, own: ArrayLike, rival: ArrayLike
) -> Floats:
    """A hotel's share of shoppers at these prices, where infinity is a sold-out rival.

    Logarithms keep any currency from overflowing.
    """
    ours, theirs = (np.subtract(appeal, np.multiply(sensitivity, p)) / nest for p in (own, rival))
    both = np.logaddexp(ours, theirs)
    return np.asarray(np.exp(ours - both - np.logaddexp(0, -nest * both)))


def shares(scenario: Scenario, rival_prices: ArrayLike) -> Floats:
    """Per [market, own level, rival price]. `rival_prices` may be shaped [market, 1, 1]."""
    demand, markets = scenario.demand, scenario.markets
    appeal = np.array([market.appeal for market in markets])[:, None, None]
    sensitivity = np.array([m.price_sensitivity or demand.price_sensitivity for m in markets])
    own = np.array(scenario.hotel.prices)[:, None]
    return share(appeal, sensitivity[:, None, None], demand.nest, own, rival_prices)


def reference_shares(scenario: Scenario, price: float | None) -> Floats:
    """Per [market, level], against a rival at `price`, or if None at each market's own."""
    prices = np.array([price or market.rival_price for market in scenario.markets])
    return shares(scenario, prices[:, None, None])[:, :, 0]


def shoppers(scenario: Scenario, weights: Floats) -> Floats:
    """The mean number of shoppers, per [day, market]."""
    traffic = np.array([market.traffic for market in scenario.markets])
    return np.asarray(scenario.demand.shoppers_per_day * weights * traffic)


class Terms(NamedTuple):
    """One market of a hotel whose rival posts a fixed price."""

    means: Floats
    """Of demand, per [day, level]."""
    earnings: Floats
    """Of a sale per [day, level], allowing for its chance of being cancelled."""
    cancellations: Floats
    """Each room's chance, per [day]."""
    lumpiness: float
    opening: tuple[int, ...]
    opening_earnings: float


def terms_of(market: Market, free: Floats, weights: Floats, prices: ArrayLike) -> Terms:
    """`free` is the mean demand that heeds the price, per [day, level]."""
    fixed = market.fixed_per_day * weights[:, None]
    posted = np.multiply(prices, market.paid_share)
    means = free + fixed
    fixed_part = np.divide(fixed, means, out=np.zeros(means.shape), where=means > 0)
    cancellations = by_day(market.cancellation_curve, len(weights))
    survival = np.append(np.cumprod(1 - cancellations[::-1])[::-1], 1)  # from each day on
    return Terms(
        means=np.ascontiguousarray(means),
        earnings=(posted + fixed_part * ((market.fixed_rate or 0) - posted)) * survival[1:, None],
        cancellations=cancellations,
        lumpiness=float(market.lumpiness),
        opening=market.opening or (0,),
        opening_earnings=(market.opening_rate or 0) * float(survival[0]),
    )


def fixed_rival_terms(scenario: Scenario) -> list[Terms]:
    weights = day_weights(scenario)
    free = shoppers(scenario, weights)[:, :, None] * reference_shares(scenario, None)
    return [
        terms_of(market, free[:, number], weights[:, number], scenario.hotel.prices)
        for number, market in enumerate(scenario.markets)
    ]


class Inverse(NamedTuple):
    """CDFs as 32-bit thresholds, one row per (kind of day, market, own level, rival level).

    Level `levels` means sold out, and a rival at a fixed price has one level. A draw's demand is
    the number of thresholds in its row that it exceeds. Days with the same weights share rows.
    """

    kind_of_day: NDArray[np.int64]
    starts: NDArray[np.uint32]
    """Where each row begins in `thresholds`, per [kind of day, market, own level, rival level]."""
    thresholds: NDArray[np.uint32]
    most: int
    """The largest demand in any row. Rows stop at the number of rooms."""


def invert_demand(scenario: Scenario) -> Inverse:
    weights, firsts, kind_of_day = np.unique(
        day_weights(scenario), axis=0, return_index=True, return_inverse=True
    )
    if scenario.fixed_rival:
        means = np.stack([terms.means[firsts] for terms in fixed_rival_terms(scenario)], axis=1)[
            ..., None
        ]
    else:
        own = shares(scenario, (*scenario.hotel.prices, np.inf))
        means = shoppers(scenario, weights)[:, :, None, None] * own
    means = np.pad(means, ((0, 0), (0, 0), (0, 1), (0, 0)))
    by_market = np.array([market.lumpiness for market in scenario.markets])[:, None, None]
    flat, lumpiness = means.ravel(), np.broadcast_to(by_market, means.shape).ravel().copy()
    # Beyond this the tail is under 2**-32, so no draw can land there.
    reach = flat + 6.5 * np.sqrt(flat * lumpiness) + 8 + 25 * (lumpiness - 1) * (flat > 0)
    widths = np.minimum(reach, scenario.hotel.rooms).astype(np.int64) + 1
    ends = np.cumsum(widths)
    starts = ends - widths
    limits.check_memory(int(ends[-1]) * 4 + flat.size * 120, "hotel.prices, hotel.days or markets")
    thresholds = np.empty(ends[-1], np.uint32)
    if scenario.fixed_rival:
        fill_thresholds(flat, lumpiness, starts, widths, np.empty(widths.max()), thresholds)
    else:
        _fill_poisson(flat, starts, widths, thresholds)
    thresholds[ends - 1] = 2**32 - 1
    return Inverse(
        kind_of_day.ravel().astype(np.int64),
        starts.astype(np.uint32).reshape(means.shape),
        thresholds,
        int(widths.max()) - 1,
    )


def _fill_poisson(
    means: Floats, starts: NDArray[np.int64], widths: NDArray[np.int64], out: NDArray[np.uint32]
) -> None:
    """By SciPy's CDF, whose last digits every saved two-hotel session depends on."""
    from scipy.special import pdtr

    batch = max(1, 2**20 // int(widths.max()))
    for first in range(0, means.size, batch):
        rows = slice(first, first + batch)
        part = slice(starts[rows][0], starts[rows][-1] + widths[rows][-1])
        demand = np.arange(part.start, part.stop) - np.repeat(starts[rows], widths[rows])
        cdf = pdtr(demand, np.repeat(means[rows], widths[rows]))
        out[part] = np.maximum(np.ceil(cdf * 2.0**32) - 1, 0)
