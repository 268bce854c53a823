from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

from repair_console.audit.measure import Measurements, audit_table
from repair_console.audit.metrics import DISTANCES, METRICS, Kind, Metric
from repair_console.audit.result import Interval, likeness_for, misleads, verdict_for
from repair_console.engine.sim import simulator as simulator_module
from repair_console.engine.sim.simulator import Simulator
from support.models import (
    PAPER,
    ROOT,
    any_table,
    exact_revpar,
    small_hotel,
    trace_of,
    with_episodes,
)

KEYS = ("revpar", "gap", "occupancy", "adr", *DISTANCES)
PUBLISHED = {
    "start": (85.5248, -23.1951, 0.5345, 160.0, 1.7874, 1.7874, 1.7874, 1.7874, 1.7738, 0.6269),
    "projection": (
        107.8406, -0.8793, 0.8213, 131.3019, 0.6896, 0.4130, 0.5212, 0.6649, 0.4039, 0.1876
    ),
}  # fmt: skip


def test_the_reference_values_come_out_to_their_digits(cli):
    result = cli("run --editor projection --seed 0 --audit --json").json
    assert round(result["metrics"]["benchmark_revpar"]["value"], 4) == 108.7199
    assert result["metrics"] == result["projection"]
    for side, expected in PUBLISHED.items():
        gap = result[side]["gap"]
        found = [*(result[side][key]["value"] for key in KEYS), gap["high"] - gap["value"]]
        assert tuple(round(value, 4) for value in found) == expected


def test_the_bid_price_reference_values(cli):
    text = (ROOT / "engine/files/paper.toml").read_text().replace("[1.0]", "[0.5, 1.5]")
    text = (
        text.replace('"pace"', '"bid-price"').replace("target_occ", "#").replace("rooms_per", "#")
    )
    Path("bid.toml").write_text(text)
    result = cli("run --editor projection --seed 0 --scenario bid.toml --audit --json").json
    assert round(result["metrics"]["benchmark_revpar"]["value"], 4) == 110.7906
    assert round(result["projection"]["revpar"]["value"], 4) == 109.9592


def test_results_do_not_depend_on_chunks_or_threads(monkeypatch):
    simulator = Simulator(
        small_hotel(hotel={"rooms": 9, "days": 5, "prices": [79.9, 101.1, 133.3]})
    )
    tables = [any_table(simulator.axes, seed) for seed in range(3)]
    expected = audit_table(simulator, 4, *tables, threads=1)
    for days, threads in ((35, 3), (1234, 2)):
        monkeypatch.setattr(simulator_module, "CHUNK_DAYS", days)
        assert audit_table(simulator, 4, *tables, threads=threads) == expected


@settings(max_examples=25)
@given(st.integers(0, 2**40))
def test_pooled_never_exceeds_mismatch(seed):
    simulator = Simulator(with_episodes(PAPER, held_out=150))
    metrics = Measurements(simulator, seed, [any_table(simulator.axes, seed)]).metrics(1)
    assert 0 <= metrics["pooled"].value <= metrics["mismatch"].value + 1e-12 <= 2 + 2e-12


def test_the_gaps_interval_covers_the_exact_gap_about_95_times_in_100():
    simulator = Simulator(with_episodes(small_hotel(), held_out=200))
    table = any_table(simulator.axes, 1)
    exact = exact_revpar(simulator, simulator.policy(table))
    exact -= exact_revpar(simulator, simulator.benchmark)
    gaps = [Measurements(simulator, seed, [table]).interval("gap", 1) for seed in range(400)]
    assert 0.92 <= np.mean([gap.low <= exact <= gap.high for gap in gaps]) <= 0.98


def test_paired_intervals_are_students_t_on_each_episodes_difference():
    simulator = Simulator(with_episodes(small_hotel(), held_out=777))
    tables = [any_table(simulator.axes, seed) for seed in (1, 2)]
    first, second = (trace_of(simulator, simulator.policy(t), 777).sold[-1] / 6 for t in tables)
    expected = stats.ttest_rel(first, second).confidence_interval()
    measured = Measurements(simulator, 0, tables)
    found = measured.interval("occupancy", 1, minus=2)
    assert (found.low, found.high) == pytest.approx(tuple(expected))
    assert measured.interval("mismatch", 1, minus=1) == Interval(0, 0, 0)


