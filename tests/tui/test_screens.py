import re
import shutil
from pathlib import Path

import pytest
from textual.events import Paste

from repair_console.engine.errors import BadInput
from repair_console.sessions.api import Session, replay
from repair_console.sessions.store.paths import data_folder, typed_path
from repair_console.sessions.store.reading import read_header
from repair_console.tui.console.app import RepairConsole
from repair_console.tui.console.screens import (
    archive,
    audit,
    changes,
    compare,
    fit,
    inspector,
    result,
    start,
)
from repair_console.tui.console.screens.replay import ReplayScreen
from repair_console.tui.console.screens.seat_pages import ReadingPage
from repair_console.tui.console.screens.text import TextScreen
from repair_console.tui.console.workbench.seat import SeatScreen
from repair_console.tui.console.workbench.workbench import Workbench
from repair_console.tui.keys import COMMANDS, EVERYWHERE, commands_in
from repair_console.tui.settings import load_settings, settings_path
from support.console import console
from support.models import GRIDS

pytestmark = pytest.mark.usefixtures("small_samples")


def write_settings(text):
    settings_path().parent.mkdir(parents=True, exist_ok=True)
    settings_path().write_text(text)


async def test_a_newcomer_starts_steps_patches_and_audits():
    async with console() as operator:
        await operator.press("enter", "s", "a", "w", "-", "enter", "A", "enter")
        assert operator.screen_name == "ResultScreen"
        await operator.press("n")
        assert "audit: " in operator.text()
    (path,) = data_folder().iterdir()
    assert (replay(path).evaluations, replay(path).audited) == (2, True)


async def test_the_start_screen_takes_a_set_up_and_shows_its_errors():
    async with console() as operator:
        await operator.press("tab", *"nope", "enter")
        assert "unknown scenario" in operator.text()
        await operator.press("ctrl+u", *"Blind", "tab", "tab", "7", "tab", "space", "tab")
        await operator.press("down", "down", "enter", "s")
        header = read_header(operator.session.path)
        assert (header.blind, header.budget, header.cell_traffic) == (True, 7, True)
        assert operator.state.archive.entries[0].who == "projection"


async def test_a_newcomer_with_no_files_sees_a_priced_change_after_three_keys():
    async with console() as operator:
        assert "Budget" not in operator.text() and "What would you like to do?" in operator.text()
        await operator.press("down", "enter", "enter")
        assert operator.state.conditions.goal == "revenue" and operator.state.pending == 1
        assert re.search(r"\+€[\d,]+", operator.text())


async def test_a_file_field_completes_paths_and_takes_dragged_ones():
    Path("my files").mkdir()
    shutil.copy(GRIDS / "city.toml", "my files/city hotel.toml")
    shutil.copy(GRIDS / "city.csv", "my files/rates 2024.csv")
    async with console() as operator:
        await operator.press("down", "enter", "down", "m", "tab", "c", "tab", "tab")
        assert "my files/city hotel.toml" in operator.text()
        operator.app.post_message(Paste(r"my\ files/rates\ 2024.csv "))
        await operator.press("enter")
        assert operator.state.conditions.layout.file_name == "rates 2024.csv"
        await operator.press("X")
        assert "rates 2024-repaired.csv" in operator.text()


@pytest.mark.parametrize(
    "typed",
    [
        "/a b/it's  (1).csv",
        r"/a\ b/it\'s\ \ \(1\).csv ",
        "'/a b/it'\\''s  (1).csv' ",
        '"/a b/it\'s  (1).csv"',
        "file:///a%20b/it's%20%20(1).csv",
    ],
)
def test_a_path_is_read_as_each_terminal_drops_it(typed):
    assert typed_path(typed) == Path("/a b/it's  (1).csv")


async def test_a_headless_session_reopens_from_the_list_and_a_damaged_one_says_why(cli):
    cli("run --editor tree --budget 20 --out a.jsonl")
    Path("b.jsonl").write_bytes(Path("a.jsonl").read_bytes() + b"oops\n")
    async with console() as operator:
        await operator.press("down", "down", "enter", "enter")
        assert "line 24" in " ".join(operator.text().split())
        await operator.press("down", "enter", "s")
        assert operator.state.evaluations == 20 and "budget of 20" in operator.text()
        await operator.press("n")
    Session("a.jsonl").close()


async def test_marked_sessions_are_compared_and_exported(cli):
    for editor in ("tree", "projection"):
        cli(f"run --editor {editor} --seed 1 --audit --out {editor}.jsonl")
    async with console() as operator:
        await operator.press("shift+tab", "space", "c")
        assert "Mark two or more" in operator.text()
        await operator.press("down", "space", "c")
        assert operator.screen_name == "CompareScreen" and "RevPAR gap" in operator.text()
        await operator.press("X", "enter")
    assert "Paired differences" in Path("comparison.html").read_text()


