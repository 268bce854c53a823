"""Every screen at two sizes. After a change, run `make snapshots` and look at the pictures."""

import os
import shutil
from contextlib import chdir
from datetime import UTC, datetime
from pathlib import Path

import pytest
from syrupy.extensions.single_file import SingleFileSnapshotExtension, WriteMode
from textual.widgets import Input

from repair_console.sessions.api import Session, Setup, new_session, run, run_plan
from repair_console.sessions.sample import fitted_sample
from repair_console.tui.console.screens import text
from repair_console.tui.console.widgets import recent_list
from support.console import console, screenshot
from support.models import GRIDS, ROOT

pytestmark = pytest.mark.usefixtures("shared_explanations")

SIZES = {"80x24": (80, 24), "160x48": (160, 48)}
SCREENS = {
    "start": (None, ""),
    "start-hotel": (None, "down enter"),
    "start-research": (None, "tab"),
    "workbench": ("tree", "s"),
    "draft": ("tree", "w + +"),
    "traffic": ("traffic", ""),
    "inspector": ("tree", "i right"),
    "archive": ("tree", "h"),
    "editors": ("tree", "E"),
    "exchange": ("llm", "v"),
    "help": ("tree", "?"),
    "palette": ("tree", "ctrl+p"),
    "export": ("tree", "X"),
    "city": ("city", "w -"),
    "city-result": ("done/city", ""),
    "money": ("done/city", "tab"),
    "fixes": ("done/city", "shift+tab shift+tab"),
    "changes": ("city", "c"),
    "audit": ("tree", "u A"),
    "result": ("audited", ""),
    "replay": ("human", "R right right"),
    "seat": ("trial", "enter N enter w -"),
    "revenue": ("revenue", "s a s"),
    "revenue-result": ("revenue", "f A enter"),
    "compare": (None, "shift+tab space down space c"),
}


class SvgFile(SingleFileSnapshotExtension):
    file_extension = "svg"
    _write_mode = WriteMode.TEXT


class Clock(datetime):
    @classmethod
    def fromtimestamp(cls, _):
        return datetime(2027, 1, 2, 9, 30, tzinfo=UTC)


@pytest.fixture(scope="module")
def sessions_folder(tmp_path_factory):
    """The sessions are made once, and each test works on copies of them."""
    with chdir(folder := tmp_path_factory.mktemp("sessions")):
        for name in ("tree", "llm", "human", "audited"):
            shutil.copy(ROOT / f"tests/sessions/format-1/{name}.jsonl", ".")
        with new_session("traffic.jsonl", Setup(seed=1, cell_traffic=True)) as session:
            run(session, "projection")
        with Session(shutil.copy("human.jsonl", "person.jsonl")) as session:
            session.audit()
        with new_session(
            "city.jsonl", Setup(GRIDS / "city.toml", 1, start=GRIDS / "city.csv")
        ) as city:
            city.apply("days 0-14 occ 61-100% -1; days 31+ occ 41-75% season high +1")
        Path("done").mkdir()
        with Session(shutil.copy("city.jsonl", "done")) as city:
            city.audit()
    return folder


@pytest.fixture(autouse=True)
def saved_sessions(monkeypatch, sessions_folder):
    monkeypatch.setattr(recent_list, "datetime", Clock)
    monkeypatch.setattr(text, "settings_path", lambda: "settings.toml")
    monkeypatch.setattr(Input, "cursor_blink", False)
    monkeypatch.setattr("repair_console.sessions.store.state.IDLE_SECONDS", 0)
    shutil.copytree(sessions_folder, ".", dirs_exist_ok=True)
    for age, name in enumerate(("person", "audited", "tree", "llm", "human", "traffic", "city")):
        os.utime(f"{name}.jsonl", (0, 1000 - age))


@pytest.fixture(scope="module")
def sample_hotel(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_DATA_HOME", str(tmp_path_factory.mktemp("sample")))
        return fitted_sample()


@pytest.fixture
def saved_picture(snapshot):
    return snapshot.use_extension(SvgFile)


async def picture(screen, size, sample_hotel=None, **settings):
    name, keys = SCREENS[screen]
    path, seat = name and f"{name}.jsonl", None
    if name == "revenue":
        new_session(path, Setup(sample_hotel)).close()
    if screen == "seat":
        Path("plan.toml").write_text('seeds = [1, 2]\nbudget = 8\n[[arms]]\nseats = ["desk"]')
        path, seat = name, "desk"
        run_plan("plan.toml", path)
    async with console(path, size=SIZES[size], seat=seat, **settings) as operator:
        await operator.press(*keys.split())
        if screen == "palette":
            await operator.until(lambda: "Lock a table" in operator.text())
        await operator.settle()
        return screenshot(operator.app, simplify=True)


@pytest.fixture
def hotel_if_needed(screen, request):
    return request.getfixturevalue("sample_hotel") if screen.startswith("revenue") else None


@pytest.mark.parametrize("size", SIZES)
@pytest.mark.parametrize("screen", SCREENS)
async def test_screen(saved_picture, screen, size, hotel_if_needed, request):
    if screen != "palette":  # Textual's palette settles only by being painted.
        request.getfixturevalue("painted_when_read")
    assert await picture(screen, size, hotel_if_needed) == saved_picture


@pytest.mark.parametrize("size", SIZES)
async def test_light(saved_picture, size):
    assert await picture("workbench", size, theme="light") == saved_picture


@pytest.mark.parametrize("size", SIZES)
async def test_no_color(saved_picture, size, monkeypatch):
    monkeypatch.setenv("NO_COLOR", "1")
    assert await picture("workbench", size) == saved_picture
