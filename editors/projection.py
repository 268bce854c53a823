"""The paper's baseline, which sets each region to the benchmark's mean level there."""

from random import Random

import numpy as np

from ..engine.model.axes import Axes, Table
from ..engine.model.patch import Patch, edits_between, merge_edits
from ..engine.model.report import ENOUGH_VISITS, Counts
from .base import Editor
from .view import Candidate, Step, View


def project(table: Table, benchmark: Counts, axes: Axes) -> Table:
    """Set each region that the benchmark visited enough to its mean level, rounded half up."""
    visits = benchmark.sum(axis=1)
    means = (2 * (benchmark @ np.arange(axes.levels)) + visits) // np.maximum(2 * visits, 1)
    levels = np.where((visits >= ENOUGH_VISITS)[axes.region_of], means[axes.region_of], table)
    return axes.table(levels.astype(np.uint8).tobytes())


class Projection(Editor):
    """Proposes the projection once. Proposing it again could only repeat the same table."""

    budget = 1

    def follow(self, candidate: Candidate) -> None:
        self._has_proposed = False

    def tell(self, step: Step) -> None:
        self._has_proposed = True

    def ask(self, view: View, rng: Random) -> Patch | None:
        if self._has_proposed:
            return None
        table = view.current.table
        projection = project(table, view.current.report.benchmark, view.axes)
        edits = edits_between(table, view.rules.nearest(projection))
        if not edits:
            return None
        return Patch(merge_edits(edits, view.axes), "Each region gets the benchmark's mean price.")
