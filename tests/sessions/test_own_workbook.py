"""An export gives the user's own workbook back, with only the changed prices rewritten."""

import base64
import io
import re
import zipfile
from pathlib import Path

import openpyxl
import pytest
import xlsxwriter
from hypothesis import given, settings
from hypothesis import strategies as st

from repair_console.engine.files.scenarios import load_problem
from repair_console.sessions.api import Session, Setup, new_session
from repair_console.sessions.export.write import export
from repair_console.sessions.export.xlsx.book import Book
from repair_console.sessions.export.xlsx.formulas import settle_formulas
from support import models

HOTEL = f"""[hotel]
rooms = 40
days = 30
prices = {list(range(70, 200, 10))}
[[markets]]
name = "all year"
"""
DAYS, SOLD = ("0-3 days", "4-14 days", "15+ days"), ("0-49%", "50-79%", "80%+")
LOGO = base64.b64decode(
    "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNkYPhfDwAChwGA60e6kgAAAABJRU5ErkJggg=="
)


def hotel_workbook(path="rates.xlsx"):
    """A grid in B4:D6 whose rows each add 20 to the last, with averages, a logo and a chart."""
    with xlsxwriter.Workbook(path) as book:
        sheet, notes = book.add_worksheet("Our  rates"), book.add_worksheet("Changes")
        price = book.add_format({"font_name": "Georgia", "num_format": "0.00", "border": 1})
        sheet.merge_range("A1:D1", "Harbour Hotel", book.add_format({"font_size": 18}))
        sheet.set_column("A:A", 25)
        sheet.write_row("A3", ("Occupancy", *DAYS))
        sheet.write_column("A4", (*SOLD, "Average"))
        for column, first in zip("BCD", (80, 90, 100), strict=True):
            sheet.write(f"{column}4", first, price)
            sheet.write_formula(f"{column}5", f"={column}4+20", price, first + 20)
            sheet.write_formula(f"{column}6", f"={column}5+20", price, first + 40)
            sheet.write_formula(f"{column}7", f"=AVERAGE({column}4:{column}6)", None, first + 20)
        sheet.write_comment("B4", "Agreed with the owner")
        sheet.insert_image("F1", "logo.png", {"image_data": io.BytesIO(LOGO)})
        chart = book.add_chart({"type": "line"})
        chart.add_series({"values": "='Our  rates'!$B$4:$D$4"})
        sheet.insert_chart("F5", chart)
        notes.write("A1", "Our own log of changes")
        notes.write_formula("A2", "='Our  rates'!D7*2", None, 240)


def repair(patch, grid="rates.xlsx", hotel=HOTEL, to="out.xlsx"):
    """Export a repair from its session alone, and check that the export imports as that repair."""
    Path("hotel.toml").write_text(hotel)
    with new_session(None, Setup("hotel.toml", start=grid)) as session:
        session.apply(patch)
    Path(grid).rename("moved.xlsx")
    notes = export(Session(session.path, write=False), to, overwrite=True)
    again = load_problem("hotel.toml", Path(to))
    assert again.start.tolist() == session.state.table.tolist()
    return notes


def cells(path, sheet, **options):
    rows = openpyxl.load_workbook(path, **options)[sheet].iter_rows()
    return {cell.coordinate: cell.value for row in rows for cell in row if cell.value is not None}


def parts(path):
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def rewrite(path, part, change):
    contents = parts(path)
    with zipfile.ZipFile(path, "w") as archive:
        for name, data in contents.items():
            archive.writestr(name, change(data.decode()) if name == part else data)


def test_only_the_changed_price_differs_and_everything_else_survives():
    hotel_workbook()
    repair("days 4-14 occ 80%+ +1")
    old, new = parts("moved.xlsx"), parts("out.xlsx")
    assert {name for name in old if old[name] != new[name]} == {
        "[Content_Types].xml",
        "xl/_rels/workbook.xml.rels",
        "xl/workbook.xml",
        "xl/styles.xml",
        "xl/worksheets/sheet1.xml",
    }
    assert {"xl/charts/chart1.xml", "xl/media/image1.png", "xl/comments1.xml"} < old.keys()
    assert cells("out.xlsx", "Our  rates") == cells("moved.xlsx", "Our  rates") | {"C6": 140}
    book = openpyxl.load_workbook("out.xlsx")
    assert book.sheetnames == ["Our  rates", "Changes", "Changes (2)", "About"]
    sheet, changed = book.worksheets[0], book.worksheets[0]["C6"]
    assert (changed.font.name, changed.number_format) == ("Georgia", "0.00")
    assert changed.border.left.style == "thin" and changed.fill.fgColor.rgb == "FFFFE699"
    assert [c.coordinate for row in sheet.iter_rows() for c in row if c.font.b] == ["C6"]
    assert str(sheet.merged_cells) == "A1:D1" and sheet.column_dimensions["A"].width > 25
    assert list(book["Changes (2)"].values)[1][3:] == (
        *(130, 140, 1, 1, "C6"),
        "It was the formula =C5+20.",
    )


