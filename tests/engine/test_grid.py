import csv
import datetime
import io
from pathlib import Path

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from repair_console.engine.errors import BadInput
from repair_console.engine.files.grids.prices import read_level
from repair_console.engine.files.scenarios import build_problem
from support.models import small_hotel

HOTEL = {
    "hotel": {"rooms": 20, "days": 9, "prices": [89.5, 120, 1250]},
    "markets": [{"name": "low season"}, {"name": "Fête"}],
    "table": {"time_bands": 3, "occupancy_bands": 2},
}


def read_table(path):
    return build_problem(HOTEL, path).start


CLEAN = """\
market,occupancy,9 to 7 days,6 to 4 days,3 to 1 days
low season,0 to 49%,89.5,89.5,120
low season,50 to 99%,120,1250,120
Fête,0 to 49%,120,120,89.5
Fête,50 to 99%,1250,1250,1250
"""
LEVELS = [[[0, 1], [1, 2]], [[0, 1], [2, 2]], [[1, 0], [1, 2]]]
ROWS = list(csv.reader(CLEAN.splitlines()))


def as_csv(rows, **dialect):
    out = io.StringIO()
    csv.writer(out, **dialect).writerows(rows)
    return out.getvalue()


def read(text):
    Path("grid.csv").write_bytes(text if isinstance(text, bytes) else text.encode())
    return read_table(Path("grid.csv")).tolist()


def read_workbook(*sheets):
    book = openpyxl.Workbook()
    for rows in sheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
    book.save("grid.xlsx")
    return read_table(Path("grid.xlsx")).tolist()


FORMS = {
    "clean": CLEAN,
    "semicolons and decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "tabs": CLEAN.replace(",", "\t"),
    "quoted decimal commas": CLEAN.replace("89.5", '"89,50"'),
    "thousands": CLEAN.replace("1250", '"1,250.00"', 1).replace("1250", "1.250", 1),
    "thousands with spaces": CLEAN.replace("1250", "1\u202f250"),
    "a byte-order mark and CRLF": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "bare CR": CLEAN.replace("\n", "\r"),
    "currency signs": CLEAN.replace("120", "€120").replace("89.5", "89.5 €"),
    "currency codes": CLEAN.replace("120", "CHF 120.-").replace("1250", "Fr. 1250"),
    "letter case and spaces": CLEAN.upper().replace(",", " , ").replace(" TO ", "  TO "),
    "blank rows": "\n,,,,\n" + CLEAN.replace("\n", "\n\n,,,,\n"),
    "a title above the header": "Rates, by market; 2027\nApproved\n\n" + CLEAN,
    "a separator hint": "sep=;\n" + CLEAN.replace(",", ";"),
    "empty columns": as_csv([["", *row, "", ""] for row in ROWS]),
    "a column of remarks": as_csv([[*ROWS[0], "Remarks"], [*ROWS[1], "ask 2 desks"], *ROWS[2:]]),
    "scientific notation": CLEAN.replace("1250", "1.25E+03"),
    "rows in another order": as_csv([ROWS[0], *ROWS[:0:-1]]),
    "columns in another order": as_csv([[row[i] for i in (3, 1, 4, 0, 2)] for row in ROWS]),
    "markets named once": CLEAN.replace("low season,50", ",50").replace("Fête,50", ",50"),
    "markets named above their rows": CLEAN.replace("Fête,0", "Fête\n,0"),
    "a repeated header": as_csv([*ROWS[:3], ROWS[0], *ROWS[3:]]),
    "decomposed accents": CLEAN.replace("ê", "e\u0302"),
    "en dashes": CLEAN.replace(" to ", "–"),
    "hyphens, without days": CLEAN.replace(" to ", "-").replace(" days", ""),
    "rising labels": CLEAN.replace("9 to 7", "7 to 9").replace("3 to 1", "0-3"),
    "open ends": CLEAN.replace("9 to 7", "7+").replace("50 to 99%", "50%+"),
    "up to 100%": CLEAN.replace("50 to 99%", "50% - 100%"),
    "rooms": CLEAN.replace("0 to 49%", "0 to 9 rooms").replace("50 to 99%", "10 to 19 rooms"),
    "the unit in the heading": CLEAN.replace("%", "").replace("occupancy", "Occupancy (%)"),
    "no word for occupancy": CLEAN.replace("occupancy", "load factor"),
    "no unit, ending at 99": CLEAN.replace("%", ""),
    "UTF-8 that could pass for Excel's CSV": CLEAN.replace("120", "120\u00a0€", 1),
    "Excel's CSV": CLEAN.replace("120", "120 €").encode("cp1252"),
    "Excel's Unicode Text": CLEAN.replace(",", "\t").encode("utf-16"),
    "finer bands": CLEAN.replace("Fête,50 to 99%", "Fête,50 to 74%,1250,1250,1250\n,75 to 99%"),
}


