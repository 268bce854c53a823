"""The dates of a season, read from words such as "Nov-Feb", "23 Dec - 2 Jan" or "Fri-Sat".

Commas join dates, as in "Mar-May, Oct". Days of the week narrow the dates beside them, as in
"Friday and Saturday nights in Jul-Aug". A semicolon starts a part with days of its own. Both ends
of a range are nights of the season.
"""

import calendar
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from itertools import groupby
from typing import NamedTuple

import numpy as np

from ..arrays import Ints, Mask
from ..errors import BadInput
from ..text import fold, quoted

MONTHS = "January February March April May June July August September October November December"
SHORT_MONTHS = tuple(name[:3] for name in MONTHS.split())
DAYS = "Monday Tuesday Wednesday Thursday Friday Saturday Sunday"
WEEKEND = frozenset((calendar.FRIDAY, calendar.SATURDAY))
EVERY_DAY = frozenset(range(7))
EXAMPLES = '"Nov-Feb", "23 Dec - 2 Jan", "Fri-Sat" or "2026-04-03 to 2026-04-06"'


def _spellings(names: str) -> dict[str, int]:
    """Each name, and each start of it with three letters or more, with its number from 0."""
    words = enumerate(names.lower().split())
    return {word[:size]: number for number, word in words for size in range(3, len(word) + 1)}


def _pattern_of(names: str) -> str:
    """Write a pattern for the same spellings. For "March" it has `mar(?:c(?:h)?)?`."""
    words = names.lower().split()
    return "|".join("(?:".join([word[:3], *word[3:]]) + ")?" * len(word[3:]) for word in words)


_MONTHS, _DAYS = _spellings(MONTHS), _spellings(DAYS) | {"weds": 2}
_MONTH, _DAY = f"(?:{_pattern_of(MONTHS)})", f"(?:weds|{_pattern_of(DAYS)})"
_NUMBER, _YEAR = r"\d\d?(?:st|nd|rd|th|\.)?(?!\d)", r"(?:,? (?:19|20)\d\d)?"
_TO = r"(?: ?- ?| (?:to|until|till|through|thru) )"
_POINT = (
    rf"\d{{4}}-\d\d-\d\d|\d\d?[./]\d\d?(?:[./]\d{{4}}|\.)?(?!\d)"
    rf"|(?:{_NUMBER}[ -]?(?:of )?{_MONTH}\b\.?|{_MONTH}\.? ?{_NUMBER}|{_MONTH}\b\.?){_YEAR}"
)
_PIECE = re.compile(
    rf"(?<!\w)(?:(?P<first>{_POINT}|{_NUMBER}(?={_TO}(?:{_POINT})))"
    rf"(?:{_TO}(?P<last>{_POINT}|{_NUMBER}{_YEAR}))?"
    rf"|(?P<day>{_DAY})s?(?:{_TO}(?P<last_day>{_DAY})s?)?"
    r"|(?P<kind>week ?end|week ?day|week ?night|mid-? ?week)s?"
    r"|(?P<always>all year|year-? ?round))(?!\w)"
)
_UNSURE = re.compile(
    r"\b(?:except|excl\w*|without|not|non|from|until|till|before|after|to|rest|other)\b"
    r"|¦.*(?:[,+&/;]|\band\b) ?(?!and\b|nights?\b)[^\W\d]"
    r"|\([^¦]*(?:[,+&/]|\band\b) ?¦"
    r"|¦ ?- ?\w+\)|\(\w+ ?- ?¦"
    r"|[¦(].*(?<!\d)\d\d?(?!\d)|\d ?[-./] ?¦ ?-"
)
"""In what is left of a label, with ¦ for each date that was read, these show that it says more:
an exception, nights that no calendar gives ("Jul-Aug + Easter"), or half of a range."""
_VAGUE = re.compile(rf"\b(?:mid|early|late|end|start|half)(?:[ -]of)?[ -]{_MONTH}\b")
_JOINING = re.compile(r"\b(?:and|in|on|nights?|only)\b|[\W_]")


