"""One grid in every layout that hoteliers use. Each reads the same, and goes out as it came."""

import csv
from itertools import pairwise
from pathlib import Path

import numpy as np
import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from repair_console.engine.errors import BadInput
from repair_console.engine.files.scenarios import build_problem, load_problem
from repair_console.sessions.api import Setup, export, new_session
from support.models import GRIDS

LADDER = [80, 90, 100, 110, 120, 140, 160]
PRICES = np.array([[80, 90, 100], [100, 110, 120], [160, 140, 140]])
"""By occupancy, and then by days from arrival outward."""
DAYS, SOLD = ("0-3 days", "4-14 days", "15-30 days"), ("0-49%", "50-79%", "80-100%")
HOTEL = f"[hotel]\nrooms=40\ndays=30\nprices={LADDER}\ncurrency='EUR'\n"
ONE, TWO = "[[markets]]\nname='all year'\n", "[[markets]]\nname='low'\n[[markets]]\nname='high'\n"


def by_state(problem):
    """The price for each [day, rooms sold, market]."""
    axes = problem.scenario.axes()
    return np.array(axes.prices)[problem.start][axes.time_band][:, axes.occupancy_band]


def expected(prices=PRICES):
    return prices.T[::-1].repeat((16, 11, 3), axis=0).repeat((20, 12, 8), axis=1)


def grid(days=DAYS, sold=SOLD, corner="Occupancy", prices=PRICES, cell=str):
    rows = [
        [corner, *days],
        *([band, *map(cell, row)] for band, row in zip(sold, prices, strict=True)),
    ]
    return "".join(",".join(row) + "\n" for row in rows)


def turned(text):
    return "\n".join(",".join(row) for row in zip(*csv.reader(text.splitlines()), strict=True))


def as_list(heading, line):
    cells = ((o, d) for o in range(3) for d in range(3))
    return "\n".join([heading, *(line(o, d) + f",{PRICES[o, d]}" for o, d in cells)])


def read(text, markets=ONE, hotel=HOTEL):
    Path("hotel.toml").write_text(hotel + markets)
    if isinstance(text, str):
        Path("grid.csv").write_text(text)
    return load_problem("hotel.toml", Path("grid.csv" if isinstance(text, str) else "grid.xlsx"))


def code(price):
    return f"BAR{7 - LADDER.index(price)}"


