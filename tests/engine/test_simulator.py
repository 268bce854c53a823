import numpy as np
import pytest
from scipy.special import pdtr
from scipy.stats import poisson

from benchmarks.baselines import baselines_for
from repair_console.engine.files.scenarios import build_scenario
from repair_console.engine.sim import evaluator
from repair_console.engine.sim.draws import Stream, episode_words
from repair_console.engine.sim.episodes import Policy
from repair_console.engine.sim.evaluator import Evaluator
from repair_console.engine.sim.mismatch import mismatch
from repair_console.engine.sim.poisson import fill_thresholds
from repair_console.engine.sim.simulator import Simulator
from support.models import PAPER, any_table, exact_revpar, mean_demand, small_hotel, trace_of

UNEVEN = {"time_bands": ["1", "2-4", "5"], "occupancy_bands": ["0-60%", "61-70%", "71%+"]}
BUSY = {"hotel": {"rooms": 4000, "days": 3, "prices": [100, 150, 200]}}
HOTELS = {
    "paper": PAPER,
    "small": small_hotel(),
    "uneven": small_hotel(table=UNEVEN),
    "demand past 255 and means past 740": build_scenario(BUSY),
    "too wide to pack": build_scenario(BUSY | {"markets": [{"name": n} for n in "abcdefghi"]}),
    "yen, one market": build_scenario(
        {
            "hotel": {"rooms": 37, "days": 11, "prices": [9800, 15000, 25000]},
            "markets": [{"name": "all"}],
            "table": {"time_bands": 4, "occupancy_bands": 7},
        }
    ),
}


def revpars(simulator, trace):
    prices = np.array([*simulator.axes.prices, 0])
    return (prices[trace.level] * np.diff(trace.sold, axis=0)).sum(axis=0) / simulator.axes.rooms


def test_the_first_training_episode_is_the_published_one():
    words = episode_words(0, Stream.TRAINING, 30, range(1))
    assert (words[0, 0] >> np.uint64(32)).tolist() == [2735729615, 1158725112, 175979945]
    simulator = Simulator(PAPER)
    trace = trace_of(simulator, simulator.benchmark, 1, Stream.TRAINING)
    assert trace.sold[:8, 0].tolist() == [0, 2, 7, 12, 17, 18, 24, 27]
    assert trace.level[:8, 0].tolist() == [1, 2, 2, 2, 2, 2, 2, 3]
    assert revpars(simulator, trace)[0] == pytest.approx(160.8)
    counts = Evaluator(simulator, 0, Stream.TRAINING, 1000).benchmark
    assert counts[0].tolist() == [4199, 689, 45, 0, 0, 0, 0]


def test_the_streams_differ_and_an_episode_does_not_depend_on_its_chunk():
    streams = [episode_words(3, stream, 30, range(9)) for stream in list(Stream)[:3]]
    assert len({words.tobytes() for words in streams}) == 3
    assert (episode_words(3, Stream.TRAINING, 30, range(4, 9)) == streams[0][4:]).all()


@pytest.mark.parametrize("table_seed", [None, 1])
def test_the_kernel_agrees_with_an_exact_recursion(table_seed):
    simulator = Simulator(small_hotel())
    policy = simulator.benchmark
    if table_seed:
        policy = simulator.policy(any_table(simulator.axes, table_seed))
    sample = revpars(simulator, trace_of(simulator, policy, 400_000))
    error = sample.std() / np.sqrt(sample.size)
    assert sample.mean() == pytest.approx(exact_revpar(simulator, policy), abs=3.5 * error)


def test_uneven_bands_agree_with_an_exact_recursion():
    simulator = Simulator(HOTELS["uneven"])
    table = any_table(simulator.axes, 3)
    # The bands written out by hand: of five days, and of six rooms.
    levels = table[[0, 1, 1, 1, 2]][:, [0, 0, 0, 0, 1, 2]].transpose(0, 2, 1)
    by_hand = Policy(np.pad(levels, ((0, 0), (0, 0), (0, 1)), constant_values=3), np.arange(5))
    sample = revpars(simulator, trace_of(simulator, simulator.policy(table), 400_000))
    error = sample.std() / np.sqrt(sample.size)
    assert sample.mean() == pytest.approx(exact_revpar(simulator, by_hand), abs=3.5 * error)


