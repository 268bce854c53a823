import asyncio
import json
import re
import signal
from pathlib import Path

import httpx2
import pytest
from mcp import Client, StdioServerParameters

from repair_console.sessions.api import Session
from support.agents import agent, call, serving
from support.models import rewrite
from support.terminal import PROGRAM

pytestmark = pytest.mark.usefixtures("small_samples")

PING = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": "show"}}


@pytest.fixture
def study(cli):
    def make(seats='["alpha", "beta é"]', budget=3):
        arms = f'[[arms]]\nname = "placebo"\nseats = {seats}'
        Path("plan.toml").write_text(f"seeds = [864209753, 975318642]\nbudget = {budget}\n{arms}")
        assert cli("study --plan plan.toml --out hidden-folder").status == 0
        return "hidden-folder"

    return make


@pytest.mark.parametrize("mode", ["auto", "legacy"])
async def test_a_seat_plays_each_problem_and_learns_nothing_forbidden(study, mode):
    said = []

    async def refused(tool, words, **arguments):
        result = await client.call_tool(tool, arguments)
        said.append(result)
        assert result.is_error and words in result.content[0].text

    with serving(folder := study()) as server:
        async with agent(server.seats["alpha"], mode=mode) as client:
            said.append(tools := (await client.list_tools()).tools)
            assert [tool.name for tool in tools] == ["show", "apply", "next"]
            said.append(shown := await client.call_tool("show"))
            assert shown.content[0].text.startswith("Problem 1 of 2. Repair")
            await refused("apply", "use a whole number", patch="+9")
            await refused("apply", "not on the ladder", patch={"edits": [{"price": 1}]})
            await refused("apply", "a patch is text", patch=[1])
            await refused("apply", "is empty")
            await refused("apply", "true or false", patch="-1", if_better="no")
            await refused("apply", "not the problem in hand", patch="-1", problem=2)
            await refused("show", "no argument", seat="x")
            await refused("audit", "no tool")
            said.append(await call(client, "apply", patch="-2"))
            said.append(
                await call(client, "apply", patch={"edits": [{"price": 220}]}, if_better=True)
            )
            assert [(s["kept"], s["budget_left"]) for s in said[-2:]] == [(True, 2), (False, 1)]
            await call(client, "apply", patch="market 0 -1")
            await refused("apply", "next problem", patch="+1")
            for _ in range(2):  # as after a lost answer
                said.append(second := await call(client, "next", problem=1))
                assert (second["problem"], second["budget_left"], second["history"]) == (2, 3, [])
            assert await call(client, "next") == await call(client, "next") == {"done": True}
            await refused("apply", "handed in", patch="-1")
        async with agent(server.seats["beta é"], mode=mode) as client:
            (path,) = Path(folder).glob("problem-2/placebo+beta-e-*.jsonl")
            with Session(path):
                await refused("show", "open in another program")
            path.write_text("{}")
            await refused("show", "damaged")
        server.send_signal(signal.SIGINT)
        server.wait(30)
        log = server.stderr.read()
    forbidden = (
        r"864209753|975318642|hidden-folder|jsonl|alpha|beta|placebo|revpar|\bpace|bid-price"
    )
    assert not re.findall(forbidden, (str(said) + log).lower())
    assert "Traceback" not in log


def test_wrong_tokens_hosts_origins_and_sizes_are_refused(study):
    with serving(study()) as server, httpx2.Client(trust_env=False) as http:
        ours, other = server.seats.values()
        assert ours["url"].startswith("http://127.0.0.1:") and ours["token"] != other["token"]

        def post(token=ours["token"], url=ours["url"], content=None, **headers):
            headers |= {"Accept": "application/json, text/event-stream"}
            headers |= {"Content-Type": "application/json"}
            headers |= {"Authorization": f"Bearer {token}"} if token else {}
            return http.post(url, content=content or json.dumps(PING), headers=headers)

        assert "Problem 1 of 2" in post().text
        wrong = [post(None), post("x"), post(other["token"]), post(url=ours["url"] + "x")]
        assert {(response.status_code, response.text) for response in wrong} == {
            (401, "Wrong token.")
        }
        assert post(Host="rebound.example").status_code == 421
        assert post(Origin="http://page.example").status_code == 403
        assert post(Origin="http://127.0.0.1:1").status_code == 403
        assert post(content=b" " * 1_100_000).status_code == 413
        assert post(content=iter([b" " * 550_000] * 2)).status_code == 413
        assert post(content="{").status_code == 400
        assert post().status_code == 200


