"""The audit's metrics. Each is defined here and nowhere else, with its name, kind and formula.

A metric has one of three kinds of formula:

- `per_episode` gives a value for each episode. The metric is their mean, with Student's interval.
- `from_totals` works on totals over all episodes. The metric has a bootstrap interval.
- `of_metric` reads another metric for the benchmark, or as a difference from the benchmark.

To add a metric, add an entry to METRICS. Reports, comparisons and exports then show it.
"""

import math
from collections.abc import Callable
from enum import Enum, auto
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..engine.arrays import Floats


class Episodes(NamedTuple):
    """What some policies did in some episodes. Policy 0 is the benchmark."""

    rooms: int
    revenue: Floats
    """The revenue by [episode, policy]."""
    sold: NDArray[np.integer]
    """The rooms sold in the end, by [episode, policy]."""
    days_at: NDArray[np.int64]
    """The selling days at each price, by [episode, policy, level]."""


class Totals(NamedTuple):
    """What one policy did over all episodes, in each resample of the bootstrap."""

    sums: dict[str, Floats]
    """The sum of each per-episode metric, by [resample]."""
    visits: Floats
    """The policy's selling days in its own episodes, by [resample, region, level]."""
    benchmark_visits: Floats
    answers: Floats
    """The levels that the policy would have charged on the benchmark's days, shaped as `visits`."""
    levels_apart: Floats
    """The sum of how far those levels are from the benchmark's, by [resample]."""


class Kind(Enum):
    MONEY = auto()
    SHARE = auto()
    DISTANCE = auto()
    """An L1 distance between two mixes of prices, from 0 to 2."""
    LEVELS = auto()
    """A number of steps on the ladder of prices."""


class Metric(NamedTuple):
    title: str
    meaning: str
    kind: Kind = Kind.DISTANCE
    per_episode: Callable[[Episodes], Floats] | None = None
    from_totals: Callable[[Totals], Floats] | None = None
    of_metric: tuple[str, Literal["for the benchmark", "minus the benchmark's"]] | None = None

    @property
    def money(self) -> bool:
        return self.kind is Kind.MONEY

    @property
    def signed(self) -> bool:
        """Whether the metric is a difference, and so can be negative."""
        return self.of_metric is not None and self.of_metric[1] == "minus the benchmark's"

    def bounds(self, levels: int) -> tuple[float, float]:
        """Give the lowest and highest value that it can have, on a ladder of this many prices."""
        tops = {Kind.MONEY: math.inf, Kind.SHARE: 1, Kind.DISTANCE: 2, Kind.LEVELS: levels - 1}
        return -tops[self.kind] if self.signed else 0, tops[self.kind]


def _l1(ours: Floats, theirs: Floats) -> Floats:
    """Scale two arrays of counts by [resample, …] to shares, and sum their absolute differences."""
    a, b = (counts.reshape(len(counts), -1) for counts in (ours, theirs))
    return np.asarray(np.abs(a / a.sum(axis=1)[:, None] - b / b.sum(axis=1)[:, None]).sum(axis=1))


def _composition(episodes: Episodes) -> Floats:
    """Give the L1 distance from the benchmark's mix of prices, within each episode.

    The shares are cross-multiplied to whole numbers, so that every machine gets the same result.
    """
    days_at = episodes.days_at
    days = np.einsum("epl->ep", days_at)
    apart = np.abs(days_at * days[:, :1, None] - days_at[:, :1] * days[:, :, None])
    return np.asarray(np.einsum("epl->ep", apart) / np.maximum(days * days[:, :1], 1))


def _adr(totals: Totals) -> Floats:
    """Give the revenue for each room sold, which is NaN if none was."""
    revenue, sold = totals.sums["revpar"], totals.sums["occupancy"]
    return revenue / np.where(sold > 0, sold, np.nan)


METRICS = {
    "revpar": Metric(
        "RevPAR",
        "revenue per room",
        Kind.MONEY,
        per_episode=lambda episodes: episodes.revenue / episodes.rooms,
    ),
    "benchmark_revpar": Metric(
        "Benchmark RevPAR",
        "the same, for the benchmark",
        Kind.MONEY,
        of_metric=("revpar", "for the benchmark"),
    ),
    "gap": Metric(
        "RevPAR gap",
        "RevPAR minus the benchmark's, on the same guests",
        Kind.MONEY,
        of_metric=("revpar", "minus the benchmark's"),
    ),
    "occupancy": Metric(
        "Occupancy",
        "share of rooms sold",
        Kind.SHARE,
        per_episode=lambda episodes: episodes.sold / episodes.rooms,
    ),
    "adr": Metric("ADR", "revenue per room sold", Kind.MONEY, from_totals=_adr),
    "mismatch": Metric(
        "Mismatch",
        "distance between price mixes, region by region",
        from_totals=lambda totals: _l1(totals.visits, totals.benchmark_visits),
    ),
    "pooled": Metric(
        "Pooled",
        "distance between the overall price mixes",
        from_totals=lambda totals: _l1(totals.visits.sum(1), totals.benchmark_visits.sum(1)),
    ),
    "composition": Metric(
        "Composition",
        "distance between price mixes, episode by episode",
        per_episode=_composition,
    ),
    "reference_d1": Metric(
        "Reference D1",
        "mismatch at the benchmark's own states",
        from_totals=lambda totals: _l1(totals.answers, totals.benchmark_visits),
    ),
    "action_gap": Metric(
        "Action gap",
        "mean levels apart at the benchmark's own states",
        Kind.LEVELS,
        from_totals=lambda totals: totals.levels_apart / totals.benchmark_visits.sum((1, 2)),
    ),
}

DISTANCES = tuple(key for key, m in METRICS.items() if m.kind in (Kind.DISTANCE, Kind.LEVELS))
"""The metrics that say how far a table's prices are from the benchmark's. Lower is closer."""

PER_EPISODE = {key: m.per_episode for key, m in METRICS.items() if m.per_episode}
"""The formulas of the metrics that have a value in each episode."""
