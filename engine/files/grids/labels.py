"""The trade's words: what a heading names, and which numbers a band's label covers."""

import math
import re
from functools import lru_cache
from typing import NamedTuple

from ...model.bands import Unit
from ...text import fold


def _words(*choices: str) -> re.Pattern[str]:
    return re.compile(rf"(?<![^\W\d_])(?:{'|'.join(choices)})(?![^\W\d_])")


_DAYS = "days?|d|dba|dta|dtg|dbc|tagen?|tag|jours?|j|d[ií]as?|giorni|dagen"
_FREE = "left|free|available|avail|availability|remaining|unsold|vacant|to sell|inventory"

DAYS_HEADING = _words(
    _DAYS, "lead|lead ?time|window|advance|horizon|arrival|weeks?|months?|time|vorlauf|délai"
)
OCCUPANCY_HEADING = _words(
    "occ|occupancy|occupied|otb|books|booked|sold|full|fill|load|rooms?|capacity",
    "auslastung|belegung|occupation|ocupaci[oó]n|ocupação|occupazione|bezetting",
    _FREE,
)
ROOMS_HEADING = _words("rooms?|rms|units|keys")
FREE_HEADING = re.compile(rf"(?<!days )(?<!weeks ){_words(_FREE).pattern}")
WEEKS_HEADING = _words("weeks?|wks?")
MARKET_HEADING = _words("markets?|seasons?|saison|temporada|stagione")
PRICE_HEADING = _words("prices?|rates?|bar|tariff?|amount|preis|prix|precio|preço|prezzo")
BASE_HEADING = _words("base|basis|rack|bar|standard rate|reference rate")
LOW_HEADING = _words("from|min|minimum|start|lower|at least")
HIGH_HEADING = _words("up to|to$|^to(?= )|until|max|maximum|end|upper")

_MONTH = r"(?:jan|feb|m[aä]r|apr|ma[iy]|jun|jul|aug|sep|o[ck]t|nov|de[cz])[a-z]*\.?"
_DATE = re.compile(
    rf"\d+([-/.])\d+\1(?:\d.*)?|\d+/\d+|\d+[-/. ]*{_MONTH}.*|{_MONTH}[-/. ]*\d.*|\d{{5}}"
)
_NUMBER = re.compile(r"\d{1,6}(?:[.,]\d{1,9})?")
_PHRASES = {
    _words("(?:on )?(?:same|arrival|check-?in)[ -]day|day of(?: arrival| check-?in| stay)?"): "t-0",
    re.compile(
        r"(?:^|(?<=[-(]))(?:(?:on )?arrival|today|tonight|doa|walk-?ins?)(?=$|\)| ?-)"
    ): "t-0",
    re.compile(r"^(?:tomorrow|next day|day before)$"): "t-1",
    re.compile(r"^(?:sold out|full|full house|fully booked)$"): "100%+",
}
_COUNTDOWN = re.compile(r"(?<![^\W\d_])[tdj] ?- ?(?=\d)")
_UNITS: dict[re.Pattern[str], tuple[Unit, int]] = {
    re.compile(r"%|per ?cent|pct"): ("%", 1),
    ROOMS_HEADING: ("rooms", 1),
    _words("months?|mths?|mo"): ("days", 30),
    _words("weeks?|wks?|w"): ("days", 7),
    _words(_DAYS): ("days", 1),
}
# Each becomes one sign, in this order: + or more, _ or less, [ at least, ] at most, - a range.
_SIGNS = {
    _words("(?:or|and) (?:more|above|over|up|higher|greater|beyond|earlier)|plus"): "+",
    re.compile("& ?(?:above|over|up)"): "+",
    _words("(?:or|and) (?:less|fewer|below|under|lower)"): "_",
    re.compile("<=|=<|≤"): "]",
    re.compile(">=|=>|≥"): "[",
    _words("up ?to|within|max|at most|last|final"): "]",
    _words("from|at least|min|ab"): "[",
    _words("below|under|(?:less|fewer) than"): "<",
    _words("above|over|beyond|(?:more|greater) than"): ">",
    _words(
        f"out|sold|to (?:arrival|go)|before|prior|arrival|check-?in|ahead|in advance|{_FREE}"
    ): "",
    _words("occ|occupancy|occupied|otb|booked|full|between|x"): "",
    _words("to|through|thru|till|until|and|bis|à|a|al"): "-",
    re.compile(r"\.\.+|~"): "-",
}
_SHAPES = [
    re.compile(shape)
    for shape in (
        r"(?P<low>[>\[]?)n(?:-|(?=[<\]]))(?P<high>[<\]]?)n",
        r"n(?P<low>[<\]])(?P<high>[<\]])n",
        r"(?P<low>[>\[+])n\+?",
        r"n(?P<low>[+-])",
        r"(?P<high>[<\]])n",
        r"n(?P<high>[_\]])",
    )
]


