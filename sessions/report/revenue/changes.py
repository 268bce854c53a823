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
    if losses := _losses_out_of_sight(priced, words):
        blocks.append(Prose(losses, "warning"))
    elif len(priced) > 1:
        blocks.append(Prose(OVERLAP, "quiet"))
    return Section("", blocks, Depth.SHORT)


def _losses_out_of_sight(priced: Sequence[PricedChange], words: MoneyWords) -> str:
    """Name the worst loss among the changes that a short report leaves out. Losses come last."""
    last = priced[-1].gain if len(priced) > SHORT_ROWS else None
    if not last or last.value >= 0:
        return ""
    return f"Change {len(priced)} loses the most: {words.with_range(last)}."
