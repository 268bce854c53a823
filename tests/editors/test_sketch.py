"""The kernels of mend's sketch, against plain calculations."""

import numpy as np
import pytest

from repair_console.editors.mend.estimate import count_by_cell, reprice
from repair_console.editors.mend.forward import NEGLIGIBLE
from repair_console.editors.mend.sketch import Mesh, size_of, sketches
from support.models import AXES, any_table

MESH = Mesh(AXES, np.ones((len(AXES.regions), AXES.levels), np.int64))


def drawn_numbers(count, *, empty):
    return np.random.default_rng(1).normal(size=(count, size_of(AXES, empty=empty)))


@pytest.mark.parametrize("seed", range(3))
def test_a_step_sells_as_a_plain_loop_over_the_blocks_would(seed):
    numbers, table = drawn_numbers(3, empty=True)[seed], any_table(AXES, seed)
    numbers[7] = -1  # With this turnover the market does not drift.
    (sketch,) = sketches(MESH, numbers[None])
    sketch.shares(table)
    levels, chances, full = MESH.expand(table), sketch.model[0], MESH.blocks
    for step, market in np.ndindex(MESH.days.size, len(AXES.markets)):
        now, after = sketch.books[step, market], np.zeros(sketch.books.shape[2])
        for block in np.flatnonzero(now[:full] >= NEGLIGIBLE):
            sales = chances[step, market, levels[step, block, market]]
            after[block : block + sales.size] += now[block] * sales
        expected = [*after[:full], after[full:].sum() + now[full]]
        assert np.allclose(sketch.books[step + 1, market, : full + 1], expected, atol=1e-12)


@pytest.mark.parametrize("empty", [True, False])
def test_sketches_made_together_are_those_made_alone(empty):
    trials, table = drawn_numbers(4, empty=empty), any_table(AXES, 0)
    for numbers, sketch in zip(trials, sketches(MESH, trials), strict=True):
        (alone,) = sketches(MESH, numbers[None])
        assert sketch.shares(table) == pytest.approx(alone.shares(table))


def test_an_estimate_moves_each_changed_cells_visits_to_its_new_price():
    (sketch,) = sketches(MESH, np.zeros((1, size_of(AXES, empty=True))))
    table, other = np.array(any_table(AXES, 0)), np.array(any_table(AXES, 1))
    sketch.shares(table)
    counts, visits, estimate = sketch.counts[-1], np.empty(AXES.shape), np.empty(MESH.target.size)
    count_by_cell(sketch.books, MESH.days, MESH.rows, MESH.columns, visits)
    moved = reprice(counts, visits, MESH.first_bins, table, other, estimate)
    expected = np.bincount((MESH.first_bins + other).ravel(), visits.ravel(), estimate.size)
    assert estimate == pytest.approx(expected, abs=0.01)  # The sketch drops negligible chances.
    assert moved == pytest.approx(visits[table != other].sum() / visits.sum(), abs=0.001)