LEGEND = "".join(f"{code(price)},{price}\n" for price in LADDER)
FORMS = {
    "upper bounds": grid(("≤3", "≤14", "≤30"), ("<50%", "<80%", "<=100%")),
    "lower bounds": grid(("0+", "4+", "15+"), ("from 0%", "50% or more", "at least 80%")),
    "two bounds": grid(("0-3", ">3 to 14", "over 14"), ("0 - <50%", ">=50% and <80%", "80%+")),
    "bounds round a name": grid(sold=("occ < 50%", "50% <= occ < 80%", "occ >= 80%")),
    "thresholds": grid(("3", "14", "30"), ("0%", "50%", "80%")),
    "thresholds from below": grid(("0", "4", "15"), ("49%", "79%", "100%")),
    "thresholds with no corner": grid(("0", "4", "15"), ("0%", "50%", "80%"), ""),
    "a heading that says from": grid(sold=("0", "50", "80"), corner="Occupancy from (%)"),
    "fractions": grid(sold=("0", "0.5", "0.8")),
    "decimals": grid(sold=("0-49.99%", "50-79.99%", "80-100%")),
    "from one per cent": grid(sold=("1-49%", "50-79%", "80-100%")),
    "countdown ranges": grid(("D-3 to D-0", "D-14 to D-4", "D-30 to D-15")),
    "words": grid(("Within 3 days", "Between 4 and 14 days", "More than 14 days out")),
    "weeks": grid(("Up to 3 days", "4 days to 2 weeks", "2+ weeks")),
    "named bands": grid(
        ("Last minute (0-3)", "Mid: 4-14", "Early (15+)"), ("Low (0-49%)", *SOLD[1:])
    ),
    "German": grid(("0 bis 3 Tage", "4 bis 14 Tage", "ab 15 Tagen"), corner="Auslastung"),
    "rooms sold": grid(sold=("0-19", "20-31", "32-40"), corner="Rooms OTB"),
    "rooms free": grid(sold=("21-40", "9-20", "1-8"), corner="Rooms available"),
    "rooms left": grid(sold=("more than 20 left", "9-20 left", "8 or fewer left"), corner=""),
    "thresholds of rooms free": grid(sold=("40", "20", "8"), corner="Rooms remaining"),
    "per cent free": grid(sold=("51-100%", "21-50%", "0-20%"), corner="Availability"),
    "days in rows, with no units": turned(grid(("0-3", "4-14", "15-30"), corner="")),
    "a corner for both": turned(
        grid(("0-3", "4-14", "15+"), ("0-49", "50-79", "80-100"), "Lead time \\ Occ")
    ),
    "a heading above": ",Days to arrival\n"
    + grid(("0-3", "4-14", "15+"), ("0-49", "50-79", "80-100"), ""),
    "a list in any words": as_list("A,B,C", lambda o, d: f"{DAYS[d]},{SOLD[o]}"),
    "a list that names a band once": as_list(
        "Occ,DTA,Room rate", lambda o, d: f"{'' if d else SOLD[o]},{DAYS[d]}"
    ),
    "a list of ends": as_list(
        "Min occ %,Max occ %,Days from,Days to,BAR",
        lambda o, d: ("0,49", "50,79", "80,100")[o] + "," + ("0,3", "4,14", "15,")[d],
    ),
    "a legend below": grid(cell=code) + "\n" + LEGEND,
    "a legend across": turned(LEGEND) + "\n\n" + grid(cell=code),
    "a legend in a note": grid(cell=code) + "; ".join(f"{code(p)} = {p}" for p in LADDER),
    "a legend beside": "\n".join(
        f"{row},,{pair}"
        for row, pair in zip(
            [*grid(cell=code).split("\n")[:4], *[",,,"] * 3], LEGEND.split(), strict=True
        )
    ),
    "names that are words": grid(cell=lambda p: "Tier " + "ABCDEFG"[LADDER.index(p)])
    + "".join(f"Tier {name},€{price}\n" for name, price in zip("ABCDEFG", LADDER, strict=True)),
    "per cent of a base": "BAR = 100\n" + grid(cell=lambda price: f"{price}%"),
    "per cent from a base": grid(cell=lambda p: f"{p / 0.8 - 100:+g}%") + "\nBase price:,€80",
    "amounts from a base": "Base rate,100\n" + grid(cell=lambda price: f"{price - 100:+d}"),
    "a currency in the title": "All prices in EUR\n" + grid(cell=lambda price: f"€ {price}.00"),
    "summaries": "\n".join(
        f"{row},{extra}"
        for row, extra in zip(grid().split("\n"), ("Average", 90, 110, 147), strict=False)
    )
    + "\nAverage,113,113,120",
    "a row of units": grid().replace("\n", "\n%,EUR,EUR,EUR\n", 1),
    "a sold-out row": grid() + "Sold out,closed,closed,closed",
}
HIGH = np.array([[100, 100, 120], [120, 120, 140], [160, 160, 160]])
BESIDE = [
    f"{a},,{b}" for a, b in zip(grid().split("\n"), grid(prices=HIGH).split("\n"), strict=True)
]
SEASONS = {
    "titles": f"Low season\n{grid()}\nRates for the high season 2027\n{grid(prices=HIGH)}",
    "corners": grid(corner="LOW") + grid(corner="High season", prices=HIGH),
    "titles under one header": f"{grid()}".replace("\n", "\nlow\n", 1)
    + "high\n"
    + grid(prices=HIGH).partition("\n")[2],
    "side by side": "\n".join(["Low,,,,,High", *BESIDE]),
    "a column each": "Occupancy,Days,Low,High\n"
    + "\n".join(f"{SOLD[o]},{DAYS[d]},{PRICES[o, d]},{HIGH[o, d]}" for o, d in np.ndindex(3, 3)),
    "bands of their own": f"low\n{grid()}high\n"
    + "Occ,0-14,15+\n0-49%,100,120\n50-79%,120,140\n80%+,160,160",
}


@pytest.mark.parametrize("form", FORMS)
def test_each_form_gives_the_same_prices_in_every_state(form):
    problem = read(FORMS[form])
    assert problem.start.shape == (3, 3, 1) and (by_state(problem)[..., 0] == expected()).all()