async def test_50_seats_at_once_lose_nothing_even_to_a_kill(cli, study):
    async def play(number, seat):
        async with agent(seat) as client:
            for step in range(2):
                patch = f"time {number % 10} occ {number // 10} market {step} -1"
                done = await call(client, "apply", patch=patch)
            return done["evaluations"], done["mismatch"]

    folder = study(seats=50, budget=4)
    with serving(folder) as server:
        await asyncio.gather(*(play(*pair) for pair in enumerate(server.seats.values())))
        server.kill()
    with serving(folder) as again:
        assert again.seats == server.seats
        answers = await asyncio.gather(*(play(*pair) for pair in enumerate(again.seats.values())))
        assert "Unfinished" in (await asyncio.to_thread(cli, f"audit {folder}")).out
        async with agent(again.seats["placebo 1"]) as client:
            assert "closed for its audit" in (await client.call_tool("next")).content[0].text
    for number, answer in enumerate(answers):
        first = f"{folder}/problem-{number % 2 + 1}/placebo+placebo-{number + 1}.jsonl"
        state = Session(first, write=False).state
        assert (state.evaluations, state.archive.candidates[4].mismatch) == answer
        assert state.archive.table(4)[number % 10, number // 10].tolist() == [1, 1, 3]
    assert cli(f"replay {folder}/problem-1").out.count(": ok") == 50
    assert cli(f"serve {folder}").refused(1, "closed")


async def test_an_agent_is_held_to_max_edits_and_to_a_clock_that_a_restart_does_not_reset(cli):
    async def refusal(client, patch):
        return (await client.call_tool("apply", {"patch": patch})).content[0].text

    Path("plan.toml").write_text("problems = 2\nminutes = 9\nmax_edits = 1\n[[arms]]\nseats = 1")
    cli("study --plan plan.toml --out t")
    with serving("t") as server:
        async with agent(server.seats["seats 1"]) as client:
            assert "max_edits allows 1" in await refusal(client, "time 0 -1; time 1 -1")
            await call(client, "apply", patch="-1")
    path = Path("t/problem-1/seats+seats-1.jsonl")
    rewrite(path, 2, lambda seated: seated.update(time=seated["time"] - 9 * 60))
    with serving("t") as server:
        async with agent(server.seats["seats 1"]) as client:
            assert "time for this problem is up" in await refusal(client, "-1")
            assert (await call(client, "next"))["seconds_left"] > 8 * 60
            await call(client, "apply", patch="-1")


async def test_one_session_or_seat_is_offered_over_stdio(cli, study):
    cli("new a.jsonl --budget 2")
    for words, tools in (("a.jsonl --as desk", 2), (f"{study()} --seat alpha", 3)):
        command = StdioServerParameters(command=PROGRAM, args=["serve", "--stdio", *words.split()])
        async with Client(command) as client:
            assert len((await client.list_tools()).tools) == tools
            assert (await call(client, "apply", patch="-1"))["evaluations"] == 1
            assert "jsonl" not in str(await client.call_tool("show"))
    assert cli("show a.jsonl --json").json["authors"] == ["desk (outside agent)"]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("nowhere", "holds no trial"),
        ("plan.toml", "--stdio"),
        ("hidden-folder --stdio", "--seat NAME"),
        ("hidden-folder --stdio --seat alfa", "Did you mean alpha"),
        ("hidden-folder --port 70000", "--port must be"),
    ],
)
def test_bad_arguments_are_refused(cli, study, words, message):
    study()
    assert cli(f"serve {words}").refused(2, message)
