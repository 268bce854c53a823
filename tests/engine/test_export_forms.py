"""Whole exports in forms that the reader has no table for: each is read rightly, or asked about."""

import warnings
import zipfile
from contextlib import suppress
from datetime import timedelta
from pathlib import Path
from random import Random

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from repair_console.engine.errors import BadInput
from repair_console.engine.files.delimited import DelimitedText
from repair_console.engine.files.reservations.reading import read_export
from repair_console.engine.files.reservations.values import NO_DATE
from repair_console.engine.questions import Flag
from support.exports import save
from support.forms import HEADER, bookings, one_room_each, plain, row, sales

MADE = bookings()
SINGLE = one_room_each(MADE)
OTHER = bookings(seed=1, rooms=15, price=100)


def sold(stays):
    """The room-nights and revenue that were read. It also checks that every row is counted."""
    assert stays.rows == stays.arrival.size + sum(stays.left_out.values())
    nights = stays.nights * stays.rooms * (stays.cancelled == NO_DATE)
    return nights.sum(), round(nights @ stays.rate)


def read_at_once(path, *flags):
    reading = read_export(Path(path), flags)
    assert reading.questions == []
    return reading.stays


def follow_advice(path, *flags):
    """Return the proposed answers, and the stays that they give with no further question."""
    guesses = [question.guess for question in read_export(Path(path), flags).questions]
    return {" ".join(guess) for guess in guesses}, read_at_once(path, *flags, *guesses)


def workbook(sheets, hidden=()):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        sheet.sheet_state = "hidden" if name in hidden else "visible"
        for cells in rows:
            sheet.append(cells)
    book.save("export.xlsx")
    return "export.xlsx"


def two_hotels(cells, names):
    """The rows of two unrelated hotels in order of arrival, each ending in its hotel's name."""
    both = [(b, name) for made, name in zip((MADE, OTHER), names, strict=True) for b in made]
    return [[*cells(b), name] for b, name in sorted(both, key=lambda pair: pair[0].arrival)]


def test_an_export_in_an_unknown_language_is_settled_by_one_round_of_questions():
    chance = Random(0)

    def cells(b):
        days = (f"{day:%d.%m.%Y}" if day else "" for day in (b.departure, b.cancelled, b.arrival))
        guests = [chance.randint(1, 3), chance.choice(["Brokastis", "Brokastis", "Nav"])]
        state = "Atcelts" if b.cancelled else "Spēkā"
        return [b.id, *days, f"{b.booked:%d.%m.%Y}", *guests, b.rooms, f"{b.total},00", state]

    header = ["Nr", "Līdz", "Atcelts", "No", "Izveidots", "Cilvēki", "Ēdināšana", "Skaits", "Summa"]
    header += ["Posms", "Vieta"]
    path = save("a.csv", [header, *two_hotels(cells, ["Jūrmala", "Rīga"])], ";")
    advice, stays = follow_advice(path)
    assert advice == {
        *("--column booked=Izveidots", "--column arrival=No", "--column departure=Līdz"),
        *("--column total=Summa", "--column cancelled=Atcelts", "--column rooms=Skaits"),
        *("--column status=Posms", "--status Spēkā=stayed", "--status Atcelts=cancelled"),
        "--where Vieta=Jūrmala",
    }
    assert sold(stays) == sales(MADE)


def test_an_export_with_lead_times_and_nightly_prices_under_bare_headings_is_worked_out():
    rows = [
        [(b.arrival - b.booked).days, b.arrival, b.nights, b.rate, "X" if b.cancelled else "R"]
        for b in SINGLE
    ]
    advice, stays = follow_advice(save("a.csv", [["VL", "AN", "DA", "PR", "KZ"], *rows]))
    assert {"--column rate=PR", "--column lead=VL", "--status X=cancelled"} < advice
    assert sold(stays) == sales(MADE)


@pytest.mark.parametrize(
    ("heading", "names"),
    [
        ("Property Code", ["LIS1", "OPO2"]),
        ("Tesis", ["Merkez", "Sahil"]),
        ("Kod", ["H1", "H2"]),
        ("Nimi", ["Hotel Aalto", "Ranta Inn"]),
        ("Ort", ["Nord", "Süd"]),
    ],
)
def test_two_hotels_are_never_pooled(heading, names):
    path = save("a.csv", [[*HEADER, heading], *two_hotels(row, names)])
    advice, stays = follow_advice(path)
    assert advice == {f"--where {heading}={names[0]}"} and sold(stays) == sales(MADE)
    assert sold(read_at_once(path, Flag("--ignore", heading))) == sales(MADE + OTHER)


