import shutil
from pathlib import Path

import pandas
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from repair_console.audit.intervals import holm
from repair_console.sessions.api import Setup, new_session, step

pytestmark = pytest.mark.usefixtures("small_samples")


@pytest.fixture
def trial(cli):
    with new_session("person.jsonl", Setup(seed=0, budget=9, cell_traffic=True)) as session:
        step(session, "projection")
        session.decide("accept", who="desk")
    cli("run --editor random --seed 0 --out random.jsonl")
    return cli("audit person.jsonl random.jsonl --json").json


@pytest.mark.full_size
def test_sessions_of_one_seed_are_paired_and_their_differences_named(cli, trial):
    saved = Path("random.jsonl").read_bytes()
    comparison = cli("compare random.jsonl person.jsonl --json").json
    assert [s["who"] for s in comparison["sessions"]] == ["random", "desk (person) + projection"]
    # The person's table is the projection, against which the audit has already paired the other.
    assert comparison["pairs"][0]["differences"] == trial[1]["versus_projection"]
    assert comparison["rankings"]["gap"] == comparison["rankings"]["pooled"][::-1]
    text = " ".join(cli("compare random.jsonl person.jsonl --details").out.split())
    for words in (
        "rank them differently",
        "Budgets differ",
        "Cell traffic differs",
        "sample of one",
    ):
        assert words in text
    assert "Locked after" not in text
    assert Path("random.jsonl").read_bytes() == saved


def test_other_seeds_are_unpaired_and_a_late_lock_or_another_start_is_noted(cli, trial):
    cli("export person.jsonl --to start.csv")
    cli("run --editor tree --seed 1 --start start.csv --audit --out other.jsonl")
    unpaired = cli("compare person.jsonl other.jsonl --json").json
    assert unpaired["pairs"] == []
    assert "not paired" in str(unpaired["notes"]) and "Start tables differ" in str(
        unpaired["notes"]
    )
    cli("run --editor tree --like person.jsonl --audit --out late.jsonl")
    assert "existed: late." in str(cli("compare person.jsonl late.jsonl --json").json["notes"])


def test_blind_sessions_are_grouped_with_intervals_over_sessions(cli):
    cli("study --out s --scenario blind --seeds 3 --editors projection surface --budget 30")
    comparison = cli("compare s --json").json
    gaps = {
        who: [
            s["result"]["metrics"]["gap"]["value"]
            for s in comparison["sessions"]
            if s["who"] == who
        ]
        for who in ("projection", "surface")
    }
    group = next(group for group in comparison["groups"] if group["who"] == "surface")
    mean, expected = group["metrics"]["gap"]["mean"], stats.ttest_1samp(gaps["surface"], 0)
    assert (mean["low"], mean["high"]) == pytest.approx(tuple(expected.confidence_interval()))
    gap = comparison["group_pairs"][-1]["differences"]["gap"]
    expected = stats.ttest_rel(gaps["projection"], gaps["surface"])
    assert (gap["low"], gap["high"]) == pytest.approx(tuple(expected.confidence_interval()))
    assert "intervals over problems" in cli("compare s --details").out


def test_it_refuses_an_unaudited_session_or_another_scenario(cli, trial):
    cli("run --editor projection --scenario blind --out blind.jsonl")
    assert cli("compare person.jsonl blind.jsonl").refused(1, "blind.jsonl is not audited")
    cli("audit blind.jsonl")
    assert cli("compare person.jsonl blind.jsonl").refused(1, "unrelated", "demand")


def test_files_of_one_name_stay_apart(cli, trial):
    Path("copy").mkdir()
    shutil.copy("person.jsonl", "copy")
    comparison = cli("compare person.jsonl copy/person.jsonl ./person.jsonl --json").json
    assert len({session["name"] for session in comparison["sessions"]}) == 2


def figures(comparison):
    return comparison["groups"], comparison["group_pairs"], comparison["rankings"]


@pytest.mark.parametrize("backup", ["all/s/backup", "all/backup", "all/loose"])
def test_a_backup_is_no_new_evidence(cli, backup):
    cli("study --out all/s --scenario blind --seeds 3 --editors projection random --budget 5")
    before = cli("compare all --json").json
    shutil.copytree("all/s", "copy")
    if backup == "all/loose":
        Path("copy/manifest.json").unlink()
        Path("copy/seed-0/random.jsonl").unlink()
    Path("copy").rename(backup)
    after = cli("compare all/s all --json").json
    assert figures(after) == figures(before)
    assert "count for nothing" in str(after["notes"]) or "left out" in str(after["notes"])


