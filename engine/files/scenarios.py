"""Read a scenario file with its start grid, and fill in what they leave out."""

import dataclasses
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

import numpy as np
from msgspec import Meta
from msgspec.structs import replace

from .. import limits
from ..errors import BadInput, suggest
from ..model.axes import Table
from ..model.bands import Bands, Unit
from ..model.layout import Layout
from ..model.reservations import Reservations
from ..model.scenario import (
    Approved,
    BidPrice,
    Count,
    Demand,
    Episodes,
    Hotel,
    Market,
    Pace,
    Positive,
    Regions,
    Scenario,
    Section,
    TableBands,
    check_count,
    check_hotel,
    check_scenario,
    check_simulator_limits,
)
from ..text import fold, is_missing, one_line, quoted, read_text
from ..validation import convert, parse_toml
from .fitted_hotel import FittedHotel
from .grids.coverage import Coverage, bands_of
from .grids.labels import read_label
from .grids.reader import ReadGrid, read_grid
from .names import BUILT_IN
from .saved_reservations import ReservationKeys
lazy from ..sim.targets import Target, solved

TEMPLATE = Path(__file__).with_name("template.toml")

type Raw = dict[str, object]
type _Labels = Annotated[tuple[str | float, ...], Meta(min_length=1)]


class _TargetKeys(Section, frozen=True):
    occupancy: Annotated[float, Meta(ge=0.01, le=0.995)]
    adr: Positive


class _GridFile(Section, frozen=True):
    file: str


class _TableKeys(Section, frozen=True):
    start_price: Positive
    time_bands: Count | _Labels | None = None
    occupancy_bands: Count | _Labels | None = None


_SECTIONS = {
    "hotel": Hotel,
    "demand": Demand,
    "benchmark": Pace,
    "table": _TableKeys,
    "regions": Regions,
    "episodes": Episodes,
}


@dataclass(frozen=True)
class Problem:
    """A scenario, and the table that its repair starts from."""

    scenario: Scenario
    start: Table
    layout: Layout | None
    """The start grid's, if there is one."""
    benchmark_notes: tuple[str, ...] = ()
    """How an approved grid was read. Only its author may see these."""
    reservations: Reservations | None = None
    """Those of a fitted hotel, if they were asked for."""
    no_simulator: str = ""
    """Why this hotel can only be backtested, or an empty string if it can be simulated."""

    def check_simulable(self) -> None:
        if self.no_simulator:
            raise BadInput(
                f"this hotel has no simulator, which the likeness goal needs: {self.no_simulator}"
            )
        check_simulator_limits(self.scenario)


def load_scenario(source: str | Path) -> Scenario:
    return load_problem(source).scenario


def load_problem(
    source: str | Path, start: Path | None = None, *, with_reservations: bool = False
) -> Problem:
    """`source` is `paper`, or a TOML file. A fitted hotel brings its own start grid.

    Only a caller that asks for the reservations can get a hotel that the simulator cannot play.
    """
    path = Path(__file__).with_name("paper.toml") if source == "paper" else Path(source)
    if not path.suffix and is_missing(path):
        raise BadInput(
            f"unknown scenario {quoted(source)}. Use {', '.join(BUILT_IN)} or a TOML file."
        )
    text = read_text(path)
    try:
        raw = {"name": one_line(path.stem, 60)} | parse_toml(text)
        draft = _Draft(raw, path.parent)
    except BadInput as error:
        raise BadInput(f"{path}: {error}") from None
    fitted = draft.fitted
    grid = fitted.start_grid(start) if fitted else start
    problem = draft.problem(grid, built_in=source == "paper", name=f"{path}: ")
    try:
        if with_reservations and fitted:
            past = fitted.reservations(problem.scenario, problem.start, start)
            return dataclasses.replace(problem, reservations=past)
        problem.check_simulable()
    except BadInput as error:
        raise BadInput(f"{path}: {error}") from None
    return problem


def build_scenario(raw: Raw) -> Scenario:
    return build_problem(raw).scenario


def build_problem(raw: Raw, start: Path | None = None, *, built_in: bool = False) -> Problem:
    """From a file's sections. Nobody can edit a built-in one, so its bands give way to a grid's."""
    problem = _Draft(raw, Path()).problem(start, built_in=built_in, name="")
    if not problem.no_simulator:
        problem.check_simulable()
    return problem