async def test_the_replay_viewer_steps_plays_and_seeks_without_writing(cli):
    cli("run --editor tree --budget 30 --audit --out a.jsonl")
    saved = Path("a.jsonl").read_bytes()
    async with console("a.jsonl", pace=100) as operator:
        await operator.press("R", "right", "right", "left")
        viewer = operator.app.screen
        assert viewer.position == 1 and "#1 tree" in operator.text()
        await operator.press("pagedown")
        assert viewer.position == 4
        await operator.pilot.click("SeekBar", (40, 0))
        assert viewer.position == 16
        await operator.press("space")
        await operator.until(lambda: not viewer.playing)
        assert viewer.position == 32 and "per room" in operator.text()
        await operator.press("home", "escape")
        assert (viewer.position, operator.screen_name) == (0, "ResultScreen")
    assert Path("a.jsonl").read_bytes() == saved


async def test_the_palette_runs_a_command_and_help_lists_them_all(cli):
    cli("new a.jsonl")
    async with console("a.jsonl", size=(160, 48)) as operator:
        titles = {
            command.title for command in operator.app.get_system_commands(operator.app.screen)
        }
        assert titles >= {command.label for command in commands_in("workbench")}
        await operator.press("ctrl+p", *"step")
        await operator.until(lambda: "one proposal" in operator.text())
        await operator.press("enter")
        await operator.until(lambda: operator.state.pending == 1)
        await operator.press("f1", "?")
        text = operator.text()
        await operator.press("end")
        assert all(command.help in text + operator.text() for command in commands_in("workbench"))
        await operator.press("escape")
        assert operator.screen_name == "Workbench"


async def test_the_settings_file_remaps_keys_and_sets_the_theme_and_the_name(cli):
    cli("new a.jsonl")
    write_settings('Name = "desk"\ntheme = "Light"\n[keys]\nstep = "g, F5"\naccept = "!"')
    settings = load_settings()
    fields = {field: getattr(settings, field) for field in settings.__struct_fields__}
    async with console("a.jsonl", **fields) as operator:
        assert not operator.app.current_theme.dark and "g Step" in operator.text()
        await operator.press("s")
        assert operator.state.evaluations == 0
        await operator.press("g", "!", "f5", "T")
        assert (operator.state.current, operator.state.pending) == (1, 2)
        assert list(operator.state.deciders) == ["desk"] and operator.app.current_theme.dark


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("them = 'dark'", "Did you mean theme"),
        ("theme = 'pink'", "theme"),
        ("[llm]\nmodle = 'a'", "llm.modle. Did you mean model"),
        ("[keys]\nstpe = 'g'", "Did you mean step"),
        ("[keys]\nstep = 'a'", "both step and accept"),
        ("[keys]\nstep = 'banana'", "not a key"),
    ],
)
def test_a_bad_setting_is_named(text, message):
    write_settings(text)
    with pytest.raises(BadInput, match=message):
        load_settings()


def test_every_command_has_an_action_and_no_key_that_terminals_take():
    owners = {
        EVERYWHERE: RepairConsole,
        "workbench": Workbench,
        "seat": SeatScreen,
        "briefing": ReadingPage,
        "replay": ReplayScreen,
        "compare": compare.CompareScreen,
        "start": start.StartScreen,
        "fit": fit.FitScreen,
        "changes": changes.ChangesDialog,
        "result": result.ResultScreen,
        "dialog": audit.AuditDialog,
        "inspector": inspector.Inspector,
        "archive": archive.ArchiveDialog,
    }
    for command in COMMANDS.values():
        assert all(
            hasattr(owners[place], f"action_{command.id}") for place in command.places.split()
        )
        assert not re.search(r"ctrl\+[bjos]\b", command.keys)


@pytest.mark.usefixtures("painted_when_read")
async def test_resizing_on_any_screen_down_to_20_by_5_never_crashes(cli):
    cli("run --editor projection --seed 1 --audit --out done.jsonl")
    cli("new a.jsonl --seed 1")
    visited = set()

    async def shake():
        visited.add(operator.screen_name)
        for size in ((20, 5), (51, 16), (200, 9), (21, 60), (80, 24)):
            await operator.resize(*size)
            assert len(operator.text().splitlines()) == size[1]

    async with console("a.jsonl", pace=100) as operator:
        await operator.pilot.press("space")
        await shake()
        await operator.press("space", "s")
        for key in "ihvE?XRA":
            await operator.press(key)
            await shake()
            await operator.press("enter" if key == "A" else "escape")
        for keys in ([], ["n"], ["shift+tab", "space", "down", "space", "c"]):
            await operator.press(*keys)
            await shake()
    assert len(visited) == 11


async def test_a_page_of_text_is_laid_out_once_for_each_width():
    widths = []

    class Counted:
        def __rich_console__(self, _, options):
            widths.append(options.max_width)
            yield "a line\n" * 60

    async with console() as operator:
        await operator.app.push_screen(TextScreen("Long", Counted()))
        await operator.settle()
        await operator.resize(60, 20)
        assert "a line" in operator.text()
    assert len(widths) == len(set(widths)) == 2
