"""Make a repair of somebody's own grid safe to use, before the selector scores it.

A search can leave two kinds of change that no hotelier would want. An *inversion* is a price that
falls as the hotel fills, and is taken out unless the start grid had it too. An *untested* change is
one to cells that no episode visited, so that nothing speaks for it.

Replays repeat this work, so any change to its results needs a new format of session.
"""

from collections.abc import Callable
from itertools import product

import numpy as np
from numpy.typing import NDArray

from ...engine.arrays import Mask
from ...engine.model.axes import Box, Table, inversions, rectangle
from ...engine.model.change_rules import Rules
from ...engine.model.changes import few_edits

Traffic = NDArray[np.int64]
"""The days that episodes spent in each cell, shaped like a table."""


def tidied(table: Table, rules: Rules, traffic: Callable[[Table], Traffic], *, trim: bool) -> Table:
    """Return the table without new inversions or untested changes, and within the rules.

    `traffic` plays a table and gives its visits to each cell. With `trim`, the untested edges of a
    changed rectangle are cut off. Without it, an untested rectangle goes whole and any other stays
    whole. An untested change does stay if taking it back would make an inversion.
    """
    axes = rules.axes
    if rules.new_inversions(table).any():
        table = _without_inversions(table, rules, traffic(table))
    while True:
        visits, cells = traffic(table), table.copy()
        while _drop_untested(cells, rules, visits > 0, trim=trim):
            pass
        table = axes.table(cells.tobytes())
        if not rules.breach(table):
            return table
        # Tidying has split the changes into more rectangles than the rules allow. Take back the
        # least visited one that can go, and try again.
        boxes = [edit.spans(axes) for edit in few_edits(rules.start, table, axes)]
        boxes.sort(key=lambda box: int(visits[rectangle(box)].sum()))
        if not any(_take_back(box, cells, rules) for box in boxes):
            return rules.base
        table = axes.table(cells.tobytes())


def _without_inversions(table: Table, rules: Rules, visits: Traffic) -> Table:
    """Return the nearest table that has no new inversion and keeps within the rules' bounds.

    Each column of occupancy bands is solved exactly, by dynamic programming, for the least sum of

        (8 × visits + 2) × levels moved from `table` + 1 if the level is not the start table's

    over its cells. Busy cells therefore move least, and ties go to the start table. The costs are
    shaped [time band, occupancy band, market, level].
    """
    levels, (low, high) = np.arange(rules.axes.levels), rules.bounds
    away, changed = np.abs(levels - table[..., None]), levels != rules.start[..., None]
    costs = (visits[..., None] * 8 + 2) * away + changed
    costs = np.where((levels < low[..., None]) | (levels > high[..., None]), np.inf, costs)
    may_fall = inversions(rules.start)[..., None]
    # Going up, each cost becomes the least for this band and all below it, given this band's level.
    for band in range(1, table.shape[1]):
        below = np.minimum.accumulate(costs[:, band - 1], axis=-1)
        costs[:, band] += np.where(may_fall[:, band], below[..., -1:], below)
    # Going down, each band takes its cheapest level among those that fit under the band above.
    cells, fits = table.copy(), np.ones(costs[:, 0].shape, np.bool_)
    for band in reversed(range(table.shape[1])):
        cells[:, band] = np.where(fits, costs[:, band], np.inf).argmin(axis=-1)
        fits = may_fall[:, band] | (levels <= cells[:, band, :, None])
    return rules.axes.table(cells.tobytes())


def _take_back(box: Box, cells: Table, rules: Rules) -> bool:
    """Restore a rectangle of `cells` to the start table, in place, and return whether it was done.

    It is not done if it would change nothing, or if it would leave a new inversion.
    """
    times, occupancies, markets = rectangle(box)
    start, before = rules.base[times, :, markets], cells[times, :, markets]
    after = before.copy()
    after[:, occupancies] = start[:, occupancies]
    if (after == before).all() or (inversions(after) & ~inversions(start)).any():
        return False
    before[...] = after
    return True


def _drop_untested(cells: Table, rules: Rules, visited: Mask, *, trim: bool) -> bool:
    """Take untested changes back in place, and return whether there were any to take back."""
    before = cells.tobytes()
    tested = visited & (cells != rules.start)
    for edit in few_edits(rules.start, cells, rules.axes):
        box = edit.spans(rules.axes)
        dropped = _take_back_if_untested(box, cells, rules, tested)
        if trim and not dropped:
            _trim(box, cells, rules, tested)
    return cells.tobytes() != before


def _trim(box: Box, cells: Table, rules: Rules, tested: Mask) -> None:
    """Shrink a changed rectangle from each of its six sides, one untested layer at a time."""
    spans = list(box)
    for axis, from_the_end in product(range(3), (False, True)):
        while spans[axis][0] < spans[axis][1]:
            (first, last), layer = spans[axis], spans.copy()
            layer[axis] = (last, last) if from_the_end else (first, first)
            if not _take_back_if_untested((layer[0], layer[1], layer[2]), cells, rules, tested):
                break
            spans[axis] = (first, last - 1) if from_the_end else (first + 1, last)


def _take_back_if_untested(box: Box, cells: Table, rules: Rules, tested: Mask) -> bool:
    return not tested[rectangle(box)].any() and _take_back(box, cells, rules)
