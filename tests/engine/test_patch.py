import json
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from repair_console.engine.errors import PatchError
from repair_console.engine.files.scenarios import load_problem
from repair_console.engine.model.changes import changes_between
from repair_console.engine.model.patch import (
    CellShifts,
    Edit,
    Patch,
    apply_patch,
    edits_between,
    merge_edits,
    patch_between,
    shift_cells,
)
from repair_console.engine.model.patch_text import patch_text, read_patch
from support.models import AXES, GRIDS, any_table, small_hotel

START = AXES.constant(3)
EXAMPLE = Patch((Edit(time=(0, 4), occupancy=(5, 9), market=(2, 2), shift=2),))


def patched(text, table=START):
    return apply_patch(table, read_patch(text, table, AXES), AXES)


def spans(size):
    return st.none() | st.tuples(*[st.integers(0, size - 1)] * 2).map(lambda s: tuple(sorted(s)))


shifts = st.integers(-6, 6).filter(bool)
edits = st.builds(Edit, time=spans(10), occupancy=spans(10), market=spans(3), shift=shifts)
patches = st.lists(edits, min_size=1, max_size=6).map(lambda some: Patch(tuple(some)))


@pytest.mark.parametrize(
    "text",
    [
        "time 0-4 occ 5-9 market strong +2",
        "  MARKET Strong, Time 0 – 4  occupancy 5 to 9 + 2 ; ",
        "t0-4 o5..9 m2+2",
        "days 16-30 occ 50-100% season strong +2",
        "days 30 to 16 occ 50%+ market #2 +2",
        "Days 16+, Rooms 50-99, Season STRONG +2",
        "time 16-30 days occ 50-99 rooms market strong +2",
        {"edits": [{"time": (0, 4), "occupancy": [5, 9], "market": [2, 2], "shift": np.int8(2)}]},
        "time 0-4 occ 5-9 market strong =200",
        "time 0-4 occ 5-9 market 2 = 200.0",
        '{"edits": [{"time": [0, 4], "occupancy": [5, 9], "market": [2, 2], "shift": 2}]}',
        '```json\n{"edits": [{"time": [0,4], "occupancy": [5,9], "market": [2,2], "shift": 2}]}```',
        Patch([Edit(time=[0, np.int64(4)], occupancy=np.array([5, 9]), market=(2, 2), shift=2)]),
    ],
)
def test_every_spelling_gives_the_same_patch(text):
    assert read_patch(text, START, AXES) == EXAMPLE


def test_edits_apply_in_order_and_stop_at_the_ends():
    assert set(patched("+6; -1").flat) == {5}
    assert set(patched("time 3 -6; time 3 +1")[3].flat) == {1}
    assert patched("market weak-normal -1")[0, 0].tolist() == [2, 2, 3]
    assert patched("time 2-3 -1")[:, 0, 0].tolist() == [3, 3, 2, 2, 3, 3, 3, 3, 3, 3]


def test_setting_a_price_takes_earlier_edits_into_account():
    table = patched("time 0 +2; occ 0-1 =120", any_table(AXES, 0))
    assert set(table[:, :2].flat) == {1}


def edit_json(**fields):
    return json.dumps({"edits": [{"shift": 1} | fields]})


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("", "empty"),
        ("time 0-4", "end with a shift"),
        ("time 4-0 +1", "reversed: write 0-4"),
        ("occ 0-10 +1", "bands are 0-9"),
        ("time 1.5 +1", "whole band numbers"),
        ("days 2-6 +1", "not a run of whole bands. They are: 1-3, 4-6"),
        ("days 40+ +1", "not a run of whole bands"),
        ("occ 45-100% +1", "not a run of whole bands"),
        ("=BAR3", "no hotel.rate_names"),
        ("market 0-strong +1", "name both ends"),
        ('{"edits": {"shape": [10, 10, 3], "packed": ""}}', "expected a list"),
        ("time 1 time 2 +1", "twice"),
        ("tmie 1 +1", "Did you mean time"),
        ("market strog +1", "Did you mean strong"),
        ("market strong-weak +1", "reversed"),
        ("+0", "from 1 to 6"),
        ("+7", "from 1 to 6"),
        ("+1.5", "whole number"),
        ("=150", "not on the ladder"),
        ("=160", "changes nothing"),
        ("+1; -1", "changes nothing"),
        ("+1; occ x +1", "edit 2"),
        ("+1;" * 301, "300 cells"),
        (" " * 1_000_001, "1 MB"),
        ("{", "not valid JSON"),
        ('{"edits": []}', "no edits"),
        ('{"edits": [], "why": 1}', "unknown field `why`"),
        (edit_json(days=[0, 1]), "unknown field `days`"),
        (edit_json(shift=1.0), "edit 1 shift: expected a whole number"),
        (edit_json(shift=True), "whole number"),
        (edit_json(shift="1"), "whole number"),
        (edit_json(shift=0), "shift is 0"),
        (edit_json(shift=10**30), "edit 1"),
        (edit_json(time=[-1, 2]), "out of range"),
        (edit_json(time=[1]), "length 2"),
        (json.dumps({"edits": [{"shift": 1}] * 301}), "more than the table's 300"),
    ],
    ids=lambda value: value[:30],
)
def test_a_refusal_gives_a_reason_to_act_on(text, reason):
    with pytest.raises(PatchError, match=reason):
        patched(text)


