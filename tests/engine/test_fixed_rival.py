"""The hotel whose rival posts a fixed price, with opening rooms, cancellations and groups."""

from collections import defaultdict
from itertools import product
from pathlib import Path

import numpy as np
import pytest
from scipy.stats import binom, nbinom, poisson

from benchmarks.baselines import baselines_for
from repair_console.engine.errors import BadInput
from repair_console.engine.files.scenarios import build_scenario, load_scenario
from repair_console.engine.sim.draws import Stream
from repair_console.engine.sim.episodes import Policy
from repair_console.engine.sim.evaluator import Evaluator
from repair_console.engine.sim.mismatch import mismatch
from repair_console.engine.sim.simulator import Simulator
from support.exports import HARBOUR
from support.models import any_table, trace_of

KEYS = {
    "rival_price": {},
    "nights": {"nights": 20},
    "booking_curve": {"booking_curve": [3, 0.2, 1]},
    "price_sensitivity": {"price_sensitivity": 0.045},
    "opening": {"opening": [0, 2, 2, 6], "opening_rate": 70},
    "cancellations": {"cancellations": [0.05, 0.4]},
    "lumpiness": {"lumpiness": 3.5},
    "fixed_per_day": {"fixed_per_day": 0.7, "fixed_rate": 60},
    "paid_share": {"paid_share": 0.8},
}
KEYS["all"] = {key: value for keys in KEYS.values() for key, value in keys.items()}


def hotel(keys, drift=0):
    plain = {"name": "a", "traffic": 1.2, "appeal": 3.5, "rival_price": 110, "nights": 100}
    return build_scenario(
        {
            "hotel": {"rooms": 6, "days": 5, "prices": [80, 110, 150]},
            "demand": {"booking_curve": [0.5, 1.5], "market_drift": drift, "shoppers_per_day": 3},
            "benchmark": {"rule": "bid-price"},
            "table": {"time_bands": 2, "occupancy_bands": 4},
            "markets": [plain, plain | {"name": "b", "traffic": 2} | keys],
        }
    )


def exact_revpar(scenario, policy):
    """The model as the manual writes it, by forward recursion."""
    demand, (rooms, days, prices) = scenario.demand, (6, 5, scenario.hotel.prices)

    def daily(curve):
        return np.interp(np.linspace(0, 1, days), np.linspace(0, 1, len(curve)), curve)

    total = 0
    for number, market in enumerate(scenario.markets):
        weights = daily(market.booking_curve or demand.booking_curve)
        weights, cancelling = weights / weights.mean(), daily(market.cancellation_curve)
        sensitivity = market.price_sensitivity or demand.price_sensitivity
        opening = market.opening or (0,)
        chances = {sold: opening.count(sold) / len(opening) for sold in opening}
        revenue = np.mean(opening) * (market.opening_rate or 0) * np.prod(1 - cancelling)
        for day in range(days):
            following = defaultdict(float)
            for sold, chance in chances.items():
                price = prices[policy.levels[policy.row_of_day[day], number, min(sold, rooms - 1)]]
                own, rival = np.exp(
                    (market.appeal - sensitivity * np.array([price, market.rival_price]))
                    / demand.nest
                )
                nest = (own + rival) ** demand.nest
                free = 3 * weights[day] * market.traffic * nest / (1 + nest) * own / (own + rival)
                fixed, lumpiness = market.fixed_per_day * weights[day], market.lumpiness
                law = poisson(free + fixed)
                if lumpiness > 1:
                    law = nbinom((free + fixed) / (lumpiness - 1), 1 / lumpiness)
                sales = [*law.pmf(range(rooms - sold)), law.sf(rooms - sold - 1)]
                each = free * price * market.paid_share + fixed * (market.fixed_rate or 0)
                each *= np.prod(1 - cancelling[day + 1 :]) / (free + fixed)
                revenue += chance * each * np.dot(sales, range(len(sales)))
                losses = binom.pmf(range(sold + 1), sold, cancelling[day])
                for (more, p), (fewer, q) in product(enumerate(sales), enumerate(losses)):
                    following[sold + more - fewer] += chance * p * q
            chances = following
        total += revenue / rooms * market.nights / sum(scenario.nights)
    return total


