import json
import re
from pathlib import Path

import pytest

from repair_console.editors.instructions import AUDIT, GOAL, SELECTION, patch_cost
from repair_console.editors.llm.evidence import mismatch_change
from repair_console.editors.llm.prompt import build_prompt
from repair_console.editors.llm.tokens import estimate_tokens
from repair_console.sessions.api import LlmSettings, Setup, new_session, run, step
from repair_console.tui.settings import settings_path
from support.models import GRIDS, ROOT, events
from support.server import patch_json, varied

WHY = (
    "Follow the benchmark's mean level in each region, rising with occupancy and falling with time."
)


def diagonal(axes, slope):
    """No two rows alike, which is the dearest table to print."""
    rows = [
        {
            "occupancy": [o, o],
            "market": [m, m],
            "levels": [(slope * o + t + m) % axes.levels for t in range(axes.time_bands)],
        }
        for m in range(len(axes.markets))
        for o in range(axes.occupancy_bands)
    ]
    return {"rationale": WHY, "edits": rows}


def test_the_whole_prompt(server, snapshot):
    with new_session("a.jsonl", Setup(seed=7, budget=4, keep="time 9 occ 9 market 2")) as session:
        first = diagonal(session.axes, 1)
        first["edits"] += [{"time": [9, 9], "occupancy": [9, 9], "market": [2, 2], "price": 160}]
        worse = {"rationale": "Dearer when weak.", "edits": [{"market": [0, 0], "price": 220}]}
        server.script = [json.dumps(first), json.dumps(worse), '{"edits": [{"price": 150}]}']
        run(session, "llm", llm=LlmSettings(server.url, "scripted", restarts=1))
    assert server.requests[3].prompt == snapshot


LONG_LADDER = f"[hotel]\nrooms=226\ndays=90\nprices={list(range(70, 210, 10))}\n"


@pytest.mark.parametrize("scenario", ["paper", "long.toml"])
def test_the_dearest_usual_prompt_stays_under_2500_tokens(scenario):
    Path("long.toml").write_text(LONG_LADDER)
    with new_session("a.jsonl", Setup(scenario, seed=1, budget=100)) as session:
        for slope in range(1, 6):
            session.apply(diagonal(session.axes, slope))
        assert estimate_tokens(build_prompt(session.view(), 0)) <= 2410


def test_with_300_regions_all_of_the_mismatch_is_accounted_for():
    Path("large.toml").write_text(
        f"[hotel]\nrooms=300\ndays=60\nprices={list(range(100, 340, 10))}\n[table]\n"
        "time_bands=60\noccupancy_bands=100\n[regions]\ntime=10\noccupancy=10"
    )
    with new_session("a.jsonl", Setup("large.toml", seed=1, budget=12)) as session:
        run(session, "surface")
        prompt = build_prompt(view := session.view())
    assert "summarised in blocks" in prompt and "pooled" in prompt and "300 rooms" in prompt
    parts = [float(part) for part in re.findall(r"^[^|\n]*\|(\d\.\d+)", prompt, re.MULTILINE)]
    assert sum(parts) == pytest.approx(view.current.report.mismatch, abs=0.01)
    assert estimate_tokens(prompt) < 2800


def test_the_bands_and_the_rules_are_in_the_hotels_words():
    setup = Setup(GRIDS / "city.toml", start=GRIDS / "city.csv", max_changes=3, max_shift=2)
    with new_session("a.jsonl", setup) as session:
        session.apply("time 0 market #0 +1")
        prompt, axes = build_prompt(session.view()), session.axes
    assert f"0={axes.days_words((0, 0))} 1=" in prompt
    assert f"1={axes.occupancy_words((1, 1))} 2=" in prompt
    assert "at most 3 changes" in prompt and "within 2 of its level" in prompt
    assert "so far: 1: time 0 occ" in prompt


def test_it_says_truly_whether_a_worse_patch_is_kept(cli, session, server):
    llm = LlmSettings(server.url, "scripted", restarts=1)
    assert "kept even if the mismatch rises" in cli(f"show --prompt {session.path}").out
    step(session, "llm", llm=llm)
    assert "An operator decides" in server.requests[0].prompt
    run(session, "llm", llm=llm)
    assert "kept only if the mismatch falls" in server.requests[1].prompt


