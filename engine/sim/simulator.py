"""The two-hotel simulator: our hotel plays a policy, and its rival plays the benchmark."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..model.axes import Table
from ..model.report import Counts
from ..model.scenario import Scenario
from . import kernels
from .demand import invert_demand
from .draws import Stream, episode_words
from .rules import benchmark_levels

CHUNK_DAYS = 60_000
"""Episodes are played in chunks of about this many days in all, which fit a core's cache."""


class Policy(NamedTuple):
    levels: NDArray[np.uint8]
    """Per [row, market, rooms sold up to and including all], where sold out is `axes.levels`."""
    row_of_day: NDArray[np.int64]


class Guests(NamedTuple):
    """The chance in a run of episodes. Every policy meets the same."""

    market: NDArray[np.uint8]
    """[day, episode]"""
    draws: NDArray[np.uint32]
    """[day, episode, hotel]"""

    def take(self, episodes: NDArray[np.int64]) -> "Guests":
        return Guests(self.market.take(episodes, axis=1), self.draws.take(episodes, axis=1))


class Trace(NamedTuple):
    """What our hotel did, per [day, episode]."""

    market: NDArray[np.uint8]
    sold: NDArray[np.uint16]
    """At the start of each day, with one more row for the end."""
    level: NDArray[np.uint8]


class Simulator:
    """A scenario, ready to be played. It is safe to share between threads."""

    def __init__(self, scenario: Scenario) -> None:
        self.scenario = scenario
        self.axes = axes = scenario.axes()
        inverse = invert_demand(scenario)
        starts = inverse.starts.ravel()
        guides = np.empty(starts.size << kernels.GUIDE_BITS, np.uint16)
        kernels.fill_guides(starts, inverse.thresholds, guides)
        self.lookup = (starts, inverse.thresholds, guides)
        self.first_row = inverse.kind_of_day * inverse.starts[0].size
        self.most_demand = inverse.most
        self.benchmark = self._closed_when_full(benchmark_levels(scenario), np.arange(axes.days))

    def _closed_when_full(self, levels: NDArray[np.uint8], row_of_day: NDArray[np.int64]) -> Policy:
        padded = np.full((*levels.shape[:2], self.axes.rooms + 1), self.axes.levels, np.uint8)
        padded[:, :, :-1] = levels
        return Policy(padded, row_of_day.astype(np.int64))

    def policy(self, table: Table) -> Policy:
        levels = table.transpose(0, 2, 1)[:, :, self.axes.occupancy_band]
        return self._closed_when_full(levels, self.axes.time_band)

    def chunks(self, episodes: range) -> list[range]:
        size = CHUNK_DAYS // self.axes.days
        return [episodes[first : first + size] for first in range(0, len(episodes), size)]

    def guests(self, seed: int, stream: Stream, episodes: range) -> Guests:
        days = self.axes.days
        guests = Guests(
            np.empty((days, len(episodes)), np.uint8), np.empty((days, len(episodes), 2), np.uint32)
        )
        words = episode_words(seed, stream, days, episodes)
        kernels.unpack(words, len(self.axes.markets), self.scenario.demand.market_drift, *guests)
        return guests

    def play(self, policy: Policy, guests: Guests) -> Trace:
        days, episodes = guests.market.shape
        sold = np.zeros((days + 1, episodes), np.uint16)
        level = np.empty((days, episodes), np.uint8)
        kernels.play(
            self.lookup,
            self.first_row,
            self.axes.rooms,
            self.axes.levels,
            policy.row_of_day,
            policy.levels,
            self.benchmark.levels,
            guests.market,
            guests.draws,
            sold,
            np.zeros(episodes, np.uint16),
            level,
        )
        return Trace(guests.market, sold, level)

    def visits(self, policy: Policy, chunks: Iterable[Guests]) -> NDArray[np.int64]:
        """Open days per [time band, occupancy band, market, level]."""
        axes = self.axes
        visits = np.zeros((*axes.shape, axes.levels), np.int64)
        for guests in chunks:
            market, sold, level = self.play(policy, guests)
            kernels.count_visits(axes.time_band, axes.occupancy_band, market, sold, level, visits)
        return visits

    def by_region(self, visits: NDArray[np.int64]) -> Counts:
        axes = self.axes
        bins = axes.region_of[..., None] * axes.levels + np.arange(axes.levels)
        return np.bincount(bins.ravel(), visits.ravel()).astype(np.int64).reshape(-1, axes.levels)
