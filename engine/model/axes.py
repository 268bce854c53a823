"""The shape of a pricing table: its bands, its regions, its ladder of prices, and their labels.

A table has three axes, which are time, occupancy and market. Each axis is cut into *bands*, such as
"4-7 days" or "60-69% sold", and one band of each makes a *cell*. A cell holds a *level*, which is a
position on the ladder of prices, counted from 0 for the lowest. Days are counted from 0 for the
first selling day, so time band 0 is the furthest from arrival.
"""

import re
from dataclasses import dataclass
from functools import cached_property
from itertools import product

import numpy as np
from numpy.typing import NDArray

from ..currencies import codes_of, differ
from ..text import fold
from .bands import Bands, Span, rooms_at, spans_between, split
from .season_names import short_names

type Table = NDArray[np.uint8]
"""The level in each [time band, occupancy band, market]. Tables are shared, so read-only."""

type Box = tuple[Span, Span, Span]
"""A rectangle of cells: its first and last band numbers for time, occupancy and market."""


def box_of(cell: tuple[int, int, int]) -> Box:
    """Return the rectangle that holds only this cell."""
    time, occupancy, market = cell
    return (time, time), (occupancy, occupancy), (market, market)


def rectangle(spans: Box) -> tuple[slice, ...]:
    """Return the slices that select a rectangle's cells, as in `table[rectangle(box)]`."""
    return tuple(slice(first, last + 1) for first, last in spans)


@dataclass(frozen=True)
class Region:
    """A block of cells that the report sums up in one row. Spans are band numbers."""

    time: Span
    occupancy: Span
    market: Span
    labels: tuple[str, str, str]

    @cached_property
    def name(self) -> str:
        return ", ".join(self.labels)

    @cached_property
    def spans(self) -> Box:
        return self.time, self.occupancy, self.market


