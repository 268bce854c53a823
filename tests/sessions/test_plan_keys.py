"""The plan's keys for a trial of people: limits, texts, tested metrics and the problems' order."""

import json
import time
from collections import Counter
from itertools import pairwise
from pathlib import Path

import pytest

from repair_console.sessions.api import NotAllowed, PatchError, Seat, audit_study, run_plan
from repair_console.sessions.study.orders import counterbalanced
from support.models import events

pytestmark = pytest.mark.usefixtures("small_samples")

PEOPLE = '[[arms]]\nname = "people"\nseats = ["a", "b"]\n'


def trial(head="", arms=PEOPLE, problems=2):
    Path("plan.toml").write_text(f"problems = {problems}\nbudget = 4\n{head}\n{arms}")
    return run_plan("plan.toml", "t", jobs=1)


def manifest():
    return json.loads(Path("t/manifest.json").read_text())


def problems_met(name):
    met = []
    with Seat("t", name) as seat:
        while session := seat.session():
            met.append(int(session.path.parent.name.removeprefix("problem-")))
            assert seat.problem == len(met)
            seat.hand_in()
    return met


@pytest.fixture
def wait(monkeypatch):
    """Put the clock forward by some minutes."""

    def forward(minutes):
        earlier = time.time
        monkeypatch.setattr(time, "time", lambda: earlier() + 60 * minutes)

    return forward


@pytest.mark.parametrize("count", range(1, 10))
def test_each_problem_takes_each_place_and_follows_each_other_equally_often(count):
    problems, rounds = [str(n) for n in range(count)], 1 + count % 2
    rows = [counterbalanced(problems, row) for row in range(count * rounds)]
    assert rows[0] == problems
    assert all(sorted(place) == problems for place in zip(*rows[:count], strict=True))
    follows = Counter(pair for row in rows for pair in pairwise(row))
    assert list(follows.values()) == [rounds] * (count * (count - 1))


def test_arms_meet_the_same_orders_and_a_growing_plan_changes_no_seats_order():
    arms = f'{PEOPLE}[[arms]]\nname = "others"\nseats = ["c", "d"]\n'
    trial(arms=arms, problems=4)
    assert [problems_met(name) for name in "acd"] == [[1, 2, 3, 4], [1, 2, 3, 4], [2, 4, 1, 3]]
    trial(arms=arms.replace('["a"', '["e", "a"'), problems=6)
    assert problems_met("b") == [2, 4, 1, 3, 6, 5]
    assert problems_met("e") == [4, 6, 2, 5, 1, 3]


def test_a_trial_that_began_without_counterbalancing_goes_on_without_it():
    trial(problems=3)
    added = ("orders", "primary", "briefing", "debrief")
    released = {key: value for key, value in manifest().items() if key not in added}
    del released["arms"]["people"]["minutes"], released["arms"]["people"]["max_edits"]
    Path("t/manifest.json").write_text(json.dumps(released))
    assert problems_met("b") == [1, 2, 3]
    trial(arms=PEOPLE.replace('"b"', '"b", "c"'), problems=3)
    assert problems_met("c") == [1, 2, 3]


def test_the_clock_runs_from_first_sight_and_survives_leaving(wait):
    trial("minutes = 5")
    wait(600)
    with Seat("t", "a") as seat:
        seat.session().apply("-1")
    wait(4)
    with Seat("t", "a") as seat:
        assert 30 < seat.session().state.seconds_left() <= 60
        seat.session().apply("-1")
    wait(600)
    with Seat("t", "a") as seat:
        with pytest.raises(NotAllowed, match="time for this problem is up"):
            seat.session().apply("+1")
        assert (seat.problem, seat.session().state.evaluations) == (1, 2)
        seat.hand_in()
        assert seat.session().state.seconds_left() > 270  # being away cost only one problem
        seat.session().apply("-1")
    assert audit_study("t", jobs=1).sessions[0].evaluations == 2