class Label(NamedTuple):
    """A band as it was written. Its ends are inclusive, or None if a neighbour must give them."""

    low: float | None
    high: float | None
    unit: Unit | None = None
    step: int = 1
    """The days in the label's unit, such as 7 for weeks. `low` and `high` are in days already."""
    lone: bool = False
    """Whether the label is one number, which is either a band of its own or a threshold."""
    countdown: bool = False
    """Whether the label is written like T-14, which holds from that day on."""
    free: bool = False
    """Whether the label counts the rooms that are not sold."""

    def scaled(self, by: int) -> Label:
        low, high = (end and round(end * by, 9) for end in (self.low, self.high))
        return self._replace(low=low, high=high)


def is_date(text: str) -> bool:
    """Tell whether folded text is what a spreadsheet makes of a label such as 9-7."""
    return bool(_DATE.fullmatch(text))


def survives_spreadsheets(text: str) -> bool:
    """Tell whether a spreadsheet keeps a CSV field as text, and not as a number or a date."""
    return text[:1].isalpha() and not is_date(fold(text))


@lru_cache(maxsize=4096)
def read_label(text: str) -> Label | None:
    """Read the band that folded text names, if any. In "Low (0-49%)", it is in the brackets."""
    if text in ("any", "all", "all days", "any day"):
        return Label(None, None)
    if len(text) > 80 or is_date(text):
        return None
    parts = [text, *re.findall(r"\((.*)\)", text), *text.split(":")[1:], text.partition("(")[0]]
    return next(filter(None, map(_read, parts)), None)


def _read(text: str) -> Label | None:
    """Read a label in two steps: first its numbers and their units, and then what joins them."""
    for pattern, meaning in _PHRASES.items():
        text = pattern.sub(meaning, text)
    free = bool(FREE_HEADING.search(text))
    text, countdown = _COUNTDOWN.subn(" days ", text)
    numbers, step, units = _numbers_and_units(text)
    if not numbers or (len(units) > 1 and "days" in units):
        return None
    unit = "%" if "%" in units else min(units, default=None)
    label = Label(numbers[0], numbers[0], unit, step, True, bool(countdown), free)
    shape = _shape(text)
    if shape == "n" or (shape == "-n" and unit == "days"):
        return label._replace(countdown=label.countdown or shape == "-n")
    if shape == "+n" and unit in (None, "%"):  # +10% is a change of price.
        return None
    ends = _ends(shape, min(numbers), max(numbers))
    return label._replace(low=ends[0], high=ends[1], lone=False) if ends else None


def _numbers_and_units(text: str) -> tuple[list[float], int, set[Unit]]:
    """Return a label's numbers with weeks turned into days, its longest step, and its units.

    Each number takes the next unit after it, as in "4 days to 2 weeks", or else the last before.
    """
    units = sorted((m.start(), unit) for p, unit in _UNITS.items() for m in p.finditer(text))
    numbers, steps = [], [1]
    for number in _NUMBER.finditer(text):
        near = [unit for at, unit in units if at > number.start()] or [u for _, u in units[-1:]]
        steps.append(near[0][1] if near else 1)
        numbers.append(float(number[0].replace(",", ".")) * steps[-1])
    return numbers, max(steps), {unit for _, (unit, _) in units}


def _shape(text: str) -> str:
    """Reduce a label to the signs of `_SIGNS` and an "n" per number: "up to 7 days" is "]n"."""
    for pattern in _UNITS:
        text = pattern.sub(" ", text)
    text = text.replace("[", "").replace("]", "")
    for pattern, sign in _SIGNS.items():
        text = pattern.sub(sign, text)
    return re.sub(r"[ .()]", "", _NUMBER.sub("n", text.replace("n", "?")))


def _ends(shape: str, low: float, high: float) -> tuple[float | None, float | None] | None:
    """Return the inclusive ends that a shape gives its numbers, or None if it is no band's."""
    match = next(filter(None, (pattern.fullmatch(shape) for pattern in _SHAPES)), None)
    if not match:
        return None
    signs = match.groupdict()
    if signs.get("low") in (">", "<"):
        low = math.floor(low) + 1
    if signs.get("high") == "<":
        high = math.ceil(high) - 1
    return low if "low" in signs else None, high if "high" in signs else None
