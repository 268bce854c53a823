"""Sum up real nights and simulated ones in the same way, so that they can be compared."""

from collections.abc import Sequence

import numpy as np
from msgspec import Struct

from ..arrays import Floats
from ..model.axes import Axes
from .demand import Played
from .nights import Books

CHECKED_DAYS = (60, 30, 14, 7, 0)
"""The books are compared at the end of each of these days before arrival."""
BAND = (0.1, 0.9)


class Figures(Struct, frozen=True):
    occupancy: float
    adr: float
    revpar: float


class Curve(Struct, frozen=True):
    """Occupancy on the books, from before the first selling day to the end of the last."""

    mean: list[float]
    low: list[float]
    high: list[float]
    """Four nights in five lie between `low` and `high`."""


def _figures(sold: float, revenue: float, rooms: int) -> Figures:
    return Figures(sold / rooms, revenue / sold if sold else 0.0, revenue / rooms)


def real_figures(books: Books, rooms: int) -> Figures:
    return _figures(float(books.held[:, -1].mean()), float(books.revenue.mean()), rooms)


def simulated_figures(played: Played, rooms: int) -> Figures:
    return _figures(played.sold, played.revenue, rooms)


def mixed(figures: Sequence[Figures], nights: Sequence[float]) -> Figures:
    sold, revenue = np.average([(f.occupancy, f.revpar) for f in figures], 0, nights).tolist()
    return _figures(sold, revenue, 1)


def chances_of(books: Books) -> Floats:
    """Return the share of real nights with each [day, rooms sold], as `Played.books` does."""
    held = books.held.astype(np.int64).clip(0)
    return np.stack([np.bincount(day, minlength=held.max() + 1) for day in held.T]) / len(held)


def curve_of(chances: Floats, rooms: int) -> Curve:
    below = chances.cumsum(axis=1)
    mean = chances @ np.arange(chances.shape[1])
    ends = ((below < share).sum(axis=1) for share in BAND)
    return Curve(*((values / rooms).round(4).tolist() for values in (mean, *ends)))


def distance(one: Floats, other: Floats, axes: Axes) -> float:
    """Return the mean Wasserstein distance over the checked days, in points of occupancy."""
    days = sorted(
        {
            axes.furthest + 1 - max(day, axes.last_day)
            for day in CHECKED_DAYS
            if day <= axes.furthest
        }
    )
    width = max(one.shape[1], other.shape[1])
    ours, theirs = (
        np.pad(c[days], ((0, 0), (0, width - c.shape[1]))).cumsum(axis=1) for c in (one, other)
    )
    return float(np.abs(ours - theirs).sum(axis=1).mean() / axes.rooms * 100)
