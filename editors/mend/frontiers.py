"""Search for a benchmark that is a smooth rule, which need not follow the table's bands."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...engine.arrays import Floats
from ...engine.model.axes import Table
from ...engine.model.report import Counts
from ..surface.family import Family
from .anneal import distance
from .descent import descend
from .sketch import Mesh, Sketch

NOISE = 0.003


class Rule(NamedTuple):
    shape: Floats
    miss: float
    """How far its report is from the benchmark's."""
    levels: NDArray[np.uint8]
    """The level that it charges, by [step, block, market]. `visits` has the same shape."""
    visits: Floats

    def mix(self, mesh: Mesh, visits: Floats) -> Floats:
        """Sum the visits by cell, and by the level that the rule charges on each visit."""
        return mesh.by_cell(visits[..., None] * np.eye(mesh.axes.levels)[self.levels])

    def table(self, mesh: Mesh) -> Table:
        """Give a table of the rule's median level in each cell, with no inversion."""
        below = self.mix(mesh, self.visits + 1e-12).cumsum(axis=3)
        medians = (2 * below >= below[..., -1:]).argmax(axis=3)
        return mesh.axes.table(np.maximum.accumulate(medians, axis=1).astype(np.uint8).tobytes())


def family_on(mesh: Mesh, benchmark: Counts) -> Family:
    return Family(mesh.axes, benchmark, (mesh.time_edges, tuple(range(mesh.blocks + 1))))


def fit_rule(sketch: Sketch, family: Family, target: Floats, guesses: Sequence[Floats]) -> Rule:
    """Find the rule whose report, on the sketch, comes nearest to `target`."""
    levels = sketch.mesh.axes.levels

    def misses(shapes: Floats) -> Floats:
        shares = np.array([sketch.shares_by_state(rule) for rule in family.tables(shapes)])
        excess = (shares - target).reshape(len(shapes), -1, levels)
        both = np.hstack((excess.cumsum(axis=2), excess)) / NOISE
        return np.reshape(both, (len(shapes), -1))

    rough = min((descend(misses, guess, 0.25, 14) for guess in guesses), key=lambda fit: fit[1])
    shape, _ = descend(misses, rough[0], 0.08, 6)
    (rule,) = family.tables(shape[None])
    miss = distance(sketch.shares_by_state(rule), target, levels)
    return Rule(shape, miss, rule, sketch.visits())