@pytest.mark.parametrize("form", SEASONS)
def test_each_way_of_naming_seasons(form):
    prices = by_state(read(SEASONS[form], TWO))
    assert (prices[..., 0] == expected()).all() and (prices[..., 1] == expected(HIGH)).all()


@pytest.mark.parametrize("kind", ["csv", "xlsx"])
@pytest.mark.parametrize("form", [*FORMS, *SEASONS])
def test_an_export_changes_only_the_repaired_cells_and_imports_unchanged(form, kind):
    text = FORMS.get(form) or SEASONS[form]
    read(text, ONE if form in FORMS else TWO)
    with new_session("a.jsonl", Setup("hotel.toml", 1, start="grid.csv")) as session:
        session.apply("time 0 occ 1 market 0 -1")
        assert "120" in export(session, f"out.{kind}")[-1]
    assert (load_problem("hotel.toml", Path(f"out.{kind}")).start == session.state.table).all()
    if kind == "csv":
        files = (
            csv.reader(Path(name).read_text("utf-8-sig").splitlines())
            for name in ("grid.csv", "out.csv")
        )
        cells = (pair for rows in zip(*files, strict=True) for pair in zip(*rows, strict=True))
        assert sum(old.strip() != new for old, new in cells) == 1


@pytest.mark.parametrize(
    ("labels", "days"),
    [
        (("0-1 weeks", "1-2 weeks", "2+ weeks"), ((30, 15), (14, 8), (7, 1))),
        (("Week 1", "Week 2", "Week 3+"), ((30, 15), (14, 8), (7, 1))),
        (("<1 week", "1-2 weeks", "3+ weeks"), ((30, 15), (14, 7), (6, 1))),
        (("0-1 weeks", "2-3 weeks", "4+ weeks"), ((30, 28), (27, 14), (13, 1))),
        (("Day of arrival", "T-7", "T-60"), ((29, 8), (7, 1), (0, 0))),
    ],
)
def test_weeks_and_the_day_of_arrival(labels, days):
    assert read(grid(labels)).scenario.axes().days_left == days


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (grid(("0", "14", "30")), "could be where a band starts or ends"),
        (grid(sold=("30%", "50%", "80%")), "could be where a band starts or ends"),
        (grid(("Tonite", "1-14", "15+")), 'cell B1: "Tonite" is not a band of days'),
        (grid(sold=("0%", "5O%", "80%")), 'cell A3: "5O%" is not a band of occupancy'),
        (grid(("0-3", "4-7", "8-14")), 'gap beside it, at 15 to 30 days. .* write it as "8\\+"'),
        (grid(sold=("0-9", "10-19", "20+")), "could be per cent or rooms"),
        (grid(("0-3", "4-14", "15+"), ("0-9", "10-19", "20+"), ""), "not clear which"),
        (grid() + grid(), "prices the same days and occupancy as cell B2"),
        ("Prices in USD\n" + grid(), "in USD, and the scenario's in EUR"),
        (grid(cell=lambda price: f"£{price}"), "in £, and the scenario's in EUR"),
        (grid(cell=lambda price: f"{price - 100:+d}%"), "Base rate"),
        ("Base,100\n" + grid(cell=lambda price: "+5%"), "is 105.00, which is not on the ladder"),
        (grid(cell=code) + LEGEND.replace("80", "85"), 'legend gives "BAR7" the price 85'),
        (grid(cell=code) + LEGEND.replace("BAR7,80", ""), '"BAR7" is not a rate name'),
        ("Occupancy,Weekday,Weekend\n0-49%,80,90\n50%+,90,100", 'both "Weekday" and "Weekend"'),
        (
            as_list("Occ,Days,Rate", lambda o, d: f"{SOLD[o]},{DAYS[d]}").rpartition("\n")[0],
            "no price for",
        ),
    ],
)
def test_what_is_ambiguous_or_wrong_is_a_message(text, message):
    with pytest.raises(BadInput, match=message):
        read(text)


def test_everything_left_out_is_named():
    rows = grid().replace("\n", ",Remarks\n", 1)
    notes = " ".join(
        read(f"Hotel Aurora\n\n{rows}100%,1,1,1\n\nBreakfast included\nNo pets").layout.notes
    )
    for words in ('row 1 ("Hotel Aurora")', "rows 9-10", 'column E ("Remarks")', 'band "100%"'):
        assert words in notes


