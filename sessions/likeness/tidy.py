"""Make a repair of a start grid safe: no new inversion, and no change that nothing tested."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from ...engine.arrays import Mask
from ...engine.model.axes import Box, Table, inversions, rectangle
from ...engine.model.change_rules import Rules
from ...engine.model.changes import few_edits

Traffic = NDArray[np.int64]


def tidied(table: Table, rules: Rules, traffic: Callable[[Table], Traffic], *, trim: bool) -> Table:
    """`traffic` gives visits per cell. Without `trim`, a rectangle stays whole or goes whole."""
    axes = rules.axes
    if rules.new_inversions(table).any():
        table = _without_inversions(table, rules, traffic(table))
    while True:
        visits, cells = traffic(table), table.copy()
        while _drop_untested(cells, rules, visits > 0, trim=trim):
            pass
        table = axes.table(cells.tobytes())
        if not rules.breach(table):  # only by now having too many rectangles
            return table
        boxes = [edit.spans(axes) for edit in few_edits(rules.start, table, axes)]
        boxes.sort(key=lambda box: int(visits[rectangle(box)].sum()))
        if not any(_take_back(box, cells, rules) for box in boxes):
            return rules.base
        table = axes.table(cells.tobytes())


def _without_inversions(table: Table, rules: Rules, visits: Traffic) -> Table:
    """The nearest such table, by visits and then by cells, column by column."""
    levels, (low, high) = np.arange(rules.axes.levels), rules.bounds
    away, changed = np.abs(levels - table[..., None]), levels != rules.start[..., None]
    costs = (visits[..., None] * 8 + 2) * away + changed
    costs = np.where((levels < low[..., None]) | (levels > high[..., None]), np.inf, costs)
    may_fall = inversions(rules.start)[..., None]
    for band in range(1, table.shape[1]):  # each becomes the least cost of the column so far
        below = np.minimum.accumulate(costs[:, band - 1], axis=-1)
        costs[:, band] += np.where(may_fall[:, band], below[..., -1:], below)
    cells, fits = table.copy(), np.ones(costs[:, 0].shape, np.bool_)
    for band in reversed(range(table.shape[1])):
        cells[:, band] = np.where(fits, costs[:, band], np.inf).argmin(axis=-1)
        fits = may_fall[:, band] | (levels <= cells[:, band, :, None])
    return rules.axes.table(cells.tobytes())


def _take_back(box: Box, cells: Table, rules: Rules) -> bool:
    """In place, unless that changes nothing or makes an inversion."""
    times, occupancies, markets = rectangle(box)
    start, before = rules.base[times, :, markets], cells[times, :, markets]
    after = before.copy()
    after[:, occupancies] = start[:, occupancies]
    if (after == before).all() or (inversions(after) & ~inversions(start)).any():
        return False
    before[...] = after
    return True


def _drop_untested(cells: Table, rules: Rules, met: Mask, *, trim: bool) -> bool:
    """In place. It says whether anything went."""
    before = cells.tobytes()
    tested = met & (cells != rules.start)
    for edit in few_edits(rules.start, cells, rules.axes):
        box = edit.spans(rules.axes)
        if not tested[rectangle(box)].any() and _take_back(box, cells, rules):
            continue
        spans = list(box)
        for axis, side in np.ndindex(3 if trim else 0, 2):
            while spans[axis][0] < spans[axis][1]:
                (first, last), edge = spans[axis], spans.copy()
                edge[axis] = (last, last) if side else (first, first)
                slab = (edge[0], edge[1], edge[2])
                if tested[rectangle(slab)].any() or not _take_back(slab, cells, rules):
                    break
                spans[axis] = (first, last - 1) if side else (first + 1, last)
    return cells.tobytes() != before
