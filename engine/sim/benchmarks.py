"""The benchmark rules. Each gives a level per [day, market, rooms sold]."""

import numpy as np
from numpy.typing import NDArray

from ..model.scenario import BidPrice, Pace, Scenario
from .demand import day_weights, fixed_rival_terms, reference_shares, shoppers
from .recursions import best_levels


def benchmark_levels(scenario: Scenario) -> NDArray[np.uint8]:
    rule = scenario.benchmark
    if isinstance(rule, Pace):
        return _pace(scenario, rule)
    if isinstance(rule, BidPrice):
        return (
            _fixed_rival_bid_price(scenario) if scenario.fixed_rival else _bid_price(scenario, rule)
        )
    return rule.grid.by_state(scenario.axes()).transpose(0, 2, 1)


def _pace(scenario: Scenario, rule: Pace) -> NDArray[np.uint8]:
    """The myopic best price, raised when sales run ahead of a target."""
    hotel = scenario.hotel
    revenue = np.array(hotel.prices) * reference_shares(scenario, rule.reference_price)
    myopic = revenue.argmax(axis=1).astype(np.uint8)
    elapsed = np.pad(np.cumsum(day_weights(scenario), axis=0)[:-1], ((1, 0), (0, 0)))
    target = rule.target_occupancy * hotel.rooms * elapsed / hotel.days
    steps = np.ceil((np.arange(hotel.rooms) - target[:, :, None]) / rule.rooms_per_step - 1e-9)
    floor = np.clip(steps, 0, len(hotel.prices) - 1).astype(np.uint8)
    return np.asarray(np.maximum(floor, myopic[None, :, None]))


def _bid_price(scenario: Scenario, rule: BidPrice) -> NDArray[np.uint8]:
    """The highest expected revenue against a rival at a fixed price, by backward induction."""
    from scipy.special import pdtrc

    hotel, markets = scenario.hotel, len(scenario.markets)
    rooms = hotel.rooms
    share = reference_shares(scenario, rule.reference_price)
    means = shoppers(scenario, day_weights(scenario))[:, :, None] * share
    levels = np.empty((hotel.days, markets, rooms), np.uint8)
    value = np.zeros((markets, rooms))  # with 1 … rooms left; nothing is earned with none
    options = np.empty((len(hotel.prices), rooms))
    for day in reversed(range(hotel.days)):
        later = _after_drift(value, scenario)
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


def _after_drift(value: NDArray[np.float64], scenario: Scenario) -> NDArray[np.float64]:
    """Tomorrow's value by today's market. Both are shaped [market, rooms]."""
    half, index = scenario.demand.market_drift / 2, np.arange(len(value))
    up, down = value[np.minimum(index + 1, len(value) - 1)], value[np.maximum(index - 1, 0)]
    return (1 - 2 * half) * value + half * (up + down)


def _fixed_rival_bid_price(scenario: Scenario) -> NDArray[np.uint8]:
    """The optimum of the very model that is played, cancellations and fixed demand included."""
    hotel, markets = scenario.hotel, fixed_rival_terms(scenario)
    levels = np.empty((hotel.days, len(markets), hotel.rooms), np.uint8)
    value = np.zeros((len(markets), hotel.rooms + 1))
    chances = np.empty((hotel.rooms, len(hotel.prices)))
    scratch = np.empty((4, hotel.rooms + len(hotel.prices)))
    for day in reversed(range(hotel.days)):
        value = _after_drift(value, scenario)
        for number, terms in enumerate(markets):
            today = (
                terms.means[day],
                terms.earnings[day],
                terms.lumpiness,
                terms.cancellations[day],
            )
            best_levels(*today, value[number], levels[day, number], chances, scratch)
    return levels
