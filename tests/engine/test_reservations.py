import csv
import io
from datetime import date, timedelta
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from repair_console.engine import limits
from repair_console.engine.errors import BadInput
from repair_console.engine.files.delimited import SEPARATORS, DelimitedText
from repair_console.engine.files.reservations.columns import Column
from repair_console.engine.files.reservations.reading import read_export
from repair_console.engine.questions import Flag, Unanswered
from support import exports

HEADER = "Booked on,Check-in,Nights,Total price,Status,Cancellation date"
GOOD = ["2026-01-02,2026-02-01,2,200,ok,"] * 30


def read(*lines, header=HEADER, flags=()):
    Path("export.csv").write_text("\n".join([header, *lines]))
    found = read_export(Path("export.csv"), [Flag(*flag.split(" ", 1)) for flag in flags])
    if found.questions:
        raise Unanswered(found.questions, columns=found.headings)
    return found.stays


def column(*values):
    return Column("it", list(values), np.arange(len(values), dtype=np.int32))


@given(
    st.dates(date(2001, 1, 1), date(2060, 1, 1)),
    st.sampled_from(
        [
            "%Y-%m-%d",
            "%Y/%m/%d",
            "%Y%m%d",
            "%d/%m/%Y",
            "%m/%d/%y",
            "%d.%m.%Y",
            "%d-%b-%y",
            "%d %B %Y",
            "%b %d, %Y",
            "%Y-%m-%dT23:59:00Z",
            "%m/%d/%Y 1:05 PM",
            "%a, %d %b %Y",
        ]
    ),
)
def test_a_date_reads_back_in_any_spelling_that_the_file_settles(day, form):
    days = (day, date(2026, 3, 25))
    found = column(*(d.strftime(form) for d in days)).days
    assert found.tolist() == [d.toordinal() for d in days]


def test_dates_that_read_two_ways_are_asked_about():
    line = "01/01/2026,01/02/2026,2,200,ok,"
    with pytest.raises(BadInput, match="--dates day-first"):
        read(line)
    assert read(line, flags=["--dates month-first"]).arrival[0] == date(2026, 1, 2).toordinal()


@given(
    st.lists(st.lists(st.text('ab"\n é€'), min_size=4, max_size=4), min_size=1, max_size=6),
    st.sampled_from(SEPARATORS),
)
def test_what_a_spreadsheet_writes_is_split_back_into_the_same_cells(rows, separator):
    rows = [["a", "b", "c", "d"]] * 60 + rows
    csv.writer(text := io.StringIO(), delimiter=separator, quoting=csv.QUOTE_ALL).writerows(rows)
    assert list(DelimitedText(text.getvalue().encode()).rows(separator)) == rows


@pytest.mark.parametrize(
    ("encoding", "words"),
    [
        ("cp1250", "Nízká Střední Špička"),
        ("cp1251", "Низкий Средний Высокий"),
        ("cp1252", "Otoño Mañana Baja"),
        ("cp1252", "Vår Høst Jul"),
        ("cp932", "閑散期 通常期 繁忙期"),
        ("utf-8", "\ufea9.\ufe87\xa0304 é x€"),
        ("utf-16", "Otoño Låg 旺季"),
    ],
)
def test_text_is_read_in_the_encodings_that_excel_saves(encoding, words):
    lines = [f"{word},{band},80,80" for word in words.split(" ") for band in ("0-49%", "50-100%")]
    data = "\n".join(["Season,Occupancy,0-7 days,8+ days", *lines]).encode(encoding)
    assert [row[0] for row in DelimitedText(data).rows(",")][1::2] == words.split(" ")


@pytest.mark.parametrize("price", ["£200", "£ 200", "200 £"])
def test_pounds_are_read_from_excels_plain_csv(price):
    Path("a.csv").write_text("\n".join([HEADER, *GOOD]).replace(",200,", f",{price},"), "cp1252")
    assert read_export(Path("a.csv")).stays.currency == "£"


@given(
    st.integers(1, 10**9),
    st.sampled_from([("", "."), (",", "."), (".", ","), (" ", ","), ("'", "."), ("\xa0", ",")]),
    st.sampled_from(["{}", "€{}", "{} EUR", "ZAR {}", "$ {}", "{} kr", "د.إ {}", "Rs. {}"]),
)
def test_money_reads_back_in_any_spelling(cents, marks, form):
    text = f"{cents / 100:,.2f}".translate(dict(zip(b",.", marks, strict=True)))
    assert column(form.format(text)).money().amounts[0] == pytest.approx(cents / 100)


