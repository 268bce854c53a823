"""The gain in each of the backtest's cases, and under assumptions beyond them."""

from ....audit.money_explanation import MoneyExplanation
from ..blocks import Cell, Depth, Section, Table
from ..figures import SHARE, Unit
from .words import MoneyWords

_ABOUT = (
    "The gain is the mean of these cases, and most of its range comes from how they differ. "
    "Elasticity is the per cent of bookings that a 1% rise loses. Late is a last-minute guest's "
    "elasticity against an early one's. A night that peaked within Full of all your rooms counts "
    "as sold out. Lost is the share of guests whose room type has gone on a nearly full night."
)


def by_case(why: MoneyExplanation, words: MoneyWords) -> Section:
    rows: list[list[Cell]] = [
        [
            str(number),
            Unit(decimals=1)(case.elasticity),
            SHARE(case.late),
            SHARE(case.unsellable),
            SHARE(case.choosy),
            words.gain(case.gain),
        ]
        for number, case in enumerate(why.cases, 1)
    ]
    cases = Table(("Case", "Elasticity", "Late", "Full", "Lost", words.heading), rows, note=_ABOUT)
    beyond = Table(
        ("What if", words.heading),
        [[each.assumption, words.gain(each.gain)] for each in why.what_ifs],
    )
    return Section("By case", [cases, beyond], Depth.SHORT, "Why")
