"""The benchmark rules. Each gives a level per [day, market, rooms sold]."""

import numpy as np
from numpy.typing import NDArray
from scipy.special import pdtrc

from ..model.scenario import BidPrice, Pace, Scenario
from .demand import day_weights, shares, shoppers


def benchmark_levels(scenario: Scenario) -> NDArray[np.uint8]:
    rule = scenario.benchmark
    if isinstance(rule, Pace):
        return _pace(scenario, rule)
    if isinstance(rule, BidPrice):
        return _bid_price(scenario, rule)
    return rule.grid.by_state(scenario.axes()).transpose(0, 2, 1)


def _pace(scenario: Scenario, rule: Pace) -> NDArray[np.uint8]:
    """The myopic best price, raised when sales run ahead of a target."""
    hotel = scenario.hotel
    revenue = np.array(hotel.prices) * shares(scenario, (rule.reference_price,))[:, :, 0]
    myopic = revenue.argmax(axis=1).astype(np.uint8)
    elapsed = np.concatenate(([0.0], np.cumsum(day_weights(scenario))[:-1]))
    target = rule.target_occupancy * hotel.rooms * elapsed / hotel.days
    steps = np.ceil((np.arange(hotel.rooms) - target[:, None]) / rule.rooms_per_step - 1e-9)
    floor = np.clip(steps, 0, len(hotel.prices) - 1).astype(np.uint8)
    return np.asarray(np.maximum(floor[:, None, :], myopic[None, :, None]))


def _bid_price(scenario: Scenario, rule: BidPrice) -> NDArray[np.uint8]:
    """The highest expected revenue against a rival at a fixed price, by backward induction."""
    hotel, markets = scenario.hotel, len(scenario.markets)
    rooms, half = hotel.rooms, scenario.demand.market_drift / 2
    share = shares(scenario, (rule.reference_price,))[:, :, 0]
    means = shoppers(scenario, day_weights(scenario))[:, :, None] * share
    index = np.arange(markets)
    levels = np.empty((hotel.days, markets, rooms), np.uint8)
    value = np.zeros((markets, rooms))  # with 1 … rooms left; nothing is earned with none
    options = np.empty((len(hotel.prices), rooms))
    for day in reversed(range(hotel.days)):
        later = (1 - 2 * half) * value + half * (
            value[np.minimum(index + 1, markets - 1)] + value[np.maximum(index - 1, 0)]
        )
        for market in range(markets):
            mean = means[day, market]
            width = int(min(rooms, mean.max() + 10 * np.sqrt(mean.max()) + 25))
            beyond = pdtrc(np.arange(width), mean[:, None])
            chance = -np.diff(beyond, prepend=1.0)
            sales = np.cumsum(beyond, axis=1)
            options[:, :width], options[:, width:] = sales, sales[:, -1:]
            for level, price in enumerate(hotel.prices):
                options[level] *= price
                options[level] += np.convolve(later[market], chance[level])[:rooms]
            value[market] = options.max(axis=0)
            levels[day, market] = (options >= value[market] * (1 - 1e-12)).argmax(axis=0)[::-1]
    return levels
