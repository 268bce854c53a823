"""The sketch: a rough hotel, learnt from the reports of tables already evaluated.

It assumes only that rooms sell at some rate, which is smooth in price and time. Long horizons go in
steps of several days, and large hotels in blocks of several rooms.
"""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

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
"""The most blocks that sell in one step. `spread` needs it to be a multiple of four."""
NOISE = 0.004
"""The standard error that the fit assumes for the square root of a share of visits."""
SHARED, EACH = 9, 7
"""How many numbers the whole hotel has, and each market."""
EMPTY_SHARED, EMPTY_EACH = 8, 4
"""The same for a hotel that starts empty and has no cancellations."""


class Mesh:
    """The sketch's steps of days and blocks of rooms, and the table's bands that hold them."""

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
        self.first_bins = axes.region_of * axes.levels
        """For each cell, where its region begins in counts that are flat, by region and level."""
        self.bins = self.expand(self.first_bins).transpose(0, 2, 1).copy()
        self.target = (benchmark / benchmark.sum()).ravel()
        self.time = ((np.array(edges[1:]) + edges[:-1]) / axes.days - 1)[:, None, None]
        groups = benchmark.reshape(-1, axes.region_shape[2], axes.levels).sum(axis=0) + 1e-9
        usual = groups @ np.log(axes.prices) / groups.sum(axis=1)
        group = np.arange(markets) * len(groups) // markets
        self.dearness = np.log(axes.prices) - usual[group, None]
        self.market_shares = groups.sum(axis=1)[group] / np.bincount(group)[group] + 1

    def expand(self, by_cell: Array) -> Array:
        """Turn an array by [time band, occupancy band, …] into one by [step, block, …]."""
        return by_cell[self.rows][:, self.columns]

    def by_cell(self, by_state: Floats) -> Floats:
        """Sum an array by [step, block, …] into one by [time band, occupancy band, …]."""
        sums = np.zeros((*self.axes.shape[:2], *by_state.shape[2:]))
        np.add.at(sums, (self.rows[:, None], self.columns), by_state)
        return sums


class _Parameters(NamedTuple):
    """The numbers of several sketches, by name. Each has a standard normal prior.

    A field is shaped to broadcast against [trial, step, market, level], and is scaled where used.
    """

    demand: Floats
    price_slope: Floats
    price_curve: Floats
    time_slope: Floats
    time_curve: Floats
    price_by_time: Floats
    lumpiness: Floats
    turnover: Floats
    """How fast the market drifts in a hotel that starts empty, or else how fast rooms cancel."""
    cancellation_trend: Floats
    market_share: Floats
    """This and the fields below have a value for each market."""
    market_demand: Floats
    market_price_slope: Floats
    market_time_slope: Floats
    opening: Floats
    """The centre, width and skew of the rooms on the books at first, by [3, trial, market, 1]."""

    @classmethod
    def of(cls, trials: Floats, markets: int, *, empty: bool) -> _Parameters:
        """Name the numbers of several sketches, which are given by [trial, number]."""
        count, trials = EMPTY_SHARED if empty else SHARED, trials.clip(-8, 8)
        shared = np.zeros((SHARED, len(trials), 1, 1, 1))
        shared[:count, :, 0, 0, 0] = trials[:, :count].T
        by_market = trials[:, count:].reshape(len(trials), -1, markets, 1).swapaxes(0, 1)
        return cls._make([*shared, *by_market[:EMPTY_EACH, :, None], by_market[EMPTY_EACH:]])


def _mean_sales(mesh: Mesh, given: _Parameters) -> Floats:
    """Give the mean blocks sold, by [trial, step, market, level].

    They are those that would fill 70% of the hotel evenly, times `exp(log_rate)`. That is quadratic
    in `time`, which runs from -1 to 1, and in `dear`, the logarithm of the price over the
    benchmark's usual one. The priors centre on a price elasticity of -4.
    """
    time, dear = mesh.time, mesh.dearness
    log_rate = (
        0.8 * given.demand
        + 0.4 * given.market_demand
        + (-4 + 2.5 * given.price_slope + given.market_price_slope) * dear
        + 4 * given.price_curve * dear**2
        + (0.5 * given.time_slope + 0.2 * given.market_time_slope) * time
        + 0.3 * given.time_curve * time**2
        + given.price_by_time * dear * time
    )
    usual = 0.7 * mesh.blocks / mesh.axes.days * mesh.days[:, None, None]
    return np.asarray(usual * np.exp(log_rate.clip(-9, 5)))


def _sales_chances(means: Floats, dispersion: float) -> tuple[Floats, Array]:
    """Give the chances of sales by [step, market, level, blocks sold], and each row's width."""
    sales, widths = np.zeros((*means.shape, MOST_SALES)), np.empty(means.shape, np.int64)
    fill_sales(means.ravel(), dispersion, sales.reshape(-1, MOST_SALES), widths.reshape(-1))
    return sales, widths


