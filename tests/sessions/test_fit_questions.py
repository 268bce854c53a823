"""What `fit` asks, remembers and says, on the command line and in the console."""

import re
import shlex
import tomllib
from datetime import date, timedelta
from pathlib import Path
from random import Random

import openpyxl
import pytest

from repair_console.engine.errors import BadInput
from repair_console.engine.files.scenarios import load_scenario
from repair_console.sessions.api import Unanswered, fit
from repair_console.tui.console.host import Form, StartSession
from support.console import console
from support.exports import save
from support.forms import HEADER, ROOMS, YEAR, Booking, bookings, plain, row

MADE = bookings()
JARGON = r"(?i)\b(benchmark|projection|composition|mismatch|episode|selector|candidate|rival)"


def grid(*labels, step=10, name="grid.csv"):
    """A grid of these seasons, from the cheapest up, with five prices in each."""
    rows = [["Season", "Occupancy", "0-7 days", "8-30 days", "31+ days"]]
    for number, label in enumerate(labels):
        for shift, band in enumerate(("0-49%", "50-79%", "80-100%")):
            rows.append([label, band, *(60 + step * (5 * number + shift + n) for n in range(3))])
    return save(name, rows)


def foreign(name="export.csv", made=MADE):
    """An export with no known heading or status, and with guests' names."""
    header = ["Vieras", "Varattu", "Tulo", "Lähtö", "Tila", "Huoneita", "Hinta"]
    words = {"Confirmed": "Voimassa", "Cancelled": "Peruttu"}
    rows = [[f"Guestname {b.id}", *(words.get(cell, cell) for cell in row(b))] for b in made]
    return save(name, [header, *rows])


def advised(printed):
    """The words of the command with which a message ends."""
    assert printed.status == 2
    return shlex.split(printed.err.splitlines()[-1])[1:]


def saved():
    return tomllib.loads(Path("out/hotel.toml").read_text())["reservations"]


def sold_between(made, first, last):
    nights = [(n, b) for b in made if not b.cancelled for n in b.each_night if first <= n <= last]
    return sum(b.rooms for _, b in nights), sum(b.rooms * b.rate for _, b in nights)


def test_one_message_asks_everything_and_its_command_gives_the_true_figures(cli):
    foreign(), grid("Quiet", "Busy")
    asked = cli("fit export.csv --grid grid.csv --out out")
    assert all(word in asked.err for word in ("Vieras, Varattu", "--season", "status=Tila"))
    assert "Guestname" not in asked.err and not Path("out").exists()
    found = cli("", *advised(asked), "--json").json
    period = map(date.fromisoformat, (found["first_night"], found["last_night"]))
    room_nights, revenue = sold_between(MADE, *period)
    assert (found["rooms"], found["revenue"]) == (ROOMS, revenue)
    assert found["real"]["occupancy"] == pytest.approx(room_nights / ROOMS / found["nights"])


def test_the_next_export_needs_no_flags_but_an_edited_file_is_kept(cli):
    foreign("june.csv", [b for b in MADE if b.booked < date(YEAR, 9, 30)])
    foreign("later.csv"), foreign("other.csv", MADE[1:]), grid("Quiet", "Busy")
    seasons = ["--season", "quiet=Oct-Apr", "--season", "busy=May-Sep"]
    first = cli("fit june.csv --grid grid.csv --rooms 25 --out out", *seasons)
    assert cli("", *advised(first)).status == 0
    found = cli("fit later.csv --out out --json").json
    assert [season["dates"] for season in found["seasons"]] == ["Oct-Apr", "May-Sep"]
    assert found["rooms"] == 25 and found["last_night"] > f"{YEAR}-12"
    assert "Kept from the last fit" in found["notes"][-1]
    assert "Which column" in cli("fit later.csv --out out --forget").err
    with Path("out/hotel.toml").open("a") as file:
        file.write("# mine\n")
    assert cli("fit other.csv --out out").refused(2, "--force")
    assert cli("fit other.csv --out out --force --rooms 30 --json").json["rooms"] == 30


