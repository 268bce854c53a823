"""Dates and money in their usual spellings. What reads two ways is settled by the whole file."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from datetime import date
from enum import StrEnum
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from ...errors import BadInput
from ...text import quoted
from ..currencies import codes_of
from .columns import Column
from .vendors import key

NO_DATE = -1
"""In an array of days, which count from 1 January of year 1."""
_EXCEL_EPOCH = date(1899, 12, 30).toordinal()

_MONTHS = {
    prefix: number
    for number, prefixes in enumerate(
        (
            "jan ene gen", "feb fev", "mar mrz maa mrt", "apr avr abr", "may mai mag mei",
            "jun juin giu", "jul juil lug", "aug aou ago", "sep set", "oct okt ott out", "nov",
            "dec dez dic",
        ),
        1,
    )
    for prefix in prefixes.split()
}  # fmt: skip
_TIME = re.compile(r"[T ,]+\d{1,2}:\d\d.*")
_PARTS = re.compile(r"\d+|[^\W\d_]{3,}")
_MONEY = re.compile(r"([^\d(+-]*)([(+-]?)([^\d]*)(\d[\d.,'’\s]*?)(?:[.,]-)?\s*([^\d)]*)\)?")
_THREE_DECIMALS = frozenset(("kwd", "bhd", "omr", "jod", "tnd"))


class DateOrder(StrEnum):
    DAY_FIRST = "day-first"
    MONTH_FIRST = "month-first"


def month_number(value: object) -> int:
    text = key(str(value).removesuffix(".0"))
    return int(text[:3]) if text.isdecimal() else _MONTHS.get(text[:4], _MONTHS.get(text[:3], 0))


def day_number(year: int, month: int, day: int) -> int:
    year += (2000 if year < 70 else 1900) if year < 100 else 0
    try:
        return date(year, month, day).toordinal() if 1970 <= year < 2200 else NO_DATE
    except (ValueError, OverflowError):
        return NO_DATE


@lru_cache(maxsize=1 << 14)
def _readings(text: str) -> tuple[int, int]:
    """The day if it is written day first, and if month first."""
    if re.fullmatch(r"\d{5}(?:[.,]\d+)?", text):
        day = _EXCEL_EPOCH + int(text[:5])
        return day, day
    if re.fullmatch(r"\d{8}(?:\.0)?", text):
        text = f"{text[:4]}-{text[4:6]}-{text[6:8]}"
    parts = _PARTS.findall(text)
    numbers = [int(part[:5]) for part in parts if part.isdecimal()]
    months = [month for part in parts if not part.isdecimal() and (month := month_number(part))]
    if len(numbers) == 2 and months:
        day = day_number(
            *(
                (numbers[0], months[-1], numbers[1])
                if numbers[0] > 31
                else (numbers[1], months[-1], numbers[0])
            )
        )
        return day, day
    if len(numbers) != 3:
        return NO_DATE, NO_DATE
    first, second, last = numbers
    if first > 31:
        return day_number(first, second, last), day_number(first, second, last)
    return day_number(last, second, first), day_number(last, first, second)


def read_dates(columns: Sequence[Column], order: DateOrder | None) -> list[NDArray[np.int64]]:
    """A column that could be in either order follows the others."""
    both = [
        column.spread([_readings(_TIME.sub("", str(v)).strip()) for v in column.values], np.int64)
        for column in columns
    ]
    leanings = [int((pair[:, 0] > 0).sum() - (pair[:, 1] > 0).sum()) for pair in both]
    days = []
    for column, pair, leaning in zip(columns, both, leanings, strict=True):
        leaning = {
            DateOrder.DAY_FIRST: 1,
            DateOrder.MONTH_FIRST: -1,
            None: leaning or sum(leanings),
        }[order]
        if not leaning and (pair[:, 0] != pair[:, 1]).any():
            raise BadInput(
                f"the dates under {quoted(column.heading)} could be day first or month first. "
                "Pass --dates day-first or --dates month-first."
            )
        days.append(pair[:, int(leaning < 0)])
    return days


def read_numbers(column: Column) -> NDArray[np.float64]:
    """Counts, with NaN for what is none."""

    def number(value: object) -> float:
        match = re.fullmatch(r"(-?\d{1,9})(?:[.,]0*)?(?: ?[^\W\d]+)?", str(value).strip())
        return float(match[1]) if match else np.nan

    return column.spread([number(value) for value in column.values], np.float64)


def read_money(
    column: Column, known: Iterable[str]
) -> tuple[NDArray[np.float64], NDArray[np.int64], list[str]]:
    """Amounts, with NaN for what is none, and each row's place in a list of currency signs."""
    parsed = [_split_money(value) for value in column.values]
    signs = list(dict.fromkeys(sign for _, sign in parsed))
    votes = Counter(_decimal_mark(digits) for digits, _ in parsed if isinstance(digits, str))
    mark = max(".,", key=votes.__getitem__)
    if not votes[mark]:  # only the likes of 12,500 and 12.500
        thousandths = any(codes_of(sign) & _THREE_DECIMALS for sign in (*signs, *known))
        mark = "." if thousandths else ""
    other = {".": ",", ",": ".", "": ".,"}[mark]
    table = str.maketrans(mark, "." * len(mark), other)

    def amount(digits: str | float) -> float:
        if not isinstance(digits, str):
            return digits
        try:
            return float(digits.translate(table)) if _decimal_mark(digits) in ("", mark) else np.nan
        except ValueError:
            return np.nan

    amounts = column.spread([amount(digits) for digits, _ in parsed], np.float64)
    return amounts, column.spread([signs.index(sign) for _, sign in parsed], np.int64), signs


def _split_money(value: object) -> tuple[str | float, str]:
    """Its digits with their marks, or the number itself, and its currency's sign."""
    if isinstance(value, int | float):
        return float(value), ""
    text = str(value).strip()
    if text.replace(".", "", 1).isdecimal():
        return text, ""
    if re.fullmatch(r"-?\d(?:[.,]\d+)?[eE][+-]?\d\d?", text):
        return float(text.replace(",", ".")), ""
    match = _MONEY.fullmatch(text.replace("−", "-"))
    sign = (match[1] + match[3] + match[5]).strip() if match else ""
    if not match or (sign and not codes_of(sign) and not (sign.isupper() and len(sign) == 3)):
        return np.nan, ""
    return ("-" if match[2] in ("(", "-") else "") + re.sub(r"['’\s]", "", match[4]), sign


def _decimal_mark(digits: str) -> str:
    """The mark that can only be the decimal one, if any."""
    at = max(digits.rfind("."), digits.rfind(","))
    if at < 0 or digits.count(digits[at]) > 1:
        return ""
    whole = digits[:at].lstrip("-")
    sure = len(digits) - at != 4 or len(whole) > 3 or whole == "0"
    return digits[at] if sure else ""
