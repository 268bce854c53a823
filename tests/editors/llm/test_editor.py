import os
import random
import re
import threading
import time
from pathlib import Path

import pytest

from repair_console.sessions.api import LlmSettings, step
from support.forks import Forked
from support.models import events
from support.server import patch_json, varied
from support.terminal import PROGRAM

pytestmark = pytest.mark.usefixtures("small_samples")

REAL_URL, REAL_MODEL = os.environ.get("TEST_LLM_URL"), os.environ.get("TEST_LLM_MODEL", "any")


def test_the_prompt_is_that_of_show_and_tells_what_came_of_each_patch(ask, cli, server):
    cli("new empty.jsonl --seed 918273645 --budget 3")
    shown = cli("show empty.jsonl --prompt")
    server.script = [patch_json(shift=-3), patch_json(market=(1, 1), shift=3)]
    printed = ask(budget=3)
    assert "at most 7 calls" in printed.err
    first, _, third = (request.prompt for request in server.requests)
    assert first.rpartition("\n")[0] == shown.out.strip().rpartition("\n")[0]
    assert '"lower early prices" time 0-4 occ 0-9 market 0 -3. Kept' in third
    assert re.search(
        r"market 1 \+3. Discarded: mismatch rose from .*; R1 mean level 3.0 to 6.0", third
    )
    assert "0-9: 0 0 0 0 0 3 3 3 3 3" in third
    assert events("a.jsonl")[2]["exchange"]["prompt"] == first


def test_no_request_holds_anything_hidden(ask, server):
    ask(budget=6, restarts=2)
    sent = str([request.body for request in server.requests]).lower()
    words = "918273645 revpar earn pace myopic floor target rival appeal sensitivity 4.91 6.11"
    assert not [word for word in words.split() if re.search(rf"\b{re.escape(word)}", sent)]


def test_restarts_differ_run_at_once_and_end_alike_in_any_order(ask, cli, server):
    def jittered(request):
        time.sleep(random.random() / 30)
        return varied(request)

    together = threading.Barrier(4, timeout=30)
    server.script = [lambda request: (together.wait(), varied(request))[1]] * 4
    server.default = jittered
    concurrent = ask("--audit", budget=16, restarts=4).json
    assert len({request.prompt for request in server.requests[:4]}) == server.most_at_once == 4
    Path("a.jsonl").unlink()
    server.most_at_once = 0
    serial = ask("--audit --concurrency 1", budget=16, restarts=4).json
    assert server.most_at_once == 1
    assert (serial["table"], serial["metrics"]) == (concurrent["table"], concurrent["metrics"])
    assert cli("replay a.jsonl").status == 0
    assert len(server.requests) == 32


def test_a_restart_that_repeats_itself_ends_early(ask, server):
    server.default = patch_json(shift=3)
    result = ask(budget=100).json
    assert (result["stopped"], result["calls"]) == ("finished", 5)


def test_an_operator_may_keep_stepping_a_model_that_was_refused(session, server):
    server.script = ["no"] * 5
    steps = [step(session, "llm", llm=LlmSettings(server.url, "scripted")) for _ in range(6)]
    assert [bool(taken.candidate) for taken in steps] == [False] * 5 + [True]


def test_a_model_with_no_valid_patch_is_not_a_repair(ask, cli, server):
    server.default = "I would rather not."
    assert ask("--audit", budget=100, restarts=4).refused(1, "no valid patch in 16 attempts")
    assert cli(f"run --resume a.jsonl {server.flags} --audit").refused(1, "nothing was repaired")
    assert not cli("show a.jsonl --json").json["locked"]


def test_the_token_cap_and_the_totals_carry_across_resumes(ask, cli, server):
    first = ask("--token-cap 5000", budget=50, restarts=8).json
    assert first["stopped"] == "tokens"
    assert 5000 <= first["tokens"] < 5000 + 2200
    assert cli(f"run --resume a.jsonl {server.flags} --json").json == first
    more = cli(f"run --resume a.jsonl {server.flags} --token-cap 9000")
    assert "the token cap is reached" in more.out and "of 9,000 tokens" in more.out
    assert cli("show a.jsonl --json").json["calls"] == len(server.requests) > first["calls"]


@pytest.mark.full_size
def test_killed_and_resumed_it_pays_again_for_no_reply_that_it_received(cli, server):
    hanging = threading.Semaphore(0)

    def hang(_):
        hanging.release()
        server.closing.wait()

    server.script = [*[varied] * 5, hang, hang]
    command = f"run --editor llm {server.flags} --restarts 2 --budget 20 --seed 3"
    with Forked([PROGRAM, *command.split(), "--out", "a.jsonl"]) as process:
        waiting = all(hanging.acquire(timeout=60) for _ in range(2))
        process.kill()
    assert waiting
    resumed = cli(f"run --resume a.jsonl {server.flags} --json").json
    prompts = [request.prompt for request in server.requests]
    assert not set(prompts[:5]) & set(prompts[7:])
    assert resumed["calls"] == len(prompts) - 2
    assert resumed["table"] == cli(command + " --json").json["table"]


@pytest.mark.skipif(not REAL_URL, reason="set TEST_LLM_URL, TEST_LLM_MODEL and TEST_LLM_KEY to try")
def test_a_real_server(cli):
    key = "--api-key-env TEST_LLM_KEY" if os.environ.get("TEST_LLM_KEY") else ""
    flags = f"--base-url {REAL_URL} --model {REAL_MODEL} {key} --restarts 1 --reply-tokens 600"
    printed = cli(f"run --editor llm {flags} --deadline 600 --budget 2 --out a.jsonl")
    exchanges = [event["exchange"] for event in events("a.jsonl") if "exchange" in event]
    # A weak model may give no valid patch. That is the model's failure, and not the plumbing's.
    assert printed.status == 0 or "no valid patch" in printed.err
    assert all(exchange["reply"] and exchange["prompt_tokens"] < 3000 for exchange in exchanges)
    assert exchanges and cli("replay a.jsonl").status == 0
