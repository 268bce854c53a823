"""The changes, largest first, each with its money."""

from collections.abc import Sequence

from ....audit.money_explanation import Fix
from ....engine.model.changes import PricedChange
from ..blocks import Block, Cell, Depth, Prose, Section, Table
from .words import MoneyWords

SHORT_ROWS = 8
"""The most changes that a command prints without --details."""
OVERLAP = "Each figure is on top of the other changes, so they may not add up."


def change_table(changes: Sequence[PricedChange | Fix], words: MoneyWords) -> Table:
    rows: list[list[Cell]] = [
        [f"{number}. {change.text}", words.gain(change.gain) if change.gain else ""]
        for number, change in enumerate(changes, 1)
    ]
    return Table(("Change", words.heading), rows, short_rows=SHORT_ROWS)


def changes(priced: Sequence[PricedChange], words: MoneyWords) -> Section:
    blocks: list[Block] = [change_table(priced, words)] if priced else []
    if len(priced) > 1:
        blocks.append(Prose(OVERLAP, "quiet"))
    return Section("", blocks, Depth.SHORT)
