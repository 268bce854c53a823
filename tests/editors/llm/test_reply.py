import json
import random
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from repair_console.editors.llm.completion import Completion
from repair_console.editors.llm.reply import read_reply
from repair_console.engine.errors import PatchError
from repair_console.engine.files.scenarios import load_problem
from repair_console.engine.model.patch import apply_patch
from support.models import events
from support.server import completion, patch_json

GOOD, DECOY = patch_json(shift=-2), patch_json(shift=3)
AXES = load_problem("paper", None).scenario.axes()
START = AXES.constant(3)


def read(content):
    return read_reply(Completion(content, "", "stop", "", 1, 1, False), START, AXES)


def table_of(content):
    return apply_patch(START, read(content)[0], AXES)


@pytest.mark.parametrize(
    "content",
    [
        GOOD,
        f"```json\n{GOOD}\n```",
        f'With {{braces}} and {{"a": 1}} about, here it is: {GOOD} Good luck!',
        f"<think>maybe {DECOY}</think>{GOOD}",
        f"maybe {DECOY}</think>no {DECOY}</think>\n{GOOD}",
        f"{GOOD} To repeat: {GOOD}",
        f"{GOOD} I expect {{gain: 1.8 - 1.5}} {{note: more next time",
        f'The form is {{"edits": [{{"time": [first, last], "shift": n}}]}}, so: {GOOD}',
        f'The form is {{"rationale": "…", "edits": [...]}}, so: {GOOD}',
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
        assert isinstance(read(content)[0].edits, tuple)
    except PatchError as error:
        assert str(error)


PLACE = '"time": [0, 1], "occupancy": [0, 0], "market": [0, 0]'
EDIT = f'{{{PLACE}, "shift": -1}}'
STRICT = f'{{"rationale": "lower", "edits": [{EDIT}]}}'
SLOPPY = [
    f"[{EDIT}]",
    EDIT,
    f'{{"patch": {STRICT}}}',
    f"[{STRICT}]",
    STRICT.replace("lower", "R3: the price is 1.5 too high at time 0-4, so -1").replace(
        "}]", "},]"
    ),
    json.dumps({"edits": f"[{EDIT}]"}),
    f'{{"edits": {EDIT}}}',
    f'{{"edits": [{EDIT},]}}',
    f'{{"edits": [{EDIT}], "confidence": 0.9}}',
    f'{{"edits": [{EDIT}, {{"time": [5, 5], "shift": 0}}]}}',
    f'```json\n{{ // 2 cells: too dear\n"edits": [{EDIT} /* it\'s 1 */]}}\n```',
    "{edits: [{time: [0, 1], occupancy: [0, 0], market: [0, 0], shift: -1}]}",
    STRICT.replace('"', "'").replace("lower", "it's dear"),
    "{“rationale”: “a”, “edits”: [{“time”: [0,1], “occupancy”: 0, “market”: 0, “shift”: -1}]}",
    *(
        STRICT.replace(strict, sloppy)
        for strict, sloppy in [
            ("lower", "low\ner"),
            ("-1", '"-1"'),
            ("-1", "-1.0"),
            ("-1", "−1"),
            ("-1", '-1, "reason": "too dear", "region": "R0"'),
            ("[0, 1]", "[+0, +1]"),
            ("[0, 1]", '"0-1"'),
            ("[0, 1]", "(0, 1)"),
            ("[0, 1]", '["0", "1"]'),
            ('"market": [0, 0]', '"market": 0'),
            ('"market": [0, 0]', '"Market": "Weak"'),
            ('"occupancy": [0, 0]', '"occ": [0]'),
            ('"shift": -1', '"level": 2'),
            ('"shift": -1', '"prices": [140, 140]'),
            ('"shift": -1', '"levels": "2 2"'),
        ]
    ),
]


@pytest.mark.parametrize("content", SLOPPY)
def test_a_sloppy_reply_with_one_meaning_is_read_and_marked_but_a_file_is_not(session, content):
    assert (table_of(content) == table_of(STRICT)).all()
    assert read(content)[1] and not read(STRICT)[1]
    with pytest.raises(PatchError):
        session.apply(content)


def test_the_liberties_are_saved(ask, server):
    server.script = [STRICT.replace("-1", '"-1",')]
    assert ask().json["evaluations"] == 1
    liberties = events("a.jsonl")[2]["exchange"]["liberties"]
    assert liberties == ["loose JSON syntax", "numbers as text"]


@pytest.mark.parametrize(
    ("content", "reason"),
    [
        (f'{{"edits": [{EDIT}, ...]}}', "Write every one out"),
        (f'{STRICT} Or better: {{"edits": [{EDIT}', "never closed"),
        (f'{STRICT} Or better: {{"edits": [{EDIT}, ...]}}', "Write every one out"),
        (f"{EDIT} or {EDIT.replace('-1', '1')}", "several different"),
        (f'{{"a": {STRICT}, "b": {DECOY}}}', "several patches"),
        (f'{{"edits": [{EDIT}], "market": 1}}', "belongs inside each edit"),
        ('{"edits": [{"region": "R3", "shift": 1}]}', "region"),
        ('{"edits": [{"days": [0, 3], "shift": 1}]}', "days"),
        *(
            (STRICT.replace("-1", change), reason)
            for change, reason in [
                ('1, "direction": "down"', "direction"),
                ('1, "shift": -1', "given twice"),
                ('1, "shift": -1,', "more than one way"),
                ("- 1", "more than one way"),
                ("− 1", "more than one way"),
                ("true", "whole number"),
                ('1, "price": 140', "only one of"),
                ("0", "the shift is 0"),
            ]
        ),
        (STRICT.replace("[0, 1]", "[0, 2, 5]"), "time"),
        (STRICT.replace("[0, 1]", "[1, 0]"), "reversed"),
        (STRICT.replace('"shift": -1', '"price": 150'), "not on the ladder: 100, 120"),
        (STRICT.replace('"shift": -1', '"price": 160'), "changes nothing"),
        (STRICT.replace('"shift": -1', '"levels": [1]'), "needs 2 levels"),
        (STRICT.replace('"shift": -1', '"levels": [1, 7]'), "they run 0-6"),
    ],
)
def test_a_reply_that_could_mean_two_things_is_refused_by_name(content, reason):
    with pytest.raises(PatchError, match=reason):
        table_of(content)


@given(st.sampled_from([STRICT, *SLOPPY]), st.data())
def test_no_beginning_of_a_reply_is_ever_completed(content, data):
    content = content.removesuffix("\n```")
    with pytest.raises(PatchError):
        read(content[: data.draw(st.integers(0, len(content) - 1))])


@given(st.lists(st.integers(0, 6), min_size=100, max_size=100), st.integers(0, 6))
def test_rows_and_prices_become_shifts_that_give_that_table(levels, level):
    rows = [levels[start : start + 10] for start in range(0, 100, 10)]
    edits = [{"price": AXES.prices[level]}, {"market": [2, 2], "shift": -6}]
    edits += [{"occupancy": [n, n], "market": [1, 1], "levels": row} for n, row in enumerate(rows)]
    table = table_of(json.dumps({"edits": edits}))
    assert table[:, :, 1].T.tolist() == rows
    assert (table[:, :, 0] == level).all() and not table[:, :, 2].any()


TWO = (
    '{"rationale": "a", "edits": [{"time": [0, 1], "occupancy": [2, 4], "market": [1, 1], '
    '"shift": -1}, {"time": [3, 5], "occupancy": [6, 8], "market": [2, 2], "price": 200}]}'
)


@pytest.mark.parametrize("sign", ["", *"{}[]\",:'"])
def test_one_slip_of_punctuation_never_gives_another_table(sign):
    for at, character in enumerate(TWO):
        slips = (
            [TWO[:at] + sign + TWO[at:]]
            if sign and not TWO[at - 1 : at + 1].strip("-").isdigit()
            else []
        )
        slips += [TWO[:at] + sign + TWO[at + 1 :]] if character in '{}[]",: ' else []
        for slip in slips:
            try:
                table = table_of(slip)
            except PatchError:
                continue
            assert (table == table_of(TWO)).all(), slip


@pytest.mark.parametrize("quote", ['"', "'", ""])
def test_nor_do_two_slips(quote):
    chance, signs, readable = random.Random(1), "{}[]\"',: ", 0
    text = TWO.replace('"', quote)
    places = [at for at, character in enumerate(text) if character in signs]
    for _ in range(1500):
        slip = list(text)
        for at in chance.sample(places, 2):
            slip[at] = chance.choice(["", *signs])
        with suppress(PatchError):
            assert (table_of("".join(slip)) == table_of(TWO)).all(), "".join(slip)
            readable += 1
    assert readable > 30
