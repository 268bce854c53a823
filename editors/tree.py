"""Beam search on mismatch, over rectangles that the report suggests."""

from functools import partial
from random import Random

from .base import Editor, Proposal
from .rectangles import Suggestions, within_rules
from .view import Candidate, Step, View

WIDTH = 5
CHILDREN = 10


class Tree(Editor):
    budget = 500

    def __init__(self) -> None:
        self._suggestions: Suggestions | None = None

    def follow(self, candidate: Candidate) -> None:
        self._beam = [candidate]
        self._children: list[Candidate] = []
        self._told = 0

    def ask(self, view: View, rng: Random) -> Proposal | None:
        if view.current.report.mismatch == 0:
            return None
        parent = self._beam[self._told // CHILDREN]
        if not self._suggestions or self._suggestions.parent is not parent:
            self._suggestions = Suggestions(parent, view.axes)
        return Proposal(
            within_rules(partial(self._suggestions.draw, rng), parent, view.rules), parent.id
        )

    def tell(self, step: Step) -> None:
        self._told += 1
        if step.candidate and not step.candidate.rejected:
            self._children.append(step.candidate)
        if self._told == CHILDREN * len(self._beam):
            # Tables that differ only where no episode goes would fill the beam with twins.
            distinct = {c.report.mismatch: c for c in reversed(self._beam + self._children)}
            self._beam = [distinct[score] for score in sorted(distinct)[:WIDTH]]
            self._children, self._told = [], 0