def test_a_band_that_a_small_hotel_is_never_in_is_left_out():
    problem = read(grid(sold=("0-90%", "91-95%", "96%+")), hotel=HOTEL.replace("40", "12", 1))
    assert problem.scenario.axes().rooms_sold == ((0, 10), (11, 11))
    assert 'the band "96%+"' in problem.layout.notes[-1]


def workbook(text, change=lambda sheet: None):
    book = openpyxl.Workbook()
    for row in csv.reader(text.splitlines()):
        book.active.append(
            [float(c) if c.lstrip("-").replace(".", "").isdigit() else c or None for c in row]
        )
    change(book.active)
    book.save("grid.xlsx")
    return book


def test_hidden_rows_and_columns_are_left_out_and_named():
    def hide(sheet):
        sheet.row_dimensions[5].hidden = sheet.column_dimensions["E"].hidden = True

    problem = read(workbook(grid().replace("\n", ",0-7 days\n", 1) + "0-49%,80,80,80", hide))
    assert (by_state(problem)[..., 0] == expected()).all()
    assert (
        "hidden row 5" in problem.layout.notes[-1] and "hidden column E" in problem.layout.notes[-1]
    )


def test_merged_seasons_and_titles_and_a_huge_merge():
    def merge(sheet):
        for cells in ("A1:E1", "A3:A5", "A6:A8"):
            sheet.merge_cells(cells)
        sheet.merged_cells.add("G1:XFD1048576")

    lines = ["Rates", "Season," + grid().split("\n")[0]]
    for name, prices in (("low", PRICES), ("high", HIGH)):
        lines += [f"{name},{row}" for row in grid(prices=prices).split("\n")[1:4]]
    assert (by_state(read(workbook("\n".join(lines), merge), TWO))[..., 1] == expected(HIGH)).all()


@pytest.mark.parametrize(("pattern", "fits"), [("[$$-409]0", False), ('0 "€"', True)])
def test_number_formats_give_per_cent_and_currency(pattern, fits):
    def style(sheet):
        sheet["B2"].number_format = pattern
        for row in (2, 3, 4):
            sheet.cell(row, 1).number_format = "0%"

    book = workbook(grid(sold=("0", "0.5", "0.8")), style)
    if fits:
        assert (by_state(read(book))[..., 0] == expected()).all()
    else:
        with pytest.raises(BadInput, match=r"in \$"):
            read(book)


SAME = """reference hidden-sheet-wins hidden-old-sheet days-in-rows corner-heading long-list
less-than-more-than below-above-words t-minus-labels shared-edges overbooked-row band-past-horizon
footnote percent-adjustments merged-price windows-1252"""
SCENARIOS = dict.fromkeys(SAME.split(), "hotel") | {
    "uneven-bands-minimal": "minimal",
    "sheet-per-season": "seasons",
    "season-heading": "seasons",
    "no-market-column": "three-markets",
}


def sample(name, scenario="hotel"):
    (path,) = (path for path in GRIDS.glob(f"{name}.*") if path.suffix != ".toml")
    return load_problem(GRIDS / f"{scenario}.toml", path)


@pytest.mark.parametrize("name", SCENARIOS)
def test_each_sample_gives_the_reference_prices(name):
    problem = sample(name, SCENARIOS[name])
    assert (by_state(problem) == expected()[..., None]).all()
    leaves_out = name.startswith(("hidden", "overbooked", "band-past", "footnote"))
    assert ("Left out" in " ".join(problem.layout.notes)) == leaves_out


@pytest.mark.parametrize("name", ["same-day-dropped", "day-zero-column"])
def test_a_grid_that_prices_the_day_of_arrival_sells_on_it(name):
    problem = sample(name)
    prices = by_state(problem)[..., 0]
    assert problem.scenario.hotel.last_day == 0
    assert (prices[-1] == 160).all() and (prices[:-1] == expected()[1:]).all()
    kept = read((GRIDS / f"{name}.csv").read_text(), hotel=HOTEL + "last_day = 1\n")
    assert (by_state(kept)[..., 0] == expected()).all() and "no selling day" in kept.layout.notes[
        -1
    ]


