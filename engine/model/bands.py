"""The bands of one axis of a table, in the hotel's own numbers."""

import math
from itertools import pairwise
from typing import Annotated, Literal

from msgspec import Meta, Struct

type Span = tuple[int, int]
"""The first and the last of a run of whole numbers. Both belong to the run."""

type Unit = Literal["days", "%", "rooms"]
type Edge = Annotated[float, Meta(ge=0, le=1e6)]


def split(size: int, parts: int) -> tuple[Span, ...]:
    """Cut 0 … size - 1 into even spans, so that number n is in part `n * parts // size`."""
    starts = [-(-part * size // parts) for part in range(parts + 1)]
    return spans_between(starts)


def spans_between(edges: list[int] | tuple[int, ...]) -> tuple[Span, ...]:
    """Turn edges such as (0, 3, 10) into the spans between them, (0, 2) and (3, 9)."""
    return tuple((first, following - 1) for first, following in pairwise(edges))


def span_text(span: tuple[float, float], joint: str = "-") -> str:
    first, last = (f"{end:.10g}" for end in span)
    return first if first == last else f"{first}{joint}{last}"


def rooms_at(number: float, unit: Unit, rooms: int) -> int:
    """Return the fewest rooms sold that reach an occupancy, given in rooms or in per cent."""
    return math.ceil(number * rooms / 100 - 1e-9 if unit == "%" else number)


class Bands(Struct, frozen=True, forbid_unknown_fields=True):
    """The bands of days before arrival, or those of occupancy.

    For example, "0-3", "4-7" and "8+" days have the starts (0, 4, 8) and no top. This is the form
    that is stored, and `Axes` derives every other form of a table's edges from it.
    """

    unit: Unit
    starts: Annotated[tuple[Edge, ...], Meta(min_length=1)]
    """The lowest number in each band, in rising order."""
    top: Edge | None
    """The highest number of the last band, or None where it is open, as in "61+"."""

    @classmethod
    def even_days(cls, count: int, days: int, last_day: int) -> Bands:
        """Cut the selling days into `count` bands that are as equal as they can be."""
        furthest = days - 1 + last_day
        return cls("days", tuple(furthest - last for _, last in split(days, count))[::-1], furthest)

    @classmethod
    def even_occupancy(cls, count: int, rooms: int) -> Bands:
        """Make `count` equal bands, in per cent if `count` divides 100, and otherwise in rooms."""
        full = rooms if 100 % count else 100
        starts = tuple(first for first, _ in split(full, count))
        return cls("rooms" if 100 % count else "%", starts, full - 1)

    def ends(self, first: int, last: int) -> tuple[float, float | None]:
        """Return the lowest and highest number in a run of bands, which count from the lowest."""
        if last + 1 == len(self.starts):
            return self.starts[first], self.top
        return self.starts[first], max(math.ceil(self.starts[last + 1]) - 1, self.starts[last])

    def words(self, first: int, last: int) -> str:
        """Write a run of bands as a hotelier does: 4-7, 61+, 86-100% or 0-40 rooms."""
        low, high = self.ends(first, last)
        mark, plus = "%" if self.unit == "%" else "", "+" if high is None else ""
        text = span_text((low, low if high is None else high)) + mark + plus
        if self.unit == "rooms":
            return text + (" room" if text == "1" else " rooms")
        return text
