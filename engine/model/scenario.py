"""The scenario: a hotel, its demand and the hidden benchmark, with every value spelled out."""

from itertools import pairwise
from typing import Annotated

from msgspec import Meta, Struct

from .. import limits
from ..errors import BadInput
from ..text import one_line, quoted
from .axes import Axes
from .grid import Grid

_HUGE = 1e12  # bounds also keep out inf and nan
Positive = Annotated[float, Meta(ge=1e-12, le=_HUGE)]
Fraction = Annotated[float, Meta(ge=0, le=1)]
Count = Annotated[int, Meta(ge=1)]
EpisodeCount = Annotated[int, Meta(ge=100, le=limits.EPISODES)]
Name = Annotated[str, Meta(min_length=1, max_length=60)]


class Section(Struct, frozen=True, forbid_unknown_fields=True):
    pass


class Hotel(Section, frozen=True):
    rooms: Annotated[int, Meta(ge=1, le=limits.ROOMS)]
    days: Annotated[int, Meta(ge=2, le=limits.DAYS)]
    prices: Annotated[tuple[Positive, ...], Meta(min_length=2, max_length=limits.PRICES)]
    currency: Annotated[str, Meta(max_length=8)] = ""


class Demand(Section, frozen=True):
    shoppers_per_day: Positive
    booking_curve: Annotated[tuple[Positive, ...], Meta(min_length=1)]
    price_sensitivity: Positive
    nest: Annotated[float, Meta(ge=0.01, le=1)]
    market_drift: Fraction


class Market(Section, frozen=True):
    name: Name
    traffic: Positive
    appeal: Annotated[float, Meta(ge=-_HUGE, le=_HUGE)]


class Pace(Section, frozen=True, tag_field="rule", tag="pace"):
    reference_price: Positive
    target_occupancy: Fraction
    rooms_per_step: Positive


class BidPrice(Section, frozen=True, tag_field="rule", tag="bid-price"):
    reference_price: Positive


class Approved(Section, frozen=True, tag_field="rule", tag="grid"):
    grid: Grid


class Bands(Section, frozen=True):
    time_bands: Count
    occupancy_bands: Count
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
    table: Bands
    regions: Regions
    episodes: Episodes
    assumed: tuple[str, ...] = ()
    """The demand and benchmark keys that the file left out."""

    def axes(self) -> Axes:
        return Axes(
            self.hotel.rooms,
            self.hotel.days,
            self.hotel.prices,
            tuple(market.name for market in self.markets),
            self.table.time_bands,
            self.table.occupancy_bands,
            (self.regions.time, self.regions.occupancy, self.regions.market),
            self.hotel.currency,
        )


def check_scenario(scenario: Scenario) -> None:
    """Refuse keys that are fine alone and wrong together."""
    hotel, table, regions = scenario.hotel, scenario.table, scenario.regions
    axes = scenario.axes()
    if any(low >= high for low, high in pairwise(hotel.prices)):
        raise BadInput("hotel.prices must rise strictly, from the lowest to the highest.")
    if table.start_price not in hotel.prices:
        raise BadInput(f"table.start_price must be one of {', '.join(axes.price_labels)}.")
    names = [("name", scenario.name), ("hotel.currency", hotel.currency)]
    for key, name in names + [("markets.name", name) for name in axes.markets]:
        if name != one_line(name):
            raise BadInput(f"{key} {quoted(name)} has control characters or stray spaces.")
    if len({name.casefold() for name in axes.markets}) < len(axes.markets):
        raise BadInput("markets.name: two markets have the same name.")
    for key, value, bound, most in (
        ("table.time_bands", table.time_bands, "hotel.days", hotel.days),
        ("table.occupancy_bands", table.occupancy_bands, "hotel.rooms", hotel.rooms),
        ("regions.time", regions.time, "table.time_bands", table.time_bands),
        ("regions.occupancy", regions.occupancy, "table.occupancy_bands", table.occupancy_bands),
        ("regions.market", regions.market, "the markets", len(axes.markets)),
        ("demand.booking_curve", len(scenario.demand.booking_curve), "hotel.days", hotel.days),
    ):
        if value > most:
            raise BadInput(f"{key} ({value:,}) must not outnumber {bound} ({most:,}).")
    if axes.cells > limits.CELLS:
        raise BadInput(
            f"the table has {axes.cells:,} cells, and the limit is {limits.CELLS:,}. "
            "Reduce table.time_bands or table.occupancy_bands."
        )
    if isinstance(scenario.benchmark, Approved):
        scenario.benchmark.grid.check(axes)
    for kind in ("training", "selection"):  # these are held in memory; held-out ones stream past
        episodes = getattr(scenario.episodes, kind)
        limits.check_memory(episodes * hotel.days * 20, f"episodes.{kind} or hotel.days")
    counts = regions.time * regions.occupancy * regions.market * axes.levels
    limits.check_memory(counts * 50_000, "regions.time or regions.occupancy")  # the bootstrap
