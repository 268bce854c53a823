import re
import tomllib
from pathlib import Path

import msgspec
import pytest
from hypothesis import given
from hypothesis import strategies as st

from repair_console.engine.errors import BadInput
from repair_console.engine.files.scenarios import build_scenario, load_scenario
from repair_console.engine.sim.simulator import Simulator
from repair_console.sessions.likeness.checkup import check_up
from support.models import PAPER, ROOT, trace_of

HOTEL = "[hotel]\nrooms = 100\ndays = 30\nprices = [100, 120, 140, 160, 180, 200, 220]\n"


def load(text):
    Path("paper.toml").write_bytes(text if isinstance(text, bytes) else text.encode())
    return load_scenario("paper.toml")


def test_the_defaults_for_the_papers_hotel_are_the_papers():
    scenario = load(HOTEL)
    assert "demand.shoppers_per_day" in scenario.assumed
    assert msgspec.structs.replace(scenario, assumed=()) == PAPER
    assert PAPER.assumed == ()


def test_the_template_is_valid_with_or_without_its_comments():
    template = (ROOT / "engine/files/template.toml").read_text()
    assert load(template).demand == PAPER.demand
    uncommented = load(re.sub(r"(?m)^# (\w+ = |\[\[)", r"\1", template))
    assert (uncommented.demand, uncommented.benchmark) == (PAPER.demand, PAPER.benchmark)


@pytest.mark.parametrize(
    "bands",
    [
        "time_bands = ['0-3', '4-14', '15+']\noccupancy_bands = ['0-49%', '50-79%', '80-100%']",
        "time_bands = [15, 4, 0]\noccupancy_bands = [0, 50, 80]",
    ],
)
@pytest.mark.parametrize(("last_day", "first"), [(1, 30), (0, 29)])
def test_a_scenario_may_give_uneven_bands(bands, last_day, first):
    axes = load(f"{HOTEL}last_day = {last_day}\n[table]\n{bands}").axes()
    assert axes.days_left == ((first, 15), (14, 4), (3, last_day))
    assert axes.rooms_sold == ((0, 49), (50, 79), (80, 99))


def test_a_file_as_people_save_it_reads_the_same():
    messy = "\ufeff" + HOTEL.upper().replace("\n", "\r\n\r\n") + '[Table]\n"Time Bands" = 10\n'
    scenario = load(messy + '[benchmark]\nrule = "Pace"\n[[markets]]\nname = " all\u00a0year"')
    assert (scenario.table, scenario.markets[0].name) == (PAPER.table, "all year")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "hotel.rooms is missing"),
        ("[hotel", "not valid TOML"),
        (HOTEL.encode("utf-16"), "not UTF-8"),
        ("rooms = 3", r"belongs under \[hotel\]"),
        (HOTEL + "room = 3", "unknown key hotel.room. Did you mean rooms"),
        (HOTEL + "Rooms = 3", "given twice"),
        (HOTEL + "[demnd]", "Did you mean demand"),
        (HOTEL + "[demand]\nnest = nan", "demand.nest"),
        (HOTEL + "[demand]\nshoppers_per_day = inf", "demand.shoppers_per_day"),
        (HOTEL + "[demand]\nbooking_curve = [1, 0]", r"demand.booking_curve\[1\]"),
        (HOTEL + f"[demand]\nbooking_curve = {[1] * 31}", "demand.booking_curve"),
        (HOTEL + "[[markets]]\ntraffic = 1", r"markets\[0\].name is missing"),
        (HOTEL + "[[markets]]\nname='a'\n[[markets]]\nname='A'", "same name"),
        (HOTEL + '[[markets]]\nname="a\\u001b[2J"', "control characters"),
        (HOTEL + "[markets]\nname='a'", r"\[\[markets\]\]"),
        (HOTEL + "[benchmark]\nrule = 'bidprice'", "Did you mean bid-price"),
        (HOTEL + "[benchmark]\nrule = 'bid-price'\nrooms_per_step = 2", "benchmark.rooms_per_step"),
        (HOTEL + "[benchmark]\nrule = 'grid'", "benchmark.file is missing"),
        (HOTEL + "[table]\nstart_price = 150", "table.start_price"),
        (HOTEL + "[table]\ntime_bands = 31", "table.time_bands"),
        (HOTEL + "[table]\noccupancy_bands = 101", "table.occupancy_bands"),
        (HOTEL + "[table]\ntime_bands = ['0-3', '8+']", "table.time_bands .* gap .* 4 to 7"),
        (HOTEL + "[table]\ntime_bands = ['0-3%']", "table.time_bands: .* is not a band"),
        (HOTEL + "rate_names = ['A']", "hotel.rate_names has 1 name for 7"),
        (HOTEL + "last_day = 2", "hotel.last_day"),
        (HOTEL + "[regions]\ntime = 11", "regions.time"),
        (HOTEL + "[regions]\nmarket = 4", "regions.market"),
        (HOTEL + "[episodes]\nselection = 99", "episodes.selection"),
        (HOTEL.replace("120", "100"), "hotel.prices must rise"),
        (HOTEL.replace("30", "1"), "hotel.days"),
        (HOTEL.replace("= 100", "= 10.5"), "hotel.rooms: expected a whole number"),
    ],
    ids=lambda value: str(value)[-30:],
)
def test_an_error_names_the_key(text, message):
    with pytest.raises(BadInput, match=message):
        load(text)


