"""Read and write a rectangle of cells as people type it.

It can be in the hotel's words, as in "days 0-3 occ 80-100% season Peak", or in band numbers, as in
"time 9 occ 8-9 market 2". The readers here each take what they understand from the start of the
text, and return it together with the rest of the text.
"""

import math
import re
from contextlib import suppress

from ..errors import BadInput, PatchError, suggest
from ..text import fold, listed, quoted
from .axes import Axes, Box
from .bands import Span, Unit, rooms_at
from .patch import AXIS_NAMES, check_span
from .season_names import find_season, seasons_starting

_TIME, _OCCUPANCY, _MARKET = range(3)
_WORDS: dict[str, tuple[int, Unit | None]] = {
    **dict.fromkeys(("time", "t"), (_TIME, None)),
    **dict.fromkeys(("days", "day", "d"), (_TIME, "days")),
    **dict.fromkeys(("occ", "occupancy", "o"), (_OCCUPANCY, None)),
    **dict.fromkeys(("rooms", "sold"), (_OCCUPANCY, "rooms")),
    **dict.fromkeys(("market", "markets", "season", "seasons", "m"), (_MARKET, None)),
}
"""For each word that begins a span, its axis and its unit. None means band numbers by default."""
_WORD = re.compile(r" ?([a-z]+)[ :]?")
_NUMBER = r"(\d{1,9}(?:\.\d{1,9})?)"
_RANGE = re.compile(
    rf"{_NUMBER}(%)?(?: ?(?:-|to|\.\.) ?{_NUMBER}|(\+))? ?(%|rooms?(?! ?\d)|days?(?! ?\d))?(\+)?"
    r"(?:,? |,?$|(?<= ))"
)
"""Matches a number or a range with any unit, such as "4-7", "61+", "80 to 100%" or "5 rooms"."""
_BAND = re.compile(r"#?(\d{1,9})(?![^\W_])")
_JOINT = re.compile(r" ?- ?| to |\.\.")


def read_rectangle(text: str, axes: Axes) -> list[Span | None]:
    """Return the span of bands on each axis, or None if it is not named. `text` must be folded."""
    spans: list[Span | None] = [None, None, None]
    while text:
        word = _WORD.match(text)
        if word and word[1] in _WORDS:
            (axis, unit), text = _WORDS[word[1]], text[word.end() :]
        elif _season_at_start(text, axes):  # A season's name needs no word before it.
            axis, unit = _MARKET, None
        else:
            unknown = word[1] if word else text.split()[0]
            hint = suggest(unknown, ("days", "occ", "market", "season", "time"))
            raise PatchError(f"unknown word {quoted(unknown)}. {hint}")
        if spans[axis]:
            raise PatchError(f"{AXIS_NAMES[axis]} is given twice. Put ; between edits.")
        if axis == _MARKET:
            span, text = _read_markets(text, axes)
        else:
            span, text = _read_bands(text, axis, unit, axes)
        check_span(AXIS_NAMES[axis], span, axes.shape[axis])
        spans[axis] = span
    return spans


def read_boxes(text: str, axes: Axes) -> list[Box]:
    """Read rectangles that are written as in a typed patch, but with no moves."""
    parts = [part for line in re.split(r"[;\r\n]", text) if (part := fold(line))]
    if not parts:
        raise PatchError(f"no cells are named. Try: {spans_text(axes.regions[-1].spans, axes)}")
    boxes = []
    for part in parts:
        given = zip(read_rectangle(part, axes), axes.whole, strict=True)
        time, occupancy, market = (span or whole for span, whole in given)
        boxes.append((time, occupancy, market))
    return boxes


def _read_bands(text: str, axis: int, unit: Unit | None, axes: Axes) -> tuple[Span, str]:
    """Read a span of time or occupancy. A unit after its numbers overrides `unit`."""
    if match := _RANGE.match(text):
        first, percent, last, plus, suffix, late_plus = match.groups()
        suffixes: dict[str, Unit] = {"%": "%", "r": "rooms", "d": "days"}
        unit = suffixes.get((suffix or percent or "")[:1], unit)
        low, high = float(first), math.inf if plus or late_plus else float(last or first)
        if unit and (unit == "days") == (axis == _TIME):
            ends = (min(low, high), max(low, high))
            return _bands_at(*ends, unit, match[0].strip(", "), axes), text[match.end() :]
        if not unit and low.is_integer() and high.is_integer():
            return (int(low), int(high)), text[match.end() :]
    top = axes.shape[axis] - 1
    own = f"days {axes.days_words((top, top))}" if axis == _TIME else axes.occupancy_words((0, 0))
    raise PatchError(
        f"{AXIS_NAMES[axis]} needs whole band numbers, such as 0-{top}, or words such as {own}."
    )


