import json
import shutil
import sys
from pathlib import Path

import pytest
from textual import events as input_events

from repair_console.sessions.api import LlmSettings, Session, Setup, new_session, replay
from repair_console.tui.console.widgets.painted import Painted
from support.console import console
from support.models import ROOT, events
from support.server import patch_json

pytestmark = pytest.mark.usefixtures("small_samples")

HOSTILE = "[/bold][@click=app.quit]x[ \x1b[2J\x9b\u202e"


@pytest.fixture(autouse=True)
def saved_session():
    new_session("a.jsonl", Setup(seed=7)).close()


def current(operator):
    return operator.state.archive.table(operator.state.current)


async def test_step_accept_reject_and_edit_then_replay_headlessly():
    async with console("a.jsonl", name="desk") as operator:
        await operator.press("s")
        assert (operator.state.pending, operator.state.current) == (1, 0)
        assert "#1 tree" in operator.text() and "→" in operator.text()
        await operator.press("a", "s", "x", "s", "e")
        await operator.type("; time 0 occ 9 +1")
        await operator.press("enter")
        entries, decisions = operator.state.archive.entries, operator.state.archive.decisions
        assert [(entry.parent, entry.origin, decisions[entry.id]) for entry in entries] == [
            (0, "editor", "accepted"),
            (1, "editor", "rejected"),
            (1, "editor", "edited"),
            (1, "both", "accepted"),
        ]
        await operator.press("s")
        assert entries[-1].parent == operator.state.current == 4
    assert {event.get("who") for event in events("a.jsonl")} == {None, "tree", "desk"}
    assert replay("a.jsonl").evaluations == 5


async def test_a_rectangle_chosen_by_keys_is_previewed_for_free_and_evaluated_by_enter():
    async with console("a.jsonl") as operator:
        await operator.press("right", "up", "shift+right", "shift+up", "shift+up", *"---+")
        assert operator.app.screen.draft.text == "days 22-27 occ 10-39% market weak -2"
        assert "changes 6 cells" in operator.text() and "[1▾1]" in operator.text()
        assert operator.state.evaluations == 0
        await operator.press("enter")
        assert (current(operator)[1:3, 1:4, 0] == 1).all() and (current(operator) != 3).sum() == 6


async def test_a_rectangle_chosen_by_mouse_and_clicks_on_a_region_and_the_key_bar():
    async with console("a.jsonl") as operator:
        pilot, table = operator.pilot, operator.app.screen.table
        await pilot.mouse_down(table, (12 + 22 + 2 * 3, 1))
        await pilot.hover(table, (12 + 22 + 2 * 4, 2))
        await pilot.mouse_up(table, (12 + 22 + 2 * 5, 3))
        await operator.press("+", "enter")
        assert (current(operator)[3:6, 7:, 1] == 4).all() and (current(operator) != 3).sum() == 9
        await pilot.click("RegionGrid", (60, 4))
        assert table.selection == ((5, 9), (5, 9), (2, 2))
        await pilot.click("KeyBar", (2, 0))
        await operator.settle()
        assert operator.state.pending == 2


async def test_a_typed_patch_shows_its_error_and_costs_nothing_until_it_is_valid():
    async with console("a.jsonl") as operator:
        await operator.press(":", *"market", "space", *"weak", "space", *"+9", "enter")
        assert "from 1 to 6" in operator.text() and operator.state.evaluations == 0
        await operator.press("backspace", "backspace", *"=100", "enter")
        assert current(operator)[0, 0].tolist() == [0, 3, 3]
        await operator.press("+", "s")
        assert "Evaluate your draft first" in operator.text()
        await operator.press("escape", "enter")
        assert operator.state.evaluations == 1


async def test_watch_pause_switch_editors_and_run_at_full_speed():
    async with console("a.jsonl", pace=50) as operator:
        await operator.pilot.press("space")
        await operator.until(lambda: operator.state.evaluations >= 3)
        assert "tree, running" in operator.text()
        await operator.press("space")
        watched, best = operator.state.evaluations, operator.state.current
        assert 3 <= watched < 500 and best == operator.state.curve[-1][0]
        await operator.press("E", "down", "enter", "f")
        assert "surface stopped" in operator.text()
        assert operator.state.archive.candidates[watched + 1].parent == best
        assert operator.state.curve[-1][1] < 0.15
    assert "decision" not in {event["event"] for event in events("a.jsonl")}


