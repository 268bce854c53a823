"""The label reference: what the benchmark does, on the table's own bands. No editor may see it."""

import numpy as np

from ..engine.model.axes import Table
from ..engine.sim.draws import Stream
from ..engine.sim.simulator import Simulator

EPISODES = 5000


def label_reference(simulator: Simulator, seed: int, start: Table) -> Table:
    """The benchmark's median level in each cell that it meets, and elsewhere the start table's."""
    chunks = simulator.chunks(range(EPISODES))
    guests = (simulator.guests(seed, Stream.TRAINING, chunk) for chunk in chunks)
    below = simulator.visits(simulator.benchmark, guests).cumsum(axis=3)
    visits = below[..., -1:]
    levels = np.where(visits[..., 0], (2 * below >= visits).argmax(axis=3), start)
    return simulator.axes.table(levels.astype(np.uint8).tobytes())
