"""One column of an export, and its values as dates, counts or money."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...arrays import Floats, Ints, Mask
from ...currencies import codes_of
from ...text import one_line
from ..money import parse_amount
from .values import NO_DATE, read_count, read_date

FEW_VALUES = 12
"""A column with more different values may hold guests' details, so no message repeats one."""
_SAMPLE = 60
"""So many cells are enough to tell what kind of thing a column holds."""
_BLANKS = frozenset(("", "-", "--", "null", "none", "n/a", "nan", "nat", "0000-00-00"))
_BETWEEN_ITEMS = re.compile(r"[,;+\n]")
_THREE_DECIMALS = frozenset(("kwd", "bhd", "omr", "jod", "tnd"))


class Money(NamedTuple):
    """A column read as money."""

    amounts: Floats
    """Each row's amount, or NaN where it has none."""
    signs: list[str]
    """The different currency signs beside the amounts."""
    sign_of: Ints
    """Each row's place in `signs`."""


def _text(value: object) -> str:
    """Write a cell as its user sees it: a workbook's 1.0 is "1", and NULL is empty."""
    text = str(value).strip().removesuffix(".0")
    return "" if text.lower() in _BLANKS else text


@dataclass(frozen=True, eq=False)
class Column:
    """A column holds each different value once, so that each is parsed only once."""

    heading: str
    values: list[object]
    codes: NDArray[np.integer]
    """For each row, the place of its value in `values`."""

    def spread[Value: np.generic](
        self, parsed: Sequence[object], kind: type[Value]
    ) -> NDArray[Value]:
        """Turn a list with an item for each different value into an array with one for each row."""
        return np.array(parsed, kind).take(self.codes, axis=0)

    @cached_property
    def texts(self) -> list[str]:
        """The text of each different value."""
        return list(map(_text, self.values))

    def rows_where(self, test: Callable[[str], object]) -> Mask:
        """Mark the rows whose text passes `test`."""
        return self.spread([bool(test(text)) for text in self.texts], np.bool_)

    @cached_property
    def filled(self) -> Mask:
        return self.rows_where(bool)

    def tally(self, rows: Mask) -> dict[str, int]:
        """Count each text among `rows`, the commonest first. Empty cells are not counted."""
        counts, found = np.bincount(self.codes[rows]), Counter[str]()
        for code in np.flatnonzero(counts).tolist():
            found[self.texts[code]] += int(counts[code])
        return {text: count for text, count in found.most_common() if text}

    def showable(self, rows: Mask) -> list[str]:
        """List the texts among `rows` for a message, or none if they might be guests' details."""
        texts = self.tally(rows)
        return [one_line(text, 60) for text in texts] if len(texts) <= FEW_VALUES else []

    @cached_property
    def sample(self) -> list[str]:
        """The texts of some filled cells, taken evenly from the top of the file to the bottom."""
        codes = self.codes[self.filled]
        places = np.linspace(0, codes.size - 1, min(_SAMPLE, codes.size)).astype(np.int64)
        return [self.texts[code] for code in codes[places].tolist()]

    def mostly(self, test: Callable[[str], object]) -> bool:
        """Tell whether more than half of the filled cells pass `test`, judging by the sample."""
        return 2 * sum(bool(test(text)) for text in self.sample) > len(self.sample)

    @cached_property
    def holds_dates(self) -> bool:
        return self.mostly(lambda text: max(read_date(text)) != NO_DATE)

    @cached_property
    def holds_counts(self) -> bool:
        return self.mostly(lambda text: 0 <= read_count(text) < 10_000)

    @cached_property
    def holds_money(self) -> bool:
        return self.mostly(parse_amount)

    @cached_property
    def counts(self) -> Floats:
        """Each row's whole number, or NaN where it has none."""
        return self.spread(list(map(read_count, self.texts)), np.float64)

    @cached_property
    def has_lists(self) -> bool:
        return bool(_BETWEEN_ITEMS.search("".join(self.texts)))

    @cached_property
    def list_lengths(self) -> Floats:
        """How many items each row lists, as "101, 102" lists two. An empty cell counts as one."""
        lengths = [len(_BETWEEN_ITEMS.findall(text.strip(",;+ "))) + 1 for text in self.texts]
        return self.spread(lengths, np.float64)

    @cached_property
    def days_both_ways(self) -> Ints:
        """Each row's date if it is written day first, and if month first. The shape is [row, 2]."""
        return self.spread(list(map(read_date, self.texts)), np.int64)

    @cached_property
    def day_first_votes(self) -> int:
        """How many more rows can be read day first than month first. It may be negative."""
        day_first, month_first = (self.days_both_ways != NO_DATE).sum(axis=0)
        return int(day_first - month_first)

    @property
    def days(self) -> Ints:
        """Each row's date, in the order that more of the column's own dates allow."""
        return self.days_both_ways[:, int(self.day_first_votes < 0)]

    def money(self, currencies: Iterable[str] = ()) -> Money:
        """Read the column as money. The whole column settles whether 1.250 is 1.25 or 1250.

        If no amount settles it, the mark groups thousands, unless the amounts' own currency or one
        of `currencies` has three decimals.
        """
        both, signs, sign_of = self._amounts
        only_point, only_comma = (np.isnan(both[:, 1 - way]) & (both[:, way] > 0) for way in (0, 1))
        if only_point.any() or only_comma.any():
            way = int(only_comma.sum() > only_point.sum())
            amounts = np.where(np.isnan(both[:, way]), both[:, 1 - way], both[:, way])
        else:
            thousandths = any(codes_of(sign) & _THREE_DECIMALS for sign in (*signs, *currencies))
            amounts = (np.fmin if thousandths else np.fmax)(both[:, 0], both[:, 1])
        return Money(amounts[self.codes], signs, sign_of[self.codes])

    @cached_property
    def _amounts(self) -> tuple[Floats, list[str], Ints]:
        """Each different value with a decimal point and with a comma, and its currency's sign."""
        parsed = [
            amount if amount and not amount.percent else None
            for amount in map(parse_amount, self.values)
        ]
        both = np.array([amount[:2] if amount else (None, None) for amount in parsed], np.float64)
        signs: dict[str, int] = {}
        sign_of = [signs.setdefault(each.currency if each else "", len(signs)) for each in parsed]
        return both, list(signs), np.array(sign_of)