def test_money_may_have_an_exponent():
    assert column("1.255E+02", "9,9e1").money().amounts.tolist() == [125.5, 99]


def test_every_row_that_is_left_out_is_counted_by_its_cause():
    faulty = {
        "no nights": "2026-01-02,2026-02-01,0,200,ok,",
        "a price below 0": "2026-01-02,2026-02-01,2,-6,ok,",
        "a price over 12 times the median": "2026-01-02,2026-02-01,1,5400,ok,",
        "no readable price": "2026-01-02,2026-02-01,2,n/a,ok,",
        "no readable date of arrival": "2026-01-02,2026-02-30,2,200,ok,",
        "no readable date booked": "soon,2026-02-01,2,200,ok,",
        "a date booked after the stay": "2026-03-02,2026-02-01,2,200,ok,",
        "cancelled, with no date": "2026-01-02,2026-02-01,2,200,cancelled,",
        "never confirmed": "2026-01-02,2026-02-01,2,200,Enquired,",
        "more fields than the header": "2026-01-02,2026-02-01,2,1,200,ok,,x",
        "blank": ",,,,,",
    }
    found = read(*faulty.values(), *GOOD)
    assert found.left_out == dict.fromkeys(faulty, 1)
    assert (found.rows, found.rate.tolist()) == (41, [100] * 30)


def test_a_list_of_rooms_shares_the_total_and_a_no_show_is_cancelled_on_arrival():
    found = read(
        '2026-01-02,2026-02-01,2,600,ok,,"101, 102,103"',
        "2026-01-02,2026-02-01,1,90,No Show,,7",
        header=f"{HEADER},Room Number",
    )
    assert (found.rooms.tolist(), found.rate.tolist()) == ([3, 1], [100, 90])
    assert found.cancelled[1] == found.arrival[1]


@pytest.mark.parametrize(
    ("lines", "header", "message", "cure"),
    [
        (
            GOOD,
            HEADER.replace("Booked on", "Made"),
            "--column booked=Made",
            "--column booked=made",
        ),
        (
            [*GOOD, GOOD[0].replace("ok", "Walked")],
            HEADER,
            '(?s)"Walked".*--status',
            "--status walked=ignore",
        ),
        (
            [*(f"{row},North" for row in GOOD), f"{GOOD[0]},South"],
            f"{HEADER},Property",
            "(?s)2 hotels.*--where Property=North",
            "--where property=north",
        ),
        (
            [*(row.replace(",200", ",200 EUR") for row in GOOD), GOOD[0].replace(",200", ",£9")],
            HEADER,
            "(?s)several currencies.*--where currency=EUR",
            "--where currency=EUR",
        ),
    ],
)
def test_a_message_says_what_to_pass_and_passing_it_works(lines, header, message, cure):
    with pytest.raises(BadInput, match=message):
        read(*lines, header=header)
    assert read(*lines, header=header, flags=[cure]).rate.tolist() == [100] * 30


@pytest.mark.parametrize("role", ["status", "hotel", "currency", "arrival", "total", "segment"])
def test_no_message_repeats_guests_even_when_their_column_is_named(role):
    rows = [f"{GOOD[0]},Guestname {n}" for n in range(40)]
    try:
        found = read(*rows, header=f"{HEADER},Name", flags=[f"--column {role}=Name"])
    except BadInput as error:
        found = error
    assert "Guestname" not in str(found)


def test_a_file_with_no_header_does_not_show_its_first_guest():
    with pytest.raises(BadInput) as caught:
        read(*GOOD, header=f"Guestname,{GOOD[0]}")
    assert "Guestname" not in str(caught.value)


@pytest.mark.parametrize(("limit", "message"), [("RESERVATIONS", "rows"), ("EXPORT_BYTES", "MB")])
def test_a_file_past_a_limit_is_refused(limit, message, monkeypatch):
    monkeypatch.setattr(limits, limit, 20)
    with pytest.raises(BadInput, match=message):
        read(*GOOD * 3)


def test_a_row_for_each_night_gives_the_same_room_nights():
    stays = [stay for stay in exports.stays()[:300] if not stay.cancelled]
    rows = [
        f"{stay.arrival + timedelta(n)},{stay.booked},{stay.rate}"
        for stay in stays
        for n in range(stay.nights)
    ]
    found = read(*rows, header="StayDate,BookingDate,Price")
    assert found.nights.sum() == sum(stay.nights for stay in stays)
    assert found.rate.sum() == pytest.approx(sum(stay.total for stay in stays))