def test_a_price_that_would_follow_a_changed_one_keeps_its_value_and_says_so():
    hotel_workbook()
    assert "formulas" in repair("days 15+ occ 0-49% +1")[0]
    formulas, results = (cells("out.xlsx", "Our  rates", data_only=flag) for flag in (False, True))
    assert [formulas[f"D{row}"] for row in (4, 5, 6, 7)] == [110, 120, "=D5+20", "=AVERAGE(D4:D6)"]
    assert (results["D6"], results["C7"]) == (140, 110)
    assert "D7" not in results and "A2" not in cells("out.xlsx", "Changes", data_only=True)
    followed = list(openpyxl.load_workbook("out.xlsx")["Changes (2)"].values)[2]
    assert followed[3:6] == (120, 120, 0) and "=D4+20, which would have followed" in followed[-1]


def test_a_formula_that_was_filled_across_survives_the_loss_of_its_first_cell():
    def share(xml):
        xml = xml.replace("<f>B5+20</f>", '<f t="shared" ref="B6:D6" si="0">B5+20</f>')
        return re.sub(r"<f>[CD]5\+20</f>", '<f t="shared" si="0"/>', xml)

    hotel_workbook()
    rewrite("rates.xlsx", "xl/worksheets/sheet1.xml", share)
    repair("days 0-3 occ 80%+ +1")
    found = cells("out.xlsx", "Our  rates")
    assert [found[name] for name in ("B6", "C6", "D6")] == [130, "=C5+20", "=D5+20"]


@pytest.mark.parametrize(
    ("formula", "follows"),
    [
        ("$B$2", True),
        ("SUM(A:B)", True),
        ("SUM(2:3)", True),
        ("'It''s'!A1", True),
        ("Lowest*2", True),
        ("SUM(Prices[Rate])", True),
        ('INDIRECT("B"&2)', True),
        ("B20+AB2+LOG10(4)", False),
        ("'It''s'!B2", False),
        ('LEN("B2")', False),
    ],
)
def test_a_price_follows_a_changed_cell_however_it_refers_to_it(formula, follows):
    with xlsxwriter.Workbook("book.xlsx") as book:
        sheet = book.add_worksheet("Grid")
        sheet.add_table("B1:B3", {"name": "Prices", "columns": [{"header": "Rate"}]})
        sheet.write("B2", 80)
        sheet.write_formula("E9", formula, None, 90)
        book.add_worksheet("It's").write_formula("A1", "Grid!B2", None, 80)
        book.define_name("Lowest", "=Grid!$B$2")
    opened = Book(Path("book.xlsx").read_bytes())
    given_up = settle_formulas(opened, {"Grid": {(1, 1), (8, 4)}}, {"Grid": {(1, 1)}})
    assert given_up == ({("Grid", (8, 4)): f"={formula}"} if follows else {})


def simple_workbook(rows, *more, path="rates.xlsx", merge=None, number_format="General"):
    with xlsxwriter.Workbook(path) as book:
        sheet, style = book.add_worksheet("Grid"), book.add_format({"num_format": number_format})
        sheet.write_row("A1", ("Occupancy", *DAYS))
        sheet.write_column("A2", SOLD)
        if merge:
            sheet.merge_range(merge, "")
        for number, row in enumerate(rows, 1):
            sheet.write_row(number, 1, row, style)
        for name, lines in more:
            other = book.add_worksheet(name)
            for number, line in enumerate(lines):
                other.write_row(number, 0, line)


LEGEND = ("Levels", [("Level", "Rate"), *((f"BAR{n}", 70 + 10 * n) for n in range(13))])
NAMED = [[f"BAR{row + column}" for column in range(3)] for row in range(3)]


def test_a_grid_of_rate_names_imports_again_and_can_be_repaired_twice():
    simple_workbook(NAMED, LEGEND)
    repair("days 0-3 +1", to="once.xlsx")
    repair("days 15+ +2", "once.xlsx")
    book = openpyxl.load_workbook("out.xlsx")
    assert [cell.value for cell in book["Grid"][2]] == ["0-49%", "BAR1", "BAR1", "BAR4"]
    assert book["Grid"]["B2"].fill.fgColor.rgb != book["Grid"]["D2"].fill.fgColor.rgb
    assert book.sheetnames[2:] == ["Changes", "About", "Changes (2)", "About (2)"]


