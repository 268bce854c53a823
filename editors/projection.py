"""The cheap baseline: copy each region's mean level into the table."""

from random import Random

import numpy as np

from ..engine.model.axes import Axes, Table
from ..engine.model.patch import Patch, edits_between, merge_edits
from ..engine.model.report import ENOUGH_VISITS, Counts
from .base import Editor
from .view import View


def project(table: Table, benchmark: Counts, axes: Axes) -> Table:
    """The benchmark's mean level, rounded half up, in each region that it visited enough."""
    visits = benchmark.sum(axis=1)
    means = (2 * (benchmark @ np.arange(axes.levels)) + visits) // np.maximum(2 * visits, 1)
    levels = np.where((visits >= ENOUGH_VISITS)[axes.region_of], means[axes.region_of], table)
    return axes.table(levels.astype(np.uint8).tobytes())


class Projection(Editor):
    budget = 1

    def ask(self, view: View, rng: Random) -> Patch | None:
        table = view.current.table
        projection = project(table, view.current.report.benchmark, view.axes)
        edits = edits_between(table, view.rules.nearest(projection))
        if not edits:
            return None
        return Patch(merge_edits(edits, view.axes), "Each region gets the benchmark's mean price.")
