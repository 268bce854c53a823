"""What a comparison says about a trial's arms and seats."""

import json
import re
from itertools import combinations
from pathlib import Path

import numpy as np
import pandas
import pytest
from msgspec.structs import replace

from repair_console.audit.result import was_misleading
from repair_console.editors.projection import project
from repair_console.sessions.api import (
    LlmSettings,
    Patch,
    Seat,
    audit_study,
    compare,
    edits_between,
    replay,
    run_plan,
)
from repair_console.sessions.compare.answer import answer
from repair_console.sessions.compare.build import comparison_of
from repair_console.sessions.study.plan import read_plan
from support.models import ROOT

pytestmark = pytest.mark.usefixtures("small_samples")


def start_trial(*arms, scenario="blind", problems=2, keys=""):
    """Each arm is an editor's name, or an arm's name with its seats."""
    plan = f'scenario = "{scenario}"\nproblems = {problems}\nseed = 600\nbudget = 6\n{keys}\n'
    for arm in arms:
        lines = f'editor = "{arm}"' if isinstance(arm, str) else 'name = "{}"\nseats = {}'
        plan += f"[[arms]]\n{lines.format(*arm)}\n"
    Path("plan.toml").write_text(plan)
    return run_plan("plan.toml", "trial", jobs=1).comparison


def project_worst_regions(session, count):
    view = session.view()
    table, report = view.current.table, view.current.report
    chosen = np.isin(view.axes.region_of, report.worst_first[:count])
    target = np.where(chosen, project(table, report.benchmark, view.axes), table)
    session.apply(Patch(edits_between(table, target)))


def play(name, regions, problems=99):
    with Seat("trial", name) as seat:
        while seat.problem <= problems and (session := seat.session()):
            if regions:
                project_worst_regions(session, regions)
            seat.hand_in()


def flowing(text):
    return " ".join(text.split())


def test_players_from_one_population_do_not_differ_however_they_are_split(cli):
    skills = dict(zip("abcdefgh", (8, 8, 2, 6, 9, 3, 5, 4), strict=True))
    start_trial(("A", list("abcd")), ("B", list("efgh")), problems=4)
    for name, regions in skills.items():
        play(name, regions)
    sessions = audit_study("trial", jobs=1).sessions
    findings = 0
    for others in combinations("bcdefgh", 3):
        split = [replace(s, who="A" if s.seat in ("a", *others) else "B") for s in sessions]
        findings += min(comparison_of(split, []).group_pairs[0].p_values.values()) < 0.05
    assert findings <= 2  # of 35, and those put the best players in one arm
    printed = flowing(cli("compare trial").out)
    assert "there is no winner" in printed and "*" not in printed.replace("* marks", "")


def test_seats_that_did_not_play_are_left_out_or_marked(cli):
    start_trial("projection", ("people", ["keen", "idle", "absent"]), ("solo", ["one"]))
    play("keen", 12)
    play("idle", 0, problems=1)
    play("one", 3)
    found = audit_study("trial", jobs=1)
    people = found.groups[1]
    assert (people.seats, people.sessions) == (["keen", "idle"], 3)
    assert [s.status for s in found.counted if s.seat == "idle"] == ["no evaluation"]
    notes = " ".join(found.notes)
    assert "left out: seat absent of people, 1 problem of seat idle." in notes
    assert "Handed in with no evaluation" in notes
    assert "about that one player, and about nobody else: solo." in notes

    everyone = compare("trial", paired=False, curves=False, count_unplayed=True)
    assert everyone.groups[1].sessions == 6 and "left out" not in str(everyone.notes)
    means = [group.metrics["composition"].mean.value for group in (people, everyone.groups[1])]
    assert means[0] < means[1]

    frame = pandas.DataFrame(everyone.rows())
    assert frame.query("arm == 'people'").composition.mean() == pytest.approx(means[1])
    assert len(found.rows()) == 7
    assert repr(found) == "<Comparison of 7 sessions on blind: projection, people, solo>"


def test_an_arm_that_nobody_played_is_no_baseline_and_alone_is_still_reported(cli):
    start_trial("projection", ("people", ["absent"]), keys='baseline = "people"')
    assert [group.who for group in audit_study("trial", jobs=1).groups] == ["projection"]
    assert cli("compare trial --baseline people").refused(2, "never played")
    alone = cli("compare", *Path("trial").glob("*/people*.jsonl"))
    assert "Never played, and scored as the start table" in flowing(alone.out)


def test_only_the_plans_primary_metrics_are_tested(cli):
    audited = start_trial("constant", "projection", problems=3, keys='primary = ["pooled"]')
    for found in (audited, compare("trial", paired=False, curves=False)):
        (pair,) = found.group_pairs
        assert list(pair.p_values) == list(pair.adjusted) == ["pooled"]
        assert pair.differences["composition"].value > 0
    assert "Pooled: constant scored higher than projection." in cli("compare trial").out


