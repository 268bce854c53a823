"""The diagnostic report: how a table's prices differ from the benchmark's, region by region."""

from dataclasses import dataclass
from functools import cached_property
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from .axes import Axes

Counts: TypeAlias = NDArray[np.int64]
"""Visits per [region, level]. A visit is one open day of one episode."""

ENOUGH_VISITS = 12
CLOSE = 0.15
"""A region is close within this many levels on average, and this share at any one price."""

LEGEND = (
    "Mismatch runs from 0 to 2: it adds up, over regions and prices, how far your share of "
    "selling days is from the benchmark's. 0 is usually out of reach, as the table is coarser "
    f'than the benchmark. "Too few visits" means that a side spent under {ENOUGH_VISITS} days '
    "in that region, so it gets no advice."
)


@dataclass(frozen=True, slots=True)
class Row:
    """One region of a report. Mixes are distributions over levels, all zero without visits."""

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
        return [ours - theirs for ours, theirs in zip(self.mix, self.benchmark_mix, strict=True)]

    @property
    def gap(self) -> float | None:
        """Your mean level minus the benchmark's, or None with too few visits."""
        if self.too_few:
            return None
        return sum(level * excess for level, excess in enumerate(self.excess))

    @property
    def close(self) -> bool:
        return self.gap is not None and abs(self.gap) < CLOSE and max(self.excess) < CLOSE


def mismatch(counts: Counts, benchmark: Counts) -> float:
    """L1 between the two as shares. Whole numbers keep it the same on every machine."""
    ours, theirs = int(np.add.reduce(counts, None)), int(np.add.reduce(benchmark, None))
    return int(np.add.reduce(np.abs(counts * theirs - benchmark * ours), None)) / (ours * theirs)


@dataclass(frozen=True, eq=False)
class Report:
    """Each side's counts in its own training rollouts. Rows follow `Axes.regions`."""

    counts: Counts
    benchmark: Counts
    mismatch: float
    traffic: NDArray[np.int64] | None = None
    """The table's own visits per cell, in a session started with cell traffic."""

    @cached_property
    def excess(self) -> NDArray[np.float64]:
        """Your share of all visits minus the benchmark's, per [region, level]."""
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
        """The regions' numbers, by their part of the mismatch."""
        return tuple(sorted(range(len(self.rows)), key=lambda region: -self.rows[region].part))


def _mix(counts: list[int]) -> tuple[float, ...]:
    total = sum(counts) or 1
    return tuple([count / total for count in counts])


def advice(row: Row, axes: Axes) -> str:
    """What is wrong in a region, in a sentence."""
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
