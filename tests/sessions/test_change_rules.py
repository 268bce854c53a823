"""Rules on changes, the safe selector, the list of changes, and cell traffic switched on late."""

from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from repair_console.editors.names import SUMMARIES
from repair_console.engine.model.axes import inversions, rectangle
from repair_console.engine.model.change_rules import Rules
from repair_console.engine.model.changes import few_edits
from repair_console.engine.sim.draws import Stream
from repair_console.engine.sim.evaluator import Evaluator
from repair_console.sessions.api import (
    Disagreement,
    NotAllowed,
    PatchError,
    Session,
    Setup,
    drop,
    effects,
    new_session,
    replay,
    run,
    step,
)
from repair_console.sessions.likeness.tidy import tidied
from support.console import console
from support.exports import HARBOUR, HARBOUR_RATES
from support.models import any_table, rewrite, simulation_of, small_hotel

pytestmark = pytest.mark.usefixtures("small_samples")

DAMAGED = Setup("blind-damaged", 100)
RULES = {"max_changes": 2, "max_shift": 1, "keep": "days 1-3"}


@pytest.mark.parametrize(
    ("patch", "message"),
    [
        ("time 0 market weak +1", "max-shift"),
        ("time 9 occ 0 +1", "must be kept"),
        ("time 2 +1; time 4 -1", "3 changes in all"),
    ],
)
def test_the_validator_holds_each_rule_from_the_start_table(patch, message):
    with new_session("a.jsonl", Setup(seed=1, **RULES)) as session:
        session.apply("time 0 +1")
        with pytest.raises(PatchError, match=message):
            session.apply(patch)
        assert session.state.evaluations == 1


@pytest.mark.parametrize("editor", [name for name in SUMMARIES if name != "llm"])
def test_every_editor_improves_the_table_within_the_rules(editor):
    with new_session(
        "a.jsonl", Setup(seed=1, budget=3 if editor == "mend" else 60, **RULES)
    ) as session:
        run(session, editor)
        state = session.state
    assert state.mismatch < state.archive.candidates[0].mismatch
    assert len(session.changes()) <= 2 and np.abs(state.table - 3.0).max() == 1
    assert (state.table[9] == 3).all() and replay("a.jsonl")


def test_the_command_line_takes_shows_and_copies_the_rules(cli):
    cli("new a.jsonl --max-changes 3 --max-shift 2 --keep", "market weak", "--keep", "days 1-3")
    cli("new b.jsonl --like a.jsonl")
    rules = cli("show b.jsonl --json").json["rules"]
    assert (rules["max_changes"], rules["max_shift"], len(rules["keep"])) == (3, 2, 2)
    assert all("at most 3 changes" in cli(f"show b.jsonl {f}").out for f in ("", "--prompt"))
    assert cli("apply b.jsonl", "market weak -1").refused(2, "kept")
    assert cli("new c.jsonl --keep", "market wek").refused(2, "--keep", "weak")
    assert cli("new c.jsonl --max-shift 0").refused(2, "--max-shift")


def test_cells_kept_later_bind_the_selector_and_can_be_freed_unlike_the_set_ups():
    with new_session("a.jsonl", Setup(seed=1, keep="time 9")) as session:
        session.apply("time 0-8 market weak -3")
        with pytest.raises(NotAllowed, match="have changed"):
            session.keep("market weak")
        session.decide("undo")
        session.keep("time 0-8 market weak")
        assert session.select() == 0
        with pytest.raises(NotAllowed, match="breaks a rule"):
            session.decide("redo")
        with pytest.raises(NotAllowed, match="set-up"):
            session.keep("market weak", False)
        session.keep("time 0-8 market weak", False)
        assert session.select() == 1
    assert replay("a.jsonl").evaluations == 1


@pytest.mark.parametrize("editor", ["tree", "surface", "projection", "random"])
def test_with_a_start_grid_the_selectors_choice_is_safe_whichever_editor_ran(editor):
    with new_session("a.jsonl", Setup(HARBOUR, 3, 150, HARBOUR_RATES)) as session:
        spent = run(session, editor).evaluations
        session.audit()
    state, simulator = Session("a.jsonl", write=False).state, simulation_of(session).simulator
    episodes = simulator.scenario.episodes
    start, table = state.rules.start, state.table
    assert state.evaluations == spent == replay("a.jsonl").evaluations
    assert not (inversions(table) & ~inversions(start)).any()
    streams = ((Stream.TRAINING, episodes.training), (Stream.SELECTION, episodes.selection))
    met = sum(Evaluator(simulator, 3, *stream).count(table)[1] for stream in streams) > 0
    for edit in few_edits(start, table, state.axes):
        box, back = rectangle(edit.spans(state.axes)), table.copy()
        back[box] = start[box]
        assert met[box].any() or state.rules.new_inversions(back).any()