@given(patches, st.integers(0, 5))
def test_a_patch_does_what_a_plain_loop_does_and_its_text_reads_back(patch, seed):
    table = any_table(AXES, seed)
    expected = table.astype(int)
    for edit in patch.edits:
        cells = tuple(slice(first, last + 1) for first, last in edit.spans(AXES))
        expected[cells] = np.clip(expected[cells] + edit.shift, 0, 6)
    if (expected == table).all():
        with pytest.raises(PatchError, match="changes nothing"):
            apply_patch(table, patch, AXES)
        return
    assert (apply_patch(table, patch, AXES) == expected).all()
    assert (patched(patch_text(patch, AXES), table) == expected).all()
    runs = edits_between(table, expected)
    assert len(merge_edits(runs, AXES)) <= len(runs)
    for between in (runs, merge_edits(runs, AXES)):
        assert (apply_patch(table, Patch(between), AXES) == expected).all()


def test_awkward_market_names_can_be_typed_and_printed():
    names = ["2", "High season", "low-key", "平日", "low", "key", "a;b", "=x +1", "#0"]
    axes = small_hotel(markets=[{"name": name} for name in names]).axes()
    table = axes.constant(0)
    for number, name in enumerate(names):
        patch = Patch((Edit(market=(number, number), shift=1),))
        assert read_patch(patch_text(patch, axes), table, axes) == patch
        assert number > 5 or read_patch(f"market {name} +1", table, axes) == patch
    both = Patch((Edit(market=(4, 5), shift=1),))
    assert read_patch(patch_text(both, axes), table, axes) == both


def test_a_grids_own_words_and_rate_names_are_patches():
    scenario = load_problem(GRIDS / "city.toml", GRIDS / "city.csv").scenario
    axes = replace(scenario.axes(), rate_names=tuple(f"BAR{8 - level}" for level in range(8)))
    table = axes.constant(0)
    edit = Edit(time=(5, 5), occupancy=(4, 5), market=(2, 2), shift=5)
    for change in ("+5", "=BAR3", "= bar 3", "=135", "=€135"):
        patch = read_patch(f"days 0-3 occ 86-100% season high {change}", table, axes)
        assert patch == Patch((edit,))
    assert patch_text(patch, axes) == "days 0-3 occ 86-100% market high +5"


@given(patches, st.integers(0, 5))
def test_changes_rebuild_the_table_and_move_no_price_twice(patch, seed):
    start = any_table(AXES, seed)
    table = AXES.table(shift_cells(start.tobytes(), patch.edits, AXES))
    edits = [change.edit for change in changes_between(start, table, AXES)]
    assert shift_cells(start.tobytes(), edits, AXES) == table.tobytes()
    moved = [AXES.table(shift_cells(start.tobytes(), [edit], AXES)) != start for edit in edits]
    assert np.sum(moved, axis=0).max(initial=0) <= 1
    assert len(patch.edits) > 1 or len(edits) <= 1


def test_a_change_is_told_in_the_hotels_words():
    (change,) = changes_between(START, patched("days 1-6 occ 80%+ market strong -2"), AXES)
    assert change.text == "strong, 1-6 days out, 80-99% sold: down 2 steps, 160 → 120"


def test_a_long_patch_is_packed_and_still_reads_as_its_edits():
    table, target = any_table(AXES, 0), any_table(AXES, 1)
    patch, edits = patch_between(table, target, ""), edits_between(table, target)
    assert isinstance(patch.edits, CellShifts)
    assert (tuple(patch.edits), len(patch.edits), patch.edits[-1]) == (edits, len(edits), edits[-1])
    assert (apply_patch(table, patch, AXES) == target).all()


WORDS = [
    "time",
    "occ",
    "market",
    "days",
    "%",
    "#",
    "weak",
    *'0179-+=;., {}[]":²٣\n',
    "edits",
    "shift",
    "9" * 5000,
]


@given(st.text() | st.lists(st.sampled_from(WORDS)).map("".join))
def test_any_text_gives_a_table_or_a_reason(text):
    try:
        assert patched(text).max() <= 6
    except PatchError as error:
        assert 0 < len(str(error)) < 400
