"""The search behind `earn`: the best table that is one change away from the current one."""

from collections.abc import Iterator

import numpy as np

from ...engine.arrays import Mask
from ...engine.model.axes import Table
from ...engine.model.change_rules import Rules
from ...engine.model.changes import few_edits, without
from ...engine.model.money import Earnings, Money
from .rectangles import Guesses, stride_of

MOST_CHANGES = 8
"""Without `--max-changes`, the search stops at this many, besides those that price limits force."""
CAUTION = 0.1
CAUTION_PER_CENT = 0.35
"""A table is judged by its gain less a share of its range's half-width. That share is `CAUTION`,
plus this much for each per cent of revenue in the half-width, so large gambles must earn more."""
LEAST_GAIN = 0.0002
"""A further change must earn this share of the hotel's revenue to be worth a manager's time."""
LEAST_SURE = 0.3
"""Each change must add at least this share of the half-width of its own range."""
NEW_TRIES = 2
"""How many new rectangles of each shift and class of size are backtested at each step."""
RESHAPING_TRIES = 3
"""How many other shapes are backtested for each change that is already made."""


class Search:
    def __init__(self, rules: Rules, earnings: Earnings) -> None:
        self._rules, self._earnings = rules, earnings
        self._most = rules.max_changes or MOST_CHANGES + rules.count(rules.base)
        self._sold = earnings.room_nights()
        self._least = LEAST_GAIN * earnings.revenue

    def next_table(
        self, table: Table, barred: Mask | None = None, *, reshape: bool = False
    ) -> Table | None:
        """`table` with one more change, or None if no change is worth making.

        `barred` is [2, *table], and marks the cells that may not go down, and those that may not
        go up. With `reshape`, a change that is already made may be moved or resized instead.
        """
        gain, count = self._earnings.gain, self._rules.count(table)
        now, losing = gain(table), len(self._without_each_loser(table))
        tables = list(self._tables_to_try(table, barred, reshape))
        merits = map(self._merit, self._earnings.gains(tables))
        for merit, tried in sorted(zip(merits, tables, strict=True), key=lambda pair: -pair[0]):
            better_by = merit - self._merit(now)
            if better_by < self._least / 2:
                break
            new_count = self._rules.count(tried)
            if (
                gain(tried).value > now.value
                and new_count <= max(self._most, count)
                and better_by >= self._least * (new_count - count)
                and self._is_allowed(tried, table)
                and len(self._without_each_loser(tried)) <= losing
            ):
                return tried
        return None

    def _merit(self, gain: Money) -> float:
        doubt = gain.value - gain.low
        per_cent = 100 * doubt / max(self._earnings.revenue, 1)
        return gain.value - doubt * (CAUTION + CAUTION_PER_CENT * per_cent)

    def without_a_loser(self, table: Table) -> Iterator[Table]:
        """The tables that drop one change which loses money given the others, the best first."""
        now, gain = self._earnings.gain(table).value, self._earnings.gain
        for tried in sorted(self._without_each_loser(table), key=lambda each: -gain(each).value):
            if gain(tried).value > now and self._is_allowed(tried, table):
                yield tried

    def _without_each_change(self, table: Table) -> list[Table]:
        rules = self._rules
        edits = few_edits(rules.start, table, rules.axes)[: 3 * MOST_CHANGES]
        others = (without(edit, rules.base, table, rules.axes) for edit in edits)
        return [other for other in others if (other != table).any()]

    def _without_each_loser(self, table: Table) -> list[Table]:
        """A change counts as a loser if what it adds is tiny, or is tiny beside its own range."""
        others = self._without_each_change(table)
        adds = (self._earnings.gain_over(table, other) for other in others)
        return [
            other
            for other, own in zip(others, adds, strict=True)
            if own.value < max(self._least / 4, LEAST_SURE * (own.value - own.low))
        ]

    def _is_allowed(self, tried: Table, table: Table) -> bool:
        """It breaks no rule, and no price in it newly falls as the hotel fills."""
        inversions = self._rules.new_inversions
        return not (inversions(tried) & ~inversions(table)).any() and not self._rules.breach(tried)

    def _tables_to_try(self, table: Table, barred: Mask | None, reshape: bool) -> Iterator[Table]:
        rules = self._rules
        gains = self._earnings.step_gains(table, stride_of(rules.axes.prices, rules.start)[0])
        guesses = Guesses(table, gains, self._sold, rules, barred)
        unchanged = table == rules.base
        if rules.count(table) < self._most:
            yield from guesses.best_tables(table, unchanged, NEW_TRIES)
            if reshape and not unchanged.all():
                yield from guesses.best_tables(table, np.ones_like(unchanged), 1)
        for other in self._without_each_change(table) if reshape else ():
            yield from guesses.best_tables(other, other == rules.base, 2, RESHAPING_TRIES)
