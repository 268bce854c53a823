"""Solve for the demand at which the benchmark reaches a market's occupancy and ADR."""

import math
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from ..errors import BadInput
from ..model.scenario import Market, Scenario
from .demand import reference_shares
from .draws import Stream
from .outcomes import outcomes
from .simulator import Simulator

EPISODES = 1500
"""For each market."""
ROUNDS = 60
CLOSE = (0.003, 0.003)
TOLERABLE = (0.02, 0.04)
"""Misses in occupancy, and in ADR as a share of it. A rule with few prices moves in jumps."""


class Target(NamedTuple):
    occupancy: float
    adr: float


class _Search:
    """One market's. It walks in bookings at the target price, and in the market's strength.

    Bookings then move the occupancy and strength the price, nearly apart from each other. Strength
    is a lower price sensitivity, or where the file gives that, a higher appeal. Each step in it is
    half the last when the miss changes sign, which copes with jumps.
    """

    def __init__(self, scenario: Scenario, market: Market, target: Target) -> None:
        self.target, self._market, self._scenario = target, market, scenario
        assumed = "demand.price_sensitivity" in scenario.assumed
        self._given = market.price_sensitivity or (
            None if assumed else scenario.demand.price_sensitivity
        )
        self._strength, self._step, self._sign = 0.0, 0.3, 0.0
        hotel = scenario.hotel
        self._bookings = target.occupancy * hotel.rooms / hotel.days
        self.best = (math.inf, market)

    def _at_strength(self) -> Market:
        adr = self.target.adr
        if self._given:
            return replace(self._market, appeal=round(self._given * adr + 4 * self._strength, 4))
        sensitivity = float(f"{1.2 * math.exp(-self._strength) / adr:.5g}")
        appeal = round(sensitivity * adr, 4)
        return replace(self._market, price_sensitivity=sensitivity, appeal=appeal)

    def market(self) -> Market:
        scenario, market = self._scenario, self._at_strength()
        alone = replace(
            scenario, markets=(market,), hotel=replace(scenario.hotel, prices=(self.target.adr,))
        )
        share = reference_shares(alone, market.rival_price or self.target.adr).item()
        traffic = self._bookings / scenario.demand.shoppers_per_day / max(share, 1e-9)
        return replace(market, traffic=float(f"{min(max(traffic, 1e-9), 1e9):.5g}"))

    def learn(self, occupancy: float, adr: float, settled: bool) -> None:
        wanted = self.target.occupancy
        # Near a full hotel, occupancy responds less and less.
        ratio = math.log1p(-min(wanted, 0.999)) / math.log1p(-min(max(occupancy, 1e-3), 0.999))
        self._bookings *= min(max(ratio, 0.3), 3) ** (1 - 0.55 * wanted)
        miss = math.log(self.target.adr / adr)
        if not settled and abs(miss) > CLOSE[1] and abs(occupancy - wanted) < 0.05:
            sign = math.copysign(1, miss)
            self._step *= 0.5 if sign == -self._sign else 1.15
            move = sign * min(self._step, 4 * abs(miss) + 0.2 * self._step)
            self._sign, self._strength = sign, min(max(self._strength + move, -2.5), 3)


def solved(scenario: Scenario, targets: Mapping[int, Target]) -> Scenario:
    """`targets` is by market. It is refused if the benchmark cannot come near one."""
    searches = {n: _Search(scenario, scenario.markets[n], target) for n, target in targets.items()}
    for attempt in range(ROUNDS + 1):
        markets = list(scenario.markets)
        for number, search in searches.items():
            markets[number] = search.market() if attempt < ROUNDS else search.best[1]
        trial = replace(scenario, markets=tuple(markets))
        # Every market gets as many episodes, however few its nights.
        simulator = Simulator(
            replace(trial, markets=tuple(replace(m, nights=None) for m in markets))
        )
        found = outcomes(
            simulator, simulator.benchmark, 0, Stream.CALIBRATION, EPISODES * len(markets)
        )
        misses = {}
        for number, search in searches.items():
            figures, target = found.figures(number, scenario.hotel.rooms), search.target
            occupancy, adr = figures["occupancy"] or 0, figures["adr"] or target.adr
            reached = (
                f"markets[{number}]: the benchmark comes no nearer to that occupancy and adr than "
                f"{occupancy:.2f} and {adr:.2f}."
            )
            miss = misses[reached] = np.abs([occupancy - target.occupancy, adr / target.adr - 1])
            tried = ((miss / TOLERABLE).max(), markets[number])
            search.best = min(search.best, tried, key=lambda pair: pair[0])
            search.learn(occupancy, adr, settled=attempt >= ROUNDS - 4)
        if all((miss <= CLOSE).all() for miss in misses.values()):
            return trial
    for reached, miss in misses.items():
        if (miss > TOLERABLE).any():
            raise BadInput(
                f"{reached} Use those, or have more prices around the adr, "
                "or leave out price_sensitivity and the benchmark's keys."
            )
    return trial
