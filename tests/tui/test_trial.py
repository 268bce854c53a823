"""A trial from its plan to its report, and the seat that a person takes in it."""

import csv
import json
from pathlib import Path
from xml.etree import ElementTree

import pytest

from repair_console.sessions.api import audit_study
from support.agents import agent, call, serving
from support.console import console
from support.models import events
from support.server import patch_json, varied
from support.terminal import loaded_program

pytestmark = pytest.mark.usefixtures("small_samples")

PEOPLE = '[[arms]]\nname = "people"\nseats = ["desk"]\n'


def start(cli, arms):
    Path("plan.toml").write_text(f'scenario = "blind"\nproblems = 2\nbudget = 4\n{arms}')
    printed = cli("study --plan plan.toml --out trial")
    assert printed.status == 0, printed.err
    return printed.out


async def test_a_whole_trial(cli, server):
    scripts = {
        "varied": varied,
        "steady": lambda _: patch_json(shift=3),
        "failing": lambda _: "No.",
    }
    server.default = lambda request: scripts[request.body["model"]](request)
    models = "".join(
        f'[[arms]]\nname="<{name}>"\neditor="llm"\nbase_url="{server.url}"\nmodel="{name}"\n'
        for name in scripts
    )
    agents = '[[arms]]\nname = "agents"\nseats = ["one"]\n[[arms]]\neditor = "mend"\n'
    printed = start(cli, models + PEOPLE + agents)
    assert "Nothing is audited yet" in printed and "Models differ" in printed

    with serving("trial") as served:
        async with console("trial", seat="Desk") as person:
            await person.press("enter")
            for heading in ("practice", "problem 1 of 2", "problem 2 of 2"):
                await person.until(lambda h=heading: f"desk · {h} · 0/" in person.text())
                await person.press("w", "-", "enter")
                await person.patch("market weak -1")
                await person.press("N")
                await person.pilot.press("enter")
            await person.until(lambda: person.app.farewell)
            assert "Thank you" in person.app.farewell
        async with agent(served.seats["one"]) as client:
            shown = await call(client, "show")
            while not shown["done"]:
                places = ("time", "occupancy", "market")
                edits = [
                    {axis: region[axis] for axis in places} | {"shift": -round(region["gap"])}
                    for region in shown["regions"]
                    if round(region["gap"] or 0)
                ]
                await call(client, "apply", patch={"edits": edits})
                shown = await call(client, "next")
    assert not [path for path in Path("trial").rglob("*.jsonl") if '"lock"' in path.read_text()]

    assert "12 sessions" in cli("audit trial").out
    found = cli("compare trial --baseline mend --json").json
    groups = {group["who"]: group for group in found["groups"]}
    assert list(groups) == ["<varied>", "<steady>", "<failing>", "people", "agents", "mend"]
    assert [group["failed"] for group in groups.values()] == [0, 0, 2, 0, 0, 0]
    assert (groups["people"]["evaluations"], groups["agents"]["evaluations"]) == (2, 1)
    distance = {who: g["metrics"]["composition"]["mean"]["value"] for who, g in groups.items()}
    assert distance["mend"] < distance["agents"] < distance["<failing>"]
    assert [(p["second"], p["count"]) for p in found["group_pairs"]] == [("mend", 2)] * 5
    beginnings = [note.partition(" ")[0] for note in found["notes"]]
    assert beginnings == ["An", "Failed", "Seats", "Models"]
    assert cli("replay trial").out.count(": ok") == 12

    for to in ("report.html", "all.svg", "quality.svg --figure quality", "steps.csv --steps"):
        assert cli(f"export trial --to {to}").status == 0
    assert "<failing>" not in (page := Path("report.html").read_text())
    assert "&lt;failing&gt;" in page and "Measured after the lock" in page
    for name, panels in (("all", 7), ("quality", 2)):
        parts = list(ElementTree.parse(f"{name}.svg").iter())
        assert sum(part.get("font-size") == "15" for part in parts) == panels
        assert "<failing>" in [part.text for part in parts]
    steps = list(csv.DictReader(Path("steps.csv").read_text("utf-8-sig").splitlines()))
    watched = [row for row in steps if row["who"] == "llm" and row["mismatch"]]
    assert {row["kept"] for row in watched} == {"True", "False"}
    for row in watched:
        assert row["kept"] == str(float(row["mismatch"]) < float(row["mismatch_before"]))


async def test_a_seat_has_no_audit_export_editor_or_other_file(cli):
    start(cli, PEOPLE)
    seeds = json.loads(Path("trial/secrets.json").read_text())["seeds"]
    async with console("trial", seat="desk", size=(160, 48)) as person:
        await person.press("enter", "N", "enter")
        for key in "sAXEnRfctkvax":
            await person.press(key, "space")
            assert person.screen_name == "SeatScreen"
        for action in ("audit", "export", "step", "sessions", "editor", "replay", "changes"):
            assert not await person.app.screen.run_action(action)
        offered = {command.title for command in person.app.get_system_commands(person.app.screen)}
        assert "Next" in offered and not offered & {
            "Audit",
            "Export",
            "Step",
            "Sessions",
            "Traffic",
        }
        await person.press("?")
        assert not [w for w in ("Audit", "jsonl", *map(str, seeds)) if w in person.text()]
        await person.press("escape")
        for shift in ("-1", "+1", "-2", "+1", "+1"):
            await person.patch(shift)
        assert "budget of 4 evaluations is spent" in person.text()
    kinds = [event["event"] for event in events("trial/problem-1/people+desk.jsonl")]
    assert kinds == ["session", "seat", *["proposal"] * 4]


async def test_a_person_comes_back_to_their_problem_and_leaves_when_the_study_closes(cli):
    start(cli, PEOPLE)
    async with console("trial", seat="desk") as person:
        await person.press("enter", "N", "escape")
        assert "practice" in person.text()
        await person.press("N", "enter")
        await person.patch("-1")
    async with console("trial", seat="desk") as person:
        assert "problem 1 of 2 · 1/4" in person.text()
        Path("trial/closed").touch()
        await person.until(lambda: person.app.farewell)
        assert "closed for its audit" in person.app.farewell
    found = audit_study("trial")
    assert [audited.status for audited in found.sessions] == ["unfinished", "unplayed"]
    assert found.sessions[0].conditions["player"] == "a person"


def test_keys_in_a_burst_reach_nothing_but_the_seat(cli):
    start(cli, PEOPLE)
    with loaded_program("open", "trial", "--seat", "desk") as terminal:
        terminal.expect("Your task")
        terminal.send("AXnERcs\r")
        terminal.expect("0/3")
        terminal.send("AXnERsN\rAXnERs")
        terminal.expect("problem 1 of 2")
        terminal.send("w-\r")
        terminal.expect("1/4")
        terminal.send("q")
        assert terminal.wait() == 0
        assert "open trial --seat desk" in terminal.text() and b"jsonl" not in terminal.raw
    kinds = [event["event"] for event in events("trial/problem-1/people+desk.jsonl")]
    assert kinds == ["session", "seat", "proposal"]