@dataclass(frozen=True)
class Axes:
    """Everything about the hotel that an editor may know."""

    rooms: int
    days: int
    prices: tuple[float, ...]
    markets: tuple[str, ...]
    time: Bands
    occupancy: Bands
    region_shape: tuple[int, int, int]
    """Into how many parts a report divides time, occupancy and the markets."""
    currency: str = ""
    last_day: int = 1
    """How many days before arrival the last selling day is. 0 is the day of arrival itself."""
    rate_names: tuple[str, ...] = ()
    """The name of each of `prices`, with an empty one for a price that has none."""
    season_dates: tuple[str, ...] = ()
    """Each market's dates, in words. It is empty where the markets are not seasons."""

    @cached_property
    def short_markets(self) -> tuple[str, ...]:
        """The markets' names without their dates, such as "Peak" for "Peak (Jul-Aug)"."""
        return short_names(self.markets)

    @property
    def market_word(self) -> str:
        return "season" if self.season_dates else "market"

    @cached_property
    def time_bands(self) -> int:
        return len(self.time.starts)

    @cached_property
    def occupancy_bands(self) -> int:
        return len(self.occupancy.starts)

    @cached_property
    def shape(self) -> tuple[int, int, int]:
        return self.time_bands, self.occupancy_bands, len(self.markets)

    @cached_property
    def whole(self) -> tuple[Span, ...]:
        """For each axis, the span from its first band to its last."""
        return tuple((0, bands - 1) for bands in self.shape)

    @cached_property
    def cells(self) -> int:
        return self.time_bands * self.occupancy_bands * len(self.markets)

    @cached_property
    def levels(self) -> int:
        return len(self.prices)

    @cached_property
    def furthest(self) -> int:
        """How many days before arrival the first selling day is."""
        return self.days - 1 + self.last_day

    @cached_property
    def time_edges(self) -> tuple[int, ...]:
        """The selling day on which each time band starts, and then the number of days."""
        later = (self.furthest - int(start) + 1 for start in reversed(self.time.starts[1:]))
        return 0, *later, self.days

    @cached_property
    def occupancy_edges(self) -> tuple[int, ...]:
        """The rooms sold at which each occupancy band starts, and then the number of rooms."""
        starts, unit = self.occupancy.starts, self.occupancy.unit
        return *(rooms_at(start, unit, self.rooms) for start in starts), self.rooms

    @cached_property
    def time_band(self) -> NDArray[np.int64]:
        """The time band of each selling day."""
        return frozen(np.arange(self.time_bands).repeat(np.diff(self.time_edges)))

    @cached_property
    def occupancy_band(self) -> NDArray[np.int64]:
        """The occupancy band of each number of rooms sold, from none to all but one."""
        return frozen(np.arange(self.occupancy_bands).repeat(np.diff(self.occupancy_edges)))

    @cached_property
    def days_left(self) -> tuple[Span, ...]:
        """Each time band's first and last days before arrival, counting down."""
        spans = spans_between(self.time_edges)
        return tuple((self.furthest - first, self.furthest - last) for first, last in spans)

    @cached_property
    def rooms_sold(self) -> tuple[Span, ...]:
        """Each occupancy band's fewest and most rooms sold."""
        return spans_between(self.occupancy_edges)

    def days_words(self, span: Span) -> str:
        """Write a run of time bands in days before arrival, such as 4-7 or 61+."""
        return self.time.words(self.time_bands - 1 - span[1], self.time_bands - 1 - span[0])

    def occupancy_words(self, span: Span) -> str:
        return self.occupancy.words(*span)

    def market_words(self, span: Span) -> str:
        return "+".join(self.markets[span[0] : span[1] + 1])

    def days_label(self, span: Span) -> str:
        """Label time bands for a sheet, as "9 to 7 days". It would read "9-7" as a date."""
        text = self.days_words(span)
        if not text.endswith("+"):
            text = " to ".join(reversed(text.split("-")))
        return f"{text} day" if text == "1" else f"{text} days"

    def occupancy_label(self, span: Span) -> str:
        return self.occupancy_words(span).replace("-", " to ")

    @cached_property
    def time_labels(self) -> tuple[str, ...]:
        return tuple(self.days_label((band, band)) for band in range(self.time_bands))

    @cached_property
    def occupancy_labels(self) -> tuple[str, ...]:
        return tuple(self.occupancy_label((band, band)) for band in range(self.occupancy_bands))

    @cached_property
    def price_labels(self) -> tuple[str, ...]:
        return tuple(map(price_label, self.prices))

    def price_words(self, level: int) -> str:
        """Write a level's price, with its rate name if it has one."""
        name = self.rate_names[level] if self.rate_names else ""
        return f"{name} ({self.price_labels[level]})" if name else self.price_labels[level]

    def level_named(self, text: str) -> int | None:
        """Return the level with this rate name, whatever its spacing and case, or else None."""
        names = [fold(name).replace(" ", "") or None for name in self.rate_names]
        key = fold(text).replace(" ", "")
        return names.index(key) if key in names else None

    def without_currency(self, amount: str) -> str:
        """Turn "€235" or "235 EUR" into "235". Another currency than the hotel's is left on."""
        text = fold(amount)
        sign = re.sub(r"[\d.,\s]", "", text)
        if codes_of(sign) and not differ(sign, self.currency):
            return text.replace(sign, "", 1).strip()
        return text.replace(fold(self.currency), "", 1).strip()

    @cached_property
    def regions(self) -> tuple[Region, ...]:
        """The regions in the order of a report's rows: by time, then occupancy, then market."""
        times, occupancies, markets = map(split, self.shape, self.region_shape, strict=True)
        time_names = [f"{self.days_words(span)}d" for span in times]
        occupancy_names = [self.occupancy_words(span) for span in occupancies]
        # "Early" and "low" would misname the halves of uneven bands.
        if spans_between(self.time_edges) == split(self.days, self.time_bands):
            time_names = _names(("early", "late"), time_names)
        if self.rooms_sold == split(self.rooms, self.occupancy_bands):
            occupancy_names = _names(("low", "high"), occupancy_names)
        market_names = [self.market_words(span) for span in markets]
        return tuple(
            Region(*spans, labels)
            for spans, labels in zip(
                product(times, occupancies, markets),
                product(time_names, occupancy_names, market_names),
                strict=True,
            )
        )

    @cached_property
    def region_of(self) -> NDArray[np.int64]:
        """The region of each cell, shaped like a table."""
        index = np.empty(self.shape, np.int64)
        for number, region in enumerate(self.regions):
            index[rectangle(region.spans)] = number
        return frozen(index)

    def table(self, cells: bytes) -> Table:
        """Return a read-only table that views these bytes, one for each cell."""
        return np.ndarray(self.shape, np.uint8, cells)

    def constant(self, level: int) -> Table:
        """Return the table that has the same level in every cell."""
        return self.table(bytes([level]) * self.cells)


def price_label(price: float) -> str:
    """Write a price with no needless decimals, such as 120 or 99.5."""
    return np.format_float_positional(price, trim="-")


def ladder_text(prices: tuple[float, ...]) -> str:
    return ", ".join(map(price_label, prices))


def _names(ends: tuple[str, str], spans: list[str]) -> list[str]:
    """Name two or three parts by their `ends` and "mid". Any other number keep their `spans`."""
    return {2: list(ends), 3: [ends[0], "mid", ends[1]]}.get(len(spans), spans)


def frozen(array: NDArray[np.int64]) -> NDArray[np.int64]:
    array.flags.writeable = False
    return array


def inversions(table: Table) -> NDArray[np.bool_]:
    """Mark the cells whose price is below that of the next emptier band of occupancy."""
    falls = np.zeros(table.shape, np.bool_)
    falls[:, 1:] = table[:, 1:] < table[:, :-1]
    return falls
