"""The rate grid that past prices imply, and a ladder for it."""

import math

import numpy as np
from numpy.typing import NDArray

from ..arrays import Floats, Ints
from ..model.axes import Axes
from .nights import Books

TRUSTED = 15
"""When a cell has sold this many rooms, its own mean price counts as much as the smooth one."""
LADDER_STEP = 1.08
MOST_PRICES = 14


def occupancy_bands(books: Books, axes: Axes) -> Ints:
    """Return the band of each [night, day] as that day began. Overbooking is in the top band."""
    return axes.occupancy_band.take(books.held[:, :-1].astype(np.int64), mode="clip")


def implied_prices(books: Books, axes: Axes) -> Floats:
    """Return one season's mean price paid in each [time band, occupancy band].

    A cell that sold little is drawn toward a smooth price: the season's mean, times a factor for
    its time band, times a factor for its occupancy band.
    """
    times, bands, _ = axes.shape
    cells = (axes.time_band * bands + occupancy_bands(books, axes)).ravel()
    rooms, paid = (
        np.bincount(cells, each.ravel(), times * bands).reshape(times, bands)
        for each in (books.stayed, books.paid)
    )
    mean = (
        paid.sum() / rooms.sum()
        if rooms.any()
        else books.revenue.sum() / books.totals[:, 2, 0].sum()
    )
    by_time, by_band = np.ones(times), np.ones(bands)
    for _ in range(20):  # a product of a factor for each row and each column
        by_time = _factors(paid.sum(axis=1) / mean, rooms @ by_band)
        by_band = _factors(paid.sum(axis=0) / mean, by_time @ rooms)
    smooth = mean * np.outer(by_time, by_band)
    return np.asarray((paid + TRUSTED * smooth) / (rooms + TRUSTED))


def _factors(paid: Floats, expected: Floats) -> Floats:
    """Solve `paid = factor × expected`, pulling a band that sold little toward its neighbours."""
    ties = np.diff(np.eye(paid.size), axis=0)
    system = np.diag(expected + 1e-6) + TRUSTED * ties.T @ ties
    return np.asarray(np.linalg.solve(system, paid + 1e-6))


def ladder_for(prices: Floats) -> tuple[float, ...]:
    """Choose round prices in even ratios, with room below and above those that were charged."""
    low, high = 0.8 * float(prices.min()), 1.25 * float(prices.max())
    count = min(math.ceil(math.log(high / low, LADDER_STEP)) + 1, MOST_PRICES)
    decimals = 1 - math.floor(math.log10(low / 2))
    return tuple(
        sorted({round(price, decimals) for price in np.geomspace(low, high, count).tolist()})
    )


def nearest_levels(prices: Floats, ladder: tuple[float, ...]) -> NDArray[np.uint8]:
    return np.asarray(np.abs(prices[..., None] - ladder).argmin(axis=-1), np.uint8)
