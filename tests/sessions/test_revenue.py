"""The revenue goal, through the command line and the Python API."""

import json
import re
import shutil
from datetime import date, timedelta
from pathlib import Path

import numpy as np
import pytest

from repair_console.audit.money import money_verdict
from repair_console.editors.earn.search import Search
from repair_console.engine.model.axes import inversions
from repair_console.engine.model.changes import without
from repair_console.sessions.api import (
    Editor,
    Money,
    NotAllowed,
    Session,
    Setup,
    drop,
    explain,
    new_session,
    replay,
    run,
    step,
)
from support.made_up import THREE_SEASONS, fit_made_up, fitted_hotel, small_hotel

pytestmark = pytest.mark.usefixtures("small_samples")

RUN = "run --scenario hotel/hotel.toml --audit --json --out"


@pytest.fixture
def hotel():
    return fitted_hotel()


@pytest.fixture
def session(hotel):
    with new_session("a.jsonl", Setup(hotel)) as opened:
        yield opened


def test_the_three_commands_give_a_few_changes_that_really_earn(cli, hotel):
    found = cli(f"{RUN} a.jsonl").json
    money, table = found["money"], np.array(found["table"])
    assert (found["goal"], found["editors"]) == ("revenue", ["earn"])
    assert list(money) == ["currency", "nights", "revenue", "verdict", "gain", "held_out"]
    assert (money["currency"], money["nights"], money["verdict"]) == ("€", 365, "better")
    gains = [change["gain"]["value"] for change in found["changes"]]
    assert 1 <= len(gains) <= 8 and gains == sorted(gains, reverse=True)
    assert not inversions(table).any()
    truth = small_hotel().true_gain(np.array(found["prices"])[table], years=6) * money["revenue"]
    assert 0.01 * money["revenue"] < truth and money["gain"]["low"] < truth < money["gain"]["high"]
    assert cli("export a.jsonl --to repaired.csv").status == 0
    again = cli("new b.jsonl --json --scenario hotel/hotel.toml --start repaired.csv").json
    assert again["table"] == found["table"]


def test_a_session_replays_from_its_one_file_and_an_altered_gain_is_noticed(cli, hotel):
    cli(f"{RUN} a.jsonl --budget 2")
    shutil.rmtree("hotel")
    assert replay("a.jsonl").audited
    lines = Path("a.jsonl").read_text().splitlines()
    for number, key in ((2, "evaluation"), (-1, "money")):
        event = json.loads(lines[number])
        event[key]["gain"]["high"] += 1
        altered = lines.copy()
        altered[number] = json.dumps(event)
        Path("b.jsonl").write_text("\n".join(altered))
        assert cli("replay b.jsonl").refused(1, "gain.high")


def test_a_tax_on_every_price_scales_the_gain_and_changes_no_decision(cli, hotel):
    taxed = fit_made_up(small_hotel(), "taxed", price_factor=1.2)
    plain, more = (
        cli(f"run --audit --json --scenario {scenario}").json for scenario in (hotel, taxed)
    )
    assert more["table"] == plain["table"]
    for key in ("value", "low", "high"):
        assert more["money"]["gain"][key] == pytest.approx(1.2 * plain["money"]["gain"][key], 1e-3)


