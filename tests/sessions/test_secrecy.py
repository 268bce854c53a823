"""Before the audit, nothing hidden reaches an editor, a screen, a command or an export."""

import gc
import types
from pathlib import Path

import openpyxl
import pytest

from repair_console.engine.sim import draws
from repair_console.sessions.api import (
    Editor,
    NotAllowed,
    Session,
    Setup,
    carry_on,
    explain,
    new_session,
    run,
)
from support.console import console

pytestmark = pytest.mark.usefixtures("painted_when_read", "small_samples")

SEED = 864209753
SCENARIO = """
[hotel]
rooms = 100
days = 30
prices = [100, 120, 140, 160, 180, 200, 220]
[demand]
shoppers_per_day = 7.13579
price_sensitivity = 0.0297531
[benchmark]
reference_price = 181.2468
"""
SECRETS = (str(SEED), "7.13579", "0.0297531", "181.2468", "revpar", "adr", "rooms_per", "target_")


@pytest.fixture(autouse=True)
def no_held_out_draws(monkeypatch):
    Path("hotel.toml").write_text(SCENARIO)
    raw_words = draws.raw_words

    def guarded(seed, stream, *rest):
        assert (seed, stream) != (SEED, draws.Stream.HELD_OUT)
        return raw_words(seed, stream, *rest)

    monkeypatch.setattr(draws, "raw_words", guarded)


def leaks(text):
    return [secret for secret in (*SECRETS, '"pace"', " pace") if secret in text.lower()]


def test_no_hidden_object_can_be_reached_from_what_an_editor_is_given():
    given = []

    class Spy(Editor):
        budget = 2

        def ask(self, view, rng):
            given.extend((view, rng, *view.history))
            return "time 1 -1"

        def tell(self, step):
            given.append(step)

    with new_session("a.jsonl", Setup("hotel.toml", SEED)) as session:
        run(session, Spy)
    reached, queue = {}, list(given)
    while queue:
        thing = queue.pop()
        if id(thing) not in reached and not isinstance(thing, type | types.FunctionType):
            reached[id(thing)] = thing
            # Untracked structures hide their fields from the collector.
            fields = getattr(thing, "__struct_fields__", ())
            queue += [*gc.get_referents(thing), *(getattr(thing, field) for field in fields)]
    kinds = {type(thing).__name__ for thing in reached.values()}
    assert {"Report", "Axes", "Entry"} <= kinds
    assert not kinds & {
        "Scenario",
        "Header",
        "Session",
        "State",
        "Simulation",
        "Simulator",
        "Evaluator",
    }
    assert not leaks(str([thing for thing in reached.values() if isinstance(thing, int | float)]))


def test_nothing_is_explained_before_the_audit_even_once_locked():
    with new_session("a.jsonl", Setup("hotel.toml", SEED)) as session:
        for _ in range(2):
            for call in (session.explain, lambda: explain("a.jsonl"), lambda: carry_on("a.jsonl")):
                with pytest.raises(NotAllowed, match="not audited"):
                    call()
            session.lock()


def test_no_command_or_export_shows_anything_hidden(cli):
    commands = [
        f"new a.jsonl --scenario hotel.toml --seed {SEED}",
        "new b.jsonl --like a.jsonl --json",
        "run --editor tree --like a.jsonl",
        "run --editor surface --like a.jsonl --json",
        *(f"apply a.jsonl {patch}" for patch in ("-1", "-1 --json", "+9")),
        *(f"show a.jsonl {flag}" for flag in ("", "--json", "--prompt")),
        "replay a.jsonl --json",
        "compare a.jsonl b.jsonl",
        "explain a.jsonl",
        "explain a.jsonl --json",
        "new c.jsonl --from a.jsonl",
        "new c.jsonl --from a.jsonl --fixes 2",
        *(f"export a.jsonl --to out.{kind}" for kind in ("csv", "json", "html", "xlsx")),
        "export a.jsonl --to out.steps.json --steps",
    ]
    printed = [cli(command) for command in commands]
    assert [result.status for result in printed].count(0) == len(commands) - 6
    exports = [path.read_text() for path in Path().glob("out.*") if path.suffix != ".xlsx"]
    book = openpyxl.load_workbook("out.xlsx")
    assert not leaks(str(printed) + "".join(exports) + str([list(sheet.values) for sheet in book]))
    assert not any(cell.font.i for row in book["Rates"] for cell in row)


async def test_no_screen_shows_anything_hidden():
    new_session("a.jsonl", Setup("hotel.toml", SEED)).close()
    seen = ""
    async with console("a.jsonl", size=(160, 48)) as operator:
        for key in ("s", "a", "f", "i", "h", "c", "t", "v", "?", "R", "A", "n"):
            await operator.press(key)
            seen += operator.text()
            if operator.screen_name not in ("Workbench", "StartScreen"):
                await operator.press("escape")
    assert "This is final" in seen and "Recent sessions" in seen
    assert not leaks(seen)
    assert not Session("a.jsonl", write=False).state.lock
