import threading
from concurrent.futures import ThreadPoolExecutor
from datetime import date
from pathlib import Path

import msgspec
import numpy as np
import pytest

from repair_console.engine.errors import BadInput
from repair_console.engine.files.scenarios import load_problem, load_scenario
from repair_console.engine.fit.demand import play
from repair_console.engine.sim.demand import fixed_rival_terms, share
from repair_console.sessions.api import check_up, fit
from support import exports, forms
from support.console import console
from support.exports import GUEST, HARBOUR, HARBOUR_RATES, HARBOUR_SEASONS, save, table
from support.simulated_export import COLUMNS, simulate

pytestmark = pytest.mark.usefixtures("small_samples")


@pytest.fixture
def export():
    return save("export.csv", table(exports.cloudbeds))


@pytest.fixture(scope="module")
def clean(tmp_path_factory):
    folder = tmp_path_factory.mktemp("clean")
    fit(save(folder / "export.csv", table(exports.cloudbeds)), folder)
    return [(folder / name).read_text() for name in ("hotel.toml", "history.csv")]


def revenue(problem, number, scale=1.0):
    """One market's, exactly, under the start grid with every price scaled."""
    hotel = problem.scenario.hotel
    hotel = msgspec.structs.replace(hotel, prices=tuple(scale * p for p in hotel.prices))
    scenario = msgspec.structs.replace(problem.scenario, hotel=hotel)
    axes = scenario.axes()
    levels = problem.start[axes.time_band][:, axes.occupancy_band, number].copy()
    return play(fixed_rival_terms(scenario)[number], levels).revenue


def test_an_interrupted_fit_begins_no_further_season(monkeypatch):
    begun, released = [], threading.Event()

    class Pool(ThreadPoolExecutor):
        """A season that has begun goes on until the pool has been told to shut down."""

        def shutdown(self, wait=True, *, cancel_futures=False):
            super().shutdown(wait=False, cancel_futures=cancel_futures)
            released.set()
            super().shutdown(wait)

    def fit_slowly(market, *_):
        begun.append(market.name)
        released.wait(60)

    def interrupt(stage, *_):
        if stage == "seasons":
            raise KeyboardInterrupt

    monkeypatch.setattr("repair_console.engine.fit.hotel.ThreadPoolExecutor", Pool)
    monkeypatch.setattr("repair_console.engine.fit.hotel.fit_market", fit_slowly)
    path = save("a.csv", [COLUMNS, *simulate(HARBOUR, HARBOUR_RATES, seed=5)])
    with pytest.raises(KeyboardInterrupt):
        fit(path, "out", rooms=120, grid=HARBOUR_RATES, seasons=HARBOUR_SEASONS, progress=interrupt)
    assert len(begun) <= 1 and not Path("out/hotel.toml").exists()


def test_the_fit_recovers_the_scenario_that_made_the_export():
    rows = simulate(HARBOUR, HARBOUR_RATES, seed=5)
    found = fit(
        save("a.csv", [COLUMNS, *rows]),
        "out",
        rooms=120,
        grid=HARBOUR_RATES,
        seasons=HARBOUR_SEASONS,
    )
    fitted, true = (
        check_up(scenario, HARBOUR_RATES).overall.start for scenario in ("out/hotel.toml", HARBOUR)
    )
    assert fitted["revpar"] == pytest.approx(true["revpar"], rel=0.02)
    assert {market.name: market.nights for market in found.markets} == {
        market.name: market.nights for market in load_scenario(HARBOUR).markets
    }
    assert found.trust == "good" and found.prices == load_scenario(HARBOUR).hotel.prices


@pytest.mark.parametrize("traffic", [1.4, 2.4])
def test_the_fit_recovers_the_elasticity_if_past_prices_were_at_their_best_level(traffic):
    text = (
        HARBOUR.read_text().partition('[[markets]]\nname = "high"')[0].replace("120\ntr", "365\ntr")
    )
    Path("grid.csv").write_text("Occupancy,0-7,8-30,31+\n0-60%,99,89,89\n61-100%,125,109,109")

    def gain_from_raising(sensitivity):
        market = text.replace("0.011", str(sensitivity)).replace("= 85", "= 100")
        market = market.replace("traffic = 1.1", f"traffic = {traffic}")
        appeal = f"appeal = {100 * sensitivity - 0.3466}"
        Path("true.toml").write_text(market.replace("appeal = 0.9", appeal))
        problem = load_problem("true.toml", Path("grid.csv"))
        return revenue(problem, 0, 1.02) - revenue(problem, 0, 0.98)

    low, high = 0.003, 0.04
    for _ in range(12):
        middle = (low + high) / 2
        low, high = (middle, high) if gain_from_raising(middle) > 0 else (low, middle)
    rows = simulate("true.toml", "grid.csv")
    found = fit(save("a.csv", [COLUMNS, *rows]), "out", rooms=120, markets=1, days=60)
    usual = load_scenario("out/hotel.toml").markets[0].rival_price
    less, more = share(100 * middle - 0.3466, middle, 0.5, usual * np.array([1.01, 0.99]), 100)
    assert found.markets[0].elasticity == pytest.approx(np.log(more / less) / 0.02, rel=0.05)


@pytest.mark.parametrize(
    ("vendor", "name", "options"),
    [
        (exports.mews, "export.xlsx", {}),
        (exports.opera, "export.txt", {"separator": "\t", "encoding": "utf-16"}),
        (exports.booking, "export.xls", {}),
        (exports.siteminder, "export.csv", {"separator": ";", "encoding": "utf-8-sig"}),
        (exports.by_lead_time, "export.csv.zip", {}),
    ],
)
def test_each_vendors_form_gives_the_same_scenario(clean, vendor, name, options):
    header, *rows = table(vendor)
    untidy = [["Reservations"], [], [cell.upper() for cell in header], *rows[::-1], [], ["Total"]]
    fit(save(name, untidy, **options), "out")
    assert [Path("out", name).read_text() for name in ("hotel.toml", "history.csv")] == clean


