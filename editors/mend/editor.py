"""The `mend` editor, which searches on a model of the hotel and spends evaluations on checking.

It learns the model from the reports (`sketch.py`), and asks `plan.py` for the simplest tables that
would give the benchmark's report on it.
"""

from random import Random

from ...engine.model.axes import Table
from ...engine.model.changes import few_edits
from ...engine.model.patch import MOST_LISTED, Patch, patch_between
from ..base import Editor, Proposal
from ..view import Candidate, Step, View
lazy from .boxes import NO_ROWS
lazy from .evidence import Memory, known_to
lazy from .plan import Idea, Plan
lazy from .single import one_change

SAME = 0.004
"""A smooth rule's table is not new if it differs from a known one on fewer of the visits."""


class Mend(Editor):
    budget = 20

    def __init__(self) -> None:
        self._memo: tuple[float, ...] = ()
        self._own: list[Candidate] = []
        self._moved = False

    def follow(self, candidate: Candidate) -> None:
        self._base, self._moved = candidate, True
        self._own.append(candidate)

    def tell(self, step: Step) -> None:
        self._memo, self._moved = step.memo, False
        self._own += [step.candidate] if step.candidate else []

    def ask(self, view: View, rng: Random) -> Proposal | None:
        """Propose the first of the plan's tables that is new and not hopeless, if there is one."""
        if view.current.report.mismatch == 0:
            return None
        known, memory = known_to(view, self._own), Memory.of(self._memo, view.axes)
        memory = memory._replace(rows=NO_ROWS) if self._moved else memory
        plan = Plan(view, known, self._base.table, memory, rng)
        same = SAME * (4 if view.rules.from_grid else 1)  # rectangles differ more by chance
        hopeless = 1.3 * plan.miss(view.current.table) + 0.03
        for table, idea in plan.tables():
            if view.stepped:
                if patch := one_change(plan, table, view, rng):
                    return Proposal(patch, memo=plan.memory.memo(), probe=True)
                continue
            novelty = min(plan.traffic[table != candidate.table].sum() for candidate in known)
            if novelty > (same if idea is Idea.RULE else 0) and plan.miss(table) < hopeless:
                return Proposal(self._patch(table, idea, view), self._base.id, plan.memory.memo())
        return None

    def _patch(self, table: Table, idea: str, view: View) -> Patch:
        edits = few_edits(self._base.table, table, view.axes)
        if len(edits) > MOST_LISTED:
            return patch_between(self._base.table, table, str(idea))
        return Patch(tuple(edits), str(idea))