class _Draft:
    """A scenario but for its bands. The defaults are the built-in hotel, rescaled."""

    def __init__(self, raw: Raw, folder: Path) -> None:
        _check_top_level(raw)
        self._raw = raw
        self._assumed: list[str] = []
        self._hotel = hotel = convert(self._section("hotel"), Hotel, "hotel")
        self._middle = (hotel.prices[0] + hotel.prices[-1]) / 2
        self._listed, self._targets = _split_targets(raw)
        self._demand = self._fill(
            self._section("demand"),
            "demand",
            Demand,
            shoppers_per_day=_rounded(2.1 * hotel.rooms / hotel.days),
            booking_curve=[1.0],
            price_sensitivity=_rounded(4.8 / self._middle),
            nest=0.5,
            market_drift=0.0 if self._targets else 0.04,
        )
        self._markets = self._read_markets()
        for name in ("booking_curve", "price_sensitivity"):
            if all(name in given for given in self._listed) and f"demand.{name}" in self._assumed:
                self._assumed.remove(f"demand.{name}")
        self._names = [market.name for market in self._markets]
        check_hotel(hotel, self._names)
        start_price = hotel.prices[len(hotel.prices) // 2]
        self._table = self._fill(
            self._section("table"), "table", _TableKeys, start_price=start_price
        )
        self._episodes = self._fill(
            self._section("episodes"),
            "episodes",
            Episodes,
            training=1000,
            selection=2000,
            held_out=5000,
        )
        self._benchmark = self._read_benchmark(folder)
        self.fitted: FittedHotel | None = None
        if "reservations" in raw:
            keys = convert(self._section("reservations"), ReservationKeys, "reservations")
            self.fitted = FittedHotel(keys, folder, hotel, self._markets)

    def _section(self, key: str) -> Raw:
        return _as_section(self._raw.get(key, {}), key)

    def _fill[Part: Section](
        self, given: Raw, key: str, shape: type[Part], **defaults: object
    ) -> Part:
        if shape in (Demand, Market, Pace, BidPrice):
            section = key.partition("[")[0]
            self._assumed += [f"{section}.{name}" for name in defaults if name not in given]
        return convert(defaults | given, shape, key)

    def _read_markets(self) -> list[Market]:
        listed = self._listed
        strengths = np.linspace(-1, 1, len(listed)).tolist() if len(listed) > 1 else [0.0]
        even_odds = self._demand.price_sensitivity * self._middle
        return [
            self._fill(
                given,
                f"markets[{index}]",
                Market,
                traffic=_rounded(1 + 0.144 * strength),
                appeal=_rounded(even_odds + 0.11 + 1.2 * strength),
            )
            for index, (given, strength) in enumerate(zip(listed, strengths, strict=True))
        ]

    def _read_benchmark(self, folder: Path) -> Pace | BidPrice | Path:
        given, hotel = self._section("benchmark"), self._hotel
        # Pace has too few prices of its own to reach just any ADR.
        usual = "bid-price" if self._targets and given.keys() <= {"reference_price"} else "pace"
        rule = str(given.get("rule", "grid" if "file" in given else usual)).strip().lower()
        if "rule" not in given and rule != "grid":
            self._assumed.append("benchmark.rule")
        given = {key: value for key, value in given.items() if key != "rule"}
        fixed_rival = self._markets[0].rival_price is not None
        reference = {} if fixed_rival else {"reference_price": _rounded(1.125 * self._middle)}
        if rule == "pace":
            return self._fill(
                given,
                "benchmark",
                Pace,
                **reference,
                target_occupancy=0.8,
                rooms_per_step=_rounded(0.24 * hotel.rooms / (len(hotel.prices) - 1)),
            )
        if rule == "bid-price":
            return self._fill(given, "benchmark", BidPrice, **reference)
        if rule == "grid":
            return folder / one_line(convert(given, _GridFile, "benchmark").file, 4096)
        hint = suggest(rule, ("pace", "bid-price", "grid"))
        raise BadInput(f"benchmark.rule {quoted(rule)} is unknown. {hint}")

    def _read_grids(self, paths: list[Path]) -> list[ReadGrid]:
        """If one grid prices the day of arrival on its own, it is a selling day for all."""
        free = "last_day" not in self._section("hotel")
        grids = [read_grid(path, self._hotel, self._names, may_add_day_0=free) for path in paths]
        self._hotel = replace(
            self._hotel,
            last_day=min((g.hotel.last_day for g in grids), default=self._hotel.last_day),
        )
        return [
            grid
            if grid.hotel.last_day == self._hotel.last_day
            else read_grid(path, self._hotel, self._names)
            for path, grid in zip(paths, grids, strict=True)
        ]

    def problem(self, start: Path | None, *, built_in: bool, name: str) -> Problem:
        rule = self._benchmark
        grids = self._read_grids([path for path in (start, rule) if isinstance(path, Path)])
        benchmark = Approved(grids[-1].grid) if isinstance(rule, Path) else rule
        notes = grids[-1].layout.notes if isinstance(rule, Path) else ()
        own = grids[0] if start else None
        try:
            scenario = self._scenario(benchmark, own)
        except BadInput as error:
            raise BadInput(f"{name}{error}") from None
        axes, obstacle = scenario.axes(), self.fitted.keys.no_simulator if self.fitted else ""
        if not own:
            level = axes.prices.index(scenario.table.start_price)
            return Problem(scenario, axes.constant(level), None, notes, None, obstacle)
        try:
            return Problem(scenario, own.grid.table(axes), own.layout, notes, None, obstacle)
        except BadInput as error:
            if not built_in:
                raise BadInput(f"{start}: {error}") from None
        self._table = _TableKeys(self._table.start_price)
        return self.problem(start, built_in=False, name=name)

    def _scenario(self, benchmark: Pace | BidPrice | Approved, own: ReadGrid | None) -> Scenario:
        hotel, table = own.hotel if own else self._hotel, self._table
        if own and table.time_bands is None:
            time = own.time
        else:
            time = _bands(table.time_bands or min(10, hotel.days), hotel, in_days=True)
        if own and table.occupancy_bands is None:
            occupancy = own.occupancy
        else:
            occupancy = _bands(table.occupancy_bands or min(10, hotel.rooms), hotel, in_days=False)
        most = {"time": len(time.starts), "occupancy": len(occupancy.starts)}
        regions = self._fill(
            self._section("regions"),
            "regions",
            Regions,
            time=min(2, most["time"]),
            occupancy=min(2, most["occupancy"]),
            market=len(self._markets),
        )
        if own and time is own.time:  # whoever wrote the scenario could not know the grid's bands
            regions = replace(regions, time=min(regions.time, most["time"]))
        if own and occupancy is own.occupancy:
            regions = replace(regions, occupancy=min(regions.occupancy, most["occupancy"]))
        fields = {
            "name": self._raw.get("name", "hotel"),
            "hotel": hotel,
            "demand": self._demand,
            "markets": self._markets,
            "benchmark": benchmark,
            "table": TableBands(time, occupancy, table.start_price),
            "regions": regions,
            "episodes": self._episodes,
            "assumed": list(dict.fromkeys(self._assumed)),
            "note": self._raw.get("note", ""),
        }
        scenario = convert(fields, Scenario)
        check_scenario(scenario)
        if not self._targets:
            return scenario
        check_simulator_limits(scenario)
        return solved(scenario, {n: Target(t.occupancy, t.adr) for n, t in self._targets.items()})


def _split_targets(raw: Raw) -> tuple[list[Raw], dict[int, _TargetKeys]]:
    """Each market's keys, and apart from them the occupancy and ADR of those that give these."""
    listed = raw.get("markets", [{"name": name} for name in ("weak", "normal", "strong")])
    if not isinstance(listed, list) or not 1 <= len(listed) <= limits.MARKETS:
        raise BadInput(f"markets must be 1 to {limits.MARKETS} sections, each written [[markets]].")
    markets, targets = [], {}
    for index, section in enumerate(listed):
        key = f"markets[{index}]"
        markets.append(given := dict(_as_section(section, key)))
        if wanted := {name: given.pop(name) for name in ("occupancy", "adr") if name in given}:
            if clash := given.keys() & {"traffic", "appeal"}:
                raise BadInput(f"{key}: occupancy and adr replace {min(clash)}. Give one pair.")
            if isinstance(share := wanted.get("occupancy"), int | float) and share > 1:
                raise BadInput(f"{key}.occupancy is a share: write {share / 100:g} for {share:g}%.")
            targets[index] = convert(wanted, _TargetKeys, key)
            given |= {"traffic": 1.0, "appeal": 0.0}  # until they are solved for
    return markets, targets


def _bands(given: int | tuple[str | float, ...], hotel: Hotel, *, in_days: bool) -> Bands:
    """So many even bands, or those that a list of labels names. A number is where one starts."""
    key = "table.time_bands" if in_days else "table.occupancy_bands"
    count = given if isinstance(given, int) else len(given)
    check_count(
        key, count, *(("hotel.days", hotel.days) if in_days else ("hotel.rooms", hotel.rooms))
    )
    if isinstance(given, int):
        if in_days:
            return Bands.even_days(given, hotel.days, hotel.last_day)
        return Bands.even_occupancy(given, hotel.rooms)
    labels = [read_label(fold(text if isinstance(text, str) else f"{text:g}+")) for text in given]
    stated = next((label.unit for label in labels if label and label.unit), None)
    unit: Unit = "days" if in_days else "rooms" if stated == "rooms" else "%"
    places = {}
    for text, label in zip(given, labels, strict=True):
        if not label or label.unit not in (None, unit):
            example = '["0-3", "4-14", "15+"]' if in_days else '["0-49%", "50-79%", "80-100%"]'
            raise BadInput(f"{key}: {quoted(text)} is not a band. Write them like {example}.")
        places[label] = f"{key} {quoted(text)}"
    return bands_of([Coverage(places, unit, hotel)], hotel)


def _as_section(given: object, key: str) -> Raw:
    if not isinstance(given, dict):
        raise BadInput(f"{key} must be a section, written [{key}].")
    return given


def _check_top_level(raw: Raw) -> None:
    known = ("name", "note", "markets", "reservations", *_SECTIONS)
    for key in raw:
        if key not in known:
            homes = [name for name, shape in _SECTIONS.items() if key in shape.__struct_fields__]
            hint = f"It belongs under [{homes[0]}]." if homes else suggest(key, known)
            raise BadInput(f"unknown key {one_line(key, 60)}. {hint}")


def _rounded(value: float) -> float:
    return float(f"{value:.4g}")
