import csv
import json
import re
import shutil
from pathlib import Path

import numpy as np
import openpyxl
import pytest

from repair_console.sessions.api import Session
from support.console import console
from support.models import GRIDS, ROOT, events

pytestmark = pytest.mark.usefixtures("painted_when_read", "small_samples", "shared_explanations")

AWKWARD = ["=1+1", "+high", "-low", "@home", "Mar 3", "007", 'a,"b";c', "<script>[/b]"]
HOTELS = {
    "city": (ROOT / "docs/examples/city.toml").read_text() + "[table]\ntime_bands = 13",
    "inn": "[hotel]\nrooms = 12\ndays = 14\nprices = [65, 80, 95.5, 120]",
    "yen": '[hotel]\nrooms = 150\ndays = 60\nprices = [9800, 15000, 25000]\ncurrency = "¥"\n'
    '[table]\ntime_bands = 7\noccupancy_bands = 11\n[[markets]]\nname = "平日"',
    "awkward": "[hotel]\nrooms = 200\ndays = 4\nprices = [1.125, 1.5, 2]\n[table]\n"
    "occupancy_bands = 100\n" + "".join(f"[[markets]]\nname = '{name}'\n" for name in AWKWARD),
}


def audited(cli, hotel):
    Path("hotel.toml").write_text(HOTELS[hotel])
    setup = "--scenario hotel.toml --seed 2 --budget 40"
    return cli(f"run --editor surface {setup} --audit --out a.jsonl --json").json


@pytest.mark.parametrize("kind", ["csv", "xlsx"])
@pytest.mark.parametrize("hotel", HOTELS)
def test_a_hotel_goes_from_file_to_audit_to_a_grid_that_imports_unchanged(cli, hotel, kind):
    result = audited(cli, hotel)
    assert result["metrics"]["mismatch"]["value"] < result["start"]["mismatch"]["value"]
    assert cli(f"export a.jsonl --to rates.{kind}").status == 0
    again = cli(f"new b.jsonl --scenario hotel.toml --start rates.{kind} --json").json
    assert again["table"] == result["table"]


@pytest.mark.parametrize("hotel", ["city", "inn", "yen"])
async def test_a_hotel_goes_from_file_to_audit_to_a_grid_in_the_console(cli, hotel):
    Path("hotel.toml").write_text(HOTELS[hotel])
    async with console() as operator:
        await operator.press("tab")
        await operator.type("hotel.toml")
        await operator.press("tab", "tab", "6", "0", "tab", "tab", "down", "enter")
        assert "Demand is assumed" in operator.text()
        await operator.press("f", "A", "enter", "X", "ctrl+u")
        await operator.type("rates.xlsx")
        await operator.press("enter")
        assert operator.screen_name == "ResultScreen"
        table = operator.state.archive.table(operator.state.lock.candidate).tolist()
    assert cli("new b.jsonl --scenario hotel.toml --start rates.xlsx --json").json["table"] == table


def test_an_approved_grid_is_the_benchmark_and_is_embedded_in_the_session(cli):
    audited(cli, "inn")
    cli("export a.jsonl --to approved.csv")
    Path("own").mkdir()
    Path("own/hotel.toml").write_text(HOTELS["inn"] + "\n[benchmark]\nrule='grid'\nfile='a.csv'")
    shutil.copy("approved.csv", "own/a.csv")
    cli("new b.jsonl --scenario own/hotel.toml --start approved.csv")
    shutil.rmtree("own")
    result = cli("audit b.jsonl --json").json
    assert (result["verdict"], result["metrics"]["composition"]["value"]) == ("matches", 0)
    assert cli("replay b.jsonl").status == 0


def test_the_workbook_and_the_page_mark_changed_and_untested_cells(cli):
    result = audited(cli, "inn")
    cli("export a.jsonl --to rates.xlsx")
    cli("export a.jsonl --to report.html")
    changed = np.array(result["table"]) != events("a.jsonl")[0]["start"]
    sheet = openpyxl.load_workbook("rates.xlsx")["Rates"]
    for time, band, market in np.ndindex(changed.shape):
        font = sheet.cell(2 + 10 * market + band, 3 + time).font
        untested = [time, band, market] in result["unvisited"]
        assert (font.b, font.i) == (changed[time, band, market], untested)
    table = Path("report.html").read_text().partition("<h2>The table")[2].partition("<h2>")[0]
    cells = re.findall(r'<td class="(p\d[^"]*)"', table)
    assert sum("changed" in cell for cell in cells) == changed.sum() > 0
    assert sum("faint" in cell for cell in cells) == len(result["unvisited"]) > 0