async def test_a_hand_patch_during_a_run_pauses_it_and_the_editor_carries_on_from_there():
    async with console("a.jsonl", pace=50) as operator:
        await operator.pilot.press("space", "+", "enter")
        await operator.settle()
        patched = operator.state.current
        assert operator.state.archive.candidates[patched].origin == "person"
        await operator.press("f")
        assert operator.state.archive.candidates[patched + 1].parent == patched
        assert operator.state.evaluations == 501


async def test_undo_redo_and_the_archive():
    async with console("a.jsonl") as operator:
        await operator.patch("-2")
        await operator.patch("+5")
        for key, candidate in (("u", 1), ("u", 0), ("u", 0), ("U", 1), ("ctrl+r", 2)):
            await operator.press(key)
            assert operator.state.current == candidate
        await operator.press("h")
        assert "operator" in operator.text() and "accepted: +5" in operator.text()
        await operator.press("o", "enter")
        assert operator.state.current == 1


async def test_the_inspector_explains_a_region_and_selects_it():
    async with console("a.jsonl") as operator:
        await operator.press("i")
        assert "You charge 160 too often here; the benchmark mostly charges 100." in operator.text()
        await operator.press("right", "r", "-", "-", "enter")
        assert (current(operator)[:5, :5, 1] == 1).all() and (current(operator) != 3).sum() == 25
        await operator.press("escape", "w", "-", "enter", "b")
        assert (current(operator)[:5, :5, 0] == 2).all() and "its mismatch" in operator.text()


async def test_price_falling_with_occupancy_is_marked():
    async with console("a.jsonl") as operator:
        await operator.patch("occ 5 market weak -1")
        await operator.press("escape")
        assert operator.text().count("!2") == 10


async def test_cell_traffic_is_shaded_only_in_a_session_that_allows_it():
    new_session("b.jsonl", Setup(seed=7, cell_traffic=True)).close()
    for path, shown in (("a.jsonl", False), ("b.jsonl", True)):
        async with console(path) as operator:
            assert ("●3" in operator.text()) == shown
            await operator.press("t")
            assert "●3" not in operator.text()


async def test_the_audit_offers_both_tables_and_a_double_press_runs_one():
    async with console("a.jsonl") as operator:
        await operator.patch("-2")
        await operator.patch("+5")
        await operator.press("A", "escape")
        assert not operator.state.lock
        for key in "AA":
            operator.app.post_message(input_events.Key(key, key))
        await operator.settle()
        assert "This is final" in operator.text() and "Your current table" in operator.text()
        for key in ("enter", "enter", "A"):  # the table that the person made comes first
            operator.app.post_message(input_events.Key(key, None))
        await operator.settle()
        assert operator.screen_name == "ResultScreen" and "BELOW" in operator.text()
        await operator.press("escape", "s", "u", "+", "enter", "space")
        assert operator.screen_name == "Workbench"
    lines = events("a.jsonl")
    assert [line["event"] for line in lines[3:]] == ["lock", "result"]
    assert (lines[3]["candidate"], lines[3]["selected"]) == (2, 1)


async def test_double_presses_decide_once():
    async with console("a.jsonl") as operator:
        for keys in (["s"], ["a", "a"], ["+"], ["enter", "enter"]):
            for key in keys:
                operator.app.post_message(input_events.Key({"+": "plus"}.get(key, key), None))
            await operator.settle()
    assert [line["event"] for line in events("a.jsonl")[2:]] == ["proposal", "decision", "proposal"]


async def test_a_session_locked_before_a_crash_finishes_its_audit_on_opening():
    with Session("a.jsonl") as session:
        session.lock()
    async with console("a.jsonl") as operator:
        assert operator.screen_name == "ResultScreen" and operator.state.result


