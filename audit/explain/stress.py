"""Test whether an audit's result would hold if the scenario were wrong about demand.

The table, the start table, the benchmark and the rival all keep their policies. Only the world
around them changes.
"""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress

import numpy as np
from msgspec.structs import replace

from ...engine.errors import BadInput
from ...engine.model.scenario import Market, Scenario
from ...engine.sim.demand import share
from ...engine.sim.episodes import Policy
from ...engine.sim.hotel_model import Contest
from ...engine.sim.simulator import Simulator
from .differences import differences
from .explanation import Stress

DEMAND_FACTORS = (1.2, 0.8)
SENSITIVITY_FACTORS = (0.7, 1.4)
CHEAPER = 0.9
"""The last case multiplies each of the rival's prices by this."""


def stresses(
    simulator: Simulator, seed: int, table: Policy, start: Policy, usual_prices: Sequence[float]
) -> Iterator[Stress]:
    """Yield each case's result. `usual_prices` has the start table's mean price in each market."""
    scenario, benchmark = simulator.scenario, simulator.benchmark
    policies = [table, benchmark, start]

    def stress(name: str, contest: Contest) -> Stress:
        changed = Simulator(contest.scenario, contest.rival)
        gap, versus_start = differences(changed, seed, contest.ours, [(0, 1), (0, 2)])
        return Stress(name, gap, versus_start)

    def with_markets(markets: Iterable[Market]) -> Contest:
        return Contest(replace(scenario, markets=tuple(markets)), benchmark, policies)

    for factor in DEMAND_FACTORS:
        busier = [_busier(market, factor) for market in scenario.markets]
        yield stress(f"demand {factor - 1:+.0%}", with_markets(busier))
    for factor in SENSITIVITY_FACTORS:
        pairs = zip(scenario.markets, usual_prices, strict=True)
        keener = [_keener(scenario, market, factor, price) for market, price in pairs]
        yield stress(f"price sensitivity × {factor}", with_markets(keener))
    # With two hotels this case takes four times the memory. It is left out if that is too much.
    with suppress(BadInput):
        cheaper = simulator.model.with_cheaper_rival(CHEAPER, benchmark, policies)
        yield stress(f"rival {1 - CHEAPER:.0%} cheaper", cheaper)


def _busier(market: Market, factor: float) -> Market:
    """Multiply a market's shoppers and its groups by `factor`. Its opening rooms stay the same."""
    return replace(
        market, traffic=market.traffic * factor, fixed_per_day=market.fixed_per_day * factor
    )


def _keener(scenario: Scenario, market: Market, factor: float, price: float) -> Market:
    """Multiply a market's sensitivity to price by `factor`, keeping its demand at `price` the same.

    The appeal moves so that appeal - sensitivity × price is unchanged. If the rival posts another
    price, our share still moves a little, and the traffic makes up for that.
    """
    old = market.price_sensitivity or scenario.demand.price_sensitivity
    appeal = market.appeal + (factor - 1) * old * price
    nest, own, rival = scenario.demand.nest, np.array(price), market.rival_price or price
    before = share(market.appeal, old, nest, own, rival)
    after = share(appeal, factor * old, nest, own, rival)
    traffic = market.traffic * (float(before / after) if after else 1)
    return replace(market, price_sensitivity=factor * old, appeal=appeal, traffic=traffic)