@pytest.mark.parametrize(
    ("rooms", "days", "prices"),
    [
        (287, 91, [79.5, 89, 99, 119, 139, 159.9, 189, 229, 299]),
        (12, 14, [65, 80, 95, 120]),
        (150, 60, [9800, 12000, 15000, 18500, 25000]),
        (1, 2, [1, 2]),
    ],
)
def test_rooms_days_and_prices_are_enough_for_a_hotel_that_fills(rooms, days, prices):
    load(f"[hotel]\nrooms = {rooms}\ndays = {days}\nprices = {prices}")
    checkup = check_up("paper.toml")
    assert 0.4 < checkup.occupancy < 0.95
    assert prices[0] <= checkup.adr <= prices[-1]
    assert rooms == 1 or not checkup.warnings


@pytest.mark.parametrize(
    ("extra", "warning"),
    [
        ("[demand]\nshoppers_per_day = 0.1", "almost never sells"),
        ("[demand]\nshoppers_per_day = 900", "sells out at once"),
        ("[benchmark]\nrooms_per_step = 1e9\n[[markets]]\nname = 'a'", "uses one price"),
    ],
)
def test_a_degenerate_hotel_gets_a_warning(cli, extra, warning):
    load(HOTEL + extra)
    assert warning in cli("scenario paper.toml").out


def test_a_benchmark_that_never_sells_is_refused(cli):
    load(HOTEL + "[demand]\nprice_sensitivity = 3\n[[markets]]\nname = 'a'\nappeal = 4")
    assert cli("new a.jsonl --scenario paper.toml").refused(2, "price_sensitivity", "never sells")
    assert cli("scenario paper.toml").refused(2, "never sells")
    assert not Path("a.jsonl").exists()


values = st.recursive(
    st.integers(-1, 40) | st.floats() | st.booleans() | st.text(max_size=4),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=3), inner),
    max_leaves=4,
)
RAW = tomllib.loads((ROOT / "engine/files/paper.toml").read_text())
RAW["hotel"] |= {"last_day": 1, "rate_names": []}
PLACES = [(key, None) for key in RAW] + [
    (key, field) for key, section in RAW.items() if isinstance(section, dict) for field in section
]


@given(st.sampled_from(PLACES), values)
def test_any_value_under_any_key_gives_a_playable_hotel_or_a_message(place, value):
    section, field = place
    try:
        simulator = Simulator(
            build_scenario(RAW | {section: RAW[section] | {field: value} if field else value})
        )
    except BadInput as error:
        assert "\n" not in str(error)
    else:
        assert trace_of(simulator, simulator.benchmark, 5).sold.max() <= simulator.axes.rooms


@given(st.binary(max_size=40) | st.text(max_size=40) | st.sampled_from(["a=" + "[" * 9999]))
def test_any_bytes_after_a_valid_file_give_a_scenario_or_a_message(tail):
    try:
        assert load(HOTEL.encode() + (tail if isinstance(tail, bytes) else tail.encode())).hotel
    except BadInput as error:
        assert "paper.toml" in str(error)