@pytest.mark.parametrize(
    ("heading", "stayed", "cancelled"),
    [
        ("Cancelled", "N", "Y"),
        ("Cancelled?", "", "yes"),
        ("Void", "0", "1"),
        ("Status", "1", "0"),
        ("Stav", "Potvrzeno", "Zrušeno"),
        ("Type", "Live", "Cancelled"),
        ("Flag", "", "C"),
        ("Code", "3", "9"),
        ("Status", "✓", "✗"),
    ],
)
def test_cancellations_are_never_counted_as_stays(heading, stayed, cancelled):
    rows = [[*row(b)[:3], cancelled if b.cancelled else stayed, *row(b)[4:]] for b in MADE]
    _, stays = follow_advice(save("a.csv", [[*HEADER[:3], heading, *HEADER[4:]], *rows]))
    assert sold(stays) == sales(MADE)


@pytest.mark.parametrize("with_status", [True, False])
def test_harmless_columns_ask_nothing(with_status):
    chance = Random(0)
    extras = {
        "Meal plan": ["BB", "BB", "HB"],
        "Sniadanie": ["BB", "RO"],
        "Adults": [1, 1, 1, 2],
        "Lapset": [0, 0, 0, 1, 2],
        "Huonetyyppi": ["Standard", "Standard", "Superior"],
        "Payment status": ["Paid", "Paid", "Open"],
        "Cancellation policy": ["Free cancellation", "Non-refundable"],
        "Country": ["DE", "DE", "FR", "PT"],
        "Source": ["Booking.com", "Direct"],
        "Room": list(range(101, 125)),
        "Guest name": [f"Guest {number}" for number in range(900)],
    }
    made = [b for b in SINGLE if with_status or not b.cancelled]
    rows = [[*row(b), *map(chance.choice, extras.values()), b.booked] for b in made]
    places = [0, 1, 2, *[3] * with_status, *range(5, len(rows[0]))]
    table = [[cells[n] for n in places] for cells in ([*HEADER, *extras, "Modified"], *rows)]
    stays = read_at_once(save("a.csv", table))
    assert sold(stays) == sales(MADE) and not stays.doubts


def test_a_date_on_just_the_cancelled_rows_is_read_whatever_its_heading():
    rows = [[*row(b), b.cancelled] for b in MADE]
    stays = read_at_once(save("a.csv", [[*HEADER, "Peruttu"], *rows]))
    assert stays.columns["cancelled"] == "Peruttu" and stays.left_out == {}


@pytest.mark.parametrize(
    ("heading", "price", "role"),
    [
        ("Price", lambda b: b.rate, "rate"),
        ("Room rate", lambda b: b.total, "total"),
        ("Total", lambda b: b.rate * b.nights, "room_total"),
        ("Daily rate", lambda b: b.rate * b.rooms, "night_total"),
    ],
)
def test_a_price_must_grow_with_the_nights_and_rooms_as_its_heading_says(heading, price, role):
    path = save("a.csv", [[*HEADER[:5], heading], *([*row(b)[:5], price(b)] for b in MADE)])
    advice, stays = follow_advice(path)
    assert advice == {f"--column {role}={heading}"} and sold(stays) == sales(MADE)
    assert sold(read_at_once(path, Flag("--confirm", "price"))) != sales(MADE)


def test_a_row_for_each_night_is_not_taken_for_a_whole_stay():
    rows = [[*row(b)[:5], night, b.rate * b.rooms] for b in MADE for night in b.each_night]
    advice, stays = follow_advice(save("a.csv", [[*HEADER[:5], "Päivä", "Amount"], *rows]))
    assert advice == {"--column night=Päivä"} and sold(stays) == sales(MADE)


def test_a_list_of_rooms_under_an_unknown_heading_is_noticed():
    rows = [[*row(b)[:4], "; ".join(["12", "14"][: b.rooms]), b.total] for b in MADE]
    advice, stays = follow_advice(save("a.csv", [[*HEADER[:4], "Tilat", "Total"], *rows]))
    assert advice == {"--column room_list=Tilat"} and sold(stays) == sales(MADE)


def test_currencies_under_an_unknown_heading_are_not_added_up():
    rows = [[*row(b), "CZK" if b.id % 3 else "EUR"] for b in MADE]
    advice, stays = follow_advice(save("a.csv", [[*HEADER, "Měna"], *rows]))
    assert advice == {"--column currency=Měna", "--where Měna=CZK"} and stays.currency == "CZK"


