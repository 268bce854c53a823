"""Which table the selector chooses when there is a start grid, and how it tidies that table."""

from itertools import combinations, product

import numpy as np
import pytest

from repair_console.engine.model.change_rules import Rules
from repair_console.engine.model.patch import apply_patch
from repair_console.engine.sim.draws import Stream
from repair_console.engine.sim.evaluator import Evaluator
from repair_console.sessions.api import Edit, Editor, Patch, Setup, new_session, run, step
from repair_console.sessions.likeness.tidy import tidied
from support.exports import HARBOUR, HARBOUR_RATES
from support.models import simulation_of, small_hotel

SEED = 3


@pytest.fixture
def session():
    with new_session("a.jsonl", Setup(HARBOUR, SEED, start=HARBOUR_RATES)) as session:
        yield session


def proposing(edit):
    class Proposer(Editor):
        budget = 1

        def ask(self, view, rng):
            return Patch((edit,))

    return Proposer


def evaluators(session):
    simulator = simulation_of(session).simulator
    episodes = simulator.scenario.episodes
    return (
        Evaluator(simulator, SEED, Stream.TRAINING, episodes.training),
        Evaluator(simulator, SEED, Stream.SELECTION, episodes.selection),
    )


def safe_moves_of_one_cell(rules):
    """Yield each cell, shift and table for which moving the cell makes no inversion."""
    for cell, shift in product(np.ndindex(rules.axes.shape), (1, -1)):
        if 0 <= (level := int(rules.start[cell]) + shift) < rules.axes.levels:
            table = rules.start.copy()
            table[cell] = level
            if not rules.new_inversions(table).any():
                yield cell, shift, table


def edit_of(cell, shift):
    time, occupancy, market = ((band, band) for band in cell)
    return Edit(time=time, occupancy=occupancy, market=market, shift=shift)


def move_and_reject_the_way_back(session, cell, shift):
    """Rejecting a proposal that equals the start table leaves the moved one as the only choice."""
    session.apply(Patch((edit_of(cell, shift),)))
    step(session, proposing(edit_of(cell, -shift)))
    session.decide("reject")


def test_the_start_grid_wins_over_finalists_that_were_only_lucky_in_training(session):
    training, selection = evaluators(session)
    rules = session.state.rules

    def lucky(table):
        return (
            training.report(table).mismatch < training.report(rules.start).mismatch
            and selection.report(table).mismatch > selection.report(rules.start).mismatch
        )

    edits = [edit_of(cell, by) for cell, by, table in safe_moves_of_one_cell(rules) if lucky(table)]
    for some in (*combinations(edits, 1), *combinations(edits, 2)):
        if lucky(apply_patch(rules.start, Patch(some), rules.axes)):
            session.apply(Patch(some))
            session.decide("undo")
    assert session.state.evaluations >= session.conditions.finalists and session.select() == 0


def test_a_start_grid_that_was_rejected_is_not_chosen_even_if_it_is_better(session):
    _, selection = evaluators(session)
    moves = safe_moves_of_one_cell(session.state.rules)
    cell, shift, table = max(moves, key=lambda move: selection.report(move[2]).mismatch)
    assert selection.report(table).mismatch > selection.report(session.state.table).mismatch
    move_and_reject_the_way_back(session, cell, shift)
    assert session.select() == 1


@pytest.mark.parametrize("seen_by", [(False, True), (True, False), (False, False)])
def test_a_change_stays_if_either_a_training_or_a_selection_episode_tested_it(session, seen_by):
    start = session.state.rules.start
    traffic = [evaluator.count(start)[1] for evaluator in evaluators(session)]
    cell, shift, table = next(
        move
        for move in safe_moves_of_one_cell(session.state.rules)
        if tuple(bool(visits[move[0]]) for visits in traffic) == seen_by
    )
    move_and_reject_the_way_back(session, cell, shift)
    session.lock("selector")
    assert (session.state.table == (table if any(seen_by) else start)).all()


@pytest.mark.parametrize("by_hand", [True, False])
def test_a_persons_rectangle_stays_whole_and_a_searchs_loses_its_untested_edge(session, by_hand):
    edit = Edit(time=(0, 0), market=(0, 0), shift=-1)
    if by_hand:
        session.apply(Patch((edit,)))
    else:
        run(session, proposing(edit))
    session.lock("selector")
    moved = (session.state.table != session.state.rules.start)[0, :, 0]
    assert moved[0] and moved[-1] == by_hand


def flat_rules(max_changes=None):
    axes = small_hotel().axes()
    return Rules(axes, axes.constant(0), True, max_changes, None, np.zeros(axes.shape, bool))


@pytest.mark.parametrize(("busy_band", "column"), [(1, [0, 2, 2, 2]), (2, [0, 1, 1, 2])])
def test_an_inversion_is_mended_by_moving_the_less_visited_cell(busy_band, column):
    rules = flat_rules()
    table, visits = rules.start.copy(), np.ones(rules.axes.shape, np.int64)
    table[0, :, 0] = [0, 2, 1, 2]
    visits[0, busy_band, 0] = 100
    assert tidied(table, rules, lambda _: visits, trim=True)[0, :, 0].tolist() == column


@pytest.mark.parametrize("busy_market", [0, 2])
def test_of_too_many_changes_the_least_visited_one_is_taken_back(busy_market):
    rules = flat_rules(max_changes=1)
    table, visits = rules.start.copy(), np.ones(rules.axes.shape, np.int64)
    table[:, :, [0, 2]] = 1
    visits[:, :, busy_market] = 100
    kept = tidied(table, rules, lambda _: visits, trim=True)
    assert np.flatnonzero(kept.any(axis=(0, 1))).tolist() == [busy_market]
