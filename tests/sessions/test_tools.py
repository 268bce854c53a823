"""What the MCP tools say and accept, through the SDK's client in this process."""

import json
import re
from contextlib import asynccontextmanager
from pathlib import Path

import pytest
from mcp import Client

from repair_console.editors.instructions import AUDIT, GOAL, SELECTION, patch_cost, time_limit
from repair_console.sessions.api import Seat, Setup, new_session, run_plan
from repair_console.sessions.serve.tools import Player, tool_server
from support.agents import call

pytestmark = pytest.mark.usefixtures("small_samples")

LARGE = (
    f"[hotel]\nrooms=300\ndays=60\nprices={list(range(100, 340, 10))}\n[table]\n"
    "time_bands=30\noccupancy_bands=50\n[regions]\ntime=10\noccupancy=10"
)


@asynccontextmanager
async def client_of(seat_or_session):
    player = Player(seat_or_session, "agent")
    with seat_or_session:
        async with Client(tool_server(lambda _: player)) as client:
            yield client


def seat(keys=""):
    arm = '[[arms]]\nname = "agents"\nseats = ["one"]'
    Path("plan.toml").write_text(f"problems = 1\nbudget = 5\n{keys}\n{arm}")
    run_plan("plan.toml", "trial", jobs=1)
    return Seat("trial", "one")


@pytest.mark.parametrize("scenario", ["blind", "large.toml"])
async def test_text_and_data_carry_the_same_evidence(scenario):
    Path("large.toml").write_text(LARGE)
    async with client_of(new_session("a.jsonl", Setup(scenario, 1, 5))) as client:
        results = [await client.call_tool("show")]
        for market in range(3):
            results.append(await client.call_tool("apply", {"patch": f"market #{market} -1"}))
        results.append(await client.call_tool("show"))
    for result in results:
        text, data = result.content[0].text, result.structured_content
        assert text == data.get("prompt", data.get("report"))
        assert len(json.dumps(data)) <= 2 * len(text)
    assert len(data["regions"]) == len(re.findall(r"^R\d+ ", text, re.MULTILINE))
    assert (data["table"] is None) == ("summarised in blocks" in text)
    for region in data["regions"]:
        assert f"|{region['part']:.3f}|" in text
        assert region["gap"] is None or f"|{region['gap']:+.1f}|" in text


async def test_show_tells_an_agent_all_that_a_person_is_told_and_which_tools_to_call():
    async with client_of(seat('minutes = 10\nmax_edits = 2\ndebrief = "Well done."')) as client:
        shown = await call(client, "show")
        last = await client.call_tool("next")
    text = shown["prompt"]
    for words in (GOAL, SELECTION, AUDIT, patch_cost(2), time_limit(10), "`apply`", "`next`"):
        assert words in text
    assert "Reply with" not in text and "patch as JSON" not in text and "sensible" not in text
    assert f"Seconds left: {shown['seconds_left']}." in text
    assert last.content[0].text.endswith("Well done.")
    assert last.structured_content == {"done": True, "debrief": "Well done."}


async def test_after_a_discard_the_report_says_whose_it_is():
    async with client_of(seat()) as client:
        kept = await call(client, "apply", patch="-2")
        discarded = await call(client, "apply", patch="=220", if_better=True)
        shown = await call(client, "show")
    assert "Report on your current table" in kept["report"]
    assert "Discarded: mismatch rose from" in discarded["report"]
    assert "Your table is unchanged" in discarded["report"]
    assert "Report on the discarded table" in discarded["report"]
    assert f"your current table: mismatch {kept['mismatch']:.3f}" in shown["prompt"]


@pytest.mark.parametrize(
    ("arguments", "kept"),
    [
        ({"problem": "1", "if_better": "true"}, False),
        ({"problem": 1.0, "if_better": "False"}, True),
        ({"problem": None, "if_better": None}, True),
        ({"problem": "null", "if_better": ""}, True),
    ],
)
@pytest.mark.parametrize("as_text", [False, True])
async def test_arguments_are_read_as_clients_really_send_them(arguments, kept, as_text):
    edit = {"time": ["0", 9.0], "occupancy": None, "price": "220", "shift": None}
    patch = {"rationale": None, "edits": [edit]}
    async with client_of(seat("seed = 1")) as client:
        await call(client, "apply", patch="-2")
        patch = json.dumps(patch) if as_text else patch
        assert (await call(client, "apply", patch=patch, **arguments))["kept"] is kept
        assert await call(client, "next", problem=arguments["problem"]) == {"done": True}


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ({"patch": {"edits": [{"time": "1-3", "shift": 1}]}}, "two meanings"),
        ({"patch": "-1", "problem": 1.5}, "a whole number"),
        ({"patch": "-1", "if_better": "perhaps"}, "true or false"),
    ],
)
async def test_an_argument_in_doubt_is_refused_for_free(arguments, words):
    async with client_of(seat()) as client:
        result = await client.call_tool("apply", arguments)
        assert result.is_error and words in result.content[0].text
        assert (await call(client, "show"))["evaluations"] == 0