def test_the_other_samples_that_read():
    assert (by_state(sample("occupancy-only"))[:, [0, 20, 32], 0] == [90, 110, 140]).all()
    assert sample("city", "city").start.shape == (6, 6, 3)
    edges = read((GRIDS / "edges-at-51.csv").read_text()).scenario.axes()
    assert edges.rooms_sold == ((0, 20), (21, 32), (33, 39))
    names = f"rate_names = {[f'BAR{n}' for n in range(1, 8)]}\n"
    codes = read((GRIDS / "bar-codes.csv").read_text(), hotel=HOTEL + names)
    assert (by_state(codes)[..., 0] == expected()).all()


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("other-currency", "in USD, and the scenario's in EUR"),
        ("bar-codes", "hotel.rate_names"),
        ("formula-not-cached", "cell C2 .* saved without its result"),
        ("shown-rounded", "cell C3 .* holds 109.8"),
        ("closed", "cell B7: .CLOSED. closes sales"),
        ("edges-at-51", "Remove time_bands and occupancy_bands"),
    ],
)
def test_each_sample_that_cannot_be_read_names_its_cause(name, message):
    with pytest.raises(BadInput, match=message):
        sample(name, "city" if name == "closed" else "hotel")


def test_the_built_in_hotels_bands_give_way_to_a_grid_that_does_not_fit_them():
    for sold, shape in (("0-49%\n50%+", (10, 10, 3)), ("0-54%\n55%+", (1, 2, 3))):
        Path("grid.csv").write_text("Occupancy,Rate\n" + sold.replace("\n", ",100\n") + ",200")
        assert load_problem("paper", Path("grid.csv")).start.shape == shape


@settings(max_examples=60)
@given(st.data(), st.integers(3, 300), st.integers(2, 200), st.booleans(), st.booleans())
def test_any_uneven_grid_prices_every_state_as_its_labels_say(data, rooms, days, turn, share):
    def bands(top, unit):
        starts = [0, *sorted(data.draw(st.sets(st.integers(2, top), max_size=5)))]
        return starts, [f"{a}-{b - 1}{unit}" for a, b in pairwise(starts)] + [
            f"{starts[-1]}+{unit}"
        ]

    (firsts, day_labels), (percents, sold_labels) = bands(250, " days"), bands(99, "%")
    if share:
        sold_labels = [f"{a}-{b}%" for a, b in zip(percents, [*percents[1:], 100], strict=True)]
    prices = np.random.default_rng(rooms).choice(LADDER, (len(percents), len(firsts)))
    text = grid(day_labels, sold_labels, prices=prices)
    Path("grid.csv").write_text(turned(text) if turn else text)
    raw = {"hotel": {"rooms": rooms, "days": days, "prices": LADDER}}
    found = by_state(build_problem(raw, Path("grid.csv")))[..., 0]
    band = np.searchsorted(percents, np.arange(rooms) * 100 // rooms, "right") - 1
    column = np.searchsorted(firsts, np.arange(days, 0, -1), "right") - 1
    assert (found == prices[band][:, column].T).all()


@given(
    st.sampled_from([*FORMS, *SEASONS]),
    st.integers(0, 400),
    st.integers(0, 9),
    st.text("0159,.-+<%\n dw", max_size=4),
)
def test_any_slip_of_the_hand_gives_a_table_or_a_message(form, at, cut, junk):
    text = FORMS.get(form) or SEASONS[form]
    at %= len(text)
    try:
        assert read(text[:at] + junk + text[at + cut :], ONE if form in FORMS else TWO).layout.notes
    except BadInput as error:
        assert "grid.csv" in str(error)


def test_what_was_read_is_never_said_to_be_left_out():
    book = openpyxl.Workbook()
    sheet, names = book.active, {price: f"BAR{n}" for n, price in enumerate(LADDER, 1)}
    for season in ("low", "high"):
        sheet.append([f"{season} season"])
        sheet.merge_cells(f"A{sheet.max_row}:D{sheet.max_row}")
        sheet.append([None, "Days before arrival"])
        for cells in (["Occupancy", *DAYS], *zip(SOLD, *PRICES.T.tolist(), strict=True)):
            sheet.append([names.get(cell, cell) for cell in cells])
    legend = book.create_sheet("Levels")
    for cells in (["Level", "Double", "Suite"], *([n, p, 2 * p] for p, n in names.items())):
        legend.append(cells)
    book.save("grid.xlsx")
    Path("two.toml").write_text(HOTEL + TWO)
    notes = load_problem("two.toml", Path("grid.xlsx")).layout.notes
    assert notes[-1] == 'Left out: column C on "Levels" ("Suite").'
