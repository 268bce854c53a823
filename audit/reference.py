"""The label reference: the benchmark's usual price in each cell of the table.

It shows about how near to the benchmark a table with these bands can come. No editor may see it.
"""

import numpy as np

from ..engine.model.axes import Table
from ..engine.sim.draws import Stream
from ..engine.sim.simulator import Simulator

EPISODES = 5000


def label_reference(simulator: Simulator, seed: int, start: Table) -> Table:
    """Return a table of the benchmark's median level in each cell, over its days in that cell.

    A cell that the benchmark never visits on these training episodes keeps the level of `start`.
    """
    guests = simulator.guests_in_chunks(seed, Stream.TRAINING, range(EPISODES))
    at_or_below = simulator.visits(simulator.benchmark, guests).cumsum(axis=3)
    visits = at_or_below[..., -1:]
    levels = np.where(visits[..., 0], (2 * at_or_below >= visits).argmax(axis=3), start)
    return simulator.axes.table(levels.astype(np.uint8).tobytes())