@pytest.mark.parametrize("key", KEYS)
def test_the_kernel_agrees_with_an_exact_recursion(key):
    simulator = Simulator(hotel(KEYS[key]))
    policy = simulator.policy(any_table(simulator.axes, 1))
    sample = trace_of(simulator, policy, 400_000).revenue / 6
    error = sample.std() / np.sqrt(sample.size)
    exact = exact_revpar(simulator.scenario, policy)
    assert sample.mean() == pytest.approx(exact, abs=3.5 * error)
    assert key == "rival_price" or abs(exact - exact_revpar(hotel({}), policy)) > 7 * error


@pytest.mark.parametrize("key", ["rival_price", "cancellations", "all"])
def test_nothing_beats_bid_price_even_by_changing_one_state(key):
    simulator = Simulator(hotel(KEYS[key]))
    scenario, best = simulator.scenario, simulator.benchmark
    rivals = [simulator.policy(any_table(simulator.axes, seed)) for seed in range(3)]
    for day, sold in np.random.default_rng(0).integers((5, 6), size=(6, 2)):
        levels = best.levels.copy()
        levels[day, 1, sold] = (levels[day, 1, sold] + 1) % 3
        rivals.append(Policy(levels, best.row_of_day))
    most = exact_revpar(scenario, best)
    assert all(exact_revpar(scenario, policy) <= most + 1e-9 for policy in rivals)


@pytest.mark.parametrize(
    "scenario", [hotel(KEYS["all"]), hotel({}, drift=0.4), load_scenario(HARBOUR)]
)
def test_worked_out_moves_count_exactly_as_direct_play(scenario):
    simulator = Simulator(scenario)
    direct, cached = (Evaluator(simulator, 2, Stream.TRAINING, 2500) for _ in range(2))
    cached.prepare()
    for table in (any_table(simulator.axes, seed) for seed in range(4)):
        for ours, theirs in zip(cached.count(table), direct.count(table), strict=True):
            assert ours.any() and (ours == theirs).all()


@pytest.mark.parametrize("baseline", ["numpy", "numba"])
def test_the_speed_baselines_simulate_the_same_model(baseline):
    simulator = Simulator(hotel(KEYS["all"]))
    table, baselines = any_table(simulator.axes, 0), baselines_for(simulator)
    baselines.episodes = 100_000
    counts, _ = Evaluator(simulator, 0, Stream.TRAINING, 100_000).count(table)
    assert mismatch(getattr(baselines, baseline)(table), counts) < 0.015


@pytest.mark.parametrize(
    ("keys", "drift", "message"),
    [
        (KEYS["lumpiness"], 0.1, "lumpiness needs .*market_drift = 0"),
        ({"opening": [2]}, 0, "opening_rate"),
        ({"opening": [7], "opening_rate": 1}, 0, "must not outnumber hotel.rooms"),
        ({"fixed_per_day": 1}, 0, "fixed_rate"),
        ({"lumpiness": 0.5}, 0, "lumpiness"),
        ({"cancellations": [1.5]}, 0, "cancellations"),
        ({"occupancy": 0.8, "adr": 100}, 0, "replace appeal"),
    ],
)
def test_keys_that_are_wrong_together_are_named(keys, drift, message):
    with pytest.raises(BadInput, match=message):
        hotel(keys, drift)


@pytest.mark.parametrize(
    "extra",
    ["", "rival_price = 120\nlumpiness = 2\ncancellations = 0.01"],
    ids=["two", "fixed rival"],
)
def test_occupancy_and_adr_are_solved_for(cli, extra):
    targets = {"low": (0.55, 92), "mid": (0.78, 118), "high": (0.93, 151)}
    Path("h.toml").write_text(
        "[hotel]\nrooms = 80\ndays = 45\nprices = [79, 89, 99, 115, 129, 149, 169, 199]\n"
        + "".join(
            f'[[markets]]\nname = "{name}"\noccupancy = {occupancy}\nadr = {adr}\n{extra}\n'
            for name, (occupancy, adr) in targets.items()
        )
    )
    for market in cli("scenario h.toml --json").json["markets"]:
        occupancy, adr = targets[market["name"]]
        assert market["benchmark"]["occupancy"] == pytest.approx(occupancy, abs=0.02)
        assert market["benchmark"]["adr"] == pytest.approx(adr, rel=0.02)


def test_an_adr_off_the_ladder_is_refused(cli):
    Path("h.toml").write_text(
        "[hotel]\nrooms = 20\ndays = 9\nprices = [79, 99]\n"
        '[[markets]]\nname = "all"\noccupancy = 0.7\nadr = 300'
    )
    assert cli("scenario h.toml").refused(2, "adr")
