"""Solve for the traffic and appeal at which the benchmark reaches a market's occupancy and ADR."""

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
APPEAL_RANGE = 12.0


class Target(NamedTuple):
    occupancy: float
    adr: float


class _Search:
    """One market's. It walks in bookings at the target price, and in appeal.

    Bookings then move the occupancy and appeal the price, nearly apart from each other. Each step
    in appeal is half the last when the miss changes sign, which copes with jumps.
    """

    def __init__(self, scenario: Scenario, market: Market, target: Target) -> None:
        self.target, self._market, self._scenario = target, market, scenario
        self._centre = (market.price_sensitivity or scenario.demand.price_sensitivity) * target.adr
        self._appeal, self._step, self._sign = self._centre, 1.0, 0.0
        hotel = scenario.hotel
        self._bookings = target.occupancy * hotel.rooms / hotel.days

    def market(self) -> Market:
        scenario, market = self._scenario, replace(self._market, appeal=round(self._appeal, 4))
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
            move = sign * min(self._step, 25 * abs(miss) + 0.2 * self._step)
            self._sign = sign
            self._appeal += move
            self._appeal = self._centre + max(min(self._appeal - self._centre, APPEAL_RANGE), -4)


def solved(scenario: Scenario, targets: Mapping[int, Target]) -> Scenario:
    """`targets` is by market. It is refused if the benchmark cannot come near one."""
    searches = {n: _Search(scenario, scenario.markets[n], target) for n, target in targets.items()}
    best: tuple[float, Scenario, str] = (math.inf, scenario, "")
    for attempt in range(ROUNDS):
        markets = [
            searches[n].market() if n in searches else m for n, m in enumerate(scenario.markets)
        ]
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
            misses[reached] = np.abs([occupancy - target.occupancy, adr / target.adr - 1])
            search.learn(occupancy, adr, settled=attempt >= ROUNDS - 4)
        worst = max(misses, key=lambda text: (misses[text] / TOLERABLE).max())
        best = min(best, ((misses[worst] / TOLERABLE).max(), trial, worst), key=lambda b: b[0])
        if all((miss <= CLOSE).all() for miss in misses.values()):
            return trial
    if best[0] > 1:
        raise BadInput(
            f'{best[2]} Use those, or benchmark.rule = "bid-price", or more prices around the adr.'
        )
    return best[1]
