"""The public frame of a table: bands, regions, the price ladder and their labels."""

from dataclasses import dataclass
from functools import cached_property
from itertools import product
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

Table: TypeAlias = NDArray[np.uint8]
"""One level per [time band, occupancy band, market]. Tables are shared, and so read-only."""

Span: TypeAlias = tuple[int, int]
"""First and last, inclusive."""


def split(size: int, parts: int) -> tuple[Span, ...]:
    """The spans of `0 … size-1` that `index * parts // size` puts together."""
    starts = [-(-part * size // parts) for part in range(parts + 1)]
    return tuple((starts[part], starts[part + 1] - 1) for part in range(parts))


def rectangle(spans: tuple[Span, Span, Span]) -> tuple[slice, ...]:
    """An index into a table."""
    return tuple(slice(first, last + 1) for first, last in spans)


def span_text(span: Span, joint: str = "-") -> str:
    return str(span[0]) if span[0] == span[1] else f"{span[0]}{joint}{span[1]}"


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
    def spans(self) -> tuple[Span, Span, Span]:
        return self.time, self.occupancy, self.market


@dataclass(frozen=True)
class Axes:
    """Everything about the hotel that an editor may know."""

    rooms: int
    days: int
    prices: tuple[float, ...]
    markets: tuple[str, ...]
    time_bands: int
    occupancy_bands: int
    region_shape: tuple[int, int, int]
    currency: str = ""

    @cached_property
    def shape(self) -> tuple[int, int, int]:
        return self.time_bands, self.occupancy_bands, len(self.markets)

    @cached_property
    def whole(self) -> tuple[Span, ...]:
        """Each axis from its first band to its last."""
        return tuple((0, bands - 1) for bands in self.shape)

    @cached_property
    def cells(self) -> int:
        return self.time_bands * self.occupancy_bands * len(self.markets)

    @cached_property
    def levels(self) -> int:
        return len(self.prices)

    @cached_property
    def time_band(self) -> NDArray[np.int64]:
        """The band of each day."""
        return frozen(np.arange(self.days) * self.time_bands // self.days)

    @cached_property
    def occupancy_band(self) -> NDArray[np.int64]:
        """The band of each number of rooms sold, `0 … rooms-1`."""
        return frozen(np.arange(self.rooms) * self.occupancy_bands // self.rooms)

    @cached_property
    def days_left(self) -> tuple[Span, ...]:
        """Each time band's days before arrival, counting down."""
        return tuple((self.days - a, self.days - b) for a, b in split(self.days, self.time_bands))

    @cached_property
    def time_labels(self) -> tuple[str, ...]:
        return tuple(f"{span_text(span, ' to ')} days" for span in self.days_left)

    @cached_property
    def occupancy_unit(self) -> str:
        """Per cent where whole percentages describe the bands exactly, and rooms otherwise."""
        return " rooms" if 100 % self.occupancy_bands else "%"

    @cached_property
    def occupancy_spans(self) -> tuple[Span, ...]:
        """Each occupancy band in `occupancy_unit`."""
        return split(100 if self.occupancy_unit == "%" else self.rooms, self.occupancy_bands)

    @cached_property
    def occupancy_labels(self) -> tuple[str, ...]:
        # Always a range: a spreadsheet would turn a lone "5%" into 0.05.
        return tuple(f"{a} to {b}{self.occupancy_unit}" for a, b in self.occupancy_spans)

    @cached_property
    def price_labels(self) -> tuple[str, ...]:
        return tuple(np.format_float_positional(price, trim="-") for price in self.prices)

    @cached_property
    def regions(self) -> tuple[Region, ...]:
        """In the order of a report's rows: by time, then occupancy, then market."""
        times, occupancies, markets = map(split, self.shape, self.region_shape)
        days, sold = self.days_left, self.occupancy_spans
        time_names = _names(
            ("early", "late"),
            [f"{span_text((days[a][0], days[b][1]))} days" for a, b in times],
        )
        occupancy_names = _names(
            ("low", "high"),
            [span_text((sold[a][0], sold[b][1])) + self.occupancy_unit for a, b in occupancies],
        )
        market_names = ["+".join(self.markets[a : b + 1]) for a, b in markets]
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
        return np.ndarray(self.shape, np.uint8, cells)

    def constant(self, level: int) -> Table:
        return self.table(bytes([level]) * self.cells)


def _names(ends: tuple[str, str], spans: list[str]) -> list[str]:
    return {2: list(ends), 3: [ends[0], "mid", ends[1]]}.get(len(spans), spans)


def frozen(array: NDArray[np.int64]) -> NDArray[np.int64]:
    array.flags.writeable = False
    return array


def inversions(table: Table) -> NDArray[np.bool_]:
    """The cells whose price is below that of the next emptier band."""
    falls = np.zeros(table.shape, np.bool_)
    falls[:, 1:] = table[:, 1:] < table[:, :-1]
    return falls
