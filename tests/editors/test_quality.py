"""Guards on repair quality, on seeds that no editor was developed on."""

from pathlib import Path
from statistics import median

import numpy as np
import pytest

from benchmarks.quality import FINE, SEEDS, audited, blind_seeds
from repair_console.editors.projection import project
from repair_console.engine.files.drawn_grids import irregular_grid
from repair_console.engine.model.axes import inversions
from repair_console.engine.model.scenario import BidPrice, Pace
from repair_console.sessions.api import run
from support.models import AXES


def held_out(key, results):
    return median(abs(result.metrics[key].value) for result in results)


def test_tree_reaches_its_mismatch():
    assert held_out("mismatch", [audited("tree", "paper", seed) for seed in SEEDS]) <= 0.40


def test_surface_is_no_worse_than_the_label_reference():
    ours = [audited("surface", "paper", seed) for seed in SEEDS]
    for key in ("composition", "gap"):
        assert held_out(key, ours) <= median(abs(result.reference[key].value) for result in ours)


def test_surface_needs_only_a_hundred_evaluations():
    assert held_out("composition", [audited("surface", "paper", s, 100) for s in SEEDS]) <= 0.21


def test_surface_proposes_only_monotone_tables(session):
    run(session, "surface")
    for candidate in range(1, session.state.evaluations, 9):
        table = session.state.archive.table(candidate).astype(int)
        assert not inversions(table).any()
        assert np.diff(table, axis=0).max() <= 0 <= np.diff(table, axis=2).min()


@pytest.mark.parametrize("order", [(2, 1, 0), (1, 2, 0)])
def test_surface_finds_the_order_of_the_markets_in_the_report(order):
    markets = "".join(
        f"[[markets]]\nname='m{n}'\ntraffic=1\nappeal={3.7 + 1.2 * n}\n" for n in order
    )
    hotel = "[hotel]\nrooms=100\ndays=30\nprices=[100,120,140,160,180,200,220]\n"
    Path("hotel.toml").write_text(hotel + "[demand]\nmarket_drift=0\n" + markets)
    assert audited("surface", "hotel.toml", SEEDS[0]).likeness == "alike"


def test_the_projection_rounds_half_up_and_leaves_thin_regions():
    benchmark = np.zeros((12, 7), np.int64)
    benchmark[0, :2], benchmark[1, 0], benchmark[2, 4:6] = 6, 11, (7, 6)
    assert project(AXES.constant(3), benchmark, AXES)[0, 0].tolist() == [1, 3, 4]


def test_surface_on_a_fine_table():
    results = [audited("surface", FINE, seed) for seed in SEEDS]
    assert held_out("composition", results) <= 0.09 and held_out("gap", results) <= 0.14


@pytest.mark.parametrize("rule", [Pace, BidPrice])
def test_surface_on_blind_scenarios(rule):
    results = [audited("surface", "blind", seed) for seed in blind_seeds(rule)]
    ratios = [r.metrics["composition"].value / r.reference["composition"].value for r in results]
    assert median(ratios) <= 1.25


def test_blind_irregular_draws_every_direction_and_can_be_matched():
    """It checks the problems, and no editor: none may be tuned on them."""
    directions = set()
    for seed in range(20):
        levels = np.array(irregular_grid(seed, AXES).levels)
        directions |= {
            (np.sign(market[-1, 0] - market[0, 0]), np.sign(market[0, -1] - market[0, 0]))
            for market in levels.transpose(2, 0, 1)
        }
    assert directions == {(1, 1), (1, -1), (-1, 1), (-1, -1)}
    assert audited("projection", "blind-irregular", 0).reference["composition"].value < 0.01