def test_nothing_before_the_audit_depends_on_the_money_of_the_held_back_weeks(cli):
    """Stays that lie wholly in those weeks pay double, and only the audit notices."""
    monday = date(2025, 12, 29)

    def dearer(row):
        arrival = date.fromisoformat(row["Check-in"])
        weeks = {(arrival + timedelta(n) - monday).days // 7 for n in range(int(row["Nights"]))}
        if all(week % 3 == 2 for week in weeks):
            row["Total price"] = f"{2 * float(row['Total price']):.2f}"
        return row

    def outputs(folder, change):
        scenario = fit_made_up(small_hotel(THREE_SEASONS), folder, change=change)
        Path("a.jsonl").unlink(missing_ok=True)
        said = [cli(f"run --out a.jsonl --json --scenario {scenario}")]
        said += [cli("apply a.jsonl", "low +1"), cli("undo a.jsonl"), cli("show a.jsonl")]
        said += [cli(f"show a.jsonl {flag}") for flag in ("--json", "--prompt")]
        assert [printed.status for printed in said] == [0] * 6
        assert cli("export a.jsonl --force --to a.html").status == 0
        assert cli("explain a.jsonl").refused(1, "not audited")
        texts = [*(printed.out for printed in said), Path("a.html").read_text()]
        return texts, cli("audit a.jsonl --json").json["money"]

    (usual, usual_money), (altered, altered_money) = outputs("a", dict), outputs("b", dearer)
    assert usual == altered
    assert altered_money["held_out"]["value"] > 1.3 * usual_money["held_out"]["value"]


@pytest.mark.parametrize(
    ("gain", "held_out", "verdict"),
    [
        ((5, 1, 9), 3, "better"),
        ((5, -1, 9), 3, "likely-better"),
        ((5, 1, 9), -3, "unclear"),
        ((5, 1, 9), 0, "unclear"),
        ((-5, -9, 1), 3, "unclear"),
        ((-5, -9, 1), -3, "worse"),
    ],
)
def test_the_verdict_needs_both_the_whole_year_and_the_held_back_weeks(gain, held_out, verdict):
    assert money_verdict(Money(*gain), Money(held_out, -20, 20), changed=True) == verdict


def test_a_harmful_change_is_priced_as_a_loss_and_audited_as_it_is(cli, hotel):
    cli("new a.jsonl --scenario", hotel)
    said = cli("apply a.jsonl", "peak -3").out
    assert re.match(r"This patch: -€[\d,]+ a year \(-€[\d,]+ to [-+]€[\d,]+\)", said)
    assert "In all, 1 change: -€" in said and "undo a.jsonl" in said
    assert "unchanged" in cli("undo a.jsonl").out
    assert not cli("apply a.jsonl --if-better --json", "peak -3").json["kept"]
    cli("apply a.jsonl", "peak -3")
    audited = cli("audit a.jsonl").out
    assert " WORSE " in audited and "less a year" in " ".join(audited.split())
    assert "held back from the search, it loses €" in " ".join(audited.split())


def test_each_change_is_priced_on_top_of_the_others_and_dropping_it_costs_that(session):
    run(session, "earn")
    earnings, table, before = session.earnings(), session.state.table, session.state.gain.value
    for change in session.priced_changes():
        rest = without(change.edit, session.state.rules.start, table, session.axes)
        assert 0 < change.gain.value == pytest.approx(before - earnings.gain(rest).value)
    drop(session, first := session.priced_changes()[0])
    assert session.state.gain.value == pytest.approx(before - first.gain.value)


def test_earn_takes_back_a_change_that_loses(session):
    session.apply("low +4")
    run(session, "earn")
    assert all(change.gain.value > 0 for change in session.priced_changes())


def test_stepped_earn_offers_one_change_and_never_one_that_was_turned_down(session):
    first = step(session, "earn")
    assert len(first.patch.edits) == 1 and first.candidate.gain.value > 0
    session.decide("reject")
    second, third = step(session, "earn"), step(session, "earn")
    moves = [s.candidate.table.astype(int) - s.parent.table for s in (first, second, third)]
    assert not (moves[0] * moves[1] > 0).any() and not (moves[1] * moves[2] > 0).any()
    assert session.state.current == 0


def test_earn_obeys_the_rules(cli, hotel):
    flags = ["--max-changes", "2", "--max-shift", "1", "--keep", "peak"]
    found = cli(f"{RUN} a.jsonl", *flags).json
    moves = np.array(found["table"]) - Session("a.jsonl", write=False).state.rules.start
    assert len(found["changes"]) == 2 and abs(moves).max() == 1 and not moves[:, :, 3].any()


def test_a_users_editor_prices_any_table_for_free(session):
    class Greedy(Editor):
        budget = 1

        def ask(self, view, rng):
            time, band, season = view.earnings.step_gains(view.current.table).best_cells(1)[0]
            tried = {shift: view.current.table.astype(int) for shift in (1, -1)}
            for shift, table in tried.items():
                table[time, band, season] += shift
            shift = max(tried, key=lambda shift: view.earnings.gain(tried[shift]).value)
            return f"time {time} occ {band} season #{season} {shift:+d}"

    assert run(session, Greedy).evaluations == 1 and session.state.gain.value > 0


def test_a_model_gets_a_prompt_about_money_and_only_gains_are_kept(cli, hotel, server):
    edits = ({"market": [3, 3], "shift": -4}, {"time": [0, 0], "market": [3, 3], "shift": 1})
    server.script = [json.dumps({"edits": [edit]}) for edit in edits]
    flags = f"--editor llm {server.flags} --budget 2 --restarts 1"
    found = cli(f"{RUN} a.jsonl {flags}").json
    assert (found["goal"], found["candidate"]) == ("revenue", 2)
    prompt = server.requests[1].prompt
    assert "Discarded: the gain went from +0 to -" in prompt and "moves up 1 level" in prompt
    assert not re.search("benchmark|mismatch", prompt)


def test_an_editor_that_needs_a_benchmark_makes_the_goal_likeness(cli):
    hotel = fitted_hotel(THREE_SEASONS)
    found = cli("run --editor mend --budget 1 --json --out a.jsonl --scenario", hotel).json
    assert found["goal"] == "likeness" and "gain" not in found
    assert Session("a.jsonl", write=False).view().earnings is None
    assert "a year" not in cli("show a.jsonl").out + cli("show a.jsonl --prompt").out
    audited = cli("audit a.jsonl --json").json
    assert audited["headline"].startswith("These") and audited["money"]["revenue"] > 0
    assert "metrics" in audited and replay("a.jsonl").audited
    said = " ".join(cli("audit a.jsonl").out.split())
    assert said.index("would probably have earned") < said.index("In the simulator")


def test_a_goal_that_cannot_be_met_is_refused_with_the_way_out(cli, session):
    assert cli("run --goal revenue --editor tree --scenario hotel/hotel.toml").refused(2, "--goal")
    assert cli("run --editor earn").refused(2, "reservations", "fit")
    assert cli("run --shuffled --scenario hotel/hotel.toml").refused(2, "--goal likeness")
    with pytest.raises(NotAllowed, match="--goal likeness"):
        run(session, "mend")
    session.audit()
    assert cli("compare a.jsonl a.jsonl").refused(1, "revenue goal")


def test_the_explanation_adds_up_by_season_month_and_case(session):
    session.apply("days 46+ season high-peak +1; low occ 0-39% -1")
    audit, why = session.audit(), explain(session)
    for parts in (why.seasons, why.months):
        assert sum(part.gain.value for part in parts) == pytest.approx(audit.gain.value)
        assert sum(part.revenue for part in parts) == pytest.approx(audit.revenue)
    assert [len(why.seasons), len(why.months), len(why.cases)] == [5, 12, 8]
    assert np.mean([case.gain for case in why.cases]) == pytest.approx(audit.gain.value)
    assert why.changes == session.priced_changes()


def test_a_cut_is_said_to_lose_if_guests_mind_the_price_less(session):
    session.apply("days 0-7 occ 0-74% season shoulder-peak -1")
    session.audit()
    why = explain(session)
    assert why.gain.value > 0 and why.least_sensitivity < 1 and why.most_sensitivity is None


def test_check_suggests_changes_and_a_new_session_audits_exactly_those(cli, hotel):
    found = cli("check --out a.jsonl --json --fixes 3 --scenario", hotel).json
    assert (found["money"]["verdict"], found["about"]) == ("unchanged", "suggested")
    assert "can be improved" in cli("explain a.jsonl").out
    cli("new b.jsonl --from a.jsonl --fixes 3")
    audited = cli("audit b.jsonl --json").json
    assert audited["informed"]
    total = sum(fix["gain"]["value"] for fix in found["fixes"])
    assert audited["money"]["gain"]["value"] == pytest.approx(total)


def test_gains_count_from_a_later_grid_but_guests_met_the_first(cli, hotel):
    """Otherwise a repaired grid, brought back, would be credited with the same gains again."""
    first = cli(f"{RUN} a.jsonl").json
    cli("export a.jsonl --to repaired.csv")
    second = cli(f"{RUN} b.jsonl --start repaired.csv").json
    backtest = Session("a.jsonl", write=False)._judges.pricing.backtest
    together = backtest.gain_by_night(np.array(second["table"])).sum(axis=0).mean()
    gains = [each["money"]["gain"]["value"] for each in (first, second)]
    assert sum(gains) == pytest.approx(together, rel=1e-3) and gains[1] < gains[0] / 2


def test_seasons_with_no_nights_are_left_unchanged_and_named(cli):
    def summer(row):
        return row if "2026-05-20" <= row["Check-in"] <= "2026-08-31" else None

    scenario = fit_made_up(small_hotel(), "quarter", change=summer, since="2026-06-01")
    found = cli("run --audit --json --out a.jsonl --scenario", scenario).json
    moves = np.array(found["table"]) - Session("a.jsonl", write=False).state.rules.start
    assert moves[:, :, 2:4].any() and not moves[:, :, [0, 1, 4]].any()
    said = " ".join(cli("audit a.jsonl").out.split())
    assert "no nights in Low, Shoulder, Christmas" in said
    assert "over 92 nights" in said and "a year" not in said.lower()


def test_with_no_grid_a_later_one_must_name_the_same_dates(cli):
    scenario = fit_made_up(small_hotel(THREE_SEASONS), "bare", grid=None)
    history = Path(scenario).with_name("history.csv").read_text("utf-8-sig")
    assert "low (Nov-Feb)" in history
    for number, (label, status) in enumerate(
        (("low", 2), ("low (Dec-Mar)", 2), ("Low (November to February)", 0))
    ):
        Path("later.csv").write_text(history.replace("low (Nov-Feb)", label), "utf-8")
        done = cli(f"new {number}.jsonl --start later.csv --scenario", scenario)
        assert done.refused(2, "Nov-Feb", "--grid") if status else done.status == 0


@pytest.mark.parametrize(
    ("name", "old", "new", "words"),
    [
        ("stays.csv", "2026-03", "03/2026", "Run fit again"),
        ("stays.csv", "booked,", "made,", "Run fit again"),
        ("hotel.toml", 'dates = "Jul-Aug"', 'dates = "Jul"', "2026-08-01 is in no market"),
        ("hotel.toml", 'dates = "Jul-Aug"', 'dates = "summer"', "cannot be read as dates"),
    ],
)
def test_a_damaged_hotel_is_refused_with_the_cause(cli, hotel, name, old, new, words):
    path = Path("hotel", name)
    path.write_text(path.read_text("utf-8").replace(old, new), "utf-8")
    assert cli("new a.jsonl --scenario", hotel).refused(2, words)


def test_a_hotel_from_before_the_backtest_still_runs_and_advises_a_new_fit(cli):
    path = fitted_hotel(THREE_SEASONS)
    older = re.sub(r"\[reservations\]\n.*?\n\n", "", path.read_text("utf-8"), flags=re.S)
    path.write_text(older, "utf-8")
    done = cli("run --budget 1 --json --start hotel/history.csv --scenario", path)
    assert done.json["goal"] == "likeness" and "Run fit again" in done.err
    assert cli("run --scenario", path).refused(2, "Run fit again")


def test_earn_makes_no_price_fall_as_the_hotel_fills_even_where_that_would_earn(session):
    """The guesses are filtered too, so this hands the search such a table directly."""
    rules, earnings = session.state.rules, session.earnings()
    inverted = rules.start.copy()
    inverted[-2:, 2:4, :4] -= 2
    search = Search(rules, earnings)
    search._tables_to_try = lambda *_: [inverted]
    assert inversions(inverted).any() and search.next_table(rules.start) is None
    search._is_allowed = lambda *_: True
    assert search.next_table(rules.start) is inverted


@pytest.mark.parametrize("title", ["BAR grid (double, BB, CHF)", "All prices in CHF"])
def test_an_export_with_no_currency_takes_the_one_that_the_grid_states(cli, title):
    cli("sample .")
    export, grid = Path("reservations.csv"), Path("rates.csv")
    export.write_text(export.read_text("utf-8").replace("€", ""), "utf-8")
    grid.write_text(f'"{title}"\n\n{grid.read_text("utf-8-sig")}', "utf-8")
    assert cli("fit reservations.csv --grid rates.csv --out hotel").status == 0
    assert "money in CHF" in cli("check --scenario hotel/hotel.toml").out


def test_a_loss_is_named_even_if_the_short_list_of_changes_leaves_it_out(cli, session):
    for season in range(4):
        session.apply(f"season #{season} time {season} occ 2 +1")
        session.apply(f"season #{season} time 5 occ {season} -1")
    session.apply("christmas -6")
    session.close()
    changes = cli("audit --json a.jsonl").json["changes"]
    assert len(changes) > 8 and changes[-1]["gain"]["value"] < 0
    assert f"Change {len(changes)} loses the most: -€" in cli("audit a.jsonl").out


def test_the_sample_never_replaces_a_file_of_the_users(cli):
    Path("rates.csv").write_text("mine")
    refused = cli("sample .")
    assert refused.status == 2 and "Choose another folder" in refused.err
    assert Path("rates.csv").read_text() == "mine" and not Path("reservations.csv").exists()