async def test_a_waiting_proposal_is_still_there_after_reopening():
    async with console("a.jsonl") as operator:
        await operator.press("s")
    async with console("a.jsonl") as operator:
        await operator.press("a")
        assert operator.state.current == 1


async def test_in_a_tiny_window_no_key_changes_the_session():
    async with console("a.jsonl") as operator:
        await operator.patch("-1")
        await operator.press("s", "+", ":")
        saved = Path("a.jsonl").read_bytes()
        await operator.pilot.resize_terminal(30, 8)
        await operator.press("enter", "escape", "enter", "escape", "+", "enter", "space")
        await operator.press(*"saxeuUfA", "h", "down", "enter")
        assert Path("a.jsonl").read_bytes() == saved and operator.screen_name == "Workbench"
        await operator.pilot.resize_terminal(80, 24)
        await operator.press("a")
        assert operator.state.current == 2


async def test_an_edit_that_outlives_its_proposal_is_the_persons_own():
    async with console("a.jsonl") as operator:
        await operator.press("s", "e", "escape", "u", "enter")
    assert events("a.jsonl")[-1]["origin"] == "person"


@pytest.mark.parametrize(
    "text",
    [
        "market weak -1\r\n\r\nmarket strong +1\n",
        '{"edits": [\n{"market": [0, 0], "shift": -1},\n{"market": [2, 2], "shift": 1}]}',
    ],
)
@pytest.mark.parametrize("lead", [[":"], []])
async def test_a_pasted_patch_keeps_all_its_lines(text, lead):
    async with console("a.jsonl") as operator:
        await operator.press(*lead)
        operator.app.post_message(input_events.Paste(text))
        await operator.press("enter")
        assert current(operator)[0, 0].tolist() == [2, 3, 4]


async def test_w_starts_from_the_worst_region_after_every_patch():
    async with console("a.jsonl") as operator:
        for keys, place in ((["w"], 0), (["w"], 1), (["w"], 2), (["-", "enter", "w"], 0)):
            await operator.press(*keys)
            order = operator.session.view().current.report.worst_first
            assert operator.app.screen.board.region_number == order[place]


async def test_a_hand_patch_that_made_things_worse_says_how_to_undo_it():
    async with console("a.jsonl") as operator:
        await operator.patch("-2")
        assert "made it worse" not in operator.text()
        await operator.patch("+5")
        assert "That made it worse. Press u to undo it." in operator.text()
        await operator.press("u")
        assert "made it worse" not in operator.text()


async def test_where_prices_do_not_fit_the_days_and_the_cursors_price_stay_in_view():
    async with console("a.jsonl") as operator:
        await operator.patch("days 28-30 occ 0-9% market weak =220")
        assert "[220]" in operator.text() and "30  24  18  12" in operator.text()


async def test_a_snapshot_does_not_change_when_the_session_does():
    async with console("a.jsonl") as operator:
        await operator.press("s")
        before = operator.app.screen.snapshot
        await operator.press("a", "f")
        assert (before.pending, before.past.evaluations, dict(before.past.decisions)) == (1, 1, {})
        assert len(before.past.curve) <= 2 < len(operator.app.screen.snapshot.past.curve)
        with pytest.raises(IndexError):
            before.past[2]


@pytest.mark.filterwarnings("ignore:a.jsonl was replaced")
async def test_a_replaced_file_is_noticed_and_the_new_one_is_named():
    async with console("a.jsonl", size=(160, 48)) as operator:
        await operator.patch("-1")
        Path("a.jsonl").unlink()
        await operator.patch("-1")
        (notice,) = operator.app._notifications
        assert notice.message.endswith("a-recovered-1.jsonl")
    assert replay("a-recovered-1.jsonl").evaluations == 2


async def test_a_large_table_scrolls_with_the_cursor():
    new_session("b.jsonl", Setup(ROOT / "benchmarks/hotels/fine.toml", 7)).close()
    async with console("b.jsonl") as operator:
        assert "[3]" in operator.text() and "early, low" in operator.text()
        operator.app.screen.table.select((28, 48, 2))
        await operator.press("right", "up", "+", "enter")
        assert "[4]" in operator.text() and current(operator)[29, 49, 2] == 4