class _Day(NamedTuple):
    """One end of a range. A part that was not written is 0."""

    year: int
    month: int
    day: int


class _Range(NamedTuple):
    first: _Day
    last: _Day

    def holds(self, calendar_days: Ints) -> Mask:
        """`calendar_days` are numbers such as 20261231."""
        first, last = (end.year * 10_000 + end.month * 100 + end.day for end in self)
        last += 0 if self.last.day else 31
        days = calendar_days if self.first.year else calendar_days % 10_000
        inside = np.logical_and if first <= last else np.logical_or
        return np.asarray(inside(days >= first, days <= last))

    @property
    def words(self) -> str:
        if self.first.year:
            return " to ".join(dict.fromkeys(str(date(*end)) for end in self))
        ends = (f"{end.day or ''} {SHORT_MONTHS[end.month - 1]}".strip() for end in self)
        return (" - " if self.first.day or self.last.day else "-").join(dict.fromkeys(ends))


class _Part(NamedTuple):
    ranges: tuple[_Range, ...]
    """With none, the part covers the whole year."""
    weekdays: frozenset[int]

    @property
    def words(self) -> str:
        dates = ", ".join(each.words for each in self.ranges)
        if self.weekdays == EVERY_DAY:
            return dates or "all year"
        chosen = np.isin(np.arange(7), list(self.weekdays))
        runs = [[DAYS.split()[day] for day in run] for run in runs_in_cycle(chosen)]
        days = [" and ".join(run) if len(run) < 3 else f"{run[0]} to {run[-1]}" for run in runs]
        return f"{', '.join(days)} nights" + (f" in {dates}" if dates else "")


@dataclass(frozen=True)
class SeasonDates:
    parts: tuple[_Part, ...]

    @property
    def words(self) -> str:
        """The dates in one plain spelling, which reads back as the same dates."""
        return "; ".join(part.words for part in self.parts)

    def holds(self, nights: Ints) -> Mask:
        """Which of these nights, given as ordinals, belong to the season."""
        days = (nights - date(1970, 1, 1).toordinal()).astype("datetime64[D]")
        month_starts = days.astype("datetime64[M]")
        year, month = np.divmod(month_starts.astype(np.int64), 12)
        day = (days - month_starts).astype(np.int64)
        numbers = (year + 1970) * 10_000 + (month + 1) * 100 + day + 1
        held = np.zeros(nights.size, np.bool_)
        for ranges, weekdays in self.parts:
            inside = np.any([each.holds(numbers) for each in ranges] or True, axis=0)
            held |= inside & np.isin((nights - 1) % 7, list(weekdays))
        return held


def day_words(day: date) -> str:
    """Write a date as "2 Jan 2026", whatever the system's language."""
    return f"{day.day} {SHORT_MONTHS[day.month - 1]} {day.year}"


def runs_in_cycle(chosen: Mask) -> list[list[int]]:
    """The runs of chosen months or days. A run over the end of the year or week stays whole."""
    start = int(chosen.argmin())
    order = [(start + step) % chosen.size for step in range(chosen.size)]
    return sorted(list(run) for kept, run in groupby(order, lambda n: chosen[n]) if kept)


def read_dates(text: str) -> SeasonDates:
    """Read text that is meant to be dates and nothing else."""
    dates, rest = _read(text)
    if not dates or _JOINING.sub("", rest):
        raise BadInput(f"{quoted(text)} cannot be read as dates. Write them like {EXAMPLES}.")
    return dates


def dates_in_label(label: str) -> SeasonDates | None:
    """The dates in a label such as "Peak (Jul-Aug)", or None if it does not surely give any."""
    try:
        dates, rest = _read(label)
    except BadInput:
        return None
    return None if _UNSURE.search(rest) or _VAGUE.search(fold(label)) else dates


