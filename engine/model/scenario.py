"""The scenario: a hotel, its demand and the hidden benchmark, with every value spelled out.

A scenario file may leave most keys out, and `engine/files/scenarios.py` fills them in. Money is in
the hotel's currency. The equations that use these values are in `engine/sim/demand.py`.
"""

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

_HUGE = 1e12  # An upper bound also keeps out infinity and NaN.
type Positive = Annotated[float, Meta(ge=1e-12, le=_HUGE)]
type Amount = Annotated[float, Meta(ge=0, le=_HUGE)]
type Curve = Annotated[tuple[Positive, ...], Meta(min_length=1)]
type Fraction = Annotated[float, Meta(ge=0, le=1)]
type Count = Annotated[int, Meta(ge=1)]
type EpisodeCount = Annotated[int, Meta(ge=100, le=limits.EPISODES)]
type Name = Annotated[str, Meta(min_length=1, max_length=60)]


class Section(Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    """A part of a scenario. It is immutable, and is stored without the keys at their defaults."""


class Hotel(Section, frozen=True):
    """What is for sale: one night's rooms, over so many selling days, at a ladder of prices."""

    rooms: Annotated[int, Meta(ge=1, le=limits.ROOMS)]
    days: Annotated[int, Meta(ge=2, le=limits.DAYS)]
    prices: Annotated[tuple[Positive, ...], Meta(min_length=2, max_length=limits.PRICES)]
    currency: Annotated[str, Meta(max_length=8)] = ""
    last_day: Annotated[int, Meta(ge=0, le=1)] = 1
    """How many days before arrival the last selling day is. 0 is the day of arrival itself."""
    rate_names: tuple[Annotated[str, Meta(max_length=20)], ...] = ()


class Demand(Section, frozen=True):
    """The demand that all markets share, unless a market gives a value of its own."""

    shoppers_per_day: Positive
    booking_curve: Curve
    """The relative number of shoppers at even steps from the first selling day to the last."""
    price_sensitivity: Positive
    """How much a hotel's appeal falls for each unit of currency in its price."""
    nest: Annotated[float, Meta(ge=0.01, le=1)]
    """How distinct the two hotels are. Near 0, all who book choose the cheaper one."""
    market_drift: Fraction
    """The chance each day that the market moves to a neighbouring one."""


class Market(Section, frozen=True):
    """One state of demand, such as a weak market or a high season."""

    # The defaults are ints. msgspec omits a default only if it is the very same object, and a
    # float is no longer that once it has been pickled.
    name: Name
    traffic: Positive
    """The factor by which this market multiplies `shoppers_per_day`."""
    appeal: Annotated[float, Meta(ge=-_HUGE, le=_HUGE)]
    """How much a shopper would prefer a free room to not booking, on the logit's scale."""
    nights: Annotated[float, Meta(ge=1e-6, le=366)] | None = None
    """How many nights of a year begin in this market."""
    dates: Annotated[str, Meta(max_length=300)] = ""
    booking_curve: Curve | None = None
    price_sensitivity: Positive | None = None
    rival_price: Positive | None = None
    """The price that the rival always posts, or None if it follows the benchmark."""
    opening: tuple[Annotated[int, Meta(ge=0)], ...] = ()
    """Equally likely numbers of rooms on the books at the start. Each pays `opening_rate`."""
    opening_rate: Amount | None = None
    cancellations: Fraction | Annotated[tuple[Fraction, ...], Meta(min_length=1)] = 0
    """A room's daily chance of being cancelled, as one number or as a curve over the days."""
    lumpiness: Annotated[float, Meta(ge=1, le=limits.LUMPINESS)] = 1
    """The variance of a day's demand divided by its mean."""
    fixed_per_day: Amount = 0
    """Rooms a day asked for by groups, who ignore the posted price and pay `fixed_rate`."""
    fixed_rate: Amount | None = None
    paid_share: Positive = 1
    """What other guests pay, as a share of the posted price."""

    @property
    def fixed_rival_keys(self) -> list[str]:
        """The keys in use here that need a rival at a fixed price, and a market with no drift."""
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
    """A benchmark that raises its price one level for each `rooms_per_step` sold ahead of pace."""

    reference_price: Positive | None = None
    target_occupancy: Fraction
    rooms_per_step: Positive


class BidPrice(Section, frozen=True, tag_field="rule", tag="bid-price"):
    """A benchmark that posts the price that earns most over the days that are left."""

    reference_price: Positive | None = None
    """The price that it expects of the rival, or None if the markets have a `rival_price`."""


class Approved(Section, frozen=True, tag_field="rule", tag="grid"):
    """A benchmark that follows a rate grid of the user's."""

    grid: Grid


class TableBands(Section, frozen=True):
    """The table's bands, and the price that it starts from when there is no start grid."""

    time: Bands
    occupancy: Bands
    start_price: Positive


class Regions(Section, frozen=True):
    """Into how many parts a report divides each axis of the table."""

    time: Count
    occupancy: Count
    market: Count


class Episodes(Section, frozen=True):
    """How many episodes score each candidate, choose among the best, and audit the choice."""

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
        """The nights of a year in each market. Where none are given, the markets share equally."""
        return tuple(market.nights or 365 / len(self.markets) for market in self.markets)

    def axes(self) -> Axes:
        """Return the part of the scenario that an editor may see."""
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
    """Refuse a ladder or names that are unusable. This runs before any rate grid is read."""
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
    """Refuse the `value` of a `key` if it is over `most`, which the message calls `bound`."""
    if value > most:
        raise BadInput(f"{key} ({value:,}) must not outnumber {bound} ({most:,}).")


def _check_market(key: str, market: Market, scenario: Scenario) -> None:
    """Refuse a market whose keys clash with each other or with the hotel. `key` names it."""
    hotel = scenario.hotel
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
    check_count(f"{key}.booking_curve", len(market.booking_curve or ()), "hotel.days", hotel.days)
    check_count(f"{key}.cancellations", len(market.cancellation_curve), "hotel.days", hotel.days)


def _check_markets(scenario: Scenario) -> None:
    hotel, rule = scenario.hotel, scenario.benchmark
    for index, market in enumerate(scenario.markets):
        _check_market(f"markets[{index}]", market, scenario)
    if all(min(market.opening, default=0) == hotel.rooms for market in scenario.markets):
        raise BadInput("markets.opening: the hotel always starts full, so nothing is priced.")
    if not isinstance(rule, Approved) and not scenario.fixed_rival and rule.reference_price is None:
        raise BadInput("benchmark.reference_price is missing.")


def check_scenario(scenario: Scenario) -> None:
    """Refuse a scenario whose keys are each valid, but contradict one another."""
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
    # These episodes are all kept in memory, whereas held-out ones are drawn a chunk at a time.
    held = {"training": scenario.episodes.training, "selection": scenario.episodes.selection}
    for kind, episodes in held.items():
        limits.check_memory(episodes * hotel.days * 20, f"episodes.{kind} or hotel.days")
    counts = regions.time * regions.occupancy * regions.market * levels
    # The audit's bootstrap keeps many copies of each count by region and level.
    limits.check_memory(counts * 50_000, "regions.time or regions.occupancy")
