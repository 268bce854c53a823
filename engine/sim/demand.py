"""Demand: nested-logit shares, Poisson means, and the tables that invert their CDFs."""

from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy.special import pdtr

from .. import limits
from ..model.scenario import Scenario

Floats: TypeAlias = NDArray[np.float64]


def day_weights(scenario: Scenario) -> Floats:
    """The booking curve on each day, scaled to mean 1."""
    curve, days = scenario.demand.booking_curve, scenario.hotel.days
    weights = np.interp(np.arange(days) / (days - 1), np.linspace(0, 1, len(curve)), curve)
    return np.asarray(weights / weights.mean())


def shares(scenario: Scenario, rival_prices: tuple[float, ...]) -> Floats:
    """A hotel's share of shoppers, per [market, own level, rival price].

    A rival price of infinity is a sold-out rival. Logarithms keep any currency from overflowing.
    """
    demand = scenario.demand
    appeal = np.array([market.appeal for market in scenario.markets])[:, None, None]
    own, rival = (
        (appeal - demand.price_sensitivity * prices) / demand.nest
        for prices in (np.array(scenario.hotel.prices)[:, None], np.array(rival_prices))
    )
    both = np.logaddexp(own, rival)
    return np.asarray(np.exp(own - both - np.logaddexp(0, -demand.nest * both)))


def shoppers(scenario: Scenario, weights: Floats) -> Floats:
    """The mean number of shoppers, per [day weight, market]."""
    traffic = np.array([market.traffic for market in scenario.markets])
    return np.asarray(scenario.demand.shoppers_per_day * weights[:, None] * traffic)


class Inverse(NamedTuple):
    """Poisson CDFs as 32-bit thresholds, one row per (kind of day, market, own level, rival level).

    Level `levels` means sold out. A draw's demand is the number of thresholds in its row that it
    exceeds. Days with the same weight share their rows.
    """

    kind_of_day: NDArray[np.int64]
    starts: NDArray[np.uint32]
    """Where each row begins in `thresholds`, per [kind of day, market, own level, rival level]."""
    thresholds: NDArray[np.uint32]
    most: int
    """The largest demand in any row. Rows stop at the number of rooms."""


def invert_demand(scenario: Scenario) -> Inverse:
    weights, kind_of_day = np.unique(day_weights(scenario), return_inverse=True)
    share = shares(scenario, (*scenario.hotel.prices, np.inf))
    share = np.pad(share, ((0, 0), (0, 1), (0, 0)))
    means = shoppers(scenario, weights)[:, :, None, None] * share
    flat = means.ravel()
    # Beyond this the tail is under 2**-32, so no draw can land there.
    widths = np.minimum(flat + 6.5 * np.sqrt(flat) + 8, scenario.hotel.rooms).astype(np.int64) + 1
    ends = np.cumsum(widths)
    starts = ends - widths
    limits.check_memory(int(ends[-1]) * 4 + flat.size * 120, "hotel.prices, hotel.days or markets")
    thresholds = np.empty(ends[-1], np.uint32)
    batch = max(1, 2**20 // int(widths.max()))
    for first in range(0, flat.size, batch):
        rows = slice(first, first + batch)
        part = slice(starts[rows][0], ends[rows][-1])
        demand = np.arange(part.start, part.stop) - np.repeat(starts[rows], widths[rows])
        cdf = pdtr(demand, np.repeat(flat[rows], widths[rows]))
        thresholds[part] = np.maximum(np.ceil(cdf * 2.0**32) - 1, 0)
    thresholds[ends - 1] = 2**32 - 1
    return Inverse(
        kind_of_day.astype(np.int64),
        starts.astype(np.uint32).reshape(means.shape),
        thresholds,
        int(widths.max()) - 1,
    )