def test_a_flag_for_cancellations_is_noticed_beside_a_status_that_has_only_some():
    def status(booking):
        return "No show" if booking.cancelled and booking.id % 3 == 0 else "Confirmed"

    rows = [[*row(b)[:3], status(b), *row(b)[4:], bool(b.cancelled)] for b in MADE]
    advice, stays = follow_advice(save("a.csv", [[*HEADER, "Was cancelled"], *rows]))
    assert advice == {"--column status=Was cancelled"} and sold(stays) == sales(MADE)


@settings(max_examples=60)
@given(st.data())
def test_a_mangled_export_gives_a_reading_or_a_message_and_never_a_crash(data):
    rows = [[*HEADER, "Nights", "Extra"], *([*row(b), b.nights, b.id] for b in MADE[:80])]
    junk = st.sampled_from(
        [
            "",
            "0",
            "-1",
            "1e999",
            "9" * 30,
            "nan",
            "1/2/3",
            "01/02/2025",
            "2025-01-01",
            "€",
            '"',
            "x",
        ]
    )
    for _ in range(data.draw(st.integers(1, 4))):
        column, value = data.draw(st.integers(0, 7)), data.draw(junk)
        for cells in rows[data.draw(st.integers(0, 2)) :: data.draw(st.sampled_from([1, 2, 99]))]:
            cells[column] = value
    with suppress(BadInput), warnings.catch_warnings(action="error"):
        reading = read_export(save("a.csv", rows))
        assert reading.questions or sold(reading.stays)[0] > 0


def test_a_column_of_last_nights_is_not_taken_for_departures():
    rows = [[*row(b)[:2], b.departure - timedelta(1), *row(b)[3:]] for b in MADE]
    path = save("a.csv", [[*HEADER[:2], "Until", *HEADER[3:]], *rows])
    for flags in ([], [Flag("--column", "departure=Until")]):
        advice, stays = follow_advice(path, *flags)
        assert advice == {"--column last_night=Until"} and sold(stays) == sales(MADE)


def test_columns_that_were_named_the_wrong_way_round_are_put_right():
    swapped = Flag("--column", "arrival=Departure"), Flag("--column", "departure=Arrival")
    assert sold(follow_advice(save("a.csv", plain()), *swapped)[1]) == sales(MADE)