def _bands_at(low: float, high: float, unit: Unit, typed: str, axes: Axes) -> Span:
    """Return the bands that hold exactly these days or this occupancy, or refuse if none do."""
    if unit == "days":
        name, bands, edges = "days", axes.time, axes.time_edges
        first, end = axes.furthest - min(high, axes.furthest), axes.furthest + 1 - low
    else:
        name, bands, edges = "occ", axes.occupancy, axes.occupancy_edges
        after = min(high, 1e9) // 1 + 1
        if unit == bands.unit:  # The next band may start at a fraction, such as 62.5%.
            after = min([after, *(start for start in bands.starts if start > high)])
        first, end = rooms_at(low, unit, axes.rooms), rooms_at(after, unit, axes.rooms)
    end = min(end, edges[-1])
    if first < end and first in edges and end in edges:
        return edges.index(int(first)), edges.index(int(end)) - 1
    known = listed([bands.words(band, band) for band in range(len(bands.starts))])
    raise PatchError(f"{name} {typed} is not a run of whole bands. They are: {known}.")


def _read_markets(text: str, axes: Axes) -> tuple[Span, str]:
    first, by_name, text = _read_market(text, axes)
    last = first
    if joint := _JOINT.match(text):
        last, also_by_name, text = _read_market(text[joint.end() :], axes)
        if by_name != also_by_name:
            raise PatchError("name both ends of the markets, or number both, as in #0-#1.")
    return (first, last), text.lstrip(", ")


def _read_market(text: str, axes: Axes) -> tuple[int, bool, str]:
    """Read one market. Return its number, whether it was given by name, and the remaining text.

    If a market's name is itself a number, the name wins. A # before a number always means a band.
    """
    names = [fold(name) for name in axes.markets]
    for name in sorted(names, key=len, reverse=True):
        follows = text[len(name) : len(name) + 1]
        if text.startswith(name) and not follows.isalnum() and not re.match(r"#\d", text):
            return names.index(name), True, text[len(name) :]
    if band := _BAND.match(text):
        return int(band[1]), False, text[band.end() :]
    if start := _season_at_start(text, axes):
        try:
            return find_season(start, axes.markets), True, text[len(start) :]
        except BadInput as error:
            raise PatchError(error) from None
    word, known = text.partition(" ")[0], [fold(name) for name in axes.short_markets]
    raise PatchError(f"unknown {axes.market_word} {quoted(word)}. {suggest(word, known)}")


def _season_at_start(text: str, axes: Axes) -> str:
    """Return the longest run of words at the start of `text` that begins some season's name."""
    ends = [word.end() for word in re.finditer(r"[^\W_]+|\)", text[:61])]
    starts = (text[:end] for end in reversed(ends))
    return next((start for start in starts if seasons_starting(start, axes.markets)), "")


def _markets_text(span: Span, axes: Axes) -> str:
    """Write markets by the shortest names that read back the same, or else by their numbers."""
    for names in (axes.short_markets, axes.markets):
        text = "-".join(names[index] for index in dict.fromkeys(span))
        with suppress(PatchError):
            if ";" not in text and _read_markets(fold(text), axes) == (span, ""):
                return text
    return "-".join(f"#{index}" for index in dict.fromkeys(span))


def spans_text(box: Box, axes: Axes) -> str:
    """Write a rectangle as it is typed. An axis that it covers whole is left out."""
    time, occupancy, market = box
    words = (
        f"days {axes.days_words(time)}",
        f"occ {axes.occupancy_words(occupancy)}",
        f"{axes.market_word} {_markets_text(market, axes)}",
    )
    return " ".join(
        w for w, span, whole in zip(words, box, axes.whole, strict=True) if span != whole
    )
