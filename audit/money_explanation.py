"""What `explain` finds in the backtest. All of its money is from all the weeks."""

from typing import Literal

from msgspec import Struct

from ..engine.model.changes import PricedChange
from ..engine.model.money import Money
from ..engine.model.patch import Edit


class Part(Struct, frozen=True):
    """The gain on some of the nights: those of a season, or of a month."""

    name: str
    nights: int
    revenue: float
    """What the hotel really earned on them."""
    gain: Money


class CaseGain(Struct, frozen=True, kw_only=True):
    """The gain in one of the backtest's cases, with what that case assumes."""

    elasticity: float
    """The per cent of bookings lost when prices rise by 1%, as a mean over the seasons' revenue."""
    late: float
    unsellable: float
    choosy: float
    gain: float


class WhatIf(Struct, frozen=True):
    """The mean gain under an assumption that lies beyond the cases."""

    assumption: str
    gain: float


class Fix(Struct, frozen=True):
    """A further change, with what it adds to the audited table and to the fixes before it."""

    edit: Edit
    text: str
    gain: Money


class MoneyExplanation(Struct, frozen=True, kw_only=True):
    about: Literal["audited", "suggested"]
    """Which changes are broken down. If the audited table has none, the suggested ones are."""
    gain: Money
    seasons: list[Part]
    months: list[Part]
    changes: list[PricedChange]
    cases: list[CaseGain]
    what_ifs: list[WhatIf]
    least_sensitivity: float | None
    """The gain turns into a loss if guests mind the price under this share of what is assumed."""
    most_sensitivity: float | None
    """It also does if they mind it more than this many times as much. None is no such point."""
    unchecked_seasons: list[str]
    """Seasons too short to hold a week back from, so that the held-back gain leaves them out."""
    fixes: list[Fix]