def test_names_stay_text_in_spreadsheets_and_pages(cli):
    audited(cli, "awkward")
    for kind in ("csv", "xlsx", "html"):
        cli(f"export a.jsonl --to out.{kind}")
    names = {row[0] for row in csv.reader(Path("out.csv").read_text().splitlines()[1:])}
    assert names == {name if name[0] == "a" else "'" + name for name in AWKWARD}
    column = openpyxl.load_workbook("out.xlsx")["Rates"]["A"][1:]
    assert {(cell.value, cell.data_type) for cell in column} == {(name, "s") for name in AWKWARD}
    page = Path("out.html").read_text()
    assert "<script" not in page and "&lt;script&gt;" in page
    assert not re.search(r"\b(src|href)=|url\(|@import", page)


def test_steps_are_one_row_per_proposal(cli):
    path = shutil.copy(ROOT / "tests/sessions/format-1/llm.jsonl", "a.jsonl")
    with Session(path) as session:
        session.apply('{"rationale": "=HYPERLINK(1)", "edits": [{"shift": 1}]}', who="@me")
    for kind in ("csv", "json", "xlsx"):
        assert cli(f"export a.jsonl --to steps.{kind} --steps").status == 0
    rows = list(csv.DictReader(Path("steps.csv").read_text().splitlines()))
    assert len(rows) == len(json.loads(Path("steps.json").read_text())) == 4
    assert [bool(row["refusal"]) for row in rows] == [False, True, False, False]
    assert [rows[3][key] for key in ("who", "patch", "rationale")] == [
        "'@me",
        "'+1",
        "'=HYPERLINK(1)",
    ]


def test_a_rationale_that_xml_cannot_hold_still_gives_a_workbook_that_opens(cli):
    cli("new a.jsonl")
    cli("apply a.jsonl", '{"rationale": "a\uffff<b>\ufffe&\\u0001", "edits": [{"shift": 1}]}')
    cli("export a.jsonl --to steps.xlsx --steps")
    assert "a<b>&" in list(openpyxl.load_workbook("steps.xlsx").active.values)[1]


def test_a_study_exports_in_every_format(cli):
    cli("study --out s --seeds 2 --editors tree --budget 20")
    for kind in ("html", "csv", "json", "xlsx"):
        assert cli(f"export s --to study.{kind}").status == 0
    rows = list(csv.DictReader(Path("study.csv").read_text().splitlines()))
    sessions = json.loads(Path("study.json").read_text())["sessions"]
    gaps = [session["result"]["metrics"]["gap"]["low"] for session in sessions]
    assert [float(row["gap_low"]) for row in rows] == gaps and len(rows) == 6
    assert all(row["who"] in Path("study.html").read_text().lower() for row in rows)
    assert openpyxl.load_workbook("study.xlsx").sheetnames[:2] == ["Rows", "About"]


def test_an_export_replaces_no_file_unasked_and_never_a_session(cli):
    cli("new a.jsonl")
    cli("new named.json")
    Path("mine.csv").write_text("my own rates")
    assert cli("export a.jsonl --to mine.csv").refused(2, "already exists")
    assert Path("mine.csv").read_text() == "my own rates"
    assert cli("export a.jsonl --to mine.csv --force").status == 0
    assert Path("mine.csv").read_text().startswith("market,occupancy,30 to 28 days,27 to 25 days,")
    assert cli("export a.jsonl --to named.json --force").refused(2, "is a session")


CITY = f"--scenario {GRIDS / 'city.toml'} --start {GRIDS / 'city.csv'}"


