"""Trials, seats and comparisons, at the usual size and at ten times it."""

import asyncio
import json
import socket
import subprocess
import sys
import time
from contextlib import AsyncExitStack
from functools import partial
from pathlib import Path
from statistics import median

from repair_console.sessions.api import Seat, audit_study, compare, export, run_plan
from support.agents import agent, call, serving

from .commands import SEARCHES, command
from .harness import duration, heading, hotel, report, seconds

EMPTY_TOOL = """
import sys
from mcp.server import MCPServer
server = MCPServer("empty", log_level="ERROR")
@server.tool()
async def apply(patch: str) -> None:
    pass
server.run("streamable-http", port=int(sys.argv[1]), json_response=True, stateless_http=True)
"""
ARMS = """
[[arms]]
editor = "tree"
[[arms]]
editor = "surface"
[[arms]]
editor = "projection"
[[arms]]
name = "people"
seats = {seats}
"""


def plan(name, problems, seats, budget=8, scenario="blind"):
    Path(f"{name}.toml").write_text(
        f"scenario='{scenario}'\nproblems={problems}\nbudget={budget}\n{ARMS.format(seats=seats)}"
    )
    return f"{name}.toml"


def jobs():
    heading("Trials, two jobs against one")
    for kind, editors in (("default", ""), ("without-mend", SEARCHES)):
        times = {"1": [], "2": []}
        for number, count in enumerate("1212"):
            words = f"study {editors} --seeds 10 --jobs {count} --out {kind}-{number}"
            times[count].append(seconds(partial(command, words), 1))
        one, two = map(min, times.values())
        report(
            f"10 seeds, {kind}", f"{duration(two)} against {duration(one)}", one / two, least=1.7
        )


def patch(number):
    return f"time {number % 10} occ {number // 10 % 10} market {number // 100} -1"


async def calls(seats, count):
    """The median seconds that a call takes, and the seconds that all take."""
    times = []

    async def play(client):
        for number in range(count):
            began = time.perf_counter()
            await call(client, "apply", patch=patch(number))
            times.append(time.perf_counter() - began)

    async with AsyncExitStack() as stack:
        clients = [await stack.enter_async_context(agent(seat)) for seat in seats]
        await asyncio.gather(*(call(client, "apply", patch="+1") for client in clients))
        began = time.perf_counter()
        await asyncio.gather(*map(play, clients))
        return median(times), time.perf_counter() - began


def agents():
    heading("`apply` over MCP, against an empty tool on the same SDK")
    with socket.socket() as free:
        free.bind(("127.0.0.1", 0))
        port = free.getsockname()[1]
    with subprocess.Popen([sys.executable, "-c", EMPTY_TOOL, str(port)]) as empty:
        try:
            for seats, count, size in (
                (1, 7, ""),
                (1, 200, ""),
                (50, 20, ""),
                (1, 200, "10× days"),
                (1, 200, "10× cells"),
            ):
                file = plan("served", 1, seats, 300, hotel(size) if size else "blind")
                run_plan(file, folder := f"served-{seats}-{count}-{size}")
                bare = [{"url": f"http://127.0.0.1:{port}/mcp", "token": "none"}] * seats
                with serving(folder, launch=subprocess.Popen) as server:
                    ours, theirs = (
                        asyncio.run(calls(s, count)) for s in (server.seats.values(), bare)
                    )
                which = seats > 1
                detail = f"{duration(ours[which])} against {duration(theirs[which])}"
                report(
                    f"{seats} at once, {count} calls each {size}",
                    detail,
                    ours[which] / theirs[which],
                    most=None if size else 2,
                )
        finally:
            empty.terminate()


def play_seats(folder, seats):
    for name in seats:
        with Seat(folder, name) as seat:
            while session := seat.session():
                for number in range(8):
                    session.apply(patch(number * 7 + len(name)))
                seat.hand_in()


def sizes():
    heading("A trial of 10 problems and 5 players, and ten times each: against the usual size")
    usual = {}
    for size, problems, seats in (
        ("usual", 10, 2),
        ("10× problems", 100, 2),
        ("10× players", 10, 47),
    ):
        file, ours, theirs = (
            plan("trial", problems, seats),
            f"py-{problems}-{seats}",
            f"cli-{problems}-{seats}",
        )
        python = {"study": seconds(partial(run_plan, file, ours), 1)}
        whole = {"study": seconds(partial(command, f"study --plan {file} --out {theirs}"), 1)}
        for folder in (ours, theirs):
            play_seats(
                folder, json.loads(command(f"study --plan {file} --out {folder} --json"))["seats"]
            )
        for name, work, words in (
            ("audit", audit_study, "audit"),
            ("compare", compare, "compare"),
            ("report", lambda f: export(f, f"{f}.html"), "export --force --to out.html"),
            ("figures", lambda f: export(f, f"{f}.svg"), "export --force --to out.svg"),
            (
                "episodes",
                lambda f: export(f, f"{f}.csv", episodes=True),
                "export --force --episodes --to out.csv",
            ),
        ):
            python[name] = seconds(partial(work, ours), 1)
            whole[name] = seconds(partial(command, words, theirs), 1)
        usual = usual or whole
        for name, took in whole.items():
            detail = f"command {duration(took)}, Python {duration(python[name])}"
            report(f"{name}, {size}", detail, took / usual[name])


def main():
    jobs()
    agents()
    sizes()