def _opening_books(mesh: Mesh, given: _Parameters) -> Floats:
    """Give the chances of the blocks sold at first, by [trial, market, block], as a skewed bell."""
    centre, log_width, skew = given.opening
    away = (np.arange(mesh.blocks) + 0.5) / mesh.blocks - (0.3 + 0.3 * centre)
    away = away / (0.15 * np.exp(0.6 * log_width))
    below = 0.5 + 0.5 * np.tanh(away * np.exp(-0.25 * skew * np.tanh(away)))
    return np.asarray(np.diff(below, prepend=0, append=1).clip(0))


def sketches(mesh: Mesh, trials: Floats) -> Iterator[Sketch]:
    """Make a sketch from each row of `trials`. Making them together saves many calls to NumPy.

    The count of numbers says which kind they are: hotels that start empty and whose market drifts,
    or ones that start with rooms on the books, lose some, and whose markets are seasons.
    """
    axes, by_step = mesh.axes, (len(trials), mesh.days.size)
    empty = trials.shape[1] == size_of(axes, empty=True)
    given = _Parameters.of(trials, len(axes.markets), empty=empty)
    turnover, drift, survival = given.turnover[:, 0, 0], np.zeros(by_step), np.ones(by_step)
    if empty:
        opening = np.ones((1, 1, 1))  # It is certain that no block is sold.
        drift = ((0.5 + 0.5 * turnover) * mesh.days / axes.days).clip(0, 0.4)
    else:
        opening = _opening_books(mesh, given)
        trend = 0.5 * given.cancellation_trend[:, 0, 0] * mesh.time.ravel()
        hazard = 0.4 * np.exp(0.8 * turnover + trend)
        survival = np.exp(-hazard * mesh.days / axes.days)
    shares = mesh.market_shares[:, None] * np.exp(0.25 * given.market_share[:, 0])
    opening = opening * (shares / shares.sum(axis=1, keepdims=True))
    lumpiness = np.exp(0.7 * given.lumpiness.ravel()) * (1 if empty else 3)
    dispersions = np.maximum(lumpiness * mesh.blocks / axes.rooms, 0.2)
    for trial, means in enumerate(_mean_sales(mesh, given)):
        sales = _sales_chances(means, dispersions[trial])
        model = (*sales, mesh.days, mesh.bins, drift[trial], survival[trial])
        yield Sketch(mesh, trials[trial], model, opening[trial])


class Sketch:
    """A hotel that plays tables without sampling. With all its numbers at zero, it is plausible."""

    def __init__(
        self, mesh: Mesh, numbers: Floats, model: tuple[Array, ...], opening: Floats
    ) -> None:
        """`model` is what `spread` takes, and `opening` is the first books, by [market, block]."""
        self.mesh, self.numbers, self.model = mesh, numbers, model
        self.books = np.zeros((mesh.days.size + 1, len(opening), mesh.blocks + MOST_SALES))
        self.books[0, :, : opening.shape[1]] = opening
        self.counts = np.zeros((len(self.books), mesh.target.size))

    def _spread(self, levels: Table, rows: Array, columns: Array) -> Floats:
        spread(self.model, np.array(levels), rows, columns, 0, self.books, self.counts)
        return np.asarray(self.counts[-1] / (self.counts[-1].sum() + 1e-12))

    def shares(self, table: Table) -> Floats:
        """Play a table, and give its shares of visits by region and level, as a flat array."""
        return self._spread(table, self.mesh.rows, self.mesh.columns)

    def shares_by_state(self, levels: NDArray[np.uint8]) -> Floats:
        """Do as `shares` does, for levels by [step, block, market]."""
        return self._spread(levels, np.arange(len(levels)), np.arange(self.mesh.blocks))

    def visits(self) -> Floats:
        """Give the shares of visits in the last play, by [step, block, market]."""
        mesh = self.mesh
        visits = self.books[:-1, :, : mesh.blocks].transpose(0, 2, 1) * mesh.days[:, None, None]
        return np.asarray(visits / (visits.sum() + 1e-12))


def size_of(axes: Axes, *, empty: bool) -> int:
    """Count the numbers that a sketch of this kind has."""
    shared, each = (EMPTY_SHARED, EMPTY_EACH) if empty else (SHARED, EACH)
    return shared + each * len(axes.markets)


def shares_of(candidate: Candidate) -> Floats:
    counts = candidate.report.counts
    return np.asarray(counts / counts.sum()).ravel()


def learn(mesh: Mesh, seen: Sequence[Candidate], guesses: Sequence[Floats]) -> Sketch:
    """Fit the sketch to the reports from each of the guesses, and keep the best fit.

    Tables that price like the benchmark weigh most, since the search will stay near them.
    """
    real = np.sqrt([shares_of(candidate) + 1e-3 for candidate in seen])
    weights = np.array([1 / (0.3 + candidate.report.mismatch) for candidate in seen])
    weights = weights[:, None] / weights.max() / NOISE

    def misses(trials: Floats) -> Floats:
        found = [[sketch.shares(c.table) for c in seen] for sketch in sketches(mesh, trials)]
        return np.reshape((np.sqrt(np.array(found) + 1e-3) - real) * weights, (len(trials), -1))

    best, _ = min((descend(misses, guess, 0.03, 12) for guess in guesses), key=lambda fit: fit[1])
    return next(sketches(mesh, best[None]))