@pytest.mark.parametrize("seed", range(25))
def test_the_proposed_dates_of_seasons_are_never_asked_about_again(seed):
    chance = Random(seed)
    dated = ["Jan-Mar", "Weekend", "Fair (3 May - 9 May)", "Peak (Jul-Aug)", "Fri-Sat in Oct"]
    labels = chance.sample(dated, chance.randint(0, 3)) + chance.sample(
        ["Christmas", "Easter", *(f"S{letter}" for letter in "abcdefghijklmnopqr")],
        chance.choice([0, 1, 2, 5, 12, 20]),
    )
    labels = chance.sample(labels, len(labels)) or ["June"]
    start = date(YEAR, 1, 1) + timedelta(chance.randint(-20, 240))
    end = start + timedelta(chance.choice([100, 200, 400]))
    export = save("a.csv", plain([b for b in MADE if start <= b.arrival < end]))
    options = {"grid": grid(*labels, step=1), "days": 40, "elasticity": 1}
    try:
        found = fit(export, "out", **options)
    except Unanswered as asked:
        answers = [question.guess.value.rsplit("=", 1) for question in asked.questions]
        found = fit(export, "out", seasons=answers, **options)
    assert sum(season.nights for season in found.seasons) == found.nights


def test_two_seasons_with_the_same_claim_are_asked_about_with_no_guess(cli):
    save("a.csv", plain()), grid("A (Jan-Dec)", "B (Jul)", "C (16 Jul - 15 Aug)")
    asked = cli("fit a.csv --grid grid.csv --out out")
    assert "equally long" in asked.err and advised(asked)[-1] == "C=DATES"


def test_a_closure_is_left_out_and_said_unless_the_hotel_was_open():
    first, last = date(YEAR, 2, 10), date(YEAR, 2, 19)
    made = [b for b in MADE if b.departure <= first or b.arrival > last]
    found = fit(save("a.csv", plain(made)), "out")
    assert found.closed == ["10 Feb 2025 to 19 Feb 2025"] and "closed" in found.notes[1]
    assert saved()["closed"] == ["2025-02-10 to 2025-02-19"]
    assert fit("a.csv", "open", confirm="open").nights == found.nights + 10


def test_a_tiny_hotel_has_fewer_seasons_and_its_quiet_weeks_are_no_closure():
    found = fit(save("a.csv", plain([b._replace(rooms=1) for b in MADE[::16]])), "out")
    assert len(found.seasons) == len(found.markets) == 1 and found.closed == []


def test_a_freak_night_does_not_set_the_number_of_rooms():
    party = Booking(1, date(YEAR, 3, 1), date(YEAR, 7, 5), 1, 14, 100, None)
    found = fit(save("a.csv", plain([*MADE, party])), "out")
    assert found.rooms == ROOMS and re.search("one night.*set aside.*5 Jul", found.notes[-1])


def test_a_doubt_about_the_reading_is_never_good_and_is_saved_for_the_repair(cli):
    save("a.csv", [[*HEADER, "Channel"], *([*row(b), "Booking.com"] for b in MADE)])
    assert " POOR " in cli("fit a.csv --out out").out
    assert "Booking.com" in saved()["warnings"][0]


def test_rate_names_that_no_cell_uses_join_the_ladder():
    book = openpyxl.Workbook()
    for cells in (["Occupancy", "0-7", "8+"], ["0-49%", "BAR3", "BAR3"], ["50%+", "BAR2", "BAR2"]):
        book.active.append(cells)
    legend = book.create_sheet("Legend")
    for cells in (["BAR1", 140], ["BAR2", 120], ["BAR3", 100], ["BAR4", 85], ["Extra bed", 60]):
        legend.append(cells)
    book.save("grid.xlsx")
    assert fit(save("a.csv", plain()), "out", grid="grid.xlsx").prices == (85, 100, 120, 140)


