"""The bands of one axis of a table, in the hotel's own numbers."""

import math
from itertools import pairwise
from typing import Annotated, Literal, TypeAlias

from msgspec import Meta, Struct

Span: TypeAlias = tuple[int, int]
"""First and last, inclusive."""

Unit: TypeAlias = Literal["days", "%", "rooms"]
Edge: TypeAlias = Annotated[float, Meta(ge=0, le=1e6)]


def split(size: int, parts: int) -> tuple[Span, ...]:
    """The spans of `0 … size-1` that `index * parts // size` puts together."""
    starts = [-(-part * size // parts) for part in range(parts + 1)]
    return spans_between(starts)


def spans_between(edges: list[int] | tuple[int, ...]) -> tuple[Span, ...]:
    return tuple((first, following - 1) for first, following in pairwise(edges))


def span_text(span: tuple[float, float], joint: str = "-") -> str:
    first, last = (f"{end:.10g}" for end in span)
    return first if first == last else f"{first}{joint}{last}"


def rooms_at(number: float, unit: Unit, rooms: int) -> int:
    """The fewest rooms sold that reach `number`."""
    return math.ceil(number * rooms / 100 - 1e-9 if unit == "%" else number)


class Bands(Struct, frozen=True, forbid_unknown_fields=True):
    """Days before arrival, or occupancy. Every other form of a table's edges derives from this."""

    unit: Unit
    starts: Annotated[tuple[Edge, ...], Meta(min_length=1)]
    """The lowest number of each band, rising."""
    top: Edge | None
    """The highest number of the last band, or None where it is open, as in "61+"."""

    @classmethod
    def even_days(cls, count: int, days: int, last_day: int) -> "Bands":
        furthest = days - 1 + last_day
        return cls("days", tuple(furthest - last for _, last in split(days, count))[::-1], furthest)

    @classmethod
    def even_occupancy(cls, count: int, rooms: int) -> "Bands":
        """In per cent where whole percentages describe the bands exactly, and else in rooms."""
        full = rooms if 100 % count else 100
        starts = tuple(first for first, _ in split(full, count))
        return cls("rooms" if 100 % count else "%", starts, full - 1)

    def ends(self, first: int, last: int) -> tuple[float, float | None]:
        """The lowest and highest number in a run of bands, counted upward."""
        if last + 1 == len(self.starts):
            return self.starts[first], self.top
        return self.starts[first], max(math.ceil(self.starts[last + 1]) - 1, self.starts[last])

    def words(self, first: int, last: int) -> str:
        """A run of bands as a hotelier writes it: 4-7, 61+, 86-100% or 0-40 rooms."""
        low, high = self.ends(first, last)
        mark, plus = "%" if self.unit == "%" else "", "+" if high is None else ""
        text = span_text((low, low if high is None else high)) + mark + plus
        if self.unit == "rooms":
            return text + (" room" if text == "1" else " rooms")
        return text
