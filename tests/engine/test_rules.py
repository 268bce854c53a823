from functools import cache

from repair_console.engine.files.blind import blind_problem
from repair_console.engine.model.scenario import BidPrice, Pace
from repair_console.engine.sim.benchmarks import benchmark_levels
from repair_console.engine.sim.simulator import Simulator, hotel_model_of
from support.models import PAPER, market_chances, mean_demand, sales_chances, small_hotel, trace_of


def test_pace_is_the_myopic_price_until_sales_run_ahead():
    levels = benchmark_levels(hotel_model_of(PAPER))
    assert levels[29, :, 0].tolist() == [0, 1, 2]
    # The target on day 15 is 40 rooms, and each four beyond it are a step.
    assert levels[15, 0, [40, 41, 44, 45, 99]].tolist() == [0, 1, 1, 2, 6]


def test_bid_price_is_the_best_response_found_by_plain_recursion():
    scenario = small_hotel(benchmark={"rule": "bid-price", "reference_price": 120})
    hotel = scenario.hotel

    @cache
    def options(day, market, left):
        return [
            sum(
                p * (price * sales + sum(r * value(day + 1, m, left - sales) for m, r in moves))
                for sales, p in enumerate(sales_chances(mean, left))
            )
            for moves in [market_chances(scenario, market)]
            for price in hotel.prices
            for mean in [mean_demand(scenario, day, market, price, 120)]
        ]

    def value(day, market, left):
        return max(options(day, market, left)) if left and day < hotel.days else 0

    levels = benchmark_levels(hotel_model_of(scenario))
    assert len(set(levels.flat)) > 1
    for day, market, sold in zip(*(levels >= 0).nonzero(), strict=True):
        state = (day, market, hotel.rooms - sold)
        assert levels[day, market, sold] == options(*state).index(value(*state))


def test_blind_scenarios_are_seeded_varied_and_sensible():
    scenarios = [blind_problem(seed).scenario for seed in range(40)]
    assert scenarios[3] == blind_problem(3).scenario
    assert len({scenario.demand for scenario in scenarios}) == 40
    assert {type(scenario.benchmark) for scenario in scenarios} == {Pace, BidPrice}
    for scenario in scenarios:
        simulator = Simulator(scenario)
        trace = trace_of(simulator, simulator.benchmark, 200)
        assert 50 < trace.sold[-1].mean() < 99.5
        assert len(set(trace.level.flat) - {7}) >= 3
