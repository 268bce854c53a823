"""The table's prices, with those that changed."""

from ..blocks import Section
from ..grids import GridPanel, Grids
from .facts import Repair


def prices(repair: Repair) -> Section:
    """Old prices are shown only for the user's own grid. A flat start table has just the one."""
    panels = [
        GridPanel(name, repair.table, market, before=repair.start, faint=repair.untested)
        for market, name in enumerate(repair.axes.markets)
    ]
    note = "▴ and ▾ mark prices above and below the start table's."
    if repair.from_grid:
        note = "A changed cell has its old price, and then its new one."
    if repair.untested.any():
        note += " No held-out episode tested the faint cells."
    grids = Grids(repair.axes, panels, note=note, old_prices=repair.from_grid)
    title = "The grid, before and after" if repair.from_grid else "The table"
    return Section(title, [grids], sheet=None)
