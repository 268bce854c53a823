"""The lowest and the highest price that a repair may charge in each season."""

import re
from collections.abc import Sequence
from typing import Annotated

import numpy as np
from msgspec import Meta, Struct

from ..arrays import Ints
from ..errors import BadInput
from ..text import quoted
from .axes import Axes, price_label
from .season_names import find_season

type _BySeason = tuple[Annotated[float, Meta(gt=0, le=1e12)] | None, ...]


class PriceLimits(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """Each field is empty, or has an item for each season, which is None where it has no limit."""

    lowest: _BySeason = ()
    highest: _BySeason = ()

    def __bool__(self) -> bool:
        return bool(self.lowest or self.highest)

    def levels(self, axes: Axes) -> tuple[Ints, Ints]:
        """Each season's lowest and highest level on the ladder."""
        unlimited = (None,) * len(axes.markets)
        lowest = [price or 0 for price in self.lowest or unlimited]
        highest = [price or np.inf for price in self.highest or unlimited]
        ladder = np.array(axes.prices)
        return ladder.searchsorted(lowest), ladder.searchsorted(highest, "right") - 1

    def check(self, axes: Axes) -> None:
        if not {len(self.lowest), len(self.highest)} <= {0, len(axes.markets)}:
            raise BadInput("the price limits do not fit the hotel's seasons.")
        for name, low, high in zip(axes.short_markets, *self.levels(axes), strict=True):
            if low > high:
                raise BadInput(
                    f"--min-price and --max-price leave no price for {name}. "
                    f"The ladder runs from {axes.price_labels[0]} to {axes.price_labels[-1]}."
                )

    def broken_by(self, price: float, season: int) -> str:
        """The limit that a price breaks in a season, in words, or an empty string."""
        if self.highest and (most := self.highest[season]) and price > most:
            return f"{price_label(price)} is over the max-price of {price_label(most)}"
        if self.lowest and (least := self.lowest[season]) and price < least:
            return f"{price_label(price)} is under the min-price of {price_label(least)}"
        return ""

    def words(self, axes: Axes) -> list[str]:
        """A phrase for each limit, such as "no price over 235 in Peak"."""
        phrases = []
        for side, limits in (("under", self.lowest), ("over", self.highest)):
            for limit in filter(None, dict.fromkeys(limits)):
                pairs = zip(axes.short_markets, limits, strict=True)
                names = [name for name, own in pairs if own == limit]
                where = "" if len(names) == len(limits) else f" in {' and '.join(names)}"
                phrases.append(f"no price {side} {price_label(limit)}{where}")
        return phrases


NO_LIMITS = PriceLimits()


def read_limits(texts: Sequence[str], axes: Axes) -> _BySeason:
    """Read limits such as "235" and "Peak=235". A season's own limit wins over the general one."""
    found: dict[int | None, float] = {}
    for text in texts:
        name, equals, amount = text.rpartition("=")
        season = find_season(name, axes.markets) if equals else None
        if found.setdefault(season, price := _read_price(amount, axes)) != price:
            raise BadInput(f"it is given twice{f' for {quoted(name)}' if equals else ''}.")
    return tuple(found.get(n, found.get(None)) for n in range(len(axes.markets))) if found else ()


def _read_price(text: str, axes: Axes) -> float:
    if (level := axes.level_named(text)) is not None:
        return axes.prices[level]
    digits = axes.without_currency(text)
    if not re.fullmatch(r"\d{1,12}(?:[.,]\d\d?)?", digits) or not digits.strip("0.,"):
        example = f"{axes.price_labels[-1]} or {axes.short_markets[-1]}={axes.price_labels[-1]}"
        raise BadInput(f"{quoted(text)} is not a price. Write it like {example}.")
    return float(digits.replace(",", "."))
