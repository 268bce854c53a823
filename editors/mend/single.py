"""Find for an operator the most useful single change toward a plan, with a reason for it."""

from random import Random

import numpy as np

from ...engine.arrays import Floats
from ...engine.model.axes import Table, rectangle
from ...engine.model.changes import few_edits
from ...engine.model.patch import Edit, Patch
from ..view import View
from .boxes import BARRED, NO_ROWS
from .evidence import RECENT
from .plan import HEAT, Plan

MOVES = 1500
STARTS = 3


def _declined(view: View) -> Floats:
    """Give costs by cell and level that bar moves already rejected, or tried on this table."""
    levels, table = np.arange(view.axes.levels), view.current.table
    way = np.sign(levels - table[..., None])
    costs = np.zeros(way.shape)
    for step in view.history[-RECENT:]:
        if not (made := step.candidate) or step.kept or not step.memo:
            continue
        moved = (made.table.astype(np.int64) - step.parent.table)[..., None]
        if made.rejected:
            costs += BARRED * (way * moved > 0)
        elif step.parent.id == view.current.id:
            costs += BARRED * (moved != 0) * (levels == made.table[..., None])
    return costs


def one_change(plan: Plan, goal: Table, view: View, rng: Random) -> Patch | None:
    """Give the best one-rectangle patch toward `goal`, or None if none is worth making."""
    axes, table = view.axes, view.current.table
    away = np.abs(np.arange(axes.levels) - goal[..., None]) * plan.traffic[..., None]
    search = plan.search(away + plan.untouched() + _declined(view))
    pieces = [[*np.ravel(e.spans(axes)), e.shift] for e in few_edits(table, goal, axes)[:200]]
    ranked = sorted((search.at(np.array([row])) for row in pieces), key=lambda found: found.loss)
    starts = [NO_ROWS, *(found.rows for found in ranked[:STARTS])]
    options = [*ranked, *(search.improve(rows, 1, MOVES, HEAT, rng) for rows in starts)]
    still = search.at(NO_ROWS)
    for found in sorted(options, key=lambda found: found.loss):
        if found.loss < still.loss and found.miss < still.miss and plan.allows(found.table):
            t0, t1, o0, o1, m0, m1, shift = found.rows[0].tolist()
            shift = max(min(shift, axes.levels - 1), 1 - axes.levels)
            edit = Edit(time=(t0, t1), occupancy=(o0, o1), market=(m0, m1), shift=shift)
            return Patch((edit,), _reason(edit, goal, plan.traffic, view))
    return None


def _reason(edit: Edit, goal: Table, traffic: Floats, view: View) -> str:
    box, prices = rectangle(edit.spans(view.axes)), np.array(view.axes.prices)
    weights = traffic[box] + 1e-12
    ours, theirs = (
        f"{np.average(prices[table[box]], weights=weights):,.{0 if prices[0] >= 20 else 2}f}"
        for table in (view.current.table, goal)
    )
    fault, share = "cheap" if edit.shift > 0 else "dear", max(weights.sum(), 0.01)
    charges = f"you charge about {ours}, the benchmark nearer {theirs}"
    return f"Too {fault} on {share:.0%} of days: {charges}."
