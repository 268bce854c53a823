"""The real program in a real pseudo-terminal."""

import signal
import sys
import threading

import pytest

from repair_console.sessions.api import replay
from repair_console.sessions.store.paths import data_folder
from support.models import events
from support.terminal import PROGRAM, Terminal

LEAVE_SCREEN, SHOW_CURSOR, MOUSE_OFF = b"\x1b[?1049l", b"\x1b[?25h", b"\x1b[?1000l"


def restored(terminal):
    last = terminal.raw[terminal.raw.rindex(b"\x1b[?1049h") :]
    switched_back = all(code in last for code in (LEAVE_SCREEN, SHOW_CURSOR, MOUSE_OFF))
    return switched_back and terminal.modes() == terminal.modes_before


def test_from_launch_to_audit_and_out_with_the_terminal_restored():
    with Terminal(PROGRAM) as terminal:
        for expected, keys in (
            ("Pick an editor", "\r"),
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
    with Terminal(PROGRAM, "--scenario", "blind", "--budget", "9", "--cell-traffic") as terminal:
        terminal.expect("blind · tree, paused · 0/9")
    (path,) = data_folder().iterdir()
    assert events(path)[0]["cell_traffic"]


@pytest.mark.parametrize("key", ["q", "\x03"])
def test_quitting_during_a_search_loses_no_decision(cli, key):
    cli("new a.jsonl --budget 1000000")
    with Terminal(PROGRAM, "open", "a.jsonl", "--editor", "random") as terminal:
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
    with Terminal(PROGRAM, "open", "a.jsonl", "--editor", "llm", *server.flags.split()) as terminal:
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
        terminal.expect("Pick an editor")
        terminal.send("T")
        assert terminal.wait() == 1 and restored(terminal)
        assert b"a bug" in terminal.raw and b"SECRET" not in terminal.raw


def test_a_damaged_file_is_an_error_with_status_2(tmp_path):
    (tmp_path / "a.jsonl").write_text("hello\n")
    with Terminal(PROGRAM, "open", "a.jsonl") as terminal:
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
    with Terminal(PROGRAM, *words.split(), "--budget", "1000000", env=scratch) as terminal:
        terminal.expect(progress)
        terminal.process.send_signal(signal.SIGINT)
        assert terminal.wait(20) == 130
        assert b"Traceback" not in terminal.raw and SHOW_CURSOR in terminal.raw
    assert "study" in words or replay("a.jsonl").evaluations > 0