async def test_the_model_is_stepped_with_its_rationale_prompt_and_reply(server):
    server.script = [patch_json(rationale="weak is too dear"), "no JSON here"]
    llm = LlmSettings(server.url, "scripted", restarts=2, token_cap=12_000)
    async with console("a.jsonl", "llm", llm=llm) as operator:
        await operator.press("s")
        assert "weak is too dear" in operator.text()
        await operator.press("v")
        assert "Reply from served-model" in operator.text() and "Repair a hotel" in operator.text()
        await operator.press("escape", "x", "s")
        assert "llm was refused" in operator.text()
        assert "Rejected by the operator" in server.requests[1].prompt
        await operator.press("space")
        assert "at most" in operator.text() or "token cap" in operator.text()
        assert operator.state.usage.calls == len(server.requests) > 4 and operator.state.current


async def test_without_a_model_it_says_how_to_set_one_up_and_other_editors_work():
    async with console("a.jsonl", "llm") as operator:
        await operator.press("s")
        text = operator.text()
        assert "No LLM is set up" in text and "in the settings file." in text
        await operator.press("E", "home", "enter", "s")
        assert operator.state.archive.entries[0].who == "tree"


async def test_a_users_editor_is_loaded_by_hand_only_and_its_error_is_shown():
    shutil.copy(ROOT / "docs/examples/nudge.py", ".")
    Path("broken.py").write_text(
        "from nudge import Nudge\nclass Broken(Nudge):\n def ask(self, *_): raise KeyError('[/b]')"
    )
    async with console("a.jsonl", "nudge:Nudge") as operator:
        await operator.press("s", "a", "E", "tab")
        await operator.type("broken:Broken")
        await operator.press("enter", "s")
        assert "raised KeyError: '[/b]'" in operator.text()
        await operator.patch("+1")
        assert operator.state.current == 2
    del sys.modules["broken"]
    async with console("a.jsonl") as operator:
        await operator.press("s")
        assert operator.state.archive.entries[-1].who == "tree" and "broken" not in sys.modules


@pytest.mark.usefixtures("painted_when_read")
async def test_hostile_text_stays_text_on_every_screen(server):
    Path("odd.toml").write_text(
        "name='[/b]'\n[hotel]\nrooms=20\ndays=10\nprices=[1,2,3]\ncurrency='[/i]'\n"
        "[[markets]]\nname='[/bold]'"
    )
    path = "[b][@click=app.quit]\x1b.jsonl"
    with new_session(path, Setup("odd.toml")) as session:
        session.apply(json.dumps({"rationale": HOSTILE, "edits": [{"shift": 1}]}), who=HOSTILE)
    server.script = [HOSTILE, patch_json(rationale=HOSTILE)]
    seen = ""
    llm = LlmSettings(server.url, "[/bold]")
    async with console(path, "llm", (160, 48), llm=llm) as operator:
        keys = (
            "v escape s v escape s v escape i escape h escape R right escape a A enter X escape n"
        )
        for key in keys.split():
            await operator.press(key)
            seen += operator.text()
        assert operator.screen_name == "StartScreen"
    assert "[/bold][@click=app.quit]x[ [2J" in seen
    assert not set(seen) & set("\x1b\x9b\u202e")


@pytest.mark.parametrize("size", [(60, 20), (160, 48)])
async def test_repainting_only_what_changed_leaves_no_line_stale(cli, size):
    cli("new a.jsonl --seed 1 --cell-traffic")
    keys = "s b a w - - up shift+right enter t u k T s x escape end R right right left".split()  # noqa: SIM905
    async with console("a.jsonl", size=size) as operator:
        for key in keys:
            await operator.press(key)
            compositor = operator.app.screen._compositor
            before = compositor.render_strips()
            for widget in operator.app.screen.query(Painted):
                widget.notify_style_update()
                getattr(widget, "_drawn", {}).clear()
            assert compositor.render_strips() == before, key