def test_equal_means_share_a_rank_and_small_budgets_are_noted():
    Path("plan.toml").write_text(
        'problems = 2\nbudget = 6\n[[arms]]\neditor = "projection"\n[[arms]]\neditor = "tree"\n'
        '[[arms]]\nname = "twin"\neditor = "projection"'
    )
    found = run_plan("plan.toml", "trial", jobs=1).comparison
    assert found.ranks["composition"] == {"projection": 1, "twin": 1, "tree": 3}
    assert "budget to search, in evaluations had and needed: tree 6 of 100." in str(found.notes)
    assert found.groups[1].edits_per_patch == 1 < found.groups[0].edits_per_patch
    references = [s.result.reference["composition"].value for s in found.counted]
    assert found.reference["composition"].mean.value == pytest.approx(np.mean(references))


def test_on_a_good_start_table_the_projection_arm_is_the_projection_and_nothing_misleads():
    found = start_trial("constant", "projection", scenario="blind-damaged", problems=3)
    untouched = [s for s in found.sessions if s.who == "constant"]
    assert any(was_misleading(s.result, in_format_1=False) for s in untouched)
    assert not any(s.result.misleading_alignment for s in found.sessions)
    for audited in found.sessions:
        if audited.who == "projection":
            assert (audited.evaluations, audited.result.metrics) == (1, audited.result.projection)
            assert replay(audited.path).audited
    assert "overruled" not in str(found.notes)


def test_a_flag_that_the_last_release_stored_still_replays():
    found = start_trial("constant", scenario="blind-damaged", problems=3)
    path = Path(next(s.path for s in found.sessions if was_misleading(s.result, in_format_1=False)))
    *lines, last = path.read_text().splitlines()
    stored = json.loads(last)
    stored["result"]["misleading_alignment"] = True
    Path("released.jsonl").write_text("\n".join([*lines, json.dumps(stored)]) + "\n")
    assert replay("released.jsonl").audited
    assert compare("released.jsonl").groups[0].misleading == 0


def test_each_command_is_short_and_ends_with_the_next(cli, monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")
    flags = "--seeds 3 --budget 4 --scenario blind --jobs 1"
    for command in (f"study {flags} --out", "compare", "audit --jobs 1"):
        lines = cli(command, "my trial").out.splitlines()
        assert len(lines) <= 50 and lines[1].startswith("Composition: ")
        assert lines[-1].endswith("repair-console export 'my trial' --to comparison.html")
        assert "Reference D1" in cli(command, "my trial", "--details").out


def test_the_papers_plan_has_its_budgets_and_runs_at_a_small_one(cli, server):
    example = ROOT / "docs/examples/paper.toml"
    arms = read_plan(example, LlmSettings(server.url, "scripted")).arms
    assert {arm.budget for arm in arms if arm.name != "tree"} == {2500}
    small = re.sub(r"budget = \d+", "budget = 2", example.read_text())
    Path("small.toml").write_text(small.replace("problems = 5", "problems = 2"))
    found = cli(f"study --plan small.toml --out trial --jobs 1 {server.flags} --json").json
    assert [group["who"] for group in found["groups"]] == [arm.name for arm in arms]


def test_a_trial_of_one_problem_compares_its_tables_and_says_so(cli):
    printed = flowing(cli("study --out trial --seeds 1 --editors projection --jobs 1").out)
    assert "Composition: start table priced less like the benchmark than projection." in printed
    assert "This compares tables, not editors" in printed


def test_a_winner_needs_a_corrected_p_value_and_not_only_an_interval():
    found = start_trial("constant", "projection", problems=3)
    (pair,) = found.group_pairs
    assert pair.differences["composition"].low > 0
    for p_value, words in ((0.049, "constant priced less like"), (0.051, "there is no winner")):
        doubted = replace(pair, p_values={"composition": p_value, "gap": 1.0})
        assert words in answer(replace(found, group_pairs=[doubted]))[0].text


def test_without_a_baseline_the_answer_names_the_best_arm_first():
    found = start_trial("constant", "projection", problems=3)
    (pair,) = found.group_pairs  # Its first arm has the higher composition, and the lower gap.
    sure = {"composition": 0.001, "gap": 0.001}
    ranked = (("poor", "fair"), ("poor", "best"), ("fair", "best"))
    pairs = [replace(pair, first=worse, second=better, p_values=sure) for worse, better in ranked]
    likeness, revenue = (block.text for block in answer(replace(found, group_pairs=pairs))[:2])
    assert likeness.startswith(
        "Composition: best priced more like the benchmark than poor and fair;"
    )
    assert revenue.endswith("best earned more than poor and fair; fair earned more than poor.")
