"""Read single dates and counts in their usual spellings."""

import re
from datetime import date
from enum import StrEnum
from functools import lru_cache

from .vendors import key

NO_DATE = -1
"""Stands for a missing date in an array of days. Days count from 1 January of year 1."""

_EXCEL_EPOCH = date(1899, 12, 30).toordinal()
_UNIX_EPOCH = date(1970, 1, 1).toordinal()
_SECONDS_A_DAY = 86_400

_MONTHS = {
    key(prefix): number
    for number, prefixes in enumerate(
        (
            "jan ene gen sty oca янв", "feb fev lut şub фев", "mar mrz maa mrt мар",
            "apr avr abr kwi nis апр", "may mai mag mei maj май мая", "jun juin giu cze haz июн",
            "jul juil lug lip tem июл", "aug aou ago sie ağu авг", "sep set wrz eyl сен",
            "oct okt ott out paź eki окт", "nov lis kas ноя", "dec dez dic des gru ara дек",
        ),
        1,
    )
    for prefix in prefixes.split()
}  # fmt: skip
"""The number of the month whose name begins with these three or four letters."""
_TIME = re.compile(r"[T ,]+\d{1,2}:\d\d.*")
_PARTS = re.compile(r"\d+|[^\W\d_]{3,}")
_EXPONENT = re.compile(r"\d(?:[.,]\d{1,9})?[eE]\+0?\d")
_COUNT = re.compile(r"(-?\d{1,9})(?:[.,]0*)?(?: ?[^\W\d]+)?")


class DateOrder(StrEnum):
    DAY_FIRST = "day-first"
    MONTH_FIRST = "month-first"


def month_number(text: str) -> int:
    """Read "7", "July" or "juil." as 7. Return 0 for anything that is no month."""
    name = key(text)
    return int(name[:3]) if name.isdecimal() else _MONTHS.get(name[:4], _MONTHS.get(name[:3], 0))


def day_number(year: int, month: int, day: int) -> int:
    """Return a date's ordinal, or NO_DATE if there is no such date. A year may have 2 digits."""
    if year < 100:
        year += 2000 if year < 70 else 1900
    try:
        return date(year, month, day).toordinal() if 1970 <= year < 2200 else NO_DATE
    except ValueError, OverflowError:
        return NO_DATE


def read_count(text: str) -> float:
    """Read "3", "3.0" or "3 nights" as 3. Return NaN for anything else."""
    if _EXPONENT.fullmatch(text):
        text = f"{float(text.replace(',', '.')):f}"
    match = _COUNT.fullmatch(text)
    return float(match[1]) if match else float("nan")


def read_date(text: str) -> tuple[int, int]:
    """Return a date's ordinal if it is written day first, and if it is written month first.

    The two are equal for a date that reads only one way, such as 2026-02-01 or 1 Feb 2026.
    """
    return _read_day(_TIME.sub("", text))


@lru_cache(maxsize=1 << 14)
def _read_day(text: str) -> tuple[int, int]:
    if day := _day_from_one_number(text):
        return day, day
    parts = _PARTS.findall(text)
    numbers = [int(part[:5]) for part in parts if part.isdecimal()]
    months = [month for part in parts if not part.isdecimal() and (month := month_number(part))]
    if len(numbers) == 2 and months:
        year, day = numbers if numbers[0] > 31 else reversed(numbers)
        return day_number(year, months[-1], day), day_number(year, months[-1], day)
    if len(numbers) != 3:
        return NO_DATE, NO_DATE
    first, second, last = numbers
    if first > 31:
        return day_number(first, second, last), day_number(first, second, last)
    return day_number(last, second, first), day_number(last, first, second)


def _day_from_one_number(text: str) -> int | None:
    """Read Excel's count of days, a date such as 20260201, or Unix's count of seconds."""
    if re.fullmatch(r"[3-6]\d{4}(?:[.,]\d+)?", text):
        return _EXCEL_EPOCH + int(text[:5])
    if re.fullmatch(r"\d{8}(?:\d{6})?", text):
        return day_number(int(text[:4]), int(text[4:6]), int(text[6:8]))
    if re.fullmatch(r"[12]\d{9}(?:\d{3})?", text):
        return _UNIX_EPOCH + int(text[:10]) // _SECONDS_A_DAY
    return None