@pytest.mark.parametrize(("constant", "expected"), [(False, 108.770), (True, 85.490)])
def test_the_exact_expectations_on_paper(constant, expected):
    """The forward recursion again, as matrices, since this hotel has 30,000 states."""
    simulator, sold = Simulator(PAPER), np.arange(101)
    policy = simulator.policy(simulator.axes.constant(3)) if constant else simulator.benchmark
    prices = (*PAPER.hotel.prices, None)
    drift = np.array([[0.98, 0.02, 0], [0.02, 0.96, 0.02], [0, 0.02, 0.98]])
    moves = {}
    for market, own, rival in np.ndindex(3, 8, 8):
        mean = mean_demand(PAPER, 0, market, prices[own], prices[rival])
        moves[market, own, rival] = poisson.pmf(sold - sold[:, None], mean)
        moves[market, own, rival][:, -1] = poisson.sf(99 - sold, mean)
    chance, revenue = np.zeros((3, 101, 101)), 0
    chance[:, 0, 0] = 1 / 3
    for day in range(30):
        following = np.zeros_like(chance)
        for market, own, rival in moves:
            ours = policy.levels[policy.row_of_day[day], market] == own
            theirs = simulator.benchmark.levels[day, market] == rival
            block, move = chance[market][np.ix_(ours, theirs)], moves[market, own, rival][ours]
            revenue += (prices[own] or 0) * block.sum(axis=1) @ (move @ sold - sold[ours])
            following[market] += move.T @ block @ moves[market, rival, own][theirs]
        chance = np.tensordot(drift, following, 1)
    assert round(revenue / 100, 3) == expected


@pytest.mark.parametrize("name", HOTELS)
def test_first_day_sales_are_scipys_poisson_quantiles(name):
    scenario = HOTELS[name]
    simulator = Simulator(scenario)
    guests = simulator.guests(5, Stream.TRAINING, range(300))
    trace = simulator.play(simulator.policy(simulator.axes.constant(0)), guests)
    prices = scenario.hotel.prices
    means = [
        mean_demand(
            scenario, 0, market, prices[0], prices[simulator.benchmark.levels[0, market, 0]]
        )
        for market in guests.market[0]
    ]
    expected = poisson.ppf(guests.draws[0, :, 0] / 2**32, means)
    assert (trace.sold[1] == np.minimum(expected, scenario.hotel.rooms)).all()


@pytest.mark.parametrize("share_cached", [1, 0.37])  # 0.37 leaves the last group of four unfilled
@pytest.mark.parametrize("name", HOTELS)
def test_worked_out_moves_count_exactly_as_direct_play(name, share_cached, monkeypatch):
    simulator = Simulator(HOTELS[name])
    axes = simulator.axes
    room = int(share_cached * 2500 * simulator.empty_move_cache().bytes_per_episode)
    monkeypatch.setattr(evaluator, "MOVES_BYTES", room)
    direct, cached = (Evaluator(simulator, 2, Stream.TRAINING, 2500) for _ in range(2))
    cached.prepare()
    for table in (axes.constant(0), *(any_table(axes, seed) for seed in range(4))):
        for ours, theirs in zip(cached.count(table), direct.count(table), strict=True):
            assert ours.any() and (ours == theirs).all()


def test_shares_do_not_overflow_in_any_currency():
    scenario = small_hotel(
        hotel={"rooms": 6, "days": 5, "prices": [24000, 25000]},
        demand={"price_sensitivity": 1.0},
        markets=[{"name": "only", "appeal": 26000}],
    )
    with np.errstate(over="raise", invalid="raise"):
        simulator = Simulator(scenario)
    assert trace_of(simulator, simulator.benchmark, 100).sold[-1].mean() > 3


@pytest.mark.parametrize("baseline", ["numpy", "numba"])
def test_the_speed_baselines_simulate_the_same_model(baseline):
    simulator = Simulator(PAPER)
    table, baselines = any_table(simulator.axes, 0), baselines_for(simulator)
    baselines.episodes = 40_000
    counts, _ = Evaluator(simulator, 0, Stream.TRAINING, 40_000).count(table)
    assert mismatch(getattr(baselines, baseline)(table), counts) < 0.03


@pytest.mark.parametrize("most", [0.001, 30, 700, 6000])
def test_poisson_thresholds_are_scipys_to_the_last_digit(most):
    means = np.append(np.random.default_rng(0).uniform(0, most, 20 if most > 30 else 2000), 0)
    widths = np.minimum(means + 6.5 * np.sqrt(means) + 9, 5001).astype(np.int64)
    starts, found = widths.cumsum() - widths, np.empty(widths.sum(), np.uint32)
    fill_thresholds(means, starts, widths, found)
    chances = pdtr(np.arange(found.size) - starts.repeat(widths), means.repeat(widths))
    assert (found == np.maximum(np.ceil(chances * 2.0**32) - 1, 0)).all()


def test_worked_out_moves_count_exactly_with_more_episodes_than_16_bits_can_place():
    simulator = Simulator(small_hotel())
    episodes = 4 * 2**16 // simulator.axes.levels + 400
    direct, cached = (Evaluator(simulator, 2, Stream.TRAINING, episodes) for _ in range(2))
    cached.prepare()
    table = any_table(simulator.axes, 1)
    assert (cached.count(table)[1] == direct.count(table)[1]).all()
