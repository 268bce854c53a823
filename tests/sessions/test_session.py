from pathlib import Path

import pytest

from repair_console.engine.sim.draws import Stream
from repair_console.engine.sim.evaluator import Evaluator
from repair_console.engine.sim.simulator import Simulator
from repair_console.sessions.api import (
    BadInput,
    Editor,
    NotAllowed,
    PatchError,
    Session,
    Setup,
    audit_together,
    new_session,
    replay,
    run,
    step,
)
from repair_console.sessions.likeness import simulation
from repair_console.sessions.viewer import derangement
from support.models import PAPER, events

pytestmark = pytest.mark.usefixtures("small_samples")


def test_a_valid_patch_costs_an_evaluation_and_a_refused_one_nothing():
    with new_session("a.jsonl", Setup(seed=1, budget=2)) as session:
        saved = session.path.read_bytes()
        with pytest.raises(PatchError):
            session.apply("time 11 +1")
        assert session.path.read_bytes() == saved
        session.apply("-1")
        session.decide("undo")
        assert session.apply("-1").candidate.id == 2
        for spend in (lambda: session.apply("-1"), lambda: run(session, "tree")):
            with pytest.raises(NotAllowed, match="budget of 2"):
                spend()


def test_if_better_keeps_only_an_improvement(session):
    assert not session.apply("+3", if_better=True).kept
    assert session.apply("-2", if_better=True).kept
    assert (session.state.current, session.state.evaluations) == (2, 2)


def test_undo_redo_and_jump_only_move_the_current_table(session):
    session.apply("-2")
    session.apply("+5")
    for action, current in (("undo", 1), ("undo", 0), ("redo", 1)):
        session.decide(action)
        assert session.state.current == current
    session.decide("jump", 0)
    with pytest.raises(NotAllowed, match="nothing to redo"):
        session.decide("redo")
    assert (session.state.evaluations, session.select()) == (2, 1)


def test_one_undo_goes_back_over_a_whole_run_which_recorded_no_decision(session):
    session.apply("time 0 -1")
    run(session, "tree")
    assert "decision" not in {event["event"] for event in events(session.path)}
    session.decide("undo")
    assert session.state.current == 1


def test_a_rejected_table_is_neither_a_parent_nor_selected_even_if_proposed_again(session):
    step(session, "projection")
    session.decide("reject")
    with pytest.raises(NotAllowed, match="rejected"):
        session.decide("jump", 1)
    run(session, "projection")
    assert (session.state.evaluations, session.state.current, session.select()) == (2, 0, 0)


def test_an_edited_proposal_is_a_second_candidate_on_the_same_parent(session):
    session.apply("time 0 -1")
    step(session, "tree")
    edited = session.apply("market weak -3", who="me", origin="both")
    assert (edited.parent.id, edited.candidate.id, session.state.current) == (1, 3, 3)
    origins = [event["origin"] for event in events(session.path) if "origin" in event]
    assert origins == ["person", "editor", "both"]


def test_the_selector_rescores_five_distinct_finalists_on_the_selection_episodes():
    with new_session("a.jsonl", Setup(seed=0)) as session:
        run(session, "guided")
    archive, distinct = session.state.archive, {}
    for entry in sorted(archive.candidates, key=lambda entry: (entry.mismatch, entry.id)):
        distinct.setdefault(entry.counts, entry.id)
    judge = Evaluator(Simulator(PAPER), 0, Stream.SELECTION, 2000)
    scores = {n: judge.report(archive.table(n)).mismatch for n in list(distinct.values())[:5]}
    # On this seed the best on the training episodes is another, so the test tells them apart.
    assert session.select() == min(sorted(scores), key=scores.get) != next(iter(scores))


def test_after_the_lock_only_the_same_audit_is_allowed(session):
    session.apply("-2")
    result = session.audit(0)
    assert (session.state.lock.candidate, session.state.lock.selected) == (0, 1)
    saved = session.path.read_bytes()
    for change in (
        lambda: session.apply("-1"),
        lambda: session.decide("undo"),
        lambda: session.audit(1),
        lambda: run(session, "tree"),
        lambda: step(session, "tree"),
    ):
        with pytest.raises(NotAllowed, match="locked"):
            change()
    assert session.audit() == session.audit("current") == result
    assert session.path.read_bytes() == saved


def test_every_lock_is_on_disk_before_a_draw_and_a_crash_finishes_the_same_audit(monkeypatch):
    def crash(*_):
        assert [events(name)[-1]["event"] for name in "ab"] == ["lock", "lock"]
        raise KeyboardInterrupt

    with new_session("a", Setup("blind")) as first, new_session("b", Setup(like="a")) as second:
        second.apply("+3")
        with monkeypatch.context() as patched, pytest.raises(KeyboardInterrupt):
            patched.setattr(simulation, "audit_tables", crash)
            audit_together([first, second], "current")
    with Session("a") as first, Session("b") as second:
        ours, theirs = audit_together([first, second])
    assert ours.metrics == theirs.start != theirs.metrics
    assert replay("b").audited


def test_like_copies_every_condition_and_fresh_sessions_differ():
    new_session("a", Setup("blind", budget=9, cell_traffic=True)).close()
    new_session("b", Setup(like="a")).close()
    new_session("c", Setup("blind")).close()
    first, second, third = (events(name)[0] | {"time": 0} for name in "abc")
    assert [Path(original["path"]).name for original in second.pop("originals")] == ["a"]
    assert first == second and first["seed"] != third["seed"]
    with pytest.raises(BadInput, match="no other set-up flag"):
        new_session("d", Setup(like="a", seed=0))
    assert not Path("d").exists()


def test_a_shuffled_editor_sees_every_report_deranged_while_scoring_stays_true(session):
    session.apply("market weak -2")
    order, seen = derangement(12, session.derive_seed), []
    assert sorted(order) == list(range(12)) and all(n != place for place, n in enumerate(order))

    class Looker(Editor):
        def ask(self, view, rng):
            seen.extend((view.current, view.history[0].parent, view.history[0].candidate))

    run(session, Looker, shuffled=True)
    assert len(seen) == 3
    for candidate in seen:
        true = session.viewer.candidate(candidate.id).report
        assert candidate.report.rows == tuple(true.rows[n] for n in order)
        assert candidate.report.mismatch == true.mismatch


def test_cell_traffic_is_the_tables_own_and_is_off_by_default(session):
    assert session.view().current.report.traffic is None
    with new_session("b", Setup(seed=7, cell_traffic=True)) as shown:
        report = shown.apply("market weak -3").candidate.report
        assert report.traffic[:5, :5, 0].sum() == report.rows[0].visits
        with pytest.raises(BadInput, match="cell-traffic"):
            run(shown, "tree", shuffled=True)
