import shutil
from pathlib import Path

import numpy as np
import openpyxl
import pytest
from msgspec.structs import replace

from repair_console.audit.explain.cells import split_gap
from repair_console.audit.explain.explainer import explain_table
from repair_console.audit.explain.stress import _keener
from repair_console.audit.measure import audit_table
from repair_console.engine.files.scenarios import load_problem, load_scenario
from repair_console.engine.model.axes import rectangle
from repair_console.engine.model.change_rules import Rules
from repair_console.engine.model.grid import Grid
from repair_console.engine.model.patch import Patch, apply_patch
from repair_console.engine.model.scenario import Approved
from repair_console.engine.sim.demand import reference_shares
from repair_console.engine.sim.draws import Stream
from repair_console.engine.sim.simulator import Simulator
from repair_console.sessions.api import (
    BadInput,
    Session,
    Setup,
    carry_on,
    check_grid,
    explain,
    new_session,
    replay,
    run,
)
from support.console import console
from support.exports import HARBOUR, HARBOUR_RATES
from support.models import PAPER, ROOT, any_table, small_hotel, with_episodes


def no_rules(axes, start):
    return Rules(axes, start, False, None, None, np.zeros(axes.shape, bool))


@pytest.fixture
def checked():
    return check_grid(HARBOUR, HARBOUR_RATES, "a.jsonl", seed=4)


def test_the_projections_gap_on_paper_splits_as_published():
    with new_session("a.jsonl", Setup(seed=0)) as session:
        run(session, "projection")
        gap = session.audit().metrics["gap"].value
    found = explain("a.jsonl", 0)
    assert np.sum(found.cells) == pytest.approx(gap, abs=1e-9)
    assert [round(region.value, 4) for region in found.regions] == [
        *(0.2361, -0.2054, -0.7108, 0.0047, 0.0144, 0.0368),
        *(0.0400, -0.0088, 0.0013, 0.7306, -0.2642, -0.7539),
    ]


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("scenario", [small_hotel(), load_scenario(HARBOUR)], ids=["two", "solo"])
def test_cells_are_the_plain_day_by_day_definition(scenario, seed):
    simulator = Simulator(with_episodes(scenario, held_out=200))
    axes, policy = simulator.axes, simulator.policy(any_table(simulator.axes, seed))
    guests, benchmark = simulator.guests(seed, Stream.HELD_OUT, range(200)), simulator.benchmark
    own, trace = policy.levels[policy.row_of_day], simulator.play(policy, guests)
    mixed = (np.concatenate((own[:t], benchmark.levels[t:])) for t in range(axes.days + 1))
    values = [simulator.play(benchmark._replace(levels=m), guests).revenue for m in mixed]
    expected = np.zeros(axes.shape)
    for day, parts in enumerate(np.diff(values, axis=0) / axes.rooms / 200):
        band = axes.occupancy_band.take(trace.sold[day], mode="clip")
        np.add.at(expected, (axes.time_band[day], band, trace.market[day]), parts)
    assert expected.any() and split_gap(simulator, seed, policy)[0] == pytest.approx(
        expected, abs=1e-9
    )


def test_the_benchmark_itself_loses_nothing_and_a_planted_fault_is_the_largest_loss():
    axes = PAPER.axes()
    table = (np.indices(axes.shape)[2] + 1).astype(np.uint8)
    grid = Grid(axes.time_edges[:-1], axes.occupancy_edges[:-1], table.tolist())
    simulator = Simulator(replace(PAPER, benchmark=Approved(grid)))
    assert not split_gap(simulator, 1, simulator.policy(table))[0].any()
    table[2:4, 1:4, 1] += 3
    cells = split_gap(simulator, 1, simulator.policy(table))[0]
    assert cells[2:4, 1:4, 1].sum() == pytest.approx(cells.sum()) and cells.sum() < 0


def test_each_fix_gains_what_it_says_and_obeys_the_rules():
    setup = Setup(HARBOUR, 4, start=HARBOUR_RATES, max_shift=1, max_changes=3, keep="market low")
    with new_session("a.jsonl", setup) as session:
        session.audit()
    fixes, rules = session.explain().fixes, session.state.rules
    simulator, table = Simulator(load_problem(HARBOUR, HARBOUR_RATES).scenario), rules.start
    assert len(fixes) > 1 and fixes[0].gain.low > 0
    for fix in fixes:
        before, table = table, apply_patch(table, Patch((fix.edit,)), session.axes)
        gain = audit_table(simulator, 4, table, before, before).versus_start["revpar"]
        assert (fix.gain.value, fix.gain.low) == pytest.approx((gain.value, gain.low))
        assert not rules.breach(table) and not rules.new_inversions(table).any()


def test_under_stress_the_policies_stay_and_a_keener_market_keeps_its_demand(monkeypatch):
    scenario = load_scenario(HARBOUR)
    keener = replace(scenario, markets=(_keener(scenario, scenario.markets[0], 1.4, 109),))
    old, new = (reference_shares(s, 85)[0] * s.markets[0].traffic for s in (scenario, keener))
    assert new[4] == pytest.approx(old[4]) and new[5] < old[5]
    monkeypatch.setattr("repair_console.audit.explain.stress.CHEAPER", 1.0)
    simulator = Simulator(small_hotel())
    table = any_table(simulator.axes, 1)
    found = explain_table(simulator, 3, table, no_rules(simulator.axes, table), 0)
    assert found.stress[-1].gap.value == pytest.approx(found.gap) != found.stress[0].gap.value


