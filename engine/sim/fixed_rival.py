"""The model of a real hotel's books, whose rival always posts one price and never sells out.

A night may open with rooms already on the books. Then, on each day and in rooms,

    demand ~ negative binomial, with mean `Terms.means` and variance lumpiness × mean
    sales = min(demand, rooms - sold)
    cancelled ~ binomial(sold, the day's chance of a cancellation)
    sold tomorrow = sold + sales - cancelled

At a lumpiness of 1 the demand is Poisson. A sale is credited at once with what it is expected to
earn, so a cancellation frees a room but takes no money back. `demand.terms_of` has those amounts.
"""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
from msgspec.structs import replace
from numpy.typing import NDArray

from ..arrays import Floats, Ints
from . import recursions
from .demand import Terms, fixed_rival_terms
from .episodes import Policy
from .hotel_model import Contest, HotelModel, Sales
from .move_cache import FixedRivalMoves


class FixedRival(HotelModel):
    move_cache = FixedRivalMoves

    @cached_property
    def _markets(self) -> list[Terms]:
        return fixed_rival_terms(self.scenario)

    def mean_demand(self, days: Ints) -> Floats:
        return np.stack([terms.means[days] for terms in self._markets], axis=1)[..., None]

    def fill_thresholds(
        self, means: Floats, lumpiness: Floats, starts: Ints, widths: Ints, out: NDArray[np.uint32]
    ) -> None:
        recursions.fill_thresholds(means, lumpiness, starts, widths, np.empty(widths.max()), out)

    def sales(self) -> Sales:
        return Sales(
            earnings=np.stack([terms.earnings for terms in self._markets], axis=1),
            cancellations=np.stack([terms.cancellations for terms in self._markets], axis=1),
            opening_earnings=np.array([terms.opening_earnings for terms in self._markets]),
        )

    def rival_levels(self, benchmark: Policy) -> NDArray[np.uint8]:
        return benchmark.levels[:0]

    def bid_price_levels(self, reference_price: float | None) -> NDArray[np.uint8]:
        """Find the exact optimum of this model, cancellations and groups included.

        The rival's price is known, so `reference_price` is not needed. `recursions.best_levels`
        gives the equation.
        """
        hotel, markets = self.scenario.hotel, self._markets
        levels = np.empty((hotel.days, len(markets), hotel.rooms), np.uint8)
        value = np.zeros((len(markets), hotel.rooms + 1))
        chances = np.empty((hotel.rooms, len(hotel.prices)))
        scratch = np.empty((4, hotel.rooms + len(hotel.prices)))
        for day in reversed(range(hotel.days)):
            value = self.expected_after_drift(value)
            for number, terms in enumerate(markets):
                recursions.best_levels(
                    terms.means[day],
                    terms.earnings[day],
                    terms.lumpiness,
                    terms.cancellations[day],
                    value[number],
                    levels[day, number],
                    chances,
                    scratch,
                )
        return levels

    def rival_price_words(self, reference_price: float | None) -> str:
        return "its fixed price"

    def with_cheaper_rival(self, factor: float, rival: Policy, ours: Sequence[Policy]) -> Contest:
        markets = tuple(
            replace(market, rival_price=(market.rival_price or 0) * factor)
            for market in self.scenario.markets
        )
        return Contest(replace(self.scenario, markets=markets), rival, ours)
