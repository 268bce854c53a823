"""Find the demand at which the benchmark reaches a given occupancy and ADR.

ADR, the average daily rate, is the revenue for each room sold. A scenario file may give a market's
`occupancy` and `adr`, which a hotelier knows, in place of its `traffic` and `appeal`.
"""

import math
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from ..arrays import Floats
from ..errors import BadInput
from ..model.scenario import Market, Scenario
from .demand import reference_shares
from .draws import Stream
from .outcomes import outcomes
from .simulator import Simulator

EPISODES = 1500
"""Each round simulates about this many episodes in each market."""
ROUNDS = 60
CLOSE = (0.003, 0.003)
"""The search ends once each market's `Target.miss` is within these two amounts."""
TOLERABLE = (0.02, 0.04)
"""A larger miss than this is refused. It is wide, since a rule with few prices moves in jumps."""


class Target(NamedTuple):
    occupancy: float
    adr: float

    def miss(self, reached: Target) -> Floats:
        """Return the distance in occupancy, and the distance in ADR as a share of this one's."""
        return np.abs([reached.occupancy - self.occupancy, reached.adr / self.adr - 1])


class _Search:
    """The search for one market's demand.

    It adjusts two numbers that barely affect each other. The *bookings* a day at the target price
    move the occupancy. The market's *strength* moves the ADR: a stronger market is less sensitive
    to price or, if the file fixes the sensitivity, has a higher appeal. The step in strength is
    halved whenever the miss changes sign, which copes with jumps.
    """

    def __init__(self, scenario: Scenario, market: Market, target: Target) -> None:
        self.target, self._market, self._scenario = target, market, scenario
        assumed = "demand.price_sensitivity" in scenario.assumed
        self._sensitivity = market.price_sensitivity or (
            None if assumed else scenario.demand.price_sensitivity
        )
        self._strength, self._step, self._sign = 0.0, 0.3, 0.0
        hotel = scenario.hotel
        self._bookings = target.occupancy * hotel.rooms / hotel.days
        self._least_miss, self.best_market = math.inf, market

    def _at_strength(self) -> Market:
        """Return the market with the appeal and the sensitivity for the present strength."""
        adr = self.target.adr
        if self._sensitivity:
            return replace(
                self._market, appeal=round(self._sensitivity * adr + 4 * self._strength, 4)
            )
        sensitivity = float(f"{1.2 * math.exp(-self._strength) / adr:.5g}")
        appeal = round(sensitivity * adr, 4)
        return replace(self._market, price_sensitivity=sensitivity, appeal=appeal)

    def market(self) -> Market:
        """Return the next market to try, with the traffic that brings the present bookings."""
        scenario, market = self._scenario, self._at_strength()
        alone = replace(
            scenario, markets=(market,), hotel=replace(scenario.hotel, prices=(self.target.adr,))
        )
        share = reference_shares(alone, market.rival_price or self.target.adr).item()
        traffic = self._bookings / scenario.demand.shoppers_per_day / max(share, 1e-9)
        return replace(market, traffic=float(f"{min(max(traffic, 1e-9), 1e9):.5g}"))

    def learn(self, tried: Market, reached: Target, settled: bool) -> None:
        """Correct the search by what `tried` reached. Once `settled`, only the bookings move."""
        if (distance := (self.target.miss(reached) / TOLERABLE).max()) < self._least_miss:
            self._least_miss, self.best_market = distance, tried
        (occupancy, adr), wanted = reached, self.target.occupancy
        # Occupancy responds less and less as the hotel fills, so compare the logs of what is empty.
        ratio = math.log1p(-min(wanted, 0.999)) / math.log1p(-min(max(occupancy, 1e-3), 0.999))
        self._bookings *= min(max(ratio, 0.3), 3) ** (1 - 0.55 * wanted)
        miss = math.log(self.target.adr / adr)
        if not settled and abs(miss) > CLOSE[1] and abs(occupancy - wanted) < 0.05:
            sign = math.copysign(1, miss)
            self._step *= 0.5 if sign == -self._sign else 1.15
            move = sign * min(self._step, 4 * abs(miss) + 0.2 * self._step)
            self._sign, self._strength = sign, min(max(self._strength + move, -2.5), 3)


def solved(scenario: Scenario, targets: Mapping[int, Target]) -> Scenario:
    """Return the scenario with demand that brings the benchmark to each market's target.

    `targets` is keyed by the market's number. Each round simulates all the markets, and corrects
    each one's demand. If the rounds run out, the best attempt is taken, unless even that is too far
    from a target, in which case `BadInput` is raised.
    """
    searches = {n: _Search(scenario, scenario.markets[n], target) for n, target in targets.items()}
    for attempt in range(ROUNDS):
        trial = _with_markets(scenario, {n: search.market() for n, search in searches.items()})
        reached = _reached(trial, targets)
        if all((targets[n].miss(reached[n]) <= CLOSE).all() for n in targets):
            return trial
        for number, search in searches.items():
            search.learn(trial.markets[number], reached[number], settled=attempt >= ROUNDS - 4)
    trial = _with_markets(scenario, {n: search.best_market for n, search in searches.items()})
    for number, nearest in _reached(trial, targets).items():
        if (targets[number].miss(nearest) > TOLERABLE).any():
            raise BadInput(
                f"markets[{number}]: the benchmark comes no nearer to that occupancy and adr than "
                f"{nearest.occupancy:.2f} and {nearest.adr:.2f}. Use those, or have more prices "
                "around the adr, or leave out price_sensitivity and the benchmark's keys."
            )
    return trial


def _with_markets(scenario: Scenario, changed: Mapping[int, Market]) -> Scenario:
    markets = (changed.get(number, market) for number, market in enumerate(scenario.markets))
    return replace(scenario, markets=tuple(markets))


def _reached(scenario: Scenario, targets: Mapping[int, Target]) -> dict[int, Target]:
    """Simulate the benchmark, and return its occupancy and ADR in each market with a target."""
    # Without its nights, every market gets as many episodes as any other.
    markets = tuple(replace(market, nights=None) for market in scenario.markets)
    simulator = Simulator(replace(scenario, markets=markets))
    found = outcomes(simulator, simulator.benchmark, 0, Stream.CALIBRATION, EPISODES * len(markets))
    reached = {}
    for number, target in targets.items():
        figures = found.figures(number, scenario.hotel.rooms)
        reached[number] = Target(figures["occupancy"] or 0, figures["adr"] or target.adr)
    return reached