def test_the_city_grid_goes_out_as_it_came_in_with_its_changes(cli):
    assert "Read a 6×6×3 grid" in cli(f"new a.jsonl {CITY}").err
    cli("export a.jsonl --to same.csv")
    assert Path("same.csv").read_text() == (GRIDS / "city.csv").read_text()
    axes = cli("show a.jsonl --json").json["axes"]
    assert axes["days_left"] == [[180, 61], [60, 31], [30, 15], [14, 8], [7, 4], [3, 1]]
    assert axes["rooms_sold"][0] == [0, 92] and axes["rooms_sold"][-1] == [217, 225]
    cli("apply a.jsonl", "days 0-3 occ 86-100% season high +1")
    (change,) = cli("audit a.jsonl --candidate current --json").json["changes"]
    assert change["text"] == "high, 0-3 days out, 86-95% sold: up 1 step, 135 → 155"
    assert change["text"] in cli("export a.jsonl --to new.csv").out
    assert Path("new.csv").read_text() == Path("same.csv").read_text().replace(
        "high,86-95%,135", "high,86-95%,155"
    )
    cli("export a.jsonl --to new.xlsx")
    cli("export a.jsonl --to changes.csv --changes")
    book = openpyxl.load_workbook("new.xlsx")
    assert book.sheetnames == ["Rates", "Changes", "About", "Why"] and book["Rates"]["C18"].font.b
    assert list(book["Changes"].values)[1][:6] == ("high", "3 to 0 days", "86 to 95%", 135, 155, 1)
    assert "high,3 to 0 days,86 to 95%,135,155,1" in Path("changes.csv").read_text()


async def test_the_city_grid_goes_through_the_console_in_its_own_words():
    async with console() as operator:
        await operator.press("tab")
        await operator.type(str(GRIDS / "city.toml"))
        await operator.press("tab")
        await operator.type(str(GRIDS / "city.csv"))
        await operator.press("enter")
        rows = operator.text().splitlines()
        assert rows[2].replace("·", " ").split() == [
            "96-100%",
            *["155"] * 4,
            "135",
            "135",
            *["185"] * 4,
            "155",
            "155",
            *["185"] * 6,
        ]
        assert rows[8].split()[:7] == ["days", "61+", "60", "30", "14", "7", "3"]
        await operator.press("f", "A", "enter")
        assert "The repair earns" in operator.text() and "changes from your grid" in operator.text()
        await operator.press("X", "ctrl+u")
        await operator.type("rates.csv")
        await operator.press("enter")
    old, new = (path.read_text().splitlines() for path in (GRIDS / "city.csv", Path("rates.csv")))
    assert old[0] == new[0] and old != new
    assert [row.split(",")[:2] for row in old] == [row.split(",")[:2] for row in new]


@pytest.mark.parametrize("kind", ["csv", "xlsx"])
@pytest.mark.parametrize(
    ("scenario", "grid", "patch", "note"),
    [
        ("three-markets", "no-market-column.csv", "market strong -1", "each has a grid"),
        ("hotel", "days-in-rows.csv", "days 7-9 +1", "so those are split"),
        ("hotel", "occupancy-only.csv", "days 1-2 occ 10-19% +1", "so those are split"),
        ("hotel", "merged-price.xlsx", "days 4-14 occ 80%+ -1", "140 → 120"),
        ("hotel", "windows-1252.csv", "days 4-14 +1", "90 → 100"),
        ("seasons", "sheet-per-season.xlsx", "season high -1", "high: down 1 step"),
    ],
)
def test_a_repair_that_its_grid_cannot_hold_is_still_exported_whole(
    cli, scenario, grid, patch, note, kind
):
    setup = f"--scenario {GRIDS / scenario}.toml --json --start"
    cli(f"new a.jsonl {setup} {GRIDS / grid}")
    cli("apply a.jsonl", patch)
    assert note in cli(f"export a.jsonl --to out.{kind}").out
    table = cli("show a.jsonl --json").json["table"]
    assert cli(f"new b.jsonl {setup} out.{kind}").json["table"] == table
    if (grid, kind) == ("days-in-rows.csv", "csv"):
        rows = Path("out.csv").read_text().splitlines()
        assert rows[:2] == [
            "market,days,0 to 49%,50 to 79%,80 to 99%",
            "all year,3 to 1 days,80,100,160",
        ]
        assert len(rows) == 6