@pytest.mark.parametrize("name", ["audited", "odd", "blind"])
@pytest.mark.usefixtures("brief_searches")
def test_it_explains_a_format_1_session_and_stores_nothing(cli, name):
    path = Path(shutil.copy(ROOT / f"tests/sessions/format-1/{name}.jsonl", "."))
    gap = cli(f"audit {path} --json").json["metrics"]["gap"]["value"]
    saved, found = path.read_bytes(), cli(f"explain {path} --json --fixes 2").json
    assert np.sum(found["cells"]) == pytest.approx(gap, abs=1e-9) and len(found["stress"]) == 5
    assert "The benchmark was" in cli(f"explain {path}").out and path.read_bytes() == saved


@pytest.mark.usefixtures("small_samples")
def test_check_audits_the_untouched_grid_and_explains_it(cli):
    said = cli("check --out a.jsonl --seed 4 --scenario", HARBOUR, "--start", HARBOUR_RATES).out
    assert "your grid, unchanged" in said and "--from a.jsonl --fixes" in said
    assert replay("a.jsonl").audited
    assert cli("explain a.jsonl --fixes 999").refused(2, "--fixes")


@pytest.mark.usefixtures("brief_searches")
def test_a_new_session_carries_the_fixes_and_still_counts_from_the_grid(cli, checked):
    table = checked.state.table
    for fix in checked.explain(2).fixes:
        table = apply_patch(table, Patch((fix.edit,)), checked.axes)
    new = cli("new b.jsonl --from a.jsonl --fixes 2 --budget 1 --json").json
    assert (new["table"], new["evaluations"], new["informed"]) == (table.tolist(), 0, True)
    assert cli("apply b.jsonl", "market low days 0-3 +1").status == 0
    assert cli("undo b.jsonl").status == 0
    audit = cli("audit b.jsonl --candidate current --json").json
    assert audit["seed"] != 4 and audit["changes"] and audit["versus_start"]["revpar"]["low"] > 0
    assert replay("b.jsonl").evaluations == 1
    cli("export b.jsonl --to b.html")
    texts = [
        cli(words).out for words in ("show b.jsonl", "audit b.jsonl", "compare a.jsonl b.jsonl")
    ]
    assert all("informed" in text.lower() for text in (*texts, Path("b.html").read_text()))
    assert cli("new c.jsonl --from a.jsonl --seed 4").refused(2, "have been seen")
    assert cli("new c.jsonl --from a.jsonl --scenario paper").refused(2, "--from")


@pytest.mark.usefixtures("small_samples")
def test_the_workbook_and_the_report_explain_in_a_managers_order(cli, checked):
    with carry_on("a.jsonl", "b.jsonl", fixes=2, seed=5) as session:
        session.audit("current")
    cli("export b.jsonl --to b.html")
    page = Path("b.html").read_text()
    titles = ("The repair earns", "changes from your", "How sure", "would earn more", "money went")
    assert sorted(titles, key=page.index) == list(titles)
    cli("export b.jsonl --to b.xlsx")
    book = openpyxl.load_workbook("b.xlsx")
    assert "A year" in str(list(book["About"].values))
    assert "Sold out" in str(list(book["Why"].values))
    assert (load_problem(HARBOUR, Path("b.xlsx")).start == session.state.table).all()


@pytest.mark.usefixtures("small_samples")
async def test_the_console_checks_a_grid_shows_each_tab_and_goes_on_with_fixes():
    shutil.copy(HARBOUR, "h.toml")
    shutil.copy(HARBOUR_RATES, "g.csv")
    async with console() as operator:
        await operator.press("tab", *"h.toml", "tab", *"g.csv", "tab", "tab", "tab", "end", "enter")
        assert "your grid, unchanged" in operator.text()
        first = operator.session.explain().fixes[0]
        await operator.press("tab")
        before = operator.text()
        await operator.press("left")
        assert "· benchmark" in before and operator.text() != before
        for words in ("The benchmark was", "Rooms on the books", "hindsight", "meets other demand"):
            await operator.press("tab")
            assert words in " ".join(operator.text().split())
        await operator.press("shift+tab", *["left"] * 5, "right", "N")
        assert operator.screen_name == "Workbench" and "informed" in operator.text()
        state = operator.state
    moved = state.table != state.rules.start
    assert moved.sum() == moved[rectangle(first.edit.spans(state.axes))].sum() > 0
    assert not Session(operator.session.path, write=False).state.lock


def test_a_hotel_too_large_for_a_cheaper_rival_is_still_explained(cli, monkeypatch):
    def refuse_long_ladders(scenario, rival):
        if len(scenario.hotel.prices) > 7:
            raise BadInput("too large")
        return Simulator(scenario, rival)

    monkeypatch.setattr("repair_console.audit.explain.stress.Simulator", refuse_long_ladders)
    cli("run --editor projection --audit --out a.jsonl")
    assert "cheaper rival is left out" in " ".join(cli("explain a.jsonl --fixes 0").out.split())
