"""Each amount in an explanation, against the same amount worked out the plain way."""

from functools import cache
from itertools import islice

import numpy as np
import pytest
from msgspec.structs import replace
from scipy.stats import sem, t

from repair_console.audit.explain.cells import split_gap
from repair_console.audit.explain.explainer import explain_table, fixes_for
from repair_console.audit.explain.fixes import FixFinder
from repair_console.engine.files.scenarios import load_problem
from repair_console.engine.model.change_rules import Rules
from repair_console.engine.model.changes import without
from repair_console.engine.sim.draws import Stream
from repair_console.engine.sim.simulator import Simulator
from support.exports import HARBOUR, HARBOUR_RATES
from support.models import any_table, small_hotel, trace_of, with_episodes

SEED, EPISODES = 3, 300


def rules_from(start, axes, from_grid=False):
    return Rules(axes, start, from_grid, None, None, np.zeros(axes.shape, bool))


def revpars(simulator, policy):
    return trace_of(simulator, policy, EPISODES, seed=SEED).revenue / simulator.axes.rooms


def assert_is_the_mean_of(interval, values):
    low, high = t.interval(0.95, values.size - 1, values.mean(), sem(values))
    assert (interval.value, interval.low, interval.high) == pytest.approx(
        (values.mean(), low, high), rel=1e-3
    )


@cache
def harbour():
    """A hotel with groups, its grid, a table with two changes to it, and their explanation."""
    problem = load_problem(HARBOUR, HARBOUR_RATES)
    simulator, start = Simulator(with_episodes(problem.scenario, held_out=EPISODES)), problem.start
    table = start.copy()
    table[:, :, 0] = 9
    table[-2:, :, 1] -= 1
    rules = rules_from(start, simulator.axes, from_grid=True)
    return simulator, start, table, explain_table(simulator, SEED, table, rules, 0)


class NobodyBooksWhenHeldOut(Simulator):
    """A simulator that notes which streams it draws from, and has no held-out demand at all."""

    def __init__(self, scenario):
        super().__init__(scenario)
        self.streams = []

    def guests(self, seed, stream, episodes):
        self.streams.append(stream)
        guests = super().guests(seed, stream, episodes)
        if stream == Stream.HELD_OUT:
            guests.draws[:] = 0
        return guests


def test_fixes_do_not_depend_on_the_held_out_episodes():
    scenario = with_episodes(small_hotel(), held_out=EPISODES)
    usual, emptied = Simulator(scenario), NobodyBooksWhenHeldOut(scenario)
    table = any_table(usual.axes, 0)
    rules = rules_from(table, usual.axes)
    fixes, unpaid = (fixes_for(simulator, SEED, table, rules, 3) for simulator in (usual, emptied))
    assert len(fixes) == 3 and [fix.edit for fix in fixes] == [fix.edit for fix in unpaid]
    assert fixes[0].gain.value > 0 and not any(fix.gain.value for fix in unpaid)
    # The held-out episodes are drawn once, to measure the fixes, after the search is over.
    assert emptied.streams == [Stream.TRAINING, Stream.SELECTION, Stream.HELD_OUT]


def test_every_fix_gains_two_standard_errors_on_the_episodes_that_found_it():
    simulator = Simulator(with_episodes(small_hotel(), training=200, selection=200))
    table = any_table(simulator.axes, 0)
    finder = FixFinder(simulator, SEED, table, rules_from(table, simulator.axes))

    def revenue():
        policy, streams = simulator.policy(finder.table), (Stream.TRAINING, Stream.SELECTION)
        return np.concatenate([trace_of(simulator, policy, 200, s, SEED).revenue for s in streams])

    after_each = [revenue(), *(revenue() for _ in islice(finder.fixes(), 50))]
    assert 2 < len(after_each) < 50
    for gains in np.diff(after_each, axis=0):
        assert gains.mean() > 1.99 * sem(gains)


def test_a_change_earns_what_the_table_would_lose_without_it():
    simulator, start, table, found = harbour()
    with_all = revpars(simulator, simulator.policy(table))
    for change in found.changes:
        rest = simulator.policy(without(change.edit, start, table, simulator.axes))
        assert_is_the_mean_of(change.gain, with_all - revpars(simulator, rest))
    gains = [change.gain.value for change in found.changes]
    assert len(gains) > 1 and gains == sorted(gains, reverse=True)


def test_each_markets_figures_are_those_of_the_policy_that_they_are_named_for():
    simulator, start, table, found = harbour()
    policies = {"table": simulator.policy(table), "start": simulator.policy(start)}
    for name, policy in (policies | {"benchmark": simulator.benchmark}).items():
        trace, rooms = trace_of(simulator, policy, EPISODES, seed=SEED), simulator.axes.rooms
        for number, market in enumerate(found.markets):
            began_here = trace.market[0] == number
            revenue, sold = trace.revenue[began_here], trace.sold[-1, began_here]
            assert getattr(market, name) == pytest.approx(
                {
                    "revpar": revenue.mean() / rooms,
                    "occupancy": sold.mean() / rooms,
                    "adr": revenue.sum() / sold.sum(),
                    "sold_out": (sold == rooms).mean(),
                }
            )
            assert found.pace[name][-1][number] == pytest.approx(sold.mean())


def test_a_single_region_has_the_interval_of_the_whole_gap(monkeypatch):
    monkeypatch.setattr("repair_console.audit.explain.cells.CHUNK_DAYS", 350)
    one_region = small_hotel(regions={"time": 1, "occupancy": 1, "market": 1})
    simulator = Simulator(with_episodes(one_region, held_out=EPISODES))
    policy = simulator.policy(any_table(simulator.axes, 0))
    (region,) = split_gap(simulator, SEED, policy)[1]
    assert_is_the_mean_of(
        region, revpars(simulator, policy) - revpars(simulator, simulator.benchmark)
    )


@pytest.mark.parametrize(
    ("name", "factors"),
    [
        ("demand +20%", {"traffic": 1.2, "fixed_per_day": 1.2}),
        ("demand -20%", {"traffic": 0.8, "fixed_per_day": 0.8}),
        ("rival 10% cheaper", {"rival_price": 0.9}),
    ],
)
def test_a_stress_is_the_same_policies_in_a_changed_hotel_groups_included(name, factors):
    simulator, start, table, found = harbour()
    markets = tuple(
        replace(market, **{key: getattr(market, key) * by for key, by in factors.items()})
        for market in simulator.scenario.markets
    )
    assert any(market.fixed_per_day for market in markets)
    changed = Simulator(replace(simulator.scenario, markets=markets))
    ours = revpars(changed, simulator.policy(table))
    (stress,) = (stress for stress in found.stress if stress.name == name)
    assert_is_the_mean_of(stress.gap, ours - revpars(changed, simulator.benchmark))
    assert_is_the_mean_of(stress.versus_start, ours - revpars(changed, simulator.policy(start)))


def test_a_cheaper_rival_with_a_policy_posts_nine_tenths_of_each_price():
    simulator = Simulator(small_hotel())
    policy = simulator.policy(any_table(simulator.axes, 0))
    contest = simulator.model.with_cheaper_rival(0.9, simulator.benchmark, [policy])
    before, after = (
        np.array([*s.hotel.prices, np.inf]) for s in (simulator.scenario, contest.scenario)
    )
    assert after[contest.rival.levels] == pytest.approx(0.9 * before[simulator.benchmark.levels])
    assert (after[contest.ours[0].levels] == before[policy.levels]).all()
