"""The gain by season and by month."""

from collections.abc import Sequence

from ....audit.money_explanation import MoneyExplanation, Part
from ..blocks import Cell, Depth, Section, Table
from ..figures import COUNT
from .words import MoneyWords


def _table(heading: str, parts: Sequence[Part], words: MoneyWords) -> Table:
    rows: list[list[Cell]] = [
        [part.name, COUNT(part.nights), words.revenue(part.revenue), words.gain(part.gain)]
        for part in parts
    ]
    return Table((heading, "Nights", "Real revenue", "Gain"), rows)


def by_season(why: MoneyExplanation, words: MoneyWords) -> Section:
    return Section("By season", [_table("Season", why.seasons, words)], Depth.SHORT, "Why")


def by_month(why: MoneyExplanation, words: MoneyWords) -> Section:
    return Section("By month", [_table("Month", why.months, words)], Depth.SHORT, "Why")