@pytest.mark.parametrize("form", FORMS)
def test_each_form_gives_the_clean_table(form):
    assert read(FORMS[form]) == LEVELS


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("89.5,120", "89.5,125", 'cell E2: "125" is not on the ladder'),
        ("89.5,120", "89.5,-120", "cell E2: .* is not a price"),
        ("89.5,120", "89.5,", "cell E2: it is empty"),
        (",89.5,120", ",89.5", "cell E2: it is empty"),
        ("89.5,120", "89.5,120,120", "cell F1: it is empty"),
        ("89.5,120", "89.5,#REF!", "cell E2: .* is not a price"),
        ("6 to 4 days", "6 to 5 days", "cell D1: there is a gap beside it, at 4 days"),
        ("6 to 4 days", "midweek", 'cell D1: "midweek" is not a band of days'),
        ("6 to 4 days", "8 to 4 days", "cell C1 overlaps cell D1 at 7 to 8 days"),
        ("9 to 7 days", "8 to 7 days", "cell C1: there is a gap beside it, at 9 days"),
        ("89.5,120", "$89.5,120 €", "cell E2: its prices are in €, and others in \\$"),
        ("Fête,50 to", "Fête,40 to", "cell B5 overlaps cell B4 at 40 to 49%"),
        ("Fête,50 to", "Fête,60 to", "cell B5: there is a gap beside it, at 50 to 59%"),
        ("Fête,50 to 99%", "Fête,10 to 19 rooms", "cell B5: use per cent or rooms"),
        ("Fête,50 to 99%", "Fête,busy", 'cell B5: "busy" is not a band of occupancy'),
        *(("9 to 7 days", date, "cell C1: .* is a date") for date in ("9-Jul", "Sep-07", "46637")),
        *(("9 to 7 days", date, "cell C1: .* is a date") for date in ("09/07/2027", "2027-09-07")),
        ("Fête,0", "Fete,0", "cell A4: unknown market .* Did you mean Fête"),
        ("low season,0", ",0", "cell A2: it is empty"),
        ("Fête", "low season", "no prices for the market .Fête"),
        (",", " ", "no rate grid was found"),
        ("7 days,6 to", "8 days,7 to", "Remove time_bands"),
    ],
)
def test_a_doubt_is_a_message_that_names_the_cell(old, new, message):
    with pytest.raises(BadInput, match=message):
        read(CLEAN.replace(old, new))


def test_a_price_that_reads_two_ways_on_the_ladder_is_not_guessed():
    hotel = small_hotel(hotel={"rooms": 6, "days": 5, "prices": [1.25, 1250]}).hotel
    with pytest.raises(BadInput, match=r"could be 1\.25 or 1250"):
        read_level("1.250", hotel, "price")


def test_a_workbook_is_read_from_whichever_sheet_holds_the_grid():
    numeric = [ROWS[0], *([*row[:2], *map(float, row[2:])] for row in ROWS[1:])]
    assert read_workbook([["Notes"]], [["Title"], [], *numeric]) == LEVELS
    with pytest.raises(BadInput, match="has a grid on both"):
        read_workbook(numeric, numeric)
    dated = [*ROWS[0][:2], datetime.datetime(2027, 9, 7), *ROWS[0][3:]]
    with pytest.raises(BadInput, match=r"cell C1 on .*: .* is a date"):
        read_workbook([dated, *numeric[1:]])


def test_a_benchmark_grid_keeps_bands_of_its_own():
    Path("own.csv").write_text(CLEAN.replace("7 days,6 to", "8 days,7 to"))
    scenario = build_problem(HOTEL | {"benchmark": {"file": "own.csv"}}).scenario
    by_state = scenario.benchmark.grid.by_state(scenario.axes())
    assert by_state[:, 10, 0].tolist() == [1, 1, 2, 2, 2, 2, 1, 1, 1]
    assert by_state[0, 9:11, 1].tolist() == [1, 2]


@given(st.integers(0, len(CLEAN)), st.integers(0, 12), st.text(max_size=6) | st.binary(max_size=6))
def test_any_damage_to_a_grid_gives_a_table_or_a_message(at, cut, junk):
    data = CLEAN.encode()
    try:
        table = read(
            data[:at] + (junk if isinstance(junk, bytes) else junk.encode()) + data[at + cut :]
        )
    except BadInput as error:
        assert "grid.csv" in str(error)
    else:
        assert len(table) == 3


@given(st.integers(0, 5000), st.binary(min_size=1, max_size=6))
def test_any_damage_to_a_workbook_gives_the_table_or_a_message(at, junk):
    read_workbook(ROWS)
    path = Path("grid.xlsx")
    data = path.read_bytes()
    path.write_bytes(data[:at] + junk + data[at + len(junk) :])
    try:
        assert read_table(path).tolist() == LEVELS
    except BadInput as error:
        assert "grid.xlsx" in str(error)
