"""A command loads only the libraries that it needs, since each adds to every start.

A lazy import stops being lazy as soon as a class's annotation or a constant uses its name.
"""

import subprocess
import sys

import pytest

SLOW_LIBRARIES = {"numpy", "numba", "scipy", "openai", "openpyxl", "textual", "mcp", "jinja2"}


def slow_libraries_after(script):
    listing = f"{script}\nimport sys\nprint(*sys.modules, file=sys.stderr)"
    done = subprocess.run([sys.executable, "-c", listing], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return SLOW_LIBRARIES & set(done.stderr.split())


def test_the_console_can_paint_before_numpy_is_loaded():
    script = "import repair_console.tui.cli.console, repair_console.tui.console.seat_app"
    assert slow_libraries_after(script) == {"textual"}


@pytest.mark.parametrize("words", ["show session.jsonl", "export session.jsonl --to a.csv"])
def test_reading_a_session_needs_only_numpy(session, words):
    script = f"from repair_console.tui.cli.main import main\nassert main({words.split()}) == 0"
    assert slow_libraries_after(script) == {"numpy"}
