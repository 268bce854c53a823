"""The `surface` editor: each table that the fit wants to try becomes a patch."""

from collections.abc import Iterator
from random import Random

import numpy as np

from ...engine.model.axes import Table
from ...engine.model.change_rules import Rules
from ...engine.model.patch import CellShifts, Patch, patch_between
from ...engine.model.report import Counts
from ..base import Editor, Proposal
from ..view import Candidate, Step, View
from .family import Family
from .fit import Fit

FITS = 3
ROUNDS = 70
"""By then a fit has settled. More would only chase the training episodes' luck."""


class Surface(Editor):
    budget = 2500

    def __init__(self) -> None:
        self._counts: dict[bytes, Counts] = {}
        self._search: Iterator[tuple[Table, str]] | None = None
        self._next: tuple[Table, str] | None = None

    def follow(self, candidate: Candidate) -> None:
        self._counts[candidate.table.tobytes()] = candidate.report.counts

    def tell(self, step: Step) -> None:
        if step.candidate:
            self.follow(step.candidate)

    def ask(self, view: View, rng: Random) -> Proposal | None:
        """Propose the search's first table without a report, so a resumed run retraces it."""
        if self._search is None:
            self._search = self._tables(view.rules, view.current.report.benchmark)
            self._next = next(self._search)
        while self._next and self._next[0].tobytes() in self._counts:
            self._next = next(self._search, None)
        if not self._next or view.current.report.mismatch == 0:
            return None
        table, rationale = self._next
        if view.stepped:
            reason = "A smooth table that fits the reports better."
            return Proposal(patch_between(view.current.table, table, reason), probe=True)
        # Its patches have dozens of edits, which are quicker to check, apply and save when packed.
        return Proposal(Patch(CellShifts.between(view.current.table, table), rationale), probe=True)

    def _tables(self, rules: Rules, benchmark: Counts) -> Iterator[tuple[Table, str]]:
        family, target = Family(rules.axes, benchmark), benchmark / benchmark.sum()
        for seed in range(FITS):
            fit = Fit(family.size, seed)
            for _ in range(ROUNDS):
                shapes = fit.batch()
                tables = [rules.nearest(table) for table in family.tables(shapes)]
                yield tables[0], "The best guess so far at a smooth table."
                yield from ((table, "A probe near the best guess.") for table in tables[1:])
                counts = np.array([self._counts[table.tobytes()] for table in tables])
                fit.update(shapes, counts / counts.sum(axis=(1, 2), keepdims=True) - target)