def test_room_numbers_are_not_taken_for_counts():
    rows = [[*row(b)[:4], 1 + b.id // 10 % 24, b.total] for b in SINGLE]
    advice, stays = follow_advice(save("a.csv", [[*HEADER[:4], "Zimmer", "Total"], *rows]))
    assert advice == {"--column room_list=Zimmer"} and sold(stays) == sales(MADE)


@pytest.mark.parametrize("heading", ["Reservation ID", "Varaus"])
def test_repeated_ids_are_asked_about(heading):
    copies = [[*row(b)[:4], b.total, b.id, n] for b in SINGLE for n in range(1 + (b.id % 60 == 0))]
    advice, stays = follow_advice(save("a.csv", [[*HEADER[:4], "Total", heading, "Note"], *copies]))
    assert advice == {"--repeats once"} and sold(stays) == sales(MADE)
    group = [[*row(b)[:4], b.total, b.id // 10] for b in SINGLE]
    advice, stays = follow_advice(save("a.csv", [[*HEADER[:4], "Total", heading], *group]))
    assert advice == {"--repeats rooms"} and sold(stays) == sales(MADE)


def test_an_id_may_repeat_for_each_numbered_room():
    rows = [[*row(b), b.id // 10, 101 + b.id % 10] for b in SINGLE]
    path = save("a.csv", [[*HEADER, "Booking ID", "Room number"], *rows])
    assert sold(read_at_once(path)) == sales(MADE)


def test_a_file_that_was_pasted_twice_is_doubted():
    path = save("a.csv", plain() + plain())
    assert "--repeats once" in read_at_once(path).doubts[0].text
    once = read_at_once(path, Flag("--repeats", "once"))
    assert sold(once) == pytest.approx(sales(MADE), rel=0.005)
    assert once.left_out["a repeat of the header"] == 1


def test_pseudo_rooms_and_house_accounts_are_left_out_and_counted():
    account = MADE[500]._replace(nights=28, rooms=1, rate=0, cancelled=None)
    rows = [[*row(b), "DBL"] for b in MADE] + [[*row(account), kind] for kind in ["PM", "X"] * 9]
    stays = read_at_once(save("a.csv", [[*HEADER, "Room type"], *rows]))
    assert sold(stays) == sales(MADE) and list(stays.left_out.values())[:2] == [9, 9]


def test_sheets_with_the_same_columns_are_joined_and_the_rest_are_named():
    def quarter(number):
        """A stay over the end of a quarter is on both sheets."""
        return [b for b in MADE if any((n.month - 1) // 3 == number for n in b.each_night)]

    sheets = {f"Q{number + 1}": plain(quarter(number)) for number in range(4)}
    sheets["Q2"] = [["Second quarter"], *(cells[::-1] for cells in sheets["Q2"])]
    stays = read_at_once(
        workbook({"About": [["Made by", "us"]], **sheets, "Old": plain()}, ["Old"])
    )
    assert sold(stays) == sales(MADE) and stays.left_out["already on an earlier sheet"]
    assert [what.partition(" (")[0] for what in stays.unread] == [
        *("1 line above the header", 'the sheet "About"', 'the sheet "Old"')
    ]


def test_sheets_that_cover_the_same_dates_may_be_hotels():
    advice, stays = follow_advice(workbook({"Park": plain(), "Quay": plain(OTHER)}))
    assert advice == {"--where Sheet=Park"} and sold(stays) == sales(MADE)


def test_reservations_on_a_sheet_that_could_not_be_joined_are_a_doubt():
    stays = read_at_once(workbook({"A": plain(MADE[:1500]), "B": plain(MADE[1500:])[1:]}))
    assert stays.doubts[0].serious and "on a sheet with other columns" in stays.doubts[0].text


def test_the_files_of_a_zip_archive_are_joined():
    with zipfile.ZipFile("a.zip", "w") as archive:
        archive.write(save("1.csv", plain(MADE[:1500])))
        archive.write(save("2.csv", plain(MADE[1500:]), ";"))
    assert sold(read_at_once("a.zip")) == sales(MADE)


@pytest.mark.parametrize(
    ("table", "line", "cell"),
    [
        ("<html><table>{}</table>", "<tr>{}</tr>", "<td><b>{}</b>&nbsp;</td>"),
        ("<?xml?><Worksheet><Table>{}</Table>", "<Row>{}</Row>", "<Cell><Data>{}</Data></Cell>"),
    ],
)
def test_a_web_page_or_xml_that_is_called_a_workbook_is_read(table, line, cell):
    lines = (line.format("".join(map(cell.format, cells))) for cells in plain())
    Path("a.xls").write_text(table.format("\n".join(lines)))
    assert sold(read_at_once("a.xls")) == sales(MADE)


def test_another_format_is_named():
    Path("a.csv").write_text('[{"arrival": "2025-01-01"}]')
    with pytest.raises(BadInput, match=r"it is JSON.*CSV"):
        read_export(Path("a.csv"))


@pytest.mark.parametrize("place", [0, 3, 6])
def test_a_stray_quote_loses_no_rows(place):
    remarks = {40: '"Late', 41: 'TV 40"', 1000: '"Cot', 1400: '"two\nlines"', len(MADE): '"End'}
    lines = [
        "\t".join(map(str, [*cells[:place], remarks.get(number, "Remark"), *cells[place:]]))
        for number, cells in enumerate(plain())
    ]
    Path("a.txt").write_text("\n".join(lines))
    assert sold(read_at_once("a.txt")) == sales(MADE)


def test_one_channels_export_is_doubted_until_it_is_confirmed():
    path = save("a.csv", [[*HEADER, "Source"], *([*row(b), "Expedia"] for b in MADE)])
    (doubt,) = read_at_once(path).doubts
    assert doubt.serious and "Expedia" in doubt.text and "occupancy" in doubt.text
    assert not read_at_once(path, Flag("--confirm", "whole-hotel")).doubts


def test_dates_that_disagree_with_the_stated_nights_are_doubted():
    rows = [[*row(b), b.nights + 3 * (b.id % 4 == 0)] for b in MADE]
    (doubt,) = read_at_once(save("a.csv", [[*HEADER, "Nights"], *rows])).doubts
    assert '24% of the rows, "Nights" disagrees' in doubt.text


def test_every_gap_is_listed_at_once_even_if_none_can_be_guessed():
    path = save("a.csv", [["Arrival", "Who"], *([b.arrival, "Guest"] for b in MADE)])
    forms = [question.form.value for question in read_export(path).questions]
    assert forms == ["booked=NAME", "departure=NAME", "total=NAME"]


def test_utf_8_is_recognised_even_if_its_first_accent_comes_late_in_a_long_file():
    last = "Réservation annulée à la réception, très tôt;Hôtel de la Côte"
    text = "Remark;Hotel\n" + "Late arrival;Harbour\n" * 100_000 + last
    *_, found = DelimitedText(text.encode()).rows(";")
    assert found == last.split(";")