def test_sessions_on_one_problem_are_one_observation(cli):
    for number, (seed, patch) in enumerate([(1, "-1"), (1, "-2"), (1, "-3"), (2, "+3")]):
        with new_session(f"{number}.jsonl", Setup(seed=seed)) as session:
            session.apply(patch)
            session.audit("current")
    comparison = cli("compare . --json").json
    values = [s["result"]["metrics"]["composition"]["value"] for s in comparison["sessions"]]
    (group,) = comparison["groups"]
    assert (group["sessions"], group["problems"]) == (4, 2)
    mean = group["metrics"]["composition"]["mean"]
    assert mean["value"] == pytest.approx((sum(values[:3]) / 3 + values[3]) / 2)
    assert mean["high"] == 2
    occupancy, revpar = (group["metrics"][key]["mean"] for key in ("occupancy", "revpar"))
    assert (occupancy["low"], occupancy["high"], revpar["low"]) == (0, 1, 0)


def test_runs_with_other_settings_are_not_merged(cli, server):
    for seed in (1, 2):
        run = f"run --editor llm {server.flags} --seed {seed} --audit --budget"
        cli(f"{run} 2 --out a{seed}.jsonl --token-cap {seed}00000")
        cli(f"{run} 2 --out b{seed}.jsonl --temperature 1")
        cli(f"run --editor tree --seed {seed} --audit --budget 2 --out c{seed}.jsonl")
        cli(f"run --editor tree --seed {seed} --audit --budget 3 --out d{seed}.jsonl")
    assert [(g["who"], g["problems"]) for g in cli("compare . --json").json["groups"]] == [
        ("llm (scripted) [temperature 0]", 2),
        ("llm (scripted) [temperature 1]", 2),
        ("tree [budget 2]", 2),
        ("tree [budget 3]", 2),
    ]


def test_the_kinds_of_blind_scenario_are_not_pooled(cli):
    for seed, kind in enumerate(("blind", "blind-grid")):
        cli(f"run --editor projection --scenario {kind} --seed {seed} --audit --out {kind}.jsonl")
    assert cli("compare .").refused(1, "unrelated")


def test_differences_from_a_baseline_allow_for_their_number(cli):
    cli("study --out s --scenario blind --seeds 4 --editors projection random --budget 5")
    assert cli("compare s --baseline projektion").refused(2, "Did you mean projection")
    comparison = cli("compare s --json --baseline Projection").json
    pairs = comparison["group_pairs"]
    assert [(p["first"], p["second"]) for p in pairs] == [
        ("start table", "projection"),
        ("random", "projection"),
    ]

    def test(who, key):
        sides = [
            [s["result"]["metrics"][key]["value"] for s in comparison["sessions"] if s["who"] == w]
            for w in (who, "projection")
        ]
        return stats.ttest_rel(*sides)

    assert list(pairs[1]["p_values"]) == comparison["primary"] == ["composition", "gap"]
    adjusted = pairs[1]["adjusted"]["gap"]
    expected = test("random", "revpar").confidence_interval(1 - 0.05 / 4)
    assert (adjusted["low"], adjusted["high"]) == pytest.approx(tuple(expected))
    raw = [test(pair["first"], key).pvalue for pair in pairs for key in pair["p_values"]]
    assert [p for pair in pairs for p in pair["p_values"].values()] == pytest.approx(holm(raw))


def test_holms_correction():
    assert holm([0.04, 0.01, 0.03, 0.5]) == pytest.approx([0.09, 0.04, 0.09, 0.5])


@given(st.lists(st.floats(0, 1), min_size=1, max_size=9))
def test_holm_lies_between_no_correction_and_bonferronis(raw):
    for before, after in zip(raw, holm(raw), strict=True):
        assert before <= after <= min(1, before * len(raw))


@pytest.mark.full_size
def test_episode_rows_add_up_to_the_audit_and_the_curve_ends_on_them(cli):
    cli("study --out s --seeds 1 --editors projection")
    assert cli("export s --to rows.csv --episodes").status == 0
    rows = pandas.read_csv("rows.csv").query("who == 'projection'")
    comparison = cli("compare s --json").json
    metrics = comparison["sessions"][1]["result"]["metrics"]
    assert list(rows.episode) == list(range(5000))
    for key in ("revpar", "benchmark_revpar", "gap", "occupancy", "composition"):
        assert rows[key].mean() == pytest.approx(metrics[key]["value"])
    start, quality = (group["quality"] for group in comparison["groups"])
    assert quality[0] == start[0] and quality[1]["evaluations"] == 1
    for key in ("gap", "composition"):
        assert quality[1][key] == pytest.approx(rows[key][:1000].mean())
    assert "Measured after the lock" in cli("compare s --details").out


def test_nothing_held_out_is_exported_before_the_audit(cli):
    cli("run --editor projection --out a.jsonl")
    for flags in ("rows.csv --episodes", "figure.svg"):
        assert cli(f"export a.jsonl --to {flags}").refused(1, "not audited")


@pytest.mark.parametrize(
    "flags", ["a.csv", "a.xlsx --steps", "a.json --episodes", "a.svg --figure quality"]
)
def test_a_baseline_is_refused_where_it_would_change_nothing(cli, flags):
    cli("study --out s --seeds 1 --editors projection")
    assert cli(f"export s --baseline projection --to {flags}").refused(2, "--baseline")
