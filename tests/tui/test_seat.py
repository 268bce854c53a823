"""What a participant is told in a seat's console, and what they never see."""

import shutil
from pathlib import Path

import pytest

from repair_console.editors.instructions import AUDIT, GOAL, SELECTION, patch_cost, time_limit
from repair_console.sessions.api import Seat, Session, run_plan
from repair_console.sessions.serve.tools import Player
from repair_console.tui.keys import COMMANDS
from support.console import console
from support.models import events

pytestmark = pytest.mark.usefixtures("small_samples")

FIRST = "hidden/problem-1/placebo+placebo-1.jsonl"


def trial(head=""):
    arms = '[[arms]]\nname = "placebo"\nseats = 1'
    Path("plan.toml").write_text(f"problems = 2\nbudget = 4\n{head}\n{arms}")
    run_plan("plan.toml", "hidden")


def seated(**options):
    return console("hidden", seat="placebo 1", **options)


def words(person):
    return " ".join(person.text().replace("│", " ").split())


async def test_the_briefing_comes_first_and_once_and_the_debrief_last():
    trial('briefing = "Take [b]part[/bold]?\\u001b"\ndebrief = "Your code is 42."')
    async with seated() as person:
        await person.press("w", "N", "escape", "?", "escape")
        assert "Take [b]part[/bold]?" in person.text()
    assert not Path("hidden/accepted.log").exists() and not Path("hidden/practice").exists()
    async with seated() as person:
        await person.pilot.click("Button")
        await person.until(lambda: "Your task" in person.text())
    async with seated() as person:
        await person.press("enter", "N", "enter", "N", "enter", "N")
        await person.pilot.press("enter")
        await person.until(lambda: person.app.farewell)
    assert person.app.farewell == "Every problem is handed in. Thank you.\n\nYour code is 42."


async def test_a_person_is_told_what_a_model_is_told():
    trial("minutes = 5")
    told = (GOAL, AUDIT, SELECTION, patch_cost(None))
    async with seated(size=(160, 60)) as person:
        assert all(sentence in words(person) for sentence in (*told, time_limit(5)))
        await person.press("enter", "w", "-")
        assert patch_cost(None) in words(person)
        assert all(sentence in " ".join(person.app.screen.help_text()) for sentence in told)
    with Seat("hidden", "placebo 1") as seat:
        assert all(sentence in Player(seat, "agent").show()[0] for sentence in told)


async def test_the_help_has_no_path_no_dead_key_and_no_word_of_the_arm(tmp_path):
    trial()
    async with seated(size=(160, 100)) as person:
        await person.press("enter")
        await person.patch("-1")
        page, shown = person.app.screen, person.text()
        await person.press("?")
        shown += person.text()
        listed = [command for command in COMMANDS.values() if command.help in person.text()]
        assert len(listed) > 20 and all(page.check_action(command.id, ()) for command in listed)
    assert not [word for word in (str(tmp_path), "settings.toml", "placebo") if word in shown]


async def test_the_palette_offers_only_the_seats_commands_on_every_page():
    trial('briefing = "Take part?"')
    offered = set()
    async with seated() as person:
        for key in ("enter", "enter", "h", "escape", "i", "escape", "N", "escape"):
            for page in person.app.screen_stack:
                offered |= {command.title for command in person.app.get_system_commands(page)}
            await person.press(key)
        await person.press("ctrl+p", "h", "i", "s")
        await person.until(lambda: "Browse the history" in person.text())
    own = {"seat", "briefing", "archive", "inspector", "dialog", "everywhere"}
    assert offered <= {c.label for c in COMMANDS.values() if own & set(c.places.split())}
    assert {"Next", "Order", "Go on"} <= offered


@pytest.mark.filterwarnings("ignore:.*was replaced, changed or deleted")
async def test_trouble_with_a_file_is_told_without_its_path():
    trial()
    async with seated(size=(200, 48)) as person:
        await person.press("enter")
        with Session(FIRST):
            await person.press("N", "enter")
        assert "This seat is open in another program" in person.text()
        assert "hidden" not in person.text()
        await person.press("N", "enter")
        shutil.rmtree("hidden/problem-1")
        await person.patch("-1")
        await person.until(lambda: "whoever runs the trial" in words(person))
        assert "hidden" not in person.text() and "jsonl" not in person.text()


async def test_the_clock_ends_a_problem_and_the_next_waits_for_the_person():
    trial("minutes = 0.03")
    async with seated() as person:
        await person.press("enter", "N", "enter", ":")
        await person.until(lambda: "The time is up. Press N" in person.text())
        await person.press("w", "-", "enter")
    async with seated() as person:
        assert "problem 1 of 2 · 0:00 left · 0/4" in person.text()
        await person.press("N")
        assert "clock starts at once" in words(person)
        await person.press("enter")
        assert "problem 2 of 2 · 0:0" in person.text()
    assert [line["event"] for line in events(FIRST)] == ["session", "seat", "seat", "hand_in"]


async def test_a_draft_of_too_many_edits_is_refused_before_it_costs_anything():
    trial("max_edits = 1")
    async with seated() as person:
        await person.press("enter", "w", "-", "w", "-", "enter")
        assert "max_edits allows 1" in person.text() and person.state.evaluations == 0
