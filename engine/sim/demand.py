"""How many guests want a room, on average, at each price.

    mean demand = shoppers[day, market] × share(own price, rival's price)

Demand is in rooms a day, and prices are in the hotel's currency.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ..arrays import Floats
from ..model.scenario import Market, Scenario


def by_day(curve: Sequence[float], days: int) -> Floats:
    """Interpolate a curve whose points are evenly spaced from the first selling day to the last."""
    return np.interp(np.arange(days) / (days - 1), np.linspace(0, 1, len(curve)), curve)


def day_weights(scenario: Scenario) -> Floats:
    """Return the booking curves, shaped [day, market] and each scaled to a mean of 1."""
    days, shared = scenario.hotel.days, scenario.demand.booking_curve
    curves = [by_day(market.booking_curve or shared, days) for market in scenario.markets]
    return np.stack([curve / curve.mean() for curve in curves], axis=1)


def share(
    appeal: ArrayLike, sensitivity: ArrayLike, nest: float, own: ArrayLike, rival: ArrayLike
) -> Floats:
    """Return the share of shoppers who choose our hotel, by a nested logit.

        x = exp((appeal - sensitivity × price) / nest), for each of the two hotels
        S = x_own + x_rival
        share = S^nest / (1 + S^nest) × x_own / S

    The first factor is the chance that a shopper books either hotel, and the second that it is
    ours. `sensitivity` is per unit of currency. The lower `nest` is, the more readily shoppers
    switch between the two. A rival that is sold out has an infinite price. The arguments are
    broadcast together, and the work is done in logarithms so that no currency can overflow.
    """
    ours, theirs = (np.subtract(appeal, np.multiply(sensitivity, p)) / nest for p in (own, rival))
    both = np.logaddexp(ours, theirs)
    return np.asarray(np.exp(ours - both - np.logaddexp(0, -nest * both)))


def shares(scenario: Scenario, rival_prices: ArrayLike) -> Floats:
    """Return our share of shoppers, shaped [market, own level, rival price].

    `rival_prices` is either a list for all markets, or one price for each, shaped [market, 1, 1].
    """
    demand, markets = scenario.demand, scenario.markets
    appeal = np.array([market.appeal for market in markets])[:, None, None]
    sensitivity = np.array([m.price_sensitivity or demand.price_sensitivity for m in markets])
    own = np.array(scenario.hotel.prices)[:, None]
    return share(appeal, sensitivity[:, None, None], demand.nest, own, rival_prices)


def reference_shares(scenario: Scenario, price: float | None) -> Floats:
    """Return our share of shoppers against a rival at one price, shaped [market, level].

    If `price` is None, the rival posts each market's own `rival_price`.
    """
    prices = np.array([price or market.rival_price for market in scenario.markets])
    return shares(scenario, prices[:, None, None])[:, :, 0]


def shoppers(scenario: Scenario, weights: Floats) -> Floats:
    """Return shoppers_per_day × weight × traffic. It and `weights` are shaped [day, market]."""
    traffic = np.array([market.traffic for market in scenario.markets])
    return np.asarray(scenario.demand.shoppers_per_day * weights * traffic)


class Terms(NamedTuple):
    """The demand and the money in one market of a hotel whose rival posts a fixed price."""

    means: Floats
    """The mean demand in rooms, shaped [day, level]."""
    earnings: Floats
    """What one sale earns, allowing for its chance of being cancelled, shaped [day, level]."""
    cancellations: Floats
    """The chance that a room on the books is cancelled that day, shaped [day]."""
    lumpiness: float
    """The variance of a day's demand divided by its mean."""
    opening: tuple[int, ...]
    """Equally likely numbers of rooms on the books before the first day."""
    opening_earnings: float
    """What each of those rooms earns, allowing for its chance of being cancelled."""


def terms_of(market: Market, free: Floats, weights: Floats, prices: ArrayLike) -> Terms:
    """Add a market's groups and cancellations to its ordinary demand.

    `free` is the mean demand that responds to the price, shaped [day, level], and `weights` is the
    booking curve, shaped [day]. Groups ignore the posted price and pay a rate of their own:

        fixed = fixed_per_day × weight
        mean = free + fixed
        earnings = (free × price × paid_share + fixed × fixed_rate) / mean × survival

    Here `survival` is the chance that the room is not cancelled on any later day.
    """
    fixed = market.fixed_per_day * weights[:, None]
    posted = np.multiply(prices, market.paid_share)
    means = free + fixed
    fixed_part = np.divide(fixed, means, out=np.zeros(means.shape), where=means > 0)
    cancellations = by_day(market.cancellation_curve, len(weights))
    survival = np.append(np.cumprod(1 - cancellations[::-1])[::-1], 1)
    return Terms(
        means=np.ascontiguousarray(means),
        earnings=(posted + fixed_part * ((market.fixed_rate or 0) - posted)) * survival[1:, None],
        cancellations=cancellations,
        lumpiness=float(market.lumpiness),
        opening=market.opening or (0,),
        opening_earnings=(market.opening_rate or 0) * float(survival[0]),
    )


def fixed_rival_terms(scenario: Scenario) -> list[Terms]:
    """Return the terms of each market, for a scenario whose rival posts a fixed price."""
    weights = day_weights(scenario)
    free = shoppers(scenario, weights)[:, :, None] * reference_shares(scenario, None)
    return [
        terms_of(market, free[:, number], weights[:, number], scenario.hotel.prices)
        for number, market in enumerate(scenario.markets)
    ]
