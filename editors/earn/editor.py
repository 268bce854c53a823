"""The `earn` editor, which proposes one change at a time and gives its reason."""

from random import Random

import numpy as np

from ...engine.arrays import Mask
from ...engine.model.axes import Table
from ...engine.model.changes import few_edits
from ...engine.model.patch import Patch
from ..base import Editor
from ..view import View
from .search import Search


class Earn(Editor):
    budget = 30

    def ask(self, view: View, rng: Random) -> Patch | None:
        assert view.earnings
        table, search = view.current.table, Search(view.rules, view.earnings)
        barred = _turned_down(view)
        for better in search.without_a_loser(table):
            if (
                not (barred[0] & (better < table)).any()
                and not (barred[1] & (better > table)).any()
            ):
                return _patch(view, better, "That change loses money, given the others.")
        found = search.next_table(table, barred, reshape=not view.stepped)
        return None if found is None else _patch(view, found, _reason(view, found))


def _turned_down(view: View) -> Mask:
    """The moves that the operator rejected, or skipped on this table, as [down or up, *table]."""
    barred = np.zeros((2, *view.axes.shape), np.bool_)
    for step in view.history:
        skipped = view.stepped and step.parent.id == view.current.id
        if step.candidate and (step.candidate.rejected or skipped):
            barred[0] |= step.candidate.table < step.parent.table
            barred[1] |= step.candidate.table > step.parent.table
    return barred


def _patch(view: View, table: Table, reason: str) -> Patch:
    return Patch(tuple(few_edits(view.current.table, table, view.axes)), reason)


def _reason(view: View, table: Table) -> str:
    before = view.current.table
    moved = table != before
    if (moved & (before != view.rules.base)).any():
        return "This reshapes an earlier change so that it earns more."
    if (table[moved] < before[moved]).all():
        return "The extra bookings are worth more than the cut in price."
    return "The higher price is worth more than the bookings that it loses."