HALF_MONTHS = [
    f"{days[0]} {month} - {days[1]} {month}".replace(" - 31", f" - {last}")
    for month, last in ((f"{date(2024, n, 1):%b}", (date(2024, n % 12 + 1, 1) - timedelta(1)).day)
                        for n in range(1, 13))
    for days in ((1, 15), (16, 31))
]  # fmt: skip
QUARTER = [b for b in MADE if date(YEAR, 3, 25) <= b.arrival < date(YEAR, 7, 1)]


@pytest.mark.parametrize(
    ("made", "labels"),
    [
        (MADE, ["Usual (Jan-Dec)", "Fair (2 Jun - 8 Jun)"]),
        (bookings(seed=2, rooms=6), ["Low (Oct-Apr)", "High (May-Sep)"]),
        (QUARTER, ["Jan-Mar", "Apr-Jun", "Jul-Sep", "Oct-Dec"]),
        (QUARTER, HALF_MONTHS),
        (MADE, HALF_MONTHS),
    ],
    ids=["one week", "six rooms", "a quarter", "24 seasons in a quarter", "120 prices"],
)
def test_ordinary_sizes_give_a_short_answer_and_a_next_command_that_works(
    cli, monkeypatch, made, labels
):
    monkeypatch.setenv("COLUMNS", "80")
    save("a.csv", plain(made)), grid(*labels, step=1 if len(labels) > 4 else 8)
    status, printed, error = cli("fit a.csv --grid grid.csv --out out")
    assert status == 0, error
    lines = printed.splitlines()
    assert len(lines) <= 30 and lines[1].startswith("Read ")
    details = cli("fit a.csv --grid grid.csv --out out --details").out
    assert all(label.partition(" (")[0] in details for label in labels)
    assert not re.search(JARGON, details + Path("out/fit.html").read_text())
    assert ("simulator's limit is 24" in " ".join(details.split())) == (labels is HALF_MONTHS)
    assert ("no nights in" in " ".join(printed.split())) == (made is QUARTER)
    assert cli("", *shlex.split(lines[-1])[1:], "--json").json["goal"] == "revenue"


def test_a_damaged_file_of_answers_is_named():
    Path("out").mkdir()
    Path("out/fit-answers.json").write_text("{")
    with pytest.raises(BadInput, match=r"fit-answers\.json.*--forget"):
        fit(save("a.csv", plain()), "out")


async def open_fit_screen(operator, export, start=""):
    form = Form(scenario=export, start=start, budget="", cell_traffic=False, editor=None)
    operator.app.post_message(StartSession(form, pytest.fail))
    await operator.settle()


async def test_the_help_of_the_fit_screen_lists_options_without_colour_codes(monkeypatch):
    monkeypatch.setenv("FORCE_COLOR", "1")
    async with console() as operator:
        await open_fit_screen(operator, "missing.csv")
        await operator.press("f1")
        assert "--rooms N" in operator.text() and "\x1b" not in operator.text()


async def test_the_console_asks_the_same_questions_on_a_form():
    rows = [[*row(b), name] for name in ("[/b]North", "South") for b in MADE[len(name) :]]
    save("a.csv", [[*HEADER, "Property"], *rows]), grid("Quiet", "Busy")
    async with console() as operator:
        await open_fit_screen(operator, "a.csv", "grid.csv")
        assert "3 questions" in operator.text() and "Only South" in operator.text()
        await operator.press("enter", "down", "enter", "tab", *"soon", "enter", *"May-Sep", "enter")
        await operator.press("enter")
        assert '"soon" cannot be read' in operator.text() and "Only [/b]North" in operator.text()
        await operator.press("shift+tab", "shift+tab", *"Nov-Apr", "enter", "enter", "enter")
        assert "No season has Oct" in operator.text()
        await operator.press("enter", "enter")
        assert "Read 24 rooms" in operator.text() and not re.search(JARGON, operator.text())
    scenario = load_scenario("a-fit/hotel.toml")
    assert scenario.name == "[/b]North" and scenario.markets[1].dates == "May-Sep; Oct"
