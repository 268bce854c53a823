"""The scenario: a hotel, its demand and the hidden benchmark, with every value spelled out."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Annotated

from msgspec import Meta, Struct

from .. import limits
from ..errors import BadInput
from ..text import one_line, plural, quoted
from .axes import Axes
from .bands import Bands
from .grid import Grid

_HUGE = 1e12  # bounds also keep out inf and nan
Positive = Annotated[float, Meta(ge=1e-12, le=_HUGE)]
Amount = Annotated[float, Meta(ge=0, le=_HUGE)]
Curve = Annotated[tuple[Positive, ...], Meta(min_length=1)]
Fraction = Annotated[float, Meta(ge=0, le=1)]
Count = Annotated[int, Meta(ge=1)]
EpisodeCount = Annotated[int, Meta(ge=100, le=limits.EPISODES)]
Name = Annotated[str, Meta(min_length=1, max_length=60)]


class Section(Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    pass


class Hotel(Section, frozen=True):
    rooms: Annotated[int, Meta(ge=1, le=limits.ROOMS)]
    days: Annotated[int, Meta(ge=2, le=limits.DAYS)]
    prices: Annotated[tuple[Positive, ...], Meta(min_length=2, max_length=limits.PRICES)]
    currency: Annotated[str, Meta(max_length=8)] = ""
    last_day: Annotated[int, Meta(ge=0, le=1)] = 1
    """The days before arrival of the last selling day."""
    rate_names: tuple[Annotated[str, Meta(max_length=20)], ...] = ()


class Demand(Section, frozen=True):
    shoppers_per_day: Positive
    booking_curve: Curve
    price_sensitivity: Positive
    nest: Annotated[float, Meta(ge=0.01, le=1)]
    market_drift: Fraction


class Market(Section, frozen=True):
    # Defaults are whole numbers, since a float that was pickled is no longer omitted as one.
    name: Name
    traffic: Positive
    appeal: Annotated[float, Meta(ge=-_HUGE, le=_HUGE)]
    nights: Annotated[float, Meta(ge=1e-6, le=366)] | None = None
    dates: Annotated[str, Meta(max_length=300)] = ""
    booking_curve: Curve | None = None
    price_sensitivity: Positive | None = None
    rival_price: Positive | None = None
    opening: tuple[Annotated[int, Meta(ge=0)], ...] = ()
    opening_rate: Amount | None = None
    cancellations: Fraction | Annotated[tuple[Fraction, ...], Meta(min_length=1)] = 0
    lumpiness: Annotated[float, Meta(ge=1, le=limits.LUMPINESS)] = 1
    fixed_per_day: Amount = 0
    fixed_rate: Amount | None = None
    paid_share: Positive = 1

    @property
    def fixed_rival_keys(self) -> list[str]:
        """Those in use that need a rival at a fixed price, and a market that stays put."""
        used = {
            "opening": self.opening,
            "cancellations": any(self.cancellation_curve),
            "lumpiness": self.lumpiness != 1,
            "fixed_per_day": self.fixed_per_day,
            "paid_share": self.paid_share != 1,
        }
        return [key for key, value in used.items() if value]

    @property
    def cancellation_curve(self) -> tuple[float, ...]:
        given = self.cancellations
        return given if isinstance(given, tuple) else (given,)


class Pace(Section, frozen=True, tag_field="rule", tag="pace", kw_only=True):
    reference_price: Positive | None = None
    target_occupancy: Fraction
    rooms_per_step: Positive


class BidPrice(Section, frozen=True, tag_field="rule", tag="bid-price"):
    reference_price: Positive | None = None
    """None where the markets have a `rival_price`."""


class Approved(Section, frozen=True, tag_field="rule", tag="grid"):
    grid: Grid


class TableBands(Section, frozen=True):
    """The table's bands, and the price that it starts from when there is no start grid."""

    time: Bands
    occupancy: Bands
    start_price: Positive


class Regions(Section, frozen=True):
    time: Count
    occupancy: Count
    market: Count


class Episodes(Section, frozen=True):
    training: EpisodeCount
    selection: EpisodeCount
    held_out: EpisodeCount


class Scenario(Section, frozen=True):
    name: Name
    hotel: Hotel
    demand: Demand
    markets: Annotated[tuple[Market, ...], Meta(min_length=1, max_length=limits.MARKETS)]
    benchmark: Pace | BidPrice | Approved
    table: TableBands
    regions: Regions
    episodes: Episodes
    assumed: tuple[str, ...] = ()
    """The demand and benchmark keys that the file left out."""
    note: Annotated[str, Meta(max_length=1000)] = ""
    """What a reader of the audit should know of where the scenario came from."""

    @property
    def fixed_rival(self) -> bool:
        """Whether the rival posts a fixed price, so that only our own hotel is simulated."""
        return self.markets[0].rival_price is not None

    @property
    def nights(self) -> tuple[float, ...]:
        """Nights a year in each market."""
        return tuple(market.nights or 365 / len(self.markets) for market in self.markets)

    def axes(self) -> Axes:
        dates = tuple(one_line(market.dates, 300) for market in self.markets)
        return Axes(
            self.hotel.rooms,
            self.hotel.days,
            self.hotel.prices,
            tuple(market.name for market in self.markets),
            self.table.time,
            self.table.occupancy,
            (self.regions.time, self.regions.occupancy, self.regions.market),
            self.hotel.currency,
            self.hotel.last_day,
            self.hotel.rate_names,
            dates if all(dates) else (),
        )


