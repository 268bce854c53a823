"""Choose what to try next: the simplest tables that give the benchmark's report on the sketch."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from enum import StrEnum
from functools import cached_property
from random import Random

import numpy as np

from ...engine.arrays import Floats
from ...engine.model.axes import Table
from ..view import Candidate, View
from .anneal import distance
from .boxes import NO_ROWS, Found, Prices, Rows, Search
from .evidence import Memory, corrected_target, sketch_of
from .frontiers import family_on, fit_rule

HANDFUL = 12
"""The most changes to a start grid, unless the rules give another number."""
MOST_RECTANGLES = 24
MOVES = 9000
HEAT = 0.012
TRIES = 8
"""How many fresh searches are made before giving up. A start grid gets half as many."""
CLOSE_CALL = 0.012
"""A table whose loss is within this of the best one's is worth an evaluation."""
ALL_CELLS = 0.06
"""What it would cost in the loss to change every cell of a start grid."""
EVIDENT = 0.12
"""A rule that misses by less is tried before any time goes on a grid."""
CONVINCING = 0.04
"""A rule that misses by less than this ends the search. Smooth benchmarks are fitted this well."""
RULE_PRICE = 0.03
"""What a smooth rule costs in the loss, where a table pays for each rectangle."""
FREE = Prices(rectangle=0.003, inner_edge=0.003, overlap=0.0, inversion=0.004, island=0.006)
SPARING = Prices(rectangle=0.008, inner_edge=0.001, overlap=0.004, inversion=0.05, island=0.0)
"""The prices for a start grid, which a repair should change as little as it can."""


class Idea(StrEnum):
    RULE = "The reports fit a price that climbs steadily as the hotel fills."
    GRID = "These are the fewest changes that explain the reports."


class Plan:
    """Two explanations of the benchmark's report: a smooth rule, and a few rectangles."""

    def __init__(
        self, view: View, known: Sequence[Candidate], base: Table, memory: Memory, rng: Random
    ) -> None:
        """Fit the sketch and the rule. Any rectangles will be laid on the table `base`."""
        self._view, self._base, self._rng, self._rows = view, base, rng, memory.rows
        self._rules = rules = view.rules
        self.sketch = sketch = sketch_of(view, known, memory.numbers)
        self._mesh = mesh = sketch.mesh
        self._near = view.current if view.stepped else min(known, key=lambda c: c.report.mismatch)
        self._target = corrected_target(sketch, self._near)
        self._visits = sketch.visits()
        family = family_on(mesh, view.current.report.benchmark)
        last = [memory.shape] if memory.shape.size == family.size else []
        self._rule = fit_rule(sketch, family, self._target, [*last, np.zeros(family.size)])
        self._prices = SPARING if self._rules.from_grid else FREE
        if rules.from_grid and not rules.max_changes:
            self._rules = replace(rules, max_changes=rules.count(base) + HANDFUL)

    @property
    def memory(self) -> Memory:
        return Memory(self.sketch.numbers, self._rule.shape, self._rows)

    def miss(self, table: Table) -> float:
        """Give the distance that the sketch predicts between this table and the benchmark."""
        return distance(self.sketch.shares(table), self._target, self._view.axes.levels)

    def allows(self, table: Table) -> bool:
        """Say whether the table obeys the rules, and adds no inversion to a start grid."""
        rules = self._rules
        inverts = rules.new_inversions(table) & ~rules.new_inversions(self._base)
        return not (rules.from_grid and inverts.any()) and not rules.breach(table)

    @cached_property
    def traffic(self) -> Floats:
        """Each cell's share of visits, averaged between the nearest table and the rule."""
        return self._mesh.by_cell(self._visits + self._rule.visits) / 2

    def search(self, costs: Floats, weight: float = 1.0) -> Search:
        """Set up a search that looks most where the nearest table overuses a price."""
        overused = self._near.report.excess.clip(0)[self._view.axes.region_of, self._near.table]
        focus = self.traffic * (overused + 0.2 * overused.mean()) + 1e-12
        return Search(
            self.sketch, self._target, self._rules, self._base, self._prices, costs, focus, weight
        )

    def _best(self, search: Search, starts: Sequence[Rows], moves: int) -> Found:
        """Anneal from each start, polish the best, and drop rectangles until it is allowed."""
        most = min(self._rules.max_changes or MOST_RECTANGLES, MOST_RECTANGLES)
        tries = (search.improve(rows, most, moves, HEAT, self._rng) for rows in starts)
        found = min(tries, key=lambda found: found.loss)
        found = search.improve(found.rows, most, moves // 3, HEAT / 8, self._rng)
        while len(found.rows) and not self.allows(found.table):
            fewer = (search.at(np.delete(found.rows, n, 0)) for n in range(len(found.rows)))
            found = min(fewer, key=lambda found: found.loss)
        return found

    def _toward_rule(self) -> Table:
        """Give the table that is nearest to the smooth rule, within the limits on changes."""
        rule, mesh, rules = self._rule, self._mesh, self._rules
        if not rules.from_grid and not rules.max_changes:
            return rules.nearest(rule.table(mesh))
        levels = np.arange(mesh.axes.levels)
        apart = np.abs(levels - levels[:, None])
        mix = rule.mix(mesh, self._visits + rule.visits) / 2
        costs = mix @ (apart + 0.25 * apart**2) + self.untouched()
        rough = self._best(self.search(costs, weight=0), [NO_ROWS, self._rows], 3 * MOVES)
        return self._best(self.search(costs, weight=0.5), [rough.rows], MOVES // 3).table

    def untouched(self) -> Floats:
        """Give a small cost for each changed cell, so that no rectangle is larger than needed."""
        moved = np.arange(self._view.axes.levels) != self._base[..., None]
        return np.asarray(moved * (ALL_CELLS / self._base.size if self._rules.from_grid else 0.0))

    def tables(self) -> Iterator[tuple[Table, Idea]]:
        """Give tables to try, the likeliest first, each with the idea behind it."""
        rule, search = self._rule, self.search(self.untouched())
        evident = rule.miss < min(EVIDENT, 0.5 * self.miss(self._near.table))
        if evident:
            yield self._toward_rule(), Idea.RULE
        best = found = self._best(search, [self._rows], MOVES)
        self._rows = best.rows
        if rule.miss + RULE_PRICE < best.loss and not evident:
            yield self._toward_rule(), Idea.RULE
        rule_is_better = rule.miss + RULE_PRICE < best.loss and rule.miss < best.miss
        if rule_is_better and (rule.miss < CONVINCING or self._rules.from_grid):
            return
        for _ in range(TRIES // 2 if self._rules.from_grid else TRIES):
            beats_rule = not rule_is_better or found.miss < rule.miss
            if found.loss < best.loss + CLOSE_CALL and beats_rule:
                yield found.table, Idea.GRID
            found = self._best(search, [NO_ROWS], 2 * MOVES)
            best = min(best, found, key=lambda found: found.loss)
            self._rows = best.rows
