import threading
from pathlib import Path

import numpy as np
import pytest

from repair_console.editors.mend.evidence import Memory
from repair_console.editors.registry import find_editor
from repair_console.engine.files.drawn_grids import Kind, drawn_kind
from repair_console.sessions.api import Session, Setup, new_session, replay, run, step
from repair_console.sessions.likeness.hidden import sound_and_damaged
from repair_console.sessions.run.loop import Run
from repair_console.sessions.store.reading import read_header
from support.exports import HARBOUR, HARBOUR_RATES
from support.models import AXES, timeless

DAMAGED = Setup("blind-damaged", 100)


def test_it_matches_a_rule_in_five_evaluations():
    with new_session("a.jsonl", Setup(seed=100, budget=5)) as session:
        run(session, "mend")
        assert session.audit().likeness == "alike"


def finds_the_grid(seed):
    """Say whether mend gets within 0.03 of a drawn grid. It is stopped once it has got there."""
    close = threading.Event()
    with new_session(f"{seed}.jsonl", Setup("blind-grid", seed, 20)) as session:
        Run(session, find_editor("mend")).watch(
            close, lambda _: session.state.mismatch < 0.02 and close.set()
        )
        return session.audit().metrics["composition"].value <= 0.03


@pytest.mark.parametrize("kind", Kind)
def test_it_finds_an_approved_grid_two_times_in_three(kind):
    first, second, third = [seed for seed in range(100, 160) if drawn_kind(seed) is kind][:3]
    found = finds_the_grid(second) + finds_the_grid(third)
    assert found == 2 or (found == 1 and finds_the_grid(first))


def test_it_mends_faults_and_leaves_what_is_sound():
    with new_session("a.jsonl", DAMAGED) as session:
        run(session, "mend")
        sound, start = sound_and_damaged(read_header(session.path).scenario, 100)
        table, rules = session.state.table, session.state.rules
    assert (start == rules.start).all() and rules.count(table) <= 6
    assert ((table != start) & (start == sound)).sum() <= 12
    assert not rules.new_inversions(table).any()
    assert session.state.mismatch < 0.5 * session.state.archive.candidates[0].mismatch


@pytest.mark.parametrize("appeals", [[5], [6, 3.7, 4.9], [3.5, 6, 4, 5.5, 4.5, 5, 6, 3.8, 5.2]])
def test_it_takes_any_markets_in_any_order_on_uneven_bands(appeals):
    Path("h.toml").write_text(
        "[hotel]\nrooms = 43\ndays = 75\nprices = [100, 115, 140, 160, 190, 220]\n[table]\n"
        'time_bands = ["0-3", "4-14", "15-30", "31+"]\n'
        'occupancy_bands = ["0-30%", "31-60%", "61-80%", "81-95%", "96%+"]\n'
        + "".join(f'[[markets]]\nname = "m{n}"\nappeal = {a}\n' for n, a in enumerate(appeals))
    )
    with new_session("a.jsonl", Setup("h.toml", 100, budget=4)) as session:
        run(session, "mend")
        result = session.audit()
    assert result.metrics["composition"].value < 1.3 * result.reference["composition"].value


def test_it_improves_a_hotel_with_cancellations():
    with new_session("a.jsonl", Setup(HARBOUR, 100, 4, HARBOUR_RATES)) as session:
        run(session, "mend")
        assert session.audit().versus_start["composition"].high < 0
        assert len(session.changes()) <= 12


def test_stepped_it_offers_one_helpful_change_with_a_reason_and_heeds_a_rejection():
    with new_session("a.jsonl", DAMAGED) as session:
        first = step(session, "mend")
        (edit,) = first.patch.edits
        assert first.candidate.report.mismatch < first.parent.report.mismatch
        assert first.patch.rationale.startswith("Too cheap" if edit.shift > 0 else "Too dear")
        session.decide("reject")
        second = step(session, "mend")
    moves = [s.candidate.table.astype(int) - s.parent.table for s in (first, second)]
    assert len(second.patch.edits) == 1 and not (moves[0] * moves[1] > 0).any()


def test_stepped_its_first_change_is_the_most_useful_as_a_rule():
    firsts, seconds = [], []
    for seed in range(100, 103):
        with new_session(f"{seed}.jsonl", Setup("blind-damaged", seed)) as session:
            for gains in (firsts, seconds):
                before = session.state.mismatch
                gains.append(before - step(session, "mend").candidate.report.mismatch)
                session.decide("accept")
    assert sum(firsts) > sum(seconds) > 0


@pytest.mark.parametrize("editor", ["mend", "surface"])
@pytest.mark.usefixtures("small_samples")
def test_no_probe_is_offered_for_acceptance(session, editor):
    offered = 0
    while offered < 8 and (proposal := step(session, editor)):
        assert proposal.candidate.report.mismatch < proposal.parent.report.mismatch
        assert "probe" not in proposal.patch.rationale
        session.decide("accept")
        offered += 1
    assert offered > 2 and session.state.pending is None
    assert replay(session.path).evaluations == session.state.evaluations


@pytest.mark.usefixtures("small_samples")
def test_resumed_after_every_step_it_ends_the_same_without_numpys_generators(monkeypatch):
    setup = Setup("blind-grid", 101, budget=3)
    for name in ("whole", "parts"):
        new_session(f"{name}.jsonl", setup).close()
    monkeypatch.delattr(np.random, "default_rng")
    monkeypatch.delattr(np.random, "Generator")
    with Session("whole.jsonl") as session:
        run(session, "mend")
    for _ in range(3):
        with Session("parts.jsonl") as session:
            stop = threading.Event()
            Run(session, find_editor("mend")).watch(stop, lambda _, stop=stop: stop.set())
    assert timeless("parts.jsonl") == timeless("whole.jsonl")


@pytest.mark.parametrize(
    "memo", [(), (1,), (0, 0, 1), (-5, 1e300), (0, 0, 0, 99, 0, 0, 0, 0, 1), (0, 0, -1, *[0] * 6)]
)
def test_a_forged_memo_gives_no_rectangle(memo):
    assert not Memory.of(memo, AXES).rows.size


@pytest.mark.parametrize("name", ["blind-grid", "blind-damaged"])
def test_the_blind_problems_follow_their_seed_and_stay_hidden(cli, name):
    for path, seed in (("a", 1), ("b", 1), ("c", 2)):
        assert cli(f"new {path}.jsonl --scenario {name} --seed {seed}").status == 0
    assert timeless("a.jsonl") == timeless("b.jsonl") != timeless("c.jsonl")
    assert cli(f"scenario {name}").refused(1, "hidden")


def test_it_goes_on_with_rectangles_when_a_smooth_rule_fits_only_roughly():
    with new_session("a.jsonl", Setup("blind-grid", 237, 20)) as session:  # a grid with discounts
        run(session, "mend")
        assert session.audit().metrics["composition"].value <= 0.03
