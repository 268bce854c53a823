"""The backtest's audit: what the locked table earns on all weeks, and on those held back."""

from typing import Literal

from msgspec import Struct

from ..engine.model.money import Money

type MoneyVerdict = Literal["better", "likely-better", "worse", "unclear", "unchanged"]

MOST_PRICED = 200
"""A table with more changes than this is priced as a whole, and not change by change."""


class MoneyAudit(Struct, frozen=True, forbid_unknown_fields=True):
    """It is stored in the session. Both gains are scaled to the same `nights` as the revenue."""

    currency: str
    nights: int
    revenue: float
    """What the hotel really earned."""
    verdict: MoneyVerdict
    gain: Money
    held_out: Money
    """The gain as measured on the weeks that no editor saw."""
    change_gains: tuple[Money, ...]
    """What each change adds to the others, in the order of `few_edits`."""


def money_verdict(gain: Money, held_out: Money, *, changed: bool) -> MoneyVerdict:
    if not changed:
        return "unchanged"
    if gain.value > 0 and held_out.value > 0:
        return "better" if gain.low > 0 else "likely-better"
    return "worse" if gain.value < 0 and held_out.value < 0 else "unclear"
