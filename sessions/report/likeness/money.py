"""Where the table won and lost money against the benchmark."""

import numpy as np

from ..blocks import Block, Cell, Depth, Prose, Section, Table
from ..grids import GridPanel, Grids
from .facts import Why

MONEY = (
    "The gap to the benchmark, split exactly over the cells: what pricing each as you do lost or "
    "won, if the benchmark took over afterwards."
)
_MOST_LOSSES = 10


def money(why: Why) -> Section:
    axes, table = why.conclusion.axes, why.conclusion.table
    panels = [
        GridPanel(name, table, market, money=why.cells, tip=why.cell_words)
        for market, name in enumerate(axes.markets)
    ]
    blocks: list[Block] = [
        Prose(MONEY),
        Grids(axes, panels, note="Cells show your price. Orange ▼ lost, and blue ▲ won."),
    ]
    order = np.argsort(why.cells, axis=None, kind="stable")[:_MOST_LOSSES]
    worst = np.transpose(np.unravel_index(order, why.cells.shape)).tolist()
    if rows := [why.cell_row((t, o, m)) for t, o, m in worst if why.cells[t, o, m] < 0]:
        columns = ("Cell", "Yours", "Benchmark", "Per room", "A year")
        blocks.append(Table(columns, rows, "The cells that lose most"))
    return Section("Where the money went", blocks, sheet="Why")


def money_by_region(why: Why) -> Section:
    rows: list[list[Cell]] = [
        [region.name, why.per_room(region), why.a_year(region.value)]
        for region in why.found.regions
    ]
    table = Table(("Region", "Per room", "A year"), rows)
    return Section("The gap, by region", [table], Depth.FOLDED, sheet="Why")
