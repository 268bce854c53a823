"""The interface between the simulator and its two models of a hotel.

`TwoHotels` is the paper's model, in which a rival of the same size follows the benchmark.
`FixedRival` has a rival that always posts one price, and adds what a real hotel's books have.
`hotel_model_of`, in `simulator.py`, chooses between them, and no other code needs to know which.

The two have separate arithmetic even where one is a special case of the other. Stored sessions
must replay exactly, and they depend on the last digits of each.
"""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import ClassVar, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..arrays import Floats, Ints
from ..model.scenario import Scenario
from .episodes import Policy
from .move_cache import MoveCache


class Sales(NamedTuple):
    """What a room earns once it is sold, in the hotel's currency, and how likely it is to stay."""

    earnings: Floats
    """The expected revenue from selling one room, shaped [day, market, level]."""
    cancellations: Floats
    """The chance that a room on the books is cancelled that day, shaped [day, market]."""
    opening_earnings: Floats
    """The expected revenue from one room that was booked before the first day, shaped [market]."""


class Contest(NamedTuple):
    """A scenario, the policy that its rival plays, and policies of ours to play against it."""

    scenario: Scenario
    rival: Policy
    ours: Sequence[Policy]


class HotelModel(ABC):
    """Everything about a scenario that depends on which of the two models it uses."""

    move_cache: ClassVar[type[MoveCache]]
    """The cache with which many tables are evaluated quickly under this model."""

    def __init__(self, scenario: Scenario) -> None:
        self.scenario = scenario

    @abstractmethod
    def mean_demand(self, days: Ints) -> Floats:
        """Return the mean number of rooms that guests ask for on each of these days.

        The shape is [day, market, own level, rival level]. Our own levels leave out the sold-out
        one, and a rival at a fixed price has a single level.
        """

    @abstractmethod
    def fill_thresholds(
        self, means: Floats, lumpiness: Floats, starts: Ints, widths: Ints, out: NDArray[np.uint32]
    ) -> None:
        """Write one distribution of demand for each mean, as `thresholds.py` describes.

        The first four arrays are shaped [row]. A row takes `widths[row]` entries of `out`, from
        `starts[row]` on. `lumpiness` is the demand's variance divided by its mean.
        """

    @abstractmethod
    def sales(self) -> Sales:
        """Return what each sale earns, and its chance of being cancelled."""

    @abstractmethod
    def rival_levels(self, benchmark: Policy) -> NDArray[np.uint8]:
        """Return the rival's levels by [day, market, rooms sold], which may be empty."""

    @abstractmethod
    def bid_price_levels(self, reference_price: float | None) -> NDArray[np.uint8]:
        """Return the levels that earn most, shaped [day, market, rooms sold short of all]."""

    @abstractmethod
    def rival_price_words(self, reference_price: float | None) -> str:
        """Name the price that a benchmark's rule expects, to follow the words "a rival at"."""

    @abstractmethod
    def with_cheaper_rival(self, factor: float, rival: Policy, ours: Sequence[Policy]) -> Contest:
        """Return the same contest, but with every price of the rival's multiplied by `factor`."""

    def expected_after_drift(self, value: Floats) -> Floats:
        """Turn a value by tomorrow's market into its expectation by today's market.

        Both arrays are shaped [market, rooms]. With d for the scenario's `market_drift`,

            expected[m] = (1 - d) × value[m] + d / 2 × (value[m + 1] + value[m - 1])

        where a step beyond the first or the last market stays in that market.
        """
        half, index = self.scenario.demand.market_drift / 2, np.arange(len(value))
        up, down = value[np.minimum(index + 1, len(value) - 1)], value[np.maximum(index - 1, 0)]
        return (1 - 2 * half) * value + half * (up + down)
