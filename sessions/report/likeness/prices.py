"""The table's prices, with those that changed."""

from dataclasses import replace

from ..blocks import Section
from ..grids import before_and_after
from .facts import Repair


def prices(repair: Repair) -> Section:
    """Old prices are shown only for the user's own grid. A flat start table has just the one."""
    axes = replace(repair.axes, markets=repair.axes.short_markets)
    note = "▴ and ▾ mark prices above and below the start table's."
    if repair.from_grid:
        note = "A changed cell has its old price, and then its new one."
    if repair.untested.any():
        note += " No held-out episode tested the faint cells."
    grids = before_and_after(
        axes, repair.start, repair.table, axes.season_dates, faint=repair.untested, note=note
    )
    title = "The grid, before and after" if repair.from_grid else "The table"
    return Section(title, [replace(grids, old_prices=repair.from_grid)], sheet=None)