def test_an_operator_may_name_the_untidied_table_and_replay_checks_a_tidied_one(cli):
    for name in "ab":
        cli(f"run --editor tree --scenario blind-damaged --seed 100 --budget 80 --out {name}.jsonl")
    safe, named = (
        cli("audit a.jsonl --json").json,
        cli("audit b.jsonl --candidate current --json").json,
    )
    assert (safe["candidate"], safe["evaluations"], named["tidied_from"]) == (81, 80, None)
    assert safe["table"] != named["table"] and "tidied" in cli("audit a.jsonl --details").out
    assert cli("export a.jsonl --to a.xlsx").status == cli("compare a.jsonl b.jsonl").status == 0
    rewrite("a.jsonl", 84, lambda lock: lock["tidied"].update(parent=0))
    with pytest.raises(Disagreement, match="line 84"):
        replay("a.jsonl")


@settings(max_examples=60)
@given(
    st.integers(0, 10**6), st.sampled_from([None, 1, 3]), st.sampled_from([None, 1]), st.booleans()
)
def test_a_tidied_table_obeys_the_rules_and_has_no_new_inversion(seed, changes, shift, trim):
    axes, rng = small_hotel().axes(), np.random.default_rng(seed)
    rules = Rules(axes, any_table(axes, seed), True, changes, shift, rng.random(axes.shape) < 0.2)
    visits = rng.integers(3, size=axes.shape)
    table = tidied(rules.nearest(any_table(axes, seed + 1)), rules, lambda _: visits, trim=trim)
    assert not rules.breach(table) and not rules.new_inversions(table).any()
    assert (tidied(table, rules, lambda _: visits, trim=trim) == table).all()


@pytest.mark.full_size
def test_effects_are_free_and_near_the_truth_and_a_dropped_change_stays_dropped():
    with new_session("a.jsonl", DAMAGED) as session:
        spent = run(session, "mend").evaluations
        best, *rest = effects(session)
        assert rest and best.effect < 0 and session.state.evaluations == spent
        before = session.state.mismatch
        drop(session, best.change)
        assert best.effect == pytest.approx(before - session.state.mismatch, abs=0.03)
        assert {found.change for found in rest} == set(session.changes())
        run(session, "mend")
        session.audit()
        cells = rectangle(best.change.edit.spans(session.axes))
        assert (session.state.table[cells] == session.state.rules.start[cells]).all()


def test_cell_traffic_switched_on_later_is_recorded_and_replays(session):
    session.apply("time 0 +1")
    assert session.view().current.report.traffic is None
    session.show_traffic()
    report = session.view().current.report
    assert report.traffic.sum() == report.counts.sum()
    assert step(session, "tree").candidate.report.traffic.any()
    assert Session(session.path, write=False).conditions.cell_traffic and replay(session.path)
    with pytest.raises(NotAllowed, match="already"):
        session.show_traffic()


def test_run_defaults_to_mend_with_a_start_grid(cli):
    done = cli("run --budget 1 --json --scenario", HARBOUR, "--start", HARBOUR_RATES).json
    assert done["editors"] == ["mend"]


async def test_the_console_steps_lists_drops_keeps_and_audits_a_start_grid():
    Path("h.toml").write_text(HARBOUR.read_text())
    Path("g.csv").write_text(HARBOUR_RATES.read_text())
    async with console() as operator:
        await operator.press("tab", *"h.toml", "tab", *"g.csv", "enter", "s")
        assert operator.state.conditions.cell_traffic and "#1 mend" in operator.text()
        await operator.press("a", "c")
        assert "1 change from the start table" in operator.text()
        await operator.press("d")
        assert operator.state.current == 0 and operator.state.rules.kept.any()
        await operator.press("k")
        assert not operator.state.rules.binding
        await operator.press("A", "enter")
        assert operator.state.lock.safe and operator.screen_name == "ResultScreen"


async def test_the_console_asks_before_switching_cell_traffic_on(cli):
    cli("new a.jsonl")
    async with console("a.jsonl") as operator:
        await operator.press("t", "escape")
        assert not operator.state.conditions.cell_traffic
        await operator.press("t", "enter")
        assert operator.state.conditions.cell_traffic and "visits" in operator.text()
