import pytest
from hypothesis import given
from hypothesis import strategies as st

from repair_console.editors.llm.reply import read_reply
from repair_console.engine.errors import PatchError
from support.models import events
from support.server import completion, patch_json

GOOD, DECOY = patch_json(shift=-2), patch_json(shift=3)


@pytest.mark.parametrize(
    "content",
    [
        GOOD,
        f"```json\n{GOOD}\n```",
        f'With {{braces}} and {{"a": 1}} about, here it is: {GOOD} Good luck!',
        f"<think>maybe {DECOY}</think>{GOOD}",
        f"maybe {DECOY}</think>no {DECOY}</think>\n{GOOD}",
        f"{GOOD} To repeat: {GOOD}",
        [{"type": "thinking", "thinking": DECOY}, {"type": "text", "text": GOOD}],
    ],
)
def test_a_wrapped_patch_is_read(ask, server, content):
    server.script = [lambda request: completion(request, content, "eos_token")]
    assert ask().json["table"][0][0] == [1, 3, 3]


@pytest.mark.parametrize(
    ("content", "finish_reason", "reason"),
    [
        (DECOY, "length", "cut off"),
        (DECOY, "content_filter", "cut the reply short"),
        (DECOY[:-2], "stop", "no complete JSON"),
        (f"<think>{DECOY}", "stop", "no answer"),
        (f"{DECOY}</think>", "stop", "no answer"),
        (f"<think>{DECOY}</think>I give up.", "stop", "no complete JSON"),
        (f"{DECOY} or {GOOD}", "stop", "several different"),
        ("", "stop", "no answer"),
        (None, None, "no answer"),
        (patch_json(time=(0, 10)), "stop", "bands are 0-9"),
        (patch_json(shift=0.5), "stop", "whole number"),
        (DECOY + " " * 1_000_000, "stop", "1 MB"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_doubtful_reply_is_refused_and_the_model_is_told_why(
    ask, server, content, finish_reason, reason
):
    server.script = [lambda request: completion(request, content, finish_reason), GOOD]
    result = ask().json
    assert (result["refusals"], result["evaluations"], result["calls"]) == (1, 1, 2)
    assert reason in events("a.jsonl")[2]["reason"]
    assert reason in server.requests[1].prompt
    assert result["table"][0][0] == [1, 3, 3]


def test_a_patch_in_the_reasoning_field_is_never_applied(ask, server):
    choice = {"message": {"content": None, "reasoning_content": DECOY}, "finish_reason": "stop"}
    server.default = lambda request: completion(request, None, choices=[choice])
    assert ask().refused(1, "no valid patch")


PIECES = [GOOD, "<think>", "</think>", '{"edits":', '{"a":' * 3000, "9" * 5000, *'{}[]",: \ud800']


@given(st.text() | st.lists(st.sampled_from(PIECES), max_size=8).map("".join))
def test_any_reply_gives_a_patch_or_a_reason(content):
    try:
        assert isinstance(read_reply(content, "stop").edits, tuple)
    except PatchError as error:
        assert str(error)