def test_a_workbook_with_rate_names_from_an_earlier_release_imports():
    header = ("market", "days", "occupancy", "old", "new", "steps", "old name", "new name", "note")
    change = ("all year", "3 to 1 days", "0 to 49%", 80, 70, -1, "BAR1", "BAR0")
    about = [("Conclusion",), ("1. down 1 step, BAR1 (80) → BAR0 (70)",)]
    simple_workbook(NAMED, LEGEND, ("Changes", [header, change]), ("About", about))
    Path("hotel.toml").write_text(HOTEL)
    assert load_problem("hotel.toml", Path("rates.xlsx")).start[-1, 0, 0] == 0


def test_a_change_from_a_base_rate_stays_a_number_in_its_own_format():
    rows = [[-0.1, 0, 0.1]] * 3
    simple_workbook(rows, number_format="+0%;-0%;0%")
    book = openpyxl.load_workbook("rates.xlsx")
    book["Grid"].insert_rows(1, 2)
    book["Grid"]["A1"], book["Grid"]["B1"] = "Base rate", 100
    book.save("rates.xlsx")
    repair("days 15+ occ 80%+ +1")
    assert cells("out.xlsx", "Grid")["D6"] == 0.2


@pytest.mark.parametrize(
    ("patch", "merged", "row"),
    [("occ 80%+ +1", "B4:D4", [150, None, None]), ("days 4-14 +1", "", [140, 150, 140])],
)
def test_a_merged_price_is_split_only_if_its_parts_now_differ(patch, merged, row):
    simple_workbook([[80, 90, 100], [100, 110, 120], [140]], merge="B4:D4")
    repair(patch)
    sheet = openpyxl.load_workbook("out.xlsx")["Grid"]
    assert (str(sheet.merged_cells), [cell.value for cell in sheet[4][1:]]) == (merged, row)


def test_a_grid_that_cannot_hold_the_repair_is_kept_hidden_beside_the_new_one():
    hotel_workbook()
    notes = repair("season high +1", hotel=HOTEL + '[[markets]]\nname = "high"')
    book = openpyxl.load_workbook("out.xlsx")
    assert book.sheetnames[:4] == ["Our  rates", "Changes", "all year", "high"]
    assert book.worksheets[0].sheet_state == "hidden" and book.active.title == "all year"
    assert "it is hidden" in notes[1] and "xl/media/image1.png" in parts("out.xlsx")


def test_a_session_whose_workbook_is_damaged_says_so_and_still_exports_a_csv(cli):
    hotel_workbook()
    Path("hotel.toml").write_text(HOTEL)
    cli("new a.jsonl --scenario hotel.toml --start rates.xlsx")
    models.rewrite("a.jsonl", 1, lambda header: header["layout"].update(workbook="UEsDBA=="))
    assert cli("export a.jsonl").refused(2, "cannot be edited", ".csv")
    assert cli("export a.jsonl --to rates.csv").status == 0


def test_a_workbook_with_macros_comes_back_as_a_plain_one_and_says_so():
    Path("macros.bin").write_bytes(b"not real macros")
    with xlsxwriter.Workbook("rates.xlsm") as book:
        book.add_vba_project("macros.bin")
        sheet = book.add_worksheet()
        sheet.write_row("A1", ("Occupancy", *DAYS))
        sheet.write_row("A2", ("0-100%", 80, 90, 100))
    assert "macros are left out" in repair("+1", "rates.xlsm")[0]
    assert not re.search("(?i)macroEnabled|vbaProject.bin", str(parts("out.xlsx")))


def test_the_default_name_is_the_grids_own(cli):
    hotel_workbook("BAR grid 2027.xlsx")
    Path("hotel.toml").write_text(HOTEL)
    cli("new a.jsonl --scenario hotel.toml --start", "BAR grid 2027.xlsx")
    assert cli("export a.jsonl --json").json["path"] == "BAR grid 2027-repaired.xlsx"
    assert cells("BAR grid 2027-repaired.xlsx", "Our  rates")["B5"] == "=B4+20"
    assert cli("export a.jsonl --steps").refused(2, "--to")


@settings(max_examples=15)
@given(st.sets(st.tuples(st.integers(0, 2), st.integers(0, 2)), min_size=1))
def test_after_any_repair_each_formula_that_is_left_gives_the_repaired_price(moved):
    hotel_workbook()
    repair("; ".join(f"time {time} occ {band} +1" for time, band in moved))
    formulas, results = (cells("out.xlsx", "Our  rates", data_only=flag) for flag in (False, True))
    for name in (f"{column}{row}" for column in "BCD" for row in (5, 6)):
        if isinstance(formulas[name], str):
            assert results[formulas[name][1:3]] + 20 == results[name]
