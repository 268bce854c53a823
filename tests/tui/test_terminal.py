"""The real program in a real pseudo-terminal."""

import signal
import subprocess
import sys
import threading
from pathlib import Path

import pytest

from repair_console.sessions.api import replay
from repair_console.sessions.store.paths import data_folder
from repair_console.tui.settings import settings_path
from support.bursts import CLICK, PAGE_DOWN, random_bursts, trouble_with
from support.forks import Forked
from support.models import events
from support.terminal import PROGRAM, Terminal, loaded_program

LEAVE_SCREEN, SHOW_CURSOR, MOUSE_OFF = b"\x1b[?1049l", b"\x1b[?25h", b"\x1b[?1000l"


def restored(terminal):
    last = terminal.raw[terminal.raw.rindex(b"\x1b[?1049h") :]
    switched_back = all(code in last for code in (LEAVE_SCREEN, SHOW_CURSOR, MOUSE_OFF))
    return switched_back and terminal.modes() == terminal.modes_before


def test_from_launch_to_audit_and_out_with_the_terminal_restored():
    with Terminal(PROGRAM) as terminal:
        for expected, keys in (
            ("What would you like", "\r"),
            ("s Step", "s"),
            ("a Accept", "a"),
            ("s Step", ":time 0-4 market weak =220\r"),  # in one burst, as from a script
            ("#2 operator", "A"),
            ("This is final", "\r"),
            ("Audit result", "q"),
        ):
            terminal.expect(expected)
            terminal.send(keys)
        assert terminal.wait() == 0 and restored(terminal)
    (path,) = data_folder().iterdir()
    assert (replay(path).evaluations, replay(path).audited) == (2, True)


def test_set_up_flags_start_a_session_at_once():
    with loaded_program("--scenario", "blind", "--budget", "9", "--cell-traffic") as terminal:
        terminal.expect("blind · tree, paused · 0/9")
    (path,) = data_folder().iterdir()
    assert events(path)[0]["cell_traffic"]


@pytest.mark.parametrize("key", ["q", "\x03"])
def test_quitting_during_a_search_loses_no_decision(cli, key):
    cli("new a.jsonl --budget 1000000")
    with loaded_program("open", "a.jsonl", "--editor", "random") as terminal:
        terminal.expect("s Step")
        terminal.send("f")
        terminal.expect("#")
        terminal.send("+\r" + key)
        assert terminal.wait() == 0 and restored(terminal)
    assert events("a.jsonl")[-1]["origin"] == "person"
    assert replay("a.jsonl").evaluations < 1_000_000


def test_quitting_cancels_a_call_that_never_ends(cli, server):
    called = threading.Event()

    def hang(_):
        called.set()
        server.closing.wait()

    server.default = hang
    cli("new a.jsonl")
    with loaded_program("open", "a.jsonl", "--editor", "llm", *server.flags.split()) as terminal:
        terminal.expect("s Step")
        terminal.send("s")
        terminal.expect("asking")
        assert called.wait(60)
        terminal.send("\x03")
        assert terminal.wait() == 0 and restored(terminal)


def test_the_first_launch_paints_while_it_compiles_and_can_be_left(tmp_path):
    with Terminal(PROGRAM, env={"NUMBA_CACHE_DIR": str(tmp_path / "empty")}) as terminal:
        terminal.expect("Preparing the simulator")
        terminal.send("q")
        assert terminal.wait() == 0 and restored(terminal)


def test_a_crash_exits_1_and_prints_no_local_variables():
    script = """
import os, sys
from repair_console.tui.console.app import RepairConsole
from repair_console.tui.cli.main import main
def action_theme(self):
    key = os.environ["MY_KEY"]
    raise RuntimeError("a bug")
RepairConsole.action_theme = action_theme
sys.exit(main([]))"""
    with Terminal(sys.executable, "-c", script, env={"MY_KEY": "sk-SECRET"}) as terminal:
        terminal.expect("What would you like")
        terminal.send("T")
        assert terminal.wait() == 1 and restored(terminal)
        assert b"a bug" in terminal.raw and b"SECRET" not in terminal.raw


def test_a_damaged_file_is_an_error_with_status_2(tmp_path):
    (tmp_path / "a.jsonl").write_text("hello\n")
    with loaded_program("open", "a.jsonl") as terminal:
        assert terminal.wait() == 2 and restored(terminal)
        assert b"not a session file" in terminal.raw


@pytest.mark.parametrize(
    ("words", "progress"),
    [
        ("run --editor random --out a.jsonl", "mismatch"),
        ("study --out s --seeds 1 --editors random", "runs"),
    ],
)
def test_ctrl_c_stops_a_long_command_that_shows_its_progress(words, progress, tmp_path):
    scratch = {"TMPDIR": str(tmp_path)}
    with loaded_program(*words.split(), "--budget", "1000000", env=scratch) as terminal:
        terminal.expect(progress)
        terminal.process.send_signal(signal.SIGINT)
        assert terminal.wait(20) == 130
        assert b"Traceback" not in terminal.raw and SHOW_CURSOR in terminal.raw
    assert "study" in words or replay("a.jsonl").evaluations > 0


