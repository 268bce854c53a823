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

Ends = tuple[float, float]
"""Inclusive, and infinite where a band is open."""


class Gap(BadInput):
    """Part of an axis has no band."""


@dataclass
class Coverage:
    """`labels` has each label with the name of a place where it is written."""

    labels: dict[Label, str]
    unit: Unit
    hotel: Hotel
    notes: list[str] = field(default_factory=list)
    thresholds: bool = False
    """Some band's end came from its neighbour, so a missing band would leave no gap."""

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
        upward = any(label.high is None for label in labels)
        downward = any(label.low is None or label.countdown for label in labels)
        if upward == downward:
            upward, downward = lone[0] <= self._countdown, lone[-1] >= self._top
            downward &= self._countdown or not upward  # beside 0%, 100% is the full hotel
        if upward == downward:
            number = f"{lone[len(lone) // 2]:g}"
            raise BadInput(
                f"{self.labels[labels[0]]}: {number}{self._suffix} could be where a band starts "
                f'or ends. Write each as a range, or like "{number}+" or "up to {number}".'
            )
        self.notes.append(
            f"Each lone number of {self.unit.replace('%', 'per cent')} is read as its band's "
            f"{'lowest' if upward else 'highest'}."
        )
        return {
            label: label._replace(high=None) if upward else label._replace(low=None)
            for label in labels
            if label.lone
        } | {label: label for label in labels if not label.lone}

    def _join(self, meant: dict[Label, Label]) -> dict[Label, Ends]:
        def position(label: Label) -> tuple[float, float]:
            low, high = meant[label].low, meant[label].high
            return (high or 0) - 0.5 if low is None else low, math.inf if high is None else high

        order = sorted(meant, key=position)
        lows = [meant[label].low or 0 for label in order]
        highs = [position(label)[1] for label in order]
        from_week_0 = order[0].step > 1 and order[0].low == 0
        shared = False
        for at, (before, label) in enumerate(pairwise(order), 1):
            if meant[label].low is None:
                lows[at], self.thresholds = math.floor(min(highs[at - 1], 1e9)) + 1, True
            elif meant[before].high is None:
                highs[at - 1], self.thresholds = math.ceil(lows[at]) - 1, True
            elif lows[at] == highs[at - 1]:
                shared = True
                lows[at] += self._countdown
                highs[at - 1] -= 0 if self._countdown else min(1, highs[at - 1] % 1 or 1)
            elif 1 < lows[at] - highs[at - 1] <= label.step:  # "3-4 weeks" after "1-2 weeks"
                if from_week_0:
                    highs[at - 1] = lows[at] - 1
                else:
                    lows[at] = highs[at - 1] + 1
            if lows[at] <= highs[at - 1] or lows[at] > highs[at] or lows[at] <= lows[at - 1]:
                both = span_text((min(lows[at], highs[at]), min(highs[at - 1 : at + 1])), " to ")
                raise BadInput(
                    f"{self.labels[label]} overlaps {self.labels[before]} at {both}{self._suffix}."
                )
        if shared:
            self.notes.append("A shared edge goes to the fuller band, or the one nearer arrival.")
        if lows[0] == order[0].step > 1 and not shared:  # week 1 is the first week
            lows[0] = 0
        if lows[0] == 1 and not self._countdown:
            lows[0] = 0
            self.notes.append("An empty hotel has the prices of the band that starts at 1.")
        return dict(zip(order, zip(lows, highs, strict=True), strict=True))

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
        """Free rooms as rooms sold."""
        return (max(self._full - ends[1], 0), self._full - ends[0]) if self._free else ends

    def _span(self, ends: Ends) -> Span | None:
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
        """The bands that the hotel can be in, in days or in occupancy."""
        return [self._numbers(ends) for label, ends in self.ends.items() if self.spans[label]]


def bands_of(coverages: Iterable[Coverage], hotel: Hotel) -> Bands:
    """The coarsest bands that have every edge of each coverage."""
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
