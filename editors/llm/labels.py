"""Refuse text in a patch that could be either a band's label or band numbers.

The prompt labels the last time band `9=1-3`, for the last three days. A reply of `"time": "1-3"`
may then mean that band, or bands 1 to 3, which are days 19 to 27.
"""

import re

from ...engine.errors import PatchError
from ...engine.model.axes import Axes
from ...engine.model.bands import Span
from ...engine.text import fold, quoted

_ONE_OR_TWO_NUMBERS = re.compile(r"\[?(\d{1,9})(?: ?(?:-|\.\.|to|,) ?(\d{1,9}))?\]?")
_UNITS = {"time": "days before arrival", "occupancy": "occupancy", "market": "market names"}


def check_not_a_label(axis: str, given: object, axes: Axes) -> None:
    """Raise PatchError if `given` is text that names different bands under its two readings."""
    if not (numbers := _numbers_in_text(axis, given)):
        return
    as_labels = _bands_labelled(axis, *numbers, axes)
    if as_labels is None or as_labels == numbers:
        return
    text = quoted("-".join(map(str, dict.fromkeys(numbers))))
    by_label = f"For {_UNITS[axis]} {text}, write {list(as_labels)}."
    if max(numbers) >= len(_labels(axis, axes)):
        raise PatchError(f"{axis} {text} is a label, and a patch takes band numbers. {by_label}")
    raise PatchError(
        f"{axis} {text} has two meanings: a label, or band numbers. {by_label} "
        f"For those band numbers, write {sorted(numbers)}."
    )


def _numbers_in_text(axis: str, given: object) -> Span | None:
    """Give the first and last number of a range that is written as text.

    `["1", "3"]` is the strict form with quotes, so it is no label, unless markets have such names.
    """
    ends = given if isinstance(given, list) else [given]
    if not all(isinstance(end, str) for end in ends) or (len(ends) > 1 and axis != "market"):
        return None
    found = _ONE_OR_TWO_NUMBERS.fullmatch(fold("-".join(map(str, ends[:1] + ends[1:][-1:]))))
    return (int(found[1]), int(found[2] or found[1])) if found else None


def _labels(axis: str, axes: Axes) -> list[str]:
    if axis == "market":
        return [fold(name) for name in axes.markets]
    if axis == "time":
        return [axes.days_words((band, band)) for band in range(axes.time_bands)]
    return [axes.occupancy_words((band, band)) for band in range(axes.occupancy_bands)]


def _bands_labelled(axis: str, first: int, last: int, axes: Axes) -> Span | None:
    """Give the run of bands whose labels go from one of these numbers to the other, if any."""
    starting_at, ending_at = {}, {}
    for band, label in enumerate(_labels(axis, axes)):
        if ends := re.fullmatch(r"(\d+)(?:-(\d+))?(?:%| rooms?)?", label):
            starting_at[int(ends[1])] = ending_at[int(ends[2] or ends[1])] = band
    low, high = sorted((first, last))
    if low not in starting_at or high not in ending_at:
        return None
    return min(starting_at[low], ending_at[high]), max(starting_at[low], ending_at[high])