def test_a_model_is_told_what_a_person_is_and_held_to_the_same_limit_on_edits(cli, server):
    arm = f'[[arms]]\neditor = "llm"\nbase_url = "{server.url}"\nmodel = "scripted"'
    Path("plan.toml").write_text(f"problems = 1\nbudget = 1\nmax_edits = 1\n{arm}")
    server.script = [varied, patch_json()]
    assert cli("study --plan plan.toml --out trial --jobs 1").status == 0
    first, second = (request.prompt for request in server.requests)
    assert all(text in first for text in (GOAL, SELECTION, AUDIT, patch_cost(1)))
    assert "Refused: the patch has 3 edits" in second


@pytest.mark.parametrize(
    ("before", "after", "words"),
    [
        (0.072, 0.089, "rose from 0.072 to 0.089"),
        (0.089, 0.072, "fell from 0.089 to 0.072"),
        (0.0721, 0.0722, "rose by less than 0.001, to 0.072"),
        (0.072, 0.072, "stayed at 0.072"),
    ],
)
def test_a_change_in_mismatch_is_said_in_words(before, after, words):
    assert mismatch_change(before, after) == f"mismatch {words}"


def test_a_reply_with_a_label_for_a_range_is_refused_and_told_why(ask, server):
    server.script = [patch_json(time="1-3")]
    assert ask().json["refusals"] == 1
    assert 'time "1-3" has two meanings' in server.requests[1].prompt
    assert "write [9, 9]. For those band numbers, write [1, 3]." in server.requests[1].prompt


def test_a_template_may_do_long_sums(ask, server):
    Path("mine.txt").write_text("{{ 2 ** 70 }} {{ form }}")
    assert ask("--prompt mine.txt").status == 0
    assert server.requests[0].prompt.startswith(str(2**70))


def test_a_template_gets_the_view_as_plain_data(ask, cli, server):
    Path("mine.txt").write_text("{{ view.axes.rooms }} rooms\n{{ view | tojson }}\n{{ form }}")
    assert ask("--prompt mine.txt", budget=2).status == 0
    prompt = server.requests[1].prompt
    view = json.loads(prompt.splitlines()[1])
    assert len(view["regions"]) == 12 and view["history"][0]["patch"]["rationale"] == "cheaper"
    assert not re.search("918273645|revpar|pace|seed|a.jsonl|paper", prompt)
    assert cli("show a.jsonl --prompt mine.txt").out.startswith(prompt.splitlines()[0])


def test_a_template_in_the_settings_file_is_found_beside_it(ask, server):
    settings_path().parent.mkdir(parents=True)
    settings_path().write_text('[llm]\nprompt = "mine.txt"\ntemperature = 1')
    settings_path().with_name("mine.txt").write_bytes(b"\xef\xbb\xbfMine\r\n{{ closing }}")
    assert ask().status == 0
    assert server.requests[0].prompt.startswith("Mine\nA patch")
    assert events("a.jsonl")[1]["settings"]["temperature"] == 1


@pytest.mark.parametrize(
    ("template", "words"),
    [
        ("{{ seed }}", "no variable seed"),
        ("{{ reprot }}", "Did you mean report"),
        ("{{ view.seed }}", "no attribute 'seed'"),
        ("\n{% if %}", "line 2"),
        (" ", "empty"),
        ("{{ '' }}", "no text"),
        ("{% include 'a.jsonl' %}", "other files"),
        ("{{ task.__class__.__mro__ }}", "unsafe"),
        ("{{ cycler.__init__.__globals__ }}", "unsafe"),
        ("{{ view.clear() }}", "unsafe"),
        ("{% for a in range(99999) %}{{ task }}{% endfor %}", "200,000 characters"),
    ],
)
def test_a_bad_template_is_refused_before_any_call(ask, server, template, words):
    Path("bad.txt").write_text(template)
    assert ask("--prompt bad.txt").refused(2, "template", words)
    assert not server.requests


def test_the_manuals_template_works(cli, session):
    printed = cli(f"show {session.path} --prompt {ROOT / 'docs/examples/prompt.txt'}")
    assert "time [0, 4], occupancy [0, 4], market [0, 0]: You charge 160 too often" in printed.out