def _read(text: str) -> tuple[SeasonDates | None, str]:
    """The dates in a text, and the words that are left over."""
    parts, rest = [], []
    for words in fold(text).split(";"):
        pieces = list(_PIECE.finditer(words))
        rest.append(_PIECE.sub("¦", words))
        if pieces:
            ranges = tuple(_range(piece, text) for piece in pieces if piece["first"])
            parts.append(_Part(ranges, _weekdays(pieces)))
    return SeasonDates(tuple(parts)) if parts else None, " ".join(rest)


def _weekdays(pieces: Sequence[re.Match[str]]) -> frozenset[int]:
    """Days that are named win over a word such as "weekend" beside them."""
    named: set[int] = set()
    implied: set[int] = set()
    for piece in pieces:
        if piece["day"]:
            first, last = _DAYS[piece["day"]], _DAYS[piece["last_day"] or piece["day"]]
            named |= {(first + step) % 7 for step in range((last - first) % 7 + 1)}
        elif piece["kind"]:
            implied |= WEEKEND if piece["kind"].endswith("end") else EVERY_DAY - WEEKEND
    return frozenset(named or implied or EVERY_DAY)


def _range(piece: re.Match[str], text: str) -> _Range:
    """Dates in figures, such as 1/6, are read only if one order of day and month is possible."""
    ends = piece["first"], piece["last"] or piece["first"]
    possible = set(_readings(*ends))
    if not possible:
        raise BadInput(f"{quoted(text)} names a date that does not exist.")
    if len(possible) > 1:
        raise BadInput(f"{quoted(text)} could be day first or month first. Name the months.")
    return possible.pop()


def _readings(first_text: str, last_text: str) -> Iterator[_Range]:
    for day_first in (True, False):
        first, last = _day(first_text, day_first), _day(last_text, day_first)
        first, last = (
            first._replace(month=first.month or last.month),
            last._replace(month=last.month or first.month),
        )
        try:
            for end in (first, last):
                date(end.year or 2000, end.month, end.day or 1)
            yield _with_years(first, last)
        except ValueError:
            continue


def _with_years(first: _Day, last: _Day) -> _Range:
    """If either end has a year, give both ends a whole date."""
    if not first.year and not last.year:
        return _Range(first, last)
    wraps = (first.month, first.day) > (last.month, last.day or 31)
    first = _Day(first.year or last.year - wraps, first.month, first.day or 1)
    year = last.year or first.year + wraps
    last = _Day(year, last.month, last.day or calendar.monthrange(year, last.month)[1])
    if date(*first) > date(*last):
        raise ValueError("the range ends before it starts")
    return _Range(first, last)


def _day(text: str, day_first: bool) -> _Day:
    numbers = [int(digits) for digits in re.findall(r"\d+", text)]
    year = next((number for number in numbers if number > 99), 0)
    small = [number or 99 for number in numbers if number <= 99]  # no month has a day 0
    if month := re.search(rf"(?<![a-z]){_MONTH}", text):
        return _Day(year, _MONTHS[month[0]] + 1, small[0] if small else 0)
    if len(small) == 1:
        return _Day(year, 0, small[0])
    month_first = not day_first or numbers[0] == year
    return _Day(year, *(small if month_first else small[::-1]))


def season_of_each(nights: Ints, seasons: Sequence[SeasonDates]) -> tuple[Ints, Ints]:
    """Each night's season, and a second season that has as good a claim to it. -1 is none.

    Where seasons overlap, the shorter wins, so that Christmas can lie inside winter.
    """
    year = np.arange(nights[-1] - max(nights[-1] - nights[0], 364), nights[-1] + 1)
    lengths = np.array([[season.holds(year).sum()] for season in seasons], np.float64)
    claims = np.where([season.holds(nights) for season in seasons], lengths, np.inf)
    claims = np.vstack((claims, np.full(nights.size, np.inf)))
    first, second = claims.argsort(axis=0, kind="stable")[:2]
    shortest, next_shortest = np.sort(claims, axis=0)[:2]
    claimed = shortest < np.inf
    return np.where(claimed, first, -1), np.where(claimed & (shortest == next_shortest), second, -1)
