"""The benchmark's rule, and the prices that it charged."""

import numpy as np

from ..blocks import Prose, Section
from ..grids import GridPanel, Grids
from .facts import Why

_READING = (
    "The benchmark's usual price in each cell. ▴ and ▾ mark where that is above or below yours. It "
    "never met the faint cells, which show the start table's price."
)


def benchmark(why: Why) -> Section:
    axes, unmet = why.conclusion.axes, ~np.array(why.found.benchmark_met)
    ours = np.where(unmet, why.reference, why.conclusion.table)
    panels = [
        GridPanel(name, why.reference, market, before=ours, faint=unmet)
        for market, name in enumerate(axes.markets)
    ]
    blocks = (Prose(why.found.rule), Grids(axes, panels, note=_READING))
    return Section("What the benchmark did", blocks, sheet="Why")