def test_max_edits_counts_edits_as_they_are_written(cli):
    trial("max_edits = 2")
    with Seat("t", "a") as seat:
        session = seat.session()
        for patch in (
            "time 0 -1; time 1 -1; time 2 -1",
            {"edits": [{"time": [n, n], "shift": 1} for n in range(3)]},
            {"edits": [{"time": [0, 3], "levels": [0, 0, 1, 2]}]},
        ):
            with pytest.raises(PatchError, match="has 3 edits, and max_edits allows 2"):
                session.apply(patch)
        session.apply("time 2-5 -1; occ 2-5 +2")
        assert len(session.apply("=100").patch.edits) > 2
        session.apply({"edits": [{"time": [0, 3], "levels": [1, 1, 2, 2]}]})
        assert session.state.evaluations == 3
    path = "t/problem-1/people+a.jsonl"
    assert cli(f"apply {path}", "time 0 +1; time 1 +1; time 2 +1").refused(2, "max_edits")
    assert cli(f"replay {path}").status == 0
    with Seat("t", "b", "person") as seat:
        assert (seat.session().view().rules.max_edits, seat.problem) == (2, 0)


def test_editors_keep_to_max_edits_or_the_results_say_that_they_did_not():
    arms = "".join(f'[[arms]]\neditor = "{name}"\n' for name in ("tree", "guided", "projection"))
    found = trial("max_edits = 1", arms, problems=1).comparison
    for name in ("tree", "guided"):
        lines = events(f"t/problem-1/{name}.jsonl")
        assert {len(line["patch"]["edits"]) for line in lines if "patch" in line} == {1}
    assert "at most 1 edit in a patch for tree, guided; none for projection" in str(found.notes)


def test_a_limit_cannot_change_once_a_seat_has_begun(cli):
    trial("minutes = 5")
    trial("minutes = 6\nmax_edits = 3")
    with Seat("t", "a") as seat:
        assert (seat.session().conditions.minutes, seat.terms.max_edits) == (6, 3)
    Path("plan.toml").write_text(Path("plan.toml").read_text().replace("= 6", "= 60"))
    assert cli("study --plan plan.toml --out t").refused(2, "another minutes: it was 6")


def test_a_person_accepts_each_wording_of_the_briefing_once_and_an_agent_never():
    trial('briefing = "Take part?"')
    with Seat("t", "a", "person") as seat, pytest.raises(NotAllowed, match="briefing"):
        seat.session()
    Seat("t", "a", "person").accept_briefing()
    assert [Seat("t", name, "person").briefing for name in "ab"] == ["", "Take part?"]
    assert problems_met("b") == [2, 1]
    trial('briefing = "Take part, for longer?"')
    assert Seat("t", "a", "person").briefing == "Take part, for longer?"
    record = json.loads(Path("t/accepted.log").read_text())
    assert (record["seat"], record["briefing"]) == ("a", "Take part?")


def test_primary_metrics_are_named_freely_and_fixed_by_the_audit():
    trial('primary = "Mismatch"')
    assert manifest()["primary"] == ["mismatch"]
    trial('primary = ["RevPAR gap", "reference-d1", "gap"]')
    assert manifest()["primary"] == ["gap", "reference_d1"]
    Path("t/closed").touch()
    with pytest.raises(NotAllowed, match="primary metrics cannot change"):
        trial('primary = ["composition"]')


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (f'primary = ["compostion"]\n{PEOPLE}', "Did you mean composition"),
        (f"primary = []\n{PEOPLE}", "primary"),
        (f"minutes = 0\n{PEOPLE}", "minutes"),
        (f"minutes = nan\n{PEOPLE}", "minutes"),
        (f"max_edits = 0\n{PEOPLE}", "max_edits"),
        (f"briefing = 3\n{PEOPLE}", "briefing"),
        ('[[arms]]\neditor = "tree"\nminutes = 3', "only seats"),
        ('[[arms]]\neditor = "mend"\nmax_edits = 3', "whole tables"),
        ('[[arms]]\neditor = "earn"', "a trial shows none"),
    ],
)
def test_a_bad_value_is_refused_by_name(cli, text, words):
    Path("plan.toml").write_text(text)
    assert cli("study --plan plan.toml --out t").refused(2, words)
    assert not Path("t").exists()
