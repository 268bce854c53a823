"""The benchmark: the pricing rule that a table is compared with, and that editors never see."""

import numpy as np
from numpy.typing import NDArray

from ..model.scenario import BidPrice, Pace, Scenario
from .demand import day_weights, reference_shares
from .hotel_model import HotelModel


def benchmark_levels(model: HotelModel) -> NDArray[np.uint8]:
    """Return the benchmark's level in each state, shaped [day, market, rooms sold short of all]."""
    scenario = model.scenario
    rule = scenario.benchmark
    if isinstance(rule, Pace):
        return _pace_levels(scenario, rule)
    if isinstance(rule, BidPrice):
        return model.bid_price_levels(rule.reference_price)
    return rule.grid.by_state(scenario.axes()).transpose(0, 2, 1)


def _pace_levels(scenario: Scenario, rule: Pace) -> NDArray[np.uint8]:
    """Post the price that earns most today, or a higher one when sales are ahead of a target.

        target = target_occupancy × rooms × the share of the booking curve before today
        level = max(argmax of price × share, ceil((rooms sold - target) / rooms_per_step))

    The share of shoppers is against a rival at the rule's reference price.
    """
    hotel = scenario.hotel
    revenue_per_shopper = np.array(hotel.prices) * reference_shares(scenario, rule.reference_price)
    best_today = revenue_per_shopper.argmax(axis=1).astype(np.uint8)
    elapsed = np.pad(np.cumsum(day_weights(scenario), axis=0)[:-1], ((1, 0), (0, 0)))
    target = rule.target_occupancy * hotel.rooms * elapsed / hotel.days
    steps = np.ceil((np.arange(hotel.rooms) - target[:, :, None]) / rule.rooms_per_step - 1e-9)
    floor = np.clip(steps, 0, len(hotel.prices) - 1).astype(np.uint8)
    return np.asarray(np.maximum(floor, best_today[None, :, None]))
