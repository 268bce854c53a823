"""Read one cell of a rate grid: a band's label or a price. Nothing here guesses."""

import datetime
import re
import unicodedata

from ...errors import BadInput
from ...model.axes import Axes, Span
from ...text import quoted

_DASHES = str.maketrans("‐‑‒–—−", "------")
_UNIT = r"(%|days?|d|rooms?)"
_BAND = re.compile(
    rf"(\d{{1,6}}) ?{_UNIT}?(?: ?(?:-|to) ?(\d{{1,6}})| ?(\+))? ?{_UNIT}?"
    r"(?: (?:out|sold|before arrival))?"
)
_MONTH = r"(?:jan|feb|m[aä]r|apr|ma[iy]|jun|jul|aug|sep|o[ck]t|nov|de[cz])[a-z]*\.?"
_DATE = re.compile(rf"\d+[-/.]\d+[-/.].*|\d+/\d+|\d+[-/. ]*{_MONTH}.*|{_MONTH}[-/. ]*\d.*")
_CURRENCY_WORD = r"[^\W\d_]{0,3}\.?"
_PRICE = re.compile(rf"{_CURRENCY_WORD}(\d[\d.,]{{0,30}}?)(?:[.,]-)?{_CURRENCY_WORD}")


def fold(cell: object) -> str:
    """A cell's text, with case, spacing and kinds of dash evened out."""
    if isinstance(cell, float) and cell.is_integer():
        cell = int(cell)
    text = unicodedata.normalize("NFKC", "" if cell is None else str(cell))
    return " ".join(text.translate(_DASHES).casefold().split()).removeprefix("'")


def survives_spreadsheets(text: str) -> bool:
    """Whether a spreadsheet leaves this CSV field as it is: not a number, a date or a formula."""
    return text[:1].isalpha() and not _DATE.fullmatch(fold(text))


def _band(cell: object, example: str, top: int) -> tuple[Span, str]:
    """The lowest and highest number of a label, and its unit. "60+" runs to `top`."""
    text = fold(cell)
    if not text:
        raise BadInput(f'it is empty, and needs a label such as "{example}".')
    serial = text.isdecimal() and len(text) == 5
    if isinstance(cell, datetime.date) or serial or _DATE.fullmatch(text):
        raise BadInput(
            f"{quoted(cell)} is a date, which a spreadsheet makes of a label such as 9-7. "
            f'Type the label with "to", as in "{example}".'
        )
    match = _BAND.fullmatch(text)
    if not match:
        raise BadInput(f'{quoted(cell)} is not a band. Write it like "{example}".')
    first = int(match[1])
    last = max(first, top) if match[4] else int(match[3] or first)
    return (min(first, last), max(first, last)), match[5] or match[2] or ""


def read_days(cell: object, axes: Axes) -> Span:
    """Days before arrival, lowest first."""
    span, unit = _band(cell, axes.time_labels[0], axes.days)
    if not unit.startswith("d") and unit:
        raise BadInput(f"{quoted(cell)} is not a band of days before arrival.")
    if span[1] > axes.days or span[1] < 1:
        raise BadInput(f"{quoted(cell)} is outside the hotel's selling days, {axes.days} to 1.")
    return max(span[0], 1), span[1]  # "3 to 0" ends with the last selling day


def read_occupancy(cell: object, axes: Axes, heading: str) -> tuple[Span, bool]:
    """The band, and whether it is in per cent. A full hotel sells nothing, so the top is cut."""
    example = axes.occupancy_labels[0]
    if isinstance(cell, float) and not cell.is_integer():
        raise BadInput(f'{quoted(cell)} is not a band. Type it as text, like "{example}".')
    span, unit = _band(cell, example, max(100, axes.rooms))
    if unit.startswith("d"):
        raise BadInput(f"{quoted(cell)} is not a band of occupancy.")
    unit = unit or ("%" if "%" in heading or axes.rooms == 100 else "room" * ("room" in heading))
    if not unit:
        raise BadInput(f"{quoted(cell)} could be per cent or rooms. Add % or the word rooms.")
    full = 100 if unit == "%" else axes.rooms
    if span[0] >= full or (span[1] > full and "+" not in fold(cell)):
        raise BadInput(f"{quoted(cell)} is beyond the last room of the hotel's {axes.rooms}.")
    return (span[0], min(span[1], full - 1)), unit == "%"


def read_level(cell: object, axes: Axes) -> int:
    """The level of a price. Where 1.250 reads two ways, the ladder must allow only one."""
    if isinstance(cell, int | float) and not isinstance(cell, bool):
        values = {float(cell)} if abs(cell) < 1e18 else set()
    elif text := fold(cell):
        values = _numbers(text.replace(fold(axes.currency), "", 1))
    else:
        raise BadInput("it is empty, and needs a price.")
    levels = [
        level
        for level, price in enumerate(axes.prices)
        if any(abs(price - value) <= 1e-12 * price for value in values)
    ]
    if len(levels) == 1:
        return levels[0]
    if levels:
        prices = " or ".join(axes.price_labels[level] for level in levels)
        raise BadInput(f"{quoted(cell)} could be {prices}. Write it with two decimals.")
    problem = "is not on the ladder" if values else "is not a price. The ladder is"
    raise BadInput(f"{quoted(cell)} {problem}: {', '.join(axes.price_labels)}.")


def _numbers(text: str) -> set[float]:
    """What the text means with a decimal point, and with a decimal comma."""
    if re.fullmatch(r"\d(?:[.,]\d{1,15})?e[+-]?\d{1,2}", text):
        return {float(text.replace(",", "."))}
    bare = "".join(c for c in text if c not in " '’" and unicodedata.category(c) != "Sc")
    match = _PRICE.fullmatch(bare)
    values = set()
    for point, group in (".,", ",.") if match else ():
        grouped = rf"[1-9]\d{{0,2}}(?:[{group}]\d{{2,3}})*[{group}]\d{{3}}"
        if match and re.fullmatch(rf"(?:\d+|{grouped})(?:[{point}]\d+)?", match[1]):
            values.add(float(match[1].replace(group, "").replace(point, ".")))
    return values