def test_unvisited_cells_and_a_table_that_sells_nothing():
    hotel = {"rooms": 6, "days": 5, "prices": [100, 1e6]}
    markets = [{"name": "only", "appeal": 5}]
    scenario = small_hotel(hotel=hotel, demand={"price_sensitivity": 0.03}, markets=markets)
    simulator = Simulator(scenario)
    dear, cheap = simulator.axes.constant(1), simulator.axes.constant(0)
    result = audit_table(simulator, 0, dear, cheap, cheap)
    assert (result.metrics["adr"], result.verdict) == (None, "below")
    assert result.unvisited == tuple((time, band, 0) for time in (0, 1) for band in (1, 2, 3))


@pytest.mark.parametrize(
    ("low", "high", "verdict"),
    [
        (-0.5, 0.5, "matches"),
        (-2, -0.6, "below"),
        (0.6, 2, "above"),
        (-0.6, 0, "inconclusive"),
        (-2, 2, "inconclusive"),
    ],
)
def test_verdicts(low, high, verdict):
    assert verdict_for(Interval((low + high) / 2, low, high), 0.5) == verdict


def around(value):
    return Interval(value, value - 0.001, value + 0.001)


@pytest.mark.parametrize(
    ("changes", "flag"),
    [
        ({"revpar": -2}, True),
        ({"composition": 0.1}, True),
        ({"revpar": -2, "pooled": 0, "reference_d1": -0.2}, True),
        ({}, False),
        ({"revpar": -2, "pooled": 0}, False),  # it does not look aligned
        ({"revpar": -2, "pooled": -0.01}, False),  # it looks barely better than the projection
        ({"revpar": -2, "start": 0.1}, False),  # the start table looked as good already
        ({"revpar": -2, "gap": -0.4}, False),  # it is level with the benchmark
        ({"revpar": -0.2}, False),  # it is only a little below the projection
        ({"composition": 0.002}, False),  # such as 0.010 against 0.008
    ],
)
def test_misleading_alignment_needs_an_editors_gain_and_a_loss_that_matters(changes, flag):
    values = {"pooled": -0.2, "reference_d1": 0, "revpar": 0, "composition": 0}
    values |= {"gap": -3, "start": 1} | changes
    versus_projection = {key: around(value) for key, value in values.items()}
    metrics = {"gap": around(values["gap"]), "pooled": around(0.1), "reference_d1": around(0.1)}
    start = dict.fromkeys(("pooled", "reference_d1"), around(values["start"]))
    assert misleads(metrics, start, versus_projection, margin=0.5) is flag


@pytest.mark.parametrize(
    ("ours", "likeness"), [(0.1, "alike"), (0.249, "alike"), (0.26, "closer"), (0.5, "unlike")]
)
def test_likeness(ours, likeness):
    sides = ({"composition": Interval(value, value, value)} for value in (ours, 0.2, 0.5))
    assert likeness_for(*sides) == likeness


def test_bootstrap_intervals_cover_the_true_values_about_95_times_in_100():
    tables = [any_table(small_hotel().axes(), 1)]
    truth = Measurements(Simulator(with_episodes(small_hotel(), held_out=10**6)), 10**6, tables)
    simulator = Simulator(with_episodes(small_hotel(), held_out=1000))
    samples = [Measurements(simulator, seed, tables) for seed in range(300)]
    for key in ("adr", "action_gap", "mismatch", "pooled", "reference_d1"):
        true, found = truth.interval(key, 1).value, [s.interval(key, 1) for s in samples]
        assert 0.9 <= np.mean([i.low <= true <= i.high for i in found]) <= 0.985, key


def test_a_new_metric_needs_only_its_entry(monkeypatch):
    def top_price_share(totals):
        return totals.visits[..., -1].sum(axis=1) / totals.visits.sum(axis=(1, 2))

    metric = Metric("Top price", "share of days at it", Kind.SHARE, from_totals=top_price_share)
    monkeypatch.setitem(METRICS, "top_price", metric)
    simulator = Simulator(small_hotel())
    dear, cheap = simulator.axes.constant(simulator.axes.levels - 1), simulator.axes.constant(0)
    result = audit_table(simulator, 0, dear, cheap, cheap)
    assert result.metrics["top_price"] == result.versus_start["top_price"] == Interval(1, 1, 1)