def test_the_command_says_what_it_chose_and_no_guest_reaches_any_output(cli, export):
    printed = cli("fit export.csv --out out --details")
    said = " ".join(printed.out.split())
    assert all(words in said for words in ("--rooms", "elasticities", "one room type", "held out"))
    audit = cli("run --editor tree --budget 9 --scenario out/hotel.toml --start out/history.csv "
                "--audit --details --out out/a.jsonl")  # fmt: skip
    assert "elasticities" in audit.out
    texts = [*printed[1:], cli("fit export.csv --out out --json").out, audit.out]
    texts += [path.read_text() for path in Path("out").iterdir()]
    assert not any(word in text for text in texts for word in GUEST.values())


def test_flags_are_obeyed_and_an_edited_scenario_is_not_overwritten(cli, export):
    flags = "--rooms 50 --days 40 --prices 70,100 150 --markets 2 --since 2026-05-01 --elasticity 2"
    found = cli(f"fit export.csv --out out --json {flags}").json
    assert (found["rooms"], found["days"], found["prices"]) == (50, 40, [70, 100, 150])
    assert found["first_night"] == "2026-05-01" and found["trust"] != "good"
    assert [market["elasticity"] for market in found["markets"]] == [2, 2]
    assert cli("fit export.csv --out out").refused(2, "--force")
    assert load_scenario("out/hotel.toml").hotel.rooms == 50


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"since": "2026-12-01"}, "too little history.*--since"),
        ({"rooms": 3}, "--rooms is 3"),
        ({"elasticity": -1}, "--elasticity"),
        ({"since": "spring"}, "--since"),
        ({"columns": {"nihgts": "Nights"}}, "nights"),
    ],
)
def test_a_bad_option_is_named_and_nothing_is_written(export, options, message):
    with pytest.raises(BadInput, match=message):
        fit(export, "out", **options)
    assert not Path("out").exists()


def test_a_hotel_that_the_simulator_cannot_follow_is_called_poor(cli):
    """In each season, one night in two is nearly full and the other nearly empty."""
    made = [b._replace(nights=1) for b in forms.bookings(rooms=120)]
    save("a.csv", forms.plain([b for b in made if b.arrival.toordinal() % 2 or b.id % 20 == 0]))
    found = fit("a.csv", "out")
    assert (found.trust, found.reading_trust) == ("poor", "good")
    assert "too poor to trust" in load_scenario("out/hotel.toml").note
    assert "too poor to trust" in Path("out/fit.html").read_text().partition("simulator&#")[2]
    assert "poor" not in cli("fit a.csv --out out").out.lower()  # A repair does not simulate.


def test_an_export_that_loses_many_rows_is_called_poor():
    rows = forms.plain()
    for row in rows[1::3]:
        row[1] = "2025-02-31"
    found = fit(save("a.csv", rows), "out")
    assert found.reading_trust == "poor" and "no readable date of arrival" in found.warnings[0]


def test_the_check_of_the_simulator_learns_nothing_from_its_held_out_weeks():
    made = [b._replace(nights=1) for b in forms.bookings(rooms=60)]
    options = {"rooms": 99, "markets": 1, "prices": range(50, 200, 15), "since": "2025-03-03"}

    def held_out(made):
        return (
            fit(save("a.csv", forms.plain(made)), "out", overwrite=True, **options)
            .markets[0]
            .held_out
        )

    def is_held_out(booking):
        return (booking.arrival - date(2025, 3, 3)).days // 7 % 4 == 3

    before = held_out(made)
    after = held_out([b._replace(rooms=2 * b.rooms) if is_held_out(b) else b for b in made])
    assert after.simulated == before.simulated
    assert after.real.occupancy == pytest.approx(2 * before.real.occupancy)


def test_weekends_that_fit_chooses_are_friday_and_saturday_nights():
    made = [b._replace(nights=1, rate=100) for b in forms.bookings(rooms=60)]
    dearer = [b._replace(rate=900) if f"{b.arrival:%a}" in ("Fri", "Sat") else b for b in made]
    low, high = fit(save("a.csv", forms.plain(dearer)), "out", markets=2).seasons
    assert "Friday and Saturday" in high.dates and high.real.adr == pytest.approx(900)
    assert "Sunday to Thursday" in low.dates


async def test_the_start_screen_fits_an_export_and_goes_on_to_repair(export):
    async with console() as operator:
        await operator.press("tab", *"export.csv", "enter")
        assert operator.screen_name == "FitScreen" and "saved in export-fit" in operator.text()
        await operator.press("tab", *"--rooms 2", "enter")
        assert "--rooms is 2" in operator.text()
        await operator.press("backspace", *"55", "enter", "enter")
        assert operator.screen_name == "Workbench" and operator.state.axes.rooms == 55


def test_a_very_large_hotel_is_fitted_as_closely():
    header, *rows = table(exports.opera)
    rooms = header.index("NO_OF_ROOMS")
    for number, row in enumerate(rows):
        row[rooms] = 15 + number % 20
    found = fit(save("a.csv", [header, *rows]), "out")
    assert found.rooms > 600
    for market in found.markets:
        assert market.simulated.revpar == pytest.approx(market.real.revpar, rel=0.01)
        assert market.simulated.occupancy == pytest.approx(market.real.occupancy, abs=0.01)
