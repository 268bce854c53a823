"""The sketch: a rough hotel, learnt from the reports of tables already evaluated.

It assumes only that rooms sell at some rate, which is smooth in price and time. Long horizons go in
steps of several days, and large hotels in blocks of several rooms.
"""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from ...engine.arrays import Floats
from ...engine.jit import Array
from ...engine.model.axes import Axes, Table
from ...engine.model.report import Counts
from ..view import Candidate
from .descent import descend
from .forward import fill_sales, spread

STEPS = 30
BLOCKS = 100
MOST_SALES = 24
NOISE = 0.004
"""Of the root of a share of visits."""
SHARED, EACH = 9, 7
"""How many numbers the whole hotel has, and each market."""
EMPTY_SHARED, EMPTY_EACH = 8, 4
"""The same for a hotel that starts empty and has no cancellations."""


class Mesh:
    """The steps and blocks, and which bands they are in."""

    def __init__(self, axes: Axes, benchmark: Counts) -> None:
        self.axes, markets = axes, len(axes.markets)
        edges = [0]
        for first, end in pairwise(axes.time_edges):
            parts = min(max(round((end - first) * STEPS / axes.days), 1), end - first)
            edges += [first + (end - first) * (part + 1) // parts for part in range(parts)]
        self.time_edges, self.days = tuple(edges), np.diff(edges).astype(np.float64)
        self.blocks = min(axes.rooms, max(BLOCKS, min(axes.occupancy_bands, 2 * BLOCKS)))
        middles = (np.arange(self.blocks) + 0.49) * axes.rooms / self.blocks
        self.rows = axes.time_band[edges[:-1]]
        self.columns = axes.occupancy_band[middles.astype(np.int64)]
        self.bins = self.expand(axes.region_of).transpose(0, 2, 1).copy() * axes.levels
        self.target = (benchmark / benchmark.sum()).ravel()
        self.time = ((np.array(edges[1:]) + edges[:-1]) / axes.days - 1)[:, None, None]
        groups = benchmark.reshape(-1, axes.region_shape[2], axes.levels).sum(axis=0) + 1e-9
        usual = groups @ np.log(axes.prices) / groups.sum(axis=1)
        group = np.arange(markets) * len(groups) // markets
        self.dearness = np.log(axes.prices) - usual[group, None]
        self.market_shares = groups.sum(axis=1)[group] / np.bincount(group)[group] + 1

    def expand(self, by_cell: Array) -> Array:
        return by_cell[self.rows][:, self.columns]

    def by_cell(self, by_state: Floats) -> Floats:
        """Sums over [step, block], which are the first two axes."""
        sums = np.zeros((*self.axes.shape[:2], *by_state.shape[2:]))
        np.add.at(sums, (self.rows[:, None], self.columns), by_state)
        return sums


class Sketch:
    """Its numbers are in units of their priors: all zeros is a plausible hotel."""

    def __init__(self, mesh: Mesh, numbers: Floats) -> None:
        self.mesh, self.numbers = mesh, numbers
        axes, time, dear = mesh.axes, mesh.time, mesh.dearness
        markets = len(axes.markets)
        self.empty = numbers.size == size_of(axes, empty=True)
        count = EMPTY_SHARED if self.empty else SHARED
        z, each = numbers[:count].clip(-8, 8), numbers[count:].reshape(-1, markets).clip(-8, 8)
        pace, slope, trend = each[1:4, :, None]
        log_rate = (
            0.8 * z[0] + 0.4 * pace
            + (-4 + 2.5 * z[1] + slope) * dear + 4 * z[2] * dear**2
            + (0.5 * z[3] + 0.2 * trend) * time + 0.3 * z[4] * time**2 + z[5] * dear * time
        )  # fmt: skip
        usual = 0.7 * mesh.blocks / axes.days * mesh.days[:, None, None]
        means = usual * np.exp(log_rate.clip(-9, 5))
        lumpiness = np.exp(0.7 * z[6]) * (1 if self.empty else 3)
        dispersion = max(lumpiness * mesh.blocks / axes.rooms, 0.2)
        sales = np.empty((*means.shape, MOST_SALES))
        widths = np.empty(means.shape, np.int64)
        fill_sales(means.ravel(), dispersion, sales.reshape(-1, MOST_SALES), widths.reshape(-1))
        drift = (0.5 + 0.5 * z[7]) * mesh.days / axes.days
        survival = np.ones(mesh.days.size)
        self.books = np.zeros((mesh.days.size + 1, markets, mesh.blocks + MOST_SALES))
        self.books[0, :, 0] = 1
        if not self.empty:
            drift[:] = 0  # its markets are seasons
            hazard = 0.4 * np.exp(0.8 * z[7] + 0.5 * z[8] * time.ravel())
            survival = np.exp(-hazard * mesh.days / axes.days)
            centre, width = 0.3 + 0.3 * each[4], 0.15 * np.exp(0.6 * each[5])
            away = (np.arange(mesh.blocks) + 0.5) / mesh.blocks - centre[:, None]
            away = away / width[:, None]
            below = 0.5 + 0.5 * np.tanh(away * np.exp(-0.25 * each[6, :, None] * np.tanh(away)))
            self.books[0, :, : mesh.blocks + 1] = np.diff(below, prepend=0, append=1).clip(0)
        shares = mesh.market_shares * np.exp(0.25 * each[0])
        self.books[0] *= (shares / shares.sum())[:, None]
        self.model = (sales, widths, mesh.days, mesh.bins, drift.clip(0, 0.4), survival)
        self.counts = np.zeros((len(self.books), mesh.target.size))

    def _spread(self, levels: Table, rows: Array, columns: Array) -> Floats:
        spread(self.model, np.array(levels), rows, columns, 0, self.books, self.counts)
        return np.asarray(self.counts[-1] / (self.counts[-1].sum() + 1e-12))

    def shares(self, table: Table) -> Floats:
        return self._spread(table, self.mesh.rows, self.mesh.columns)

    def shares_by_state(self, levels: NDArray[np.uint8]) -> Floats:
        """`levels` is by [step, block, market]."""
        return self._spread(levels, np.arange(len(levels)), np.arange(self.mesh.blocks))

    def visits(self) -> Floats:
        """Of the last play, as shares by [step, block, market]."""
        mesh = self.mesh
        visits = self.books[:-1, :, : mesh.blocks].transpose(0, 2, 1) * mesh.days[:, None, None]
        return np.asarray(visits / (visits.sum() + 1e-12))


def size_of(axes: Axes, *, empty: bool) -> int:
    shared, each = (EMPTY_SHARED, EMPTY_EACH) if empty else (SHARED, EACH)
    return shared + each * len(axes.markets)


def shares_of(candidate: Candidate) -> Floats:
    counts = candidate.report.counts
    return np.asarray(counts / counts.sum()).ravel()


def learn(mesh: Mesh, seen: Sequence[Candidate], guesses: Sequence[Floats]) -> Sketch:
    """From the guess that ends best. Tables that price like the benchmark count for most."""
    real = np.sqrt([shares_of(candidate) + 1e-3 for candidate in seen])
    weights = np.array([1 / (0.3 + candidate.report.mismatch) for candidate in seen])
    weights = weights[:, None] / weights.max() / NOISE

    def misses(numbers: Floats) -> Floats:
        sketch = Sketch(mesh, numbers)
        found = np.sqrt([sketch.shares(candidate.table) + 1e-3 for candidate in seen])
        return np.asarray((found - real) * weights).ravel()

    fits = [
        descend(lambda trials: np.array([misses(row) for row in trials]), guess, 0.03, 12)
        for guess in guesses
    ]
    return Sketch(mesh, min(fits, key=lambda fit: fit[1])[0])
