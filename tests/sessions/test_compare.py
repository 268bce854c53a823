import shutil
from pathlib import Path

import pytest
from scipy import stats

from repair_console.sessions.api import Setup, new_session, step


@pytest.fixture
def trial(cli):
    with new_session("person.jsonl", Setup(seed=0, budget=9, cell_traffic=True)) as session:
        step(session, "projection")
        session.decide("accept", who="desk")
    cli("run --editor random --seed 0 --out random.jsonl")
    return cli("audit person.jsonl random.jsonl --json").json


def test_sessions_of_one_seed_are_paired_and_their_differences_named(cli, trial):
    saved = Path("random.jsonl").read_bytes()
    comparison = cli("compare random.jsonl person.jsonl --json").json
    assert [s["who"] for s in comparison["sessions"]] == ["random", "desk (person) + projection"]
    # The person's table is the projection, against which the audit has already paired the other.
    assert comparison["pairs"][0]["differences"] == trial[1]["versus_projection"]
    assert comparison["rankings"]["gap"] == comparison["rankings"]["pooled"][::-1]
    text = " ".join(cli("compare random.jsonl person.jsonl").out.split())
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
    assert "intervals over sessions" in cli("compare s").out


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
