"""The manual's examples run, and its lists match the program."""

import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from repair_console.sessions.api import Seat
from repair_console.tui.cli.arguments import command_parser
from repair_console.tui.keys import COMMANDS
from support.models import ROOT
from support.terminal import PROGRAM

pytestmark = pytest.mark.usefixtures("shared_explanations")

DOCS = ROOT / "docs"
WITH_REAL_OUTPUT = ("../README.md", "your-hotel.md")


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (DOCS / page).read_text(), re.S)


@pytest.fixture(autouse=True)
def examples(monkeypatch, server):
    shutil.copytree(DOCS / "examples", ".", dirs_exist_ok=True)
    monkeypatch.setenv("PATH", f"{Path(PROGRAM).parent}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.setenv("REPAIR_CONSOLE_BASE_URL", server.url)
    monkeypatch.setenv("REPAIR_CONSOLE_MODEL", "scripted")


@pytest.mark.parametrize(
    ("page", "outcome"),
    [
        ("../README.md", "Wrote changes.xlsx"),
        ("commands.md", "Wrote report.html"),
        ("your-hotel.md", "Wrote repaired.xlsx"),
        ("your-editor.md", "audited candidate"),
        ("comparing.md", "Paired differences"),
        ("trials.md", "Wrote trial.html"),
    ],
)
def test_the_worked_examples_run(cli, page, outcome, request):
    printed = ""
    if page in WITH_REAL_OUTPUT:
        Path("rates.csv").unlink()  # These pages start in an empty folder.
    else:
        request.getfixturevalue("small_samples")
    for line in "".join(blocks(page, "sh")).splitlines():
        program, *words = shlex.split(line, comments=True)
        if program == "make":
            continue
        if program == "python":
            subprocess.run([sys.executable, *words], check=True)
            continue
        if "--seat" in words:
            with Seat(words[1], words[-1]) as seat:
                seat.session().apply("market weak -2")
            continue
        if words[0] == "open":  # stands in for the person at the console
            words = ["apply", words[1], "market weak -2"]
        done = cli("", *words)
        assert done.status == 0, line + done.err
        printed += done.out
    assert outcome in printed
    if page in WITH_REAL_OUTPUT:
        shown = "".join(blocks(page, "text"))
        assert set(shown.split()) - set(printed.split()) <= {"…"}


@pytest.mark.parametrize(
    ("page", "number", "printed"),
    [("../README.md", 0, "0.39"), ("your-editor.md", 0, "True"), ("your-editor.md", 1, "better")],
)
def test_the_python_examples_run(capsys, page, number, printed):
    exec(blocks(page, "python")[number], {})
    assert printed in capsys.readouterr().out


def test_the_pages_show_the_example_files_as_they_are():
    assert (DOCS / "examples/nudge.py").read_text() in blocks("your-editor.md", "python")
    assert (DOCS / "examples/plan.toml").read_text() in blocks("trials.md", "toml")


def test_every_key_and_flag_is_documented():
    keys = (DOCS / "keys.md").read_text()
    for command in COMMANDS.values():
        shown = " ".join(f"`{key}`" for key in command.keys.split(","))
        assert f"| {shown} | {command.help} | `{command.id}` |" in keys
    manual = "".join((DOCS / f"{page}.md").read_text() for page in ("commands", "llm", "fitting"))
    for name, parser in command_parser()._subparsers._group_actions[0].choices.items():
        assert f"`{name}" in manual
        assert not [flag for flag in parser._option_string_actions if flag not in manual]


def test_every_link_leads_somewhere():
    for page in (ROOT / "README.md", *DOCS.glob("*.md")):
        for name, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)", page.read_text()):
            target = page.parent / name if name else page
            assert target.exists(), f"{page}: {name}"
            if anchor:
                titles = re.findall(r"^#+ (.*)", target.read_text().lower(), re.M)
                assert anchor in [re.sub(r"[^\w -]", "", t).replace(" ", "-") for t in titles]
