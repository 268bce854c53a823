"""Scenarios and slow, plain reference calculations."""

import json
import math
from collections import defaultdict
from functools import cache
from pathlib import Path

import msgspec
import numpy as np
from scipy.stats import poisson

from repair_console.engine.files.scenarios import build_scenario, load_scenario
from repair_console.engine.sim.draws import Stream
from repair_console.sessions.likeness.simulation import Simulation
from repair_console.sessions.store.reading import read_header

PAPER = load_scenario("paper")
AXES = PAPER.axes()
ROOT = Path(__file__).parents[2]
GRIDS = ROOT / "tests/engine/grids"


def small_hotel(**sections):
    raw = {
        "hotel": {"rooms": 6, "days": 5, "prices": [80, 110, 150]},
        "demand": {"booking_curve": [0.5, 1.5], "market_drift": 0.3, "shoppers_per_day": 3},
        "table": {"time_bands": 2, "occupancy_bands": 4},
    }
    return build_scenario(raw | sections)


def with_episodes(scenario, **counts):
    episodes = msgspec.structs.replace(scenario.episodes, **counts)
    return msgspec.structs.replace(scenario, episodes=episodes)


def any_table(axes, seed):
    levels = np.random.default_rng(seed).integers(axes.levels, size=axes.shape, dtype=np.uint8)
    return axes.table(levels.tobytes())


def trace_of(simulator, policy, episodes, stream=Stream.HELD_OUT, seed=0):
    return simulator.play(policy, simulator.guests(seed, stream, range(episodes)))


def mean_demand(scenario, day, market, own_price, rival_price):
    """The model's formula as written, with None for a hotel that is sold out."""
    demand, days = scenario.demand, scenario.hotel.days
    curve = demand.booking_curve
    weights = np.interp(np.arange(days) / (days - 1), np.linspace(0, 1, len(curve)), curve)
    traffic, appeal = scenario.markets[market].traffic, scenario.markets[market].appeal
    own, rival = (
        0 if price is None else math.exp((appeal - demand.price_sensitivity * price) / demand.nest)
        for price in (own_price, rival_price)
    )
    if not own:
        return 0
    nest = (own + rival) ** demand.nest
    share = nest / (1 + nest) * own / (own + rival)
    return demand.shoppers_per_day * weights[day] / weights.mean() * traffic * share


@cache
def sales_chances(mean, left):
    return [*poisson.pmf(range(left), mean), poisson.sf(left - 1, mean)]


def market_chances(scenario, market):
    half, top = scenario.demand.market_drift / 2, len(scenario.markets) - 1
    return ((min(market + 1, top), half), (max(market - 1, 0), half), (market, 1 - 2 * half))


def exact_revpar(simulator, policy):
    """Expected RevPAR by forward recursion over (market, our sales, the rival's)."""
    scenario = simulator.scenario
    rooms, prices = scenario.hotel.rooms, (*scenario.hotel.prices, None)
    chances = {(market, 0, 0): 1 / len(scenario.markets) for market in range(len(scenario.markets))}
    revenue = 0.0
    for day in range(scenario.hotel.days):
        following = defaultdict(float)
        for (market, sold, rival_sold), chance in chances.items():
            own = prices[policy.levels[policy.row_of_day[day], market, sold]]
            rival = prices[simulator.benchmark.levels[day, market, rival_sold]]
            ours = sales_chances(mean_demand(scenario, day, market, own, rival), rooms - sold)
            theirs = mean_demand(scenario, day, market, rival, own)
            theirs = sales_chances(theirs, rooms - rival_sold)
            for sales, p in enumerate(ours):
                revenue += chance * p * sales * (own or 0)
                for rival_sales, q in enumerate(theirs):
                    for moved, r in market_chances(scenario, market):
                        following[moved, sold + sales, rival_sold + rival_sales] += (
                            chance * p * q * r
                        )
        chances = following
    return revenue / rooms


def simulation_of(session):
    header = read_header(session.path)
    return Simulation(header.scenario, header.seed)


def events(path):
    return [json.loads(line) for line in Path(path).read_text().splitlines()]


def timeless(path):
    """A session's lines without their clock times."""
    return [event | {"time": 0} for event in events(path)]


def rewrite(path, line, change):
    """Alter one line, counted from 1, in place."""
    lines = events(path)
    change(lines[line - 1])
    Path(path).write_text("".join(json.dumps(event) + "\n" for event in lines))
