"""The same three policies, in hotels whose demand is not what the scenario says."""

from collections.abc import Iterator, Sequence
from contextlib import suppress

import numpy as np
from msgspec.structs import replace

from ...engine.errors import BadInput
from ...engine.model.scenario import Market, Scenario
from ...engine.sim.demand import share
from ...engine.sim.draws import Stream
from ...engine.sim.simulator import Policy, Simulator
from ..intervals import of_sums
from ..result import Interval
from .explanation import Stress

CHEAPER = 0.9


def differences(
    simulator: Simulator, seed: int, policies: Sequence[Policy], pairs: Sequence[tuple[int, int]]
) -> list[Interval]:
    """For each pair of policies, the first one's held-out RevPAR less the second's."""
    episodes, (sums, squares) = simulator.scenario.episodes.held_out, np.zeros((2, len(pairs)))
    for chunk in simulator.chunks(range(episodes)) if pairs else ():
        guests = simulator.guests(seed, Stream.HELD_OUT, chunk)
        revenue = [simulator.play(policy, guests).revenue for policy in policies]
        gaps = np.array([revenue[one] - revenue[other] for one, other in pairs])
        gaps /= simulator.axes.rooms
        sums, squares = sums + gaps.sum(axis=1), squares + (gaps**2).sum(axis=1)
    return [of_sums(*pair, episodes) for pair in zip(sums.tolist(), squares.tolist(), strict=True)]


def stresses(
    simulator: Simulator, seed: int, table: Policy, start: Policy, usual: Sequence[float]
) -> Iterator[Stress]:
    """`usual` is the start table's mean price in each market."""
    scenario, policies = simulator.scenario, [table, simulator.benchmark, start]

    def stress(name: str, changed: Scenario, rival: Policy, ours: list[Policy]) -> Stress:
        return Stress(name, *differences(Simulator(changed, rival), seed, ours, [(0, 1), (0, 2)]))

    def in_markets(name: str, markets: Iterator[Market]) -> Stress:
        return stress(name, replace(scenario, markets=tuple(markets)), policies[1], policies)

    for by in (1.2, 0.8):
        yield in_markets(
            f"demand {by - 1:+.0%}",
            (
                replace(m, traffic=m.traffic * by, fixed_per_day=m.fixed_per_day * by)
                for m in scenario.markets
            ),
        )
    for by in (0.7, 1.4):
        pairs = zip(scenario.markets, usual, strict=True)
        yield in_markets(
            f"price sensitivity × {by}", (_keener(scenario, m, by, p) for m, p in pairs)
        )
    name = f"rival {1 - CHEAPER:.0%} cheaper"
    if scenario.fixed_rival:
        yield in_markets(
            name, (replace(m, rival_price=(m.rival_price or 0) * CHEAPER) for m in scenario.markets)
        )
        return
    # The ladder gets a cheaper copy of itself, which only the rival uses.
    prices, levels = scenario.hotel.prices, np.uint8(simulator.axes.levels)
    hotel = replace(scenario.hotel, prices=(*prices, *(CHEAPER * p for p in prices)), rate_names=())
    ours = [p._replace(levels=p.levels + levels * (p.levels == levels)) for p in policies]
    rival = policies[1]._replace(levels=policies[1].levels + levels)
    with suppress(BadInput):  # its demand takes four times the memory, which may pass the limit
        yield stress(name, replace(scenario, hotel=hotel), rival, ours)


def _keener(scenario: Scenario, market: Market, by: float, price: float) -> Market:
    """More sensitive to price by that factor, with the same demand at that price."""
    old = market.price_sensitivity or scenario.demand.price_sensitivity
    appeal = market.appeal + (by - 1) * old * price
    before, after = (
        share(a, sensitivity, scenario.demand.nest, np.array(price), market.rival_price or price)
        for a, sensitivity in ((market.appeal, old), (appeal, by * old))
    )
    traffic = market.traffic * (float(before / after) if after else 1)
    return replace(market, price_sensitivity=by * old, appeal=appeal, traffic=traffic)
