"""Gather what `mend` knows: a few reports, where its searches last ended, and the sketch."""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np

from ...engine.arrays import Floats
from ...engine.model.axes import Axes, Table
from ..view import Candidate, View
from .anneal import SHIFT
from .boxes import NO_ROWS, Rows
from .sketch import Mesh, Sketch, learn, shares_of, size_of

RECENT = 40
"""The editor reads this many of the history's last steps, besides all of its own."""
LEARNT_FROM = 3
"""The sketch is fitted to this many of the best tables, and as many of the latest."""


class Memory(NamedTuple):
    """Where the three searches last ended: for the sketch, for a rule, and for rectangles.

    It is saved with each proposal, as its memo, so that a resumed run goes on exactly.
    """

    numbers: Floats = np.zeros(0)
    shape: Floats = np.zeros(0)
    rows: Rows = NO_ROWS

    def memo(self) -> tuple[float, ...]:
        sizes = (self.numbers.size, self.shape.size)
        return tuple(np.concatenate((sizes, self.numbers, self.shape, self.rows.ravel())).tolist())

    @classmethod
    def of(cls, memo: Sequence[float], axes: Axes) -> Self:
        """Read a memo. One that does not fit the table is ignored, as kernels check no bounds."""
        numbers = np.clip(memo, -1e6, 1e6)
        sketch, rule, *rest = np.split(
            numbers[2:], numbers[:2].astype(np.int64).cumsum().tolist() or 2
        )
        if not rest or rest[0].size % (SHIFT + 1):
            return cls()
        rows = rest[0].reshape(-1, SHIFT + 1).astype(np.int64)
        inside = (rows[:, :SHIFT] >= 0) & (rows[:, :SHIFT] < np.repeat(axes.shape, 2))
        return cls(sketch, rule, rows) if inside.all() else cls()


def known_to(view: View, own: Sequence[Candidate] = ()) -> list[Candidate]:
    """List the candidates whose reports are known, oldest first and each table once."""
    steps = view.history[-RECENT:]
    found = [*own, view.current, *(c for step in steps for c in (step.parent, step.candidate) if c)]
    return list({c.table.tobytes(): c for c in sorted(found, key=lambda c: c.id)}.values())


def sketch_of(view: View, known: Sequence[Candidate], numbers: Floats) -> Sketch:
    """Fit the sketch, which is a rough model of how fast the hotel's rooms sell at each price.

    Each of the `known` candidates is an evaluated table, with a report of the prices that it posted
    in each region. The fit looks for a hotel that would give those reports, and starts from the
    `numbers` of the last fit.

    While few reports are known, it tries both a hotel that starts empty and one that starts with
    rooms on the books.
    """
    ranked = sorted(known, key=lambda candidate: candidate.report.mismatch)
    chosen = (*ranked[:LEARNT_FROM], *known[-LEARNT_FROM:], known[0])
    seen = list({candidate.id: candidate for candidate in chosen}.values())
    guesses = {n: np.zeros(n) for n in (size_of(view.axes, empty=e) for e in (True, False))}
    if numbers.size in guesses:
        guesses = (guesses if len(known) < 4 else {}) | {numbers.size: numbers}
    return learn(Mesh(view.axes, view.current.report.benchmark), seen, list(guesses.values()))


def corrected_target(sketch: Sketch, near: Candidate) -> Floats:
    """Give the shares that the sketch must show for a table to match the benchmark.

    They are the benchmark's shares, less the error that the sketch makes at the table `near`.
    """
    return np.asarray(sketch.mesh.target - (shares_of(near) - sketch.shares(near.table)))


def estimates(view: View, tables: Sequence[Table]) -> list[float]:
    """Estimate the mismatch of tables near the current one, without spending an evaluation."""
    sketch = sketch_of(view, known_to(view), np.zeros(0))
    target = corrected_target(sketch, view.current)
    return [min(float(np.abs(sketch.shares(table) - target).sum()), 2.0) for table in tables]