def check_hotel(hotel: Hotel, markets: Sequence[str]) -> None:
    """The checks that come before a rate grid is read against the hotel."""
    if any(low >= high for low, high in pairwise(hotel.prices)):
        raise BadInput("hotel.prices must rise strictly, from the lowest to the highest.")
    if hotel.rate_names and len(hotel.rate_names) != len(hotel.prices):
        raise BadInput(
            f"hotel.rate_names has {plural(len(hotel.rate_names), 'name')} for "
            f"{len(hotel.prices)} prices. Give one for each, in the order of hotel.prices."
        )
    _check_names("hotel.currency", [hotel.currency])
    _check_names("hotel.rate_names", [name for name in hotel.rate_names if name])
    _check_names("markets.name", markets)


def _check_names(key: str, names: Sequence[str]) -> None:
    for name in names:
        if name != one_line(name):
            raise BadInput(f"{key} {quoted(name)} has control characters or stray spaces.")
    if len({name.casefold() for name in names}) < len(names):
        raise BadInput(f"{key}: two have the same name.")


def check_count(key: str, value: int, bound: str, most: int) -> None:
    if value > most:
        raise BadInput(f"{key} ({value:,}) must not outnumber {bound} ({most:,}).")


def _check_markets(scenario: Scenario) -> None:
    hotel, rule = scenario.hotel, scenario.benchmark
    for index, market in enumerate(scenario.markets):
        key = f"markets[{index}]"
        if (market.rival_price is not None) != scenario.fixed_rival:
            raise BadInput(f"{key}.rival_price: give it for every market, or for none.")
        if market.fixed_rival_keys and (not scenario.fixed_rival or scenario.demand.market_drift):
            raise BadInput(
                f"{key}.{market.fixed_rival_keys[0]} needs rival_price in every market, "
                "and demand.market_drift = 0."
            )
        if any(market.opening) and market.opening_rate is None:
            raise BadInput(f"{key}.opening needs opening_rate: what each of those rooms pays.")
        if market.fixed_per_day and market.fixed_rate is None:
            raise BadInput(f"{key}.fixed_per_day needs fixed_rate: what each of those rooms pays.")
        check_count(f"{key}.opening", max(market.opening, default=0), "hotel.rooms", hotel.rooms)
        for name, curve in (
            ("booking_curve", market.booking_curve or ()),
            ("cancellations", market.cancellation_curve),
        ):
            check_count(f"{key}.{name}", len(curve), "hotel.days", hotel.days)
    if all(min(market.opening, default=0) == hotel.rooms for market in scenario.markets):
        raise BadInput("markets.opening: the hotel always starts full, so nothing is priced.")
    if not isinstance(rule, Approved) and not scenario.fixed_rival and rule.reference_price is None:
        raise BadInput("benchmark.reference_price is missing.")


def check_scenario(scenario: Scenario) -> None:
    """Refuse keys that are fine alone and wrong together."""
    hotel, regions, axes = scenario.hotel, scenario.regions, scenario.axes()
    check_hotel(hotel, axes.markets)
    _check_names("name", [scenario.name])
    _check_markets(scenario)
    if scenario.table.start_price not in hotel.prices:
        raise BadInput(f"table.start_price must be one of {', '.join(axes.price_labels)}.")
    for key, edges, fits in (
        ("time", axes.time_edges, axes.time.unit == "days"),
        ("occupancy", axes.occupancy_edges, axes.occupancy.unit != "days"),
    ):
        if not fits or edges[0] or any(a >= b for a, b in pairwise(edges)):
            raise BadInput(f"table.{key}: its bands do not cover the hotel.")
    check_count("regions.time", regions.time, "table.time_bands", axes.time_bands)
    check_count("regions.occupancy", regions.occupancy, "table.occupancy_bands", axes.shape[1])
    check_count("regions.market", regions.market, "the markets", len(axes.markets))
    curve = scenario.demand.booking_curve
    check_count("demand.booking_curve", len(curve), "hotel.days", hotel.days)
    if axes.cells > limits.CELLS:
        raise BadInput(
            f"the table has {axes.cells:,} cells, and the limit is {limits.CELLS:,}. "
            "Use fewer bands, in the start grid or in table.time_bands and table.occupancy_bands."
        )
    if isinstance(scenario.benchmark, Approved):
        scenario.benchmark.grid.check(axes)


def check_simulator_size(rooms: int, days: int, prices: int, markets: int, *, solved: bool) -> None:
    """Refuse a hotel that is too large to simulate. The backtest has none of these limits.

    `solved` says whether the best prices against a fixed rival have to be worked out.
    """
    check_count("hotel.prices", prices, "the simulator's limit", limits.SIMULATED_PRICES)
    check_count("markets", markets, "the simulator's limit", limits.SIMULATED_MARKETS)
    if solved and (work := rooms**2 * days * markets) > limits.RECURSION:
        raise BadInput(
            f"bid-price with rival_price takes rooms × rooms × days × markets steps: {work:,}, "
            f"and the limit is {limits.RECURSION:,}. Reduce hotel.days or the markets."
        )


def check_simulator_limits(scenario: Scenario) -> None:
    """Refuse a scenario whose simulation would take too much time or memory."""
    hotel, regions = scenario.hotel, scenario.regions
    solved = scenario.fixed_rival and isinstance(scenario.benchmark, BidPrice)
    levels, markets = len(hotel.prices), len(scenario.markets)
    check_simulator_size(hotel.rooms, hotel.days, levels, markets, solved=solved)
    # These episodes are held in memory. The held-out ones stream past.
    held = {"training": scenario.episodes.training, "selection": scenario.episodes.selection}
    for kind, episodes in held.items():
        limits.check_memory(episodes * hotel.days * 20, f"episodes.{kind} or hotel.days")
    counts = regions.time * regions.occupancy * regions.market * levels
    limits.check_memory(counts * 50_000, "regions.time or regions.occupancy")  # the bootstrap
