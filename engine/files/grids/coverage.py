"""Turn the labels of one axis into bands that cover the hotel, with no gap and no overlap."""

import math
from bisect import bisect_right
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import pairwise

from ...errors import BadInput
from ...model.bands import Bands, Span, Unit, rooms_at, span_text
from ...model.scenario import Hotel
from .labels import Label

type Ends = tuple[float, float]
"""A band's lowest and highest number, both included. An open band's highest is infinite."""


class Gap(BadInput):
    """Part of an axis has no band."""


class _Band:
    """A label, and its ends while they are being moved to meet its neighbours."""

    def __init__(self, label: Label) -> None:
        self.label = label
        self.low, self.high = label.low or 0, _position(label)[1]


def _position(label: Label) -> Ends:
    """Return what labels are sorted by. One with no lower end comes just before its upper end."""
    low = (label.high or 0) - 0.5 if label.low is None else label.low
    return low, math.inf if label.high is None else label.high


@dataclass
class Coverage:
    """The bands of one axis, checked to cover all of the hotel's days or rooms exactly once."""

    labels: dict[Label, str]
    """Each label, with the address of a cell in which it is written."""
    unit: Unit
    hotel: Hotel
    notes: list[str] = field(default_factory=list)
    thresholds: bool = False
    """Whether some band's end came from its neighbour, so a missing band would leave no gap."""

    def __post_init__(self) -> None:
        hotel, in_days = self.hotel, self.unit == "days"
        self._free = any(label.free for label in self.labels)
        # Days and free rooms count down, so of two bands the lower is reached later.
        self._countdown = in_days or self._free
        self._full = 100 if self.unit == "%" else hotel.rooms
        self._bottom = hotel.last_day if in_days else int(self._free)
        self._top = self._bottom - 1 + (hotel.days if in_days else self._full)
        self._suffix = "%" if self.unit == "%" else f" {self.unit}"
        self.ends = self._join(self._with_thresholds())
        self._starts = sorted(self._numbers(ends)[0] for ends in self.ends.values())
        self._check_gaps()
        self.spans = {label: self._span(ends) for label, ends in self.ends.items()}
        """The days `t` or rooms sold of each band, or None if the hotel is never in it."""
        kept = (high for label, (_, high) in self.ends.items() if self.spans[label])
        if hotel.days < (furthest := max(kept)) < math.inf and in_days:
            beyond = span_text((self._top + 1, furthest))
            self.notes.append(f"Left out: days {beyond}, as sales open {self._top} days out.")

    def _with_thresholds(self) -> dict[Label, Label]:
        """Lone numbers are bands of their own, unless they are all there is and lie apart."""
        labels = list(self.labels)
        lone = sorted(label.low or 0 for label in labels if label.lone)
        step = max(label.step for label in labels)
        ranges = any(None not in (a.low, a.high) and not a.lone for a in labels)
        if ranges or not lone or (len(lone) > 1 and all(b - a == step for a, b in pairwise(lone))):
            return {label: label for label in labels}
        upward = self._lone_numbers_start_bands(lone)
        self.notes.append(
            f"Each lone number of {self.unit.replace('%', 'per cent')} is read as its band's "
            f"{'lowest' if upward else 'highest'}."
        )
        return {
            label: label._replace(high=None) if upward else label._replace(low=None)
            for label in labels
            if label.lone
        } | {label: label for label in labels if not label.lone}

    def _lone_numbers_start_bands(self, lone: list[float]) -> bool:
        """Tell whether thresholds such as 0, 50, 80 are where bands start, or where they end."""
        upward = any(label.high is None for label in self.labels)
        downward = any(label.low is None or label.countdown for label in self.labels)
        if upward == downward:
            upward, downward = lone[0] <= self._countdown, lone[-1] >= self._top
            downward &= self._countdown or not upward  # Beside 0%, 100% is the full hotel.
        if upward == downward:
            number, first = f"{lone[len(lone) // 2]:g}", next(iter(self.labels.values()))
            raise BadInput(
                f"{first}: {number}{self._suffix} could be where a band starts or ends. "
                f'Write each as a range, or like "{number}+" or "up to {number}".'
            )
        return upward

    def _join(self, meant: dict[Label, Label]) -> dict[Label, Ends]:
        """Put the bands in order, and move their ends so that each meets the next.

        `meant` maps each label as it was written to what it is taken to mean.
        """
        order = sorted(meant, key=lambda label: _position(meant[label]))
        bands = [_Band(meant[label]) for label in order]
        from_week_0 = order[0].step > 1 and order[0].low == 0
        shared = False
        for (before, lower), (label, upper) in pairwise(zip(order, bands, strict=True)):
            shared |= self._meet(lower, upper, from_week_0=from_week_0)
            if upper.low <= lower.high or upper.low > upper.high or upper.low <= lower.low:
                both = span_text((min(upper.low, upper.high), min(lower.high, upper.high)), " to ")
                raise BadInput(
                    f"{self.labels[label]} overlaps {self.labels[before]} at {both}{self._suffix}."
                )
        if shared:
            self.notes.append("A shared edge goes to the fuller band, or the one nearer arrival.")
        self._start_at_zero(bands[0], shared=shared)
        return {label: (band.low, band.high) for label, band in zip(order, bands, strict=True)}

    def _meet(self, lower: _Band, upper: _Band, *, from_week_0: bool) -> bool:
        """Settle the edge between two neighbours. Return whether both had claimed the edge."""
        if upper.label.low is None:  # "up to 7" after "up to 3"
            upper.low, self.thresholds = math.floor(min(lower.high, 1e9)) + 1, True
        elif lower.label.high is None:  # "8+" after "4+"
            lower.high, self.thresholds = math.ceil(upper.low) - 1, True
        elif upper.low == lower.high:  # "50-80%" after "0-50%"
            upper.low += self._countdown
            lower.high -= 0 if self._countdown else min(1, lower.high % 1 or 1)
            return True
        elif 1 < upper.low - lower.high <= upper.label.step:  # "3-4 weeks" after "1-2 weeks"
            if from_week_0:
                lower.high = upper.low - 1
            else:
                upper.low = lower.high + 1
        return False

    def _start_at_zero(self, first: _Band, *, shared: bool) -> None:
        """Stretch a first band that starts at week 1, or at 1 room sold, down to 0."""
        if first.low == first.label.step > 1 and not shared:
            first.low = 0
        if first.low == 1 and not self._countdown:
            first.low = 0
            self.notes.append("An empty hotel has the prices of the band that starts at 1.")

    def _check_gaps(self) -> None:
        order, (lows, highs) = list(self.ends), zip(*self.ends.values(), strict=True)
        sides = zip([*order, order[-1]], [-math.inf, *highs], [*lows, math.inf], strict=True)
        for label, below, above in sides:
            first, last = max(below + 1, self._bottom), min(above - 1, self._top)
            if first - 1 < last and self._span((math.floor(first), last)):
                missing = span_text((math.floor(first), last), " to ") + self._suffix
                advice = ""
                if above == math.inf:
                    advice = f' To run its band to the end, write it as "{lows[-1]:g}+".'
                raise Gap(f"{self.labels[label]}: there is a gap beside it, at {missing}.{advice}")

    def _numbers(self, ends: Ends) -> Ends:
        """Turn a band of free rooms into one of rooms sold, and leave any other as it is."""
        return (max(self._full - ends[1], 0), self._full - ends[0]) if self._free else ends

    def _span(self, ends: Ends) -> Span | None:
        """Return a band's first and last selling day or number of rooms sold, if it has any."""
        low, high = self._numbers(ends)
        if self.unit == "days":
            first = self._top - math.floor(min(high, self._top))
            last = self._top - math.ceil(max(low, self._bottom))
        else:
            following = self._starts[bisect_right(self._starts, low) :][:1]
            adjoins = following and following[0] <= high + 1
            after = min(following[0] if adjoins else min(high, self._full) // 1 + 1, self._full)
            first, end = (rooms_at(n, self.unit, self.hotel.rooms) for n in (low, after))
            last = end - 1
        return (first, last) if first <= last else None

    def kept(self) -> list[Ends]:
        """List the bands that the hotel can be in, in days or in occupancy."""
        return [self._numbers(ends) for label, ends in self.ends.items() if self.spans[label]]


def bands_of(coverages: Iterable[Coverage], hotel: Hotel) -> Bands:
    """Return the coarsest bands that have every edge of each coverage."""
    kept = {ends: coverage.unit for coverage in coverages for ends in coverage.kept()}
    (unit,) = set(kept.values())
    top = max(high for _, high in kept)
    if unit == "days":
        top = top if top == math.inf else min(top, hotel.days)
        starts = {max(low, hotel.last_day): low for low, _ in sorted(kept, reverse=True)}
    else:
        top = top if top == math.inf else min(top, 100 if unit == "%" else hotel.rooms)
        starts = {rooms_at(low, unit, hotel.rooms): low for low, _ in sorted(kept, reverse=True)}
    return Bands(unit, tuple(sorted(starts.values())), None if top == math.inf else top)