STUCK = """
import asyncio, time
from pathlib import Path
from repair_console.sessions.api import Editor

class Hangs(Editor):
    def ask(self, view, rng):
        time.sleep(1000)

class Spins(Editor):
    def follow(self, candidate):
        while True:
            pass

class Cancelled(Editor):
    def ask(self, view, rng):
        raise asyncio.CancelledError
"""


@pytest.mark.parametrize(
    ("editor", "sign"), [("Hangs", "asking"), ("Spins", "asking"), ("Cancelled", "CancelledError")]
)
def test_a_hand_patch_behind_a_stuck_editor_is_saved(cli, editor, sign):
    cli("new a.jsonl")
    Path("stuck.py").write_text(STUCK)
    with loaded_program("open", "a.jsonl", "--editor", f"stuck:{editor}") as terminal:
        terminal.expect("saved")
        terminal.send("s")
        terminal.expect(sign)
        terminal.send("+\r\x03")
        assert terminal.wait(25) == 0 and b"Saved." in terminal.raw
    assert events("a.jsonl")[-1]["origin"] == "person"


def test_a_patch_that_cannot_be_saved_on_the_way_out_is_named(cli):
    cli("new a.jsonl")
    script = """
import sys, time
from repair_console.engine.errors import RepairError
from repair_console.tui.console.controller import Controller
from repair_console.tui.cli.main import main
def apply(*_):
    time.sleep(1)
    raise RepairError("the disk is full")
Controller.apply = apply
sys.exit(main(["open", "a.jsonl"]))"""
    with Terminal(sys.executable, "-c", script, launch=Forked) as terminal:
        terminal.expect("saved")
        terminal.send(":market weak -1\r\x03")
        assert terminal.wait() == 1
        assert b"the patch market weak -1 could not be saved" in terminal.raw


@pytest.mark.parametrize(
    "keys",
    ["R??", "\x10zz" + PAGE_DOWN, "n" + PAGE_DOWN * 3, "n" + CLICK * 3, "\x10\x1b[B\r\r\r\r"],
)
def test_keys_in_one_burst_never_crash_the_console(cli, keys):
    cli("run --editor tree --budget 5 --out a.jsonl")
    assert trouble_with("a.jsonl", [keys], Forked) == ""


@pytest.mark.parametrize("seed", range(4))
def test_random_bursts_never_crash_the_console(cli, seed):
    cli("new a.jsonl --seed 1")
    launch = Forked if seed else subprocess.Popen  # so that some keys come while it is loading
    assert trouble_with("a.jsonl", random_bursts(seed), launch) == ""


def test_the_console_saves_and_ends_when_its_terminal_is_gone(cli):
    cli("new a.jsonl --budget 1000000")
    with loaded_program("open", "a.jsonl", "--editor", "random") as terminal:
        terminal.expect("saved")
        terminal.send("f")
        terminal.expect("#")
        terminal.hang_up()
        assert terminal.process.wait(30) == 129
    assert cli("apply a.jsonl +1").status == 0


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGINT])
def test_a_signal_restores_the_terminal(cli, number):
    cli("new a.jsonl")
    with loaded_program("open", "a.jsonl") as terminal:
        terminal.expect("saved")
        terminal.process.send_signal(number)
        assert terminal.wait() == 128 + number and restored(terminal)


def test_remaps_with_modifiers_and_the_keypads_signs_fire(cli):
    cli("new a.jsonl")
    settings_path().parent.mkdir(parents=True)
    settings_path().write_text('[keys]\nstep = "ctrl+alt+g"\naccept = "alt+."')
    with loaded_program("open", "a.jsonl") as terminal:
        for expected, keys in (
            ("saved", "\x1b[103;7u"),
            ("alt+. Accept", "\x1b[46;3u"),
            ("g Step", "\x1b[57413u" * 2),
            ("weak +2", "\x1b[57412u"),
            ("weak +1", "q"),
        ):
            terminal.expect(expected)
            terminal.send(keys)
        assert terminal.wait() == 0
    assert events("a.jsonl")[-1]["action"] == "accept"


def latin_1_locale():
    """Build a French Latin-1 locale in this folder, and return the variables that choose it."""
    build = "localedef -i fr_FR -f ISO-8859-1 ./fr_FR.ISO-8859-1"
    if subprocess.run(build, shell=True, capture_output=True).returncode:
        pytest.skip("this machine cannot build a locale")
    return {"LOCPATH": str(Path.cwd()), "LC_ALL": "fr_FR.ISO-8859-1"}


@pytest.mark.parametrize("named_by", ["locale", "PYTHONIOENCODING"])
def test_a_latin_1_terminal_gets_plain_signs_and_may_type_accents(cli, named_by):
    cli("run --editor tree --budget 5 --out a.jsonl")
    env = latin_1_locale() if named_by == "locale" else {named_by: "latin-1"}
    with Terminal(PROGRAM, "open", "a.jsonl", env=env) as terminal:
        terminal.expect("saved")
        terminal.send(b":\xe9t\xe9 +1")
        terminal.expect_bytes(b'unknown word "\xe9t\xe9"')
        assert b"\\u" not in terminal.raw and b"?" * 2 not in terminal.raw
