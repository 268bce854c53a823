"""The diagnostic report: how a table's prices differ from the benchmark's, region by region."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from .axes import Axes

type Counts = NDArray[np.int64]
"""Visits by [region, level]. A visit is one day of one episode with rooms left to sell."""

ENOUGH_VISITS = 12
"""A region gets advice only if both the table and the benchmark have this many visits."""
CLOSE = 0.15
"""A region is close if its mean level, and its excess at each price, are within this."""

LEGEND = (
    "Mismatch runs from 0 to 2: it adds up, over regions and prices, how far your share of "
    "selling days is from the benchmark's. 0 is usually out of reach, as the table is coarser "
    f'than the benchmark. "Too few visits" means that a side spent under {ENOUGH_VISITS} days '
    "in that region, so it gets no advice."
)


@dataclass(frozen=True, slots=True)
class Row:
    """One region of a report, for the table and for the benchmark.

    A `share` is the region's part of all that side's visits. A `mix` is the part of the region's
    visits at each level, and is all zeros if there were none.
    """

    visits: int
    benchmark_visits: int
    share: float
    benchmark_share: float
    mix: tuple[float, ...]
    benchmark_mix: tuple[float, ...]
    part: float
    """This region's part of the mismatch."""

    @property
    def too_few(self) -> bool:
        return min(self.visits, self.benchmark_visits) < ENOUGH_VISITS

    @property
    def excess(self) -> list[float]:
        """For each level, the table's mix less the benchmark's."""
        return [ours - theirs for ours, theirs in zip(self.mix, self.benchmark_mix, strict=True)]

    @property
    def gap(self) -> float | None:
        """The table's mean level less the benchmark's, or None with too few visits."""
        if self.too_few:
            return None
        return sum(level * excess for level, excess in enumerate(self.excess))

    @property
    def close(self) -> bool:
        return self.gap is not None and abs(self.gap) < CLOSE and max(self.excess) < CLOSE


@dataclass(frozen=True, eq=False)
class Report:
    """The visits of a table and of the benchmark, each from its own play of the training episodes.

    The rows are in the order of `Axes.regions`.
    """

    counts: Counts
    benchmark: Counts
    mismatch: float
    traffic: NDArray[np.int64] | None = None
    """The table's own visits to each cell, or None if the session does not show cell traffic."""

    @cached_property
    def excess(self) -> NDArray[np.float64]:
        """The table's share of all visits less the benchmark's, shaped [region, level]."""
        excess: NDArray[np.float64] = (
            self.counts / self.counts.sum() - self.benchmark / self.benchmark.sum()
        )
        excess.flags.writeable = False
        return excess

    @cached_property
    def rows(self) -> tuple[Row, ...]:
        total, benchmark_total = int(self.counts.sum()), int(self.benchmark.sum())
        parts = np.abs(self.excess).sum(axis=1).tolist()
        return tuple(
            Row(
                sum(ours),
                sum(theirs),
                sum(ours) / total,
                sum(theirs) / benchmark_total,
                _mix(ours),
                _mix(theirs),
                part,
            )
            for ours, theirs, part in zip(
                self.counts.tolist(), self.benchmark.tolist(), parts, strict=True
            )
        )

    @cached_property
    def worst_first(self) -> tuple[int, ...]:
        """The regions' numbers, from the largest part of the mismatch to the smallest."""
        return tuple(sorted(range(len(self.rows)), key=lambda region: -self.rows[region].part))


def _mix(counts: list[int]) -> tuple[float, ...]:
    total = sum(counts) or 1
    return tuple([count / total for count in counts])


def advice(row: Row, axes: Axes) -> str:
    """Say in a sentence how the table's prices in a region differ from the benchmark's."""
    if row.too_few:
        side = "the benchmark" if row.benchmark_visits < ENOUGH_VISITS else "your table"
        return f"Too few visits by {side} to give advice."
    excess = row.excess
    if row.close:
        return "Your prices here are close to the benchmark's."
    over = axes.price_labels[excess.index(max(excess))]
    under = excess.index(min(excess))
    habit = "mostly" if row.benchmark_mix[under] > 0.5 else "more often"
    return (
        f"You charge {over} too often here; "
        f"the benchmark {habit} charges {axes.price_labels[under]}."
    )
