"""The paper's model: two hotels of the same size compete for the same shoppers.

Our hotel follows a policy, and the rival follows the benchmark on its own rooms. On each day,

    demand ~ Poisson(shoppers[day, market] × share(own price, rival's price))

for each hotel, in rooms. A hotel sells that many, or the rooms that it has left. Each sale earns
the posted price, and nobody cancels. `demand.py` defines the shoppers and the share.
"""

from collections.abc import Sequence

import numpy as np
from msgspec.structs import replace
from numpy.typing import NDArray
lazy from scipy.special import pdtrc

from ..arrays import Floats, Ints
from ..model.axes import price_label
from . import poisson
from .demand import day_weights, reference_shares, shares, shoppers
from .episodes import Policy
from .hotel_model import Contest, HotelModel, Sales
from .move_cache import TwoHotelMoves


class TwoHotels(HotelModel):
    move_cache = TwoHotelMoves

    def mean_demand(self, days: Ints) -> Floats:
        scenario = self.scenario
        own = shares(scenario, (*scenario.hotel.prices, np.inf))
        return shoppers(scenario, day_weights(scenario)[days])[:, :, None, None] * own

    def fill_thresholds(
        self, means: Floats, lumpiness: Floats, starts: Ints, widths: Ints, out: NDArray[np.uint32]
    ) -> None:
        poisson.fill_thresholds(means, starts, widths, out)

    def sales(self) -> Sales:
        hotel, markets = self.scenario.hotel, len(self.scenario.markets)
        return Sales(
            earnings=np.full((hotel.days, markets, len(hotel.prices)), hotel.prices, np.float64),
            cancellations=np.zeros((hotel.days, markets)),
            opening_earnings=np.zeros(markets),
        )

    def rival_levels(self, benchmark: Policy) -> NDArray[np.uint8]:
        return benchmark.levels

    def bid_price_levels(self, reference_price: float | None) -> NDArray[np.uint8]:
        """Work backward from the last day, as if the rival always posted `reference_price`.

        With n rooms left, and a demand D whose mean depends on the price,

            value[day, n] = max over prices of E[price × min(D, n) + later[n - min(D, n)]]

        where `later` is the next day's value, averaged over the market's drift. Nothing is earned
        after the last day, or with no rooms left. Of equally good prices, the lowest is chosen.
        """
        scenario = self.scenario
        hotel, markets = scenario.hotel, len(scenario.markets)
        share = reference_shares(scenario, reference_price)
        means = shoppers(scenario, day_weights(scenario))[:, :, None] * share
        levels = np.empty((hotel.days, markets, hotel.rooms), np.uint8)
        value = np.zeros((markets, hotel.rooms))  # Column n is for n + 1 rooms left.
        for day in reversed(range(hotel.days)):
            later = self.expected_after_drift(value)
            for market in range(markets):
                options = _value_of_each_price(hotel.prices, means[day, market], later[market])
                value[market] = options.max(axis=0)
                best_by_rooms_left = (options >= value[market] * (1 - 1e-12)).argmax(axis=0)
                levels[day, market] = best_by_rooms_left[::-1]
        return levels

    def rival_price_words(self, reference_price: float | None) -> str:
        return price_label(round(reference_price or 0, 2))

    def with_cheaper_rival(self, factor: float, rival: Policy, ours: Sequence[Policy]) -> Contest:
        """Append a cheaper copy of the ladder to the ladder, and move the rival onto that copy.

        Our policies keep their levels, except that the sold-out level moves to the new end.
        """
        hotel = self.scenario.hotel
        levels = np.uint8(len(hotel.prices))
        both_ladders = (*hotel.prices, *(factor * price for price in hotel.prices))
        return Contest(
            replace(self.scenario, hotel=replace(hotel, prices=both_ladders, rate_names=())),
            rival._replace(levels=rival.levels + levels),
            [p._replace(levels=p.levels + levels * (p.levels == levels)) for p in ours],
        )


def _value_of_each_price(prices: Sequence[float], means: Floats, later: Floats) -> Floats:
    """Return the expected revenue from today on, shaped [level, rooms left - 1].

    `means` is today's mean demand by [level], and `later` is tomorrow's value by [rooms left - 1].
    """
    rooms = later.size
    width = int(min(rooms, means.max() + 10 * np.sqrt(means.max()) + 25))  # No demand is larger.
    chance_of_more = pdtrc(np.arange(width), means[:, None])
    chance = -np.diff(chance_of_more, prepend=1.0)
    expected_sales = np.cumsum(chance_of_more, axis=1)
    options = np.empty((len(prices), rooms))
    options[:, :width], options[:, width:] = expected_sales, expected_sales[:, -1:]
    for level, price in enumerate(prices):
        options[level] *= price
        options[level] += np.convolve(later, chance[level])[:rooms]
    return options
