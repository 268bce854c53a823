"""The simulator: our hotel plays a policy, and its rival the benchmark or a fixed price."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..model.axes import Table
from ..model.report import Counts
from ..model.scenario import Scenario
from . import kernels
from .benchmarks import benchmark_levels
from .demand import fixed_rival_terms, invert_demand
from .draws import Stream, episode_words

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
    """[day, episode, 2]: for our demand, and for the rival's or else our cancellations."""
    opening: NDArray[np.uint16]
    """[episode]: rooms on the books at the start."""

    def take(self, episodes: NDArray[np.int64]) -> "Guests":
        market, draws = self.market.take(episodes, axis=1), self.draws.take(episodes, axis=1)
        return Guests(market, draws, self.opening[episodes])

    @classmethod
    def joined(cls, chunks: Iterable["Guests"]) -> "Guests":
        market, draws, opening = zip(*chunks, strict=True)
        return cls(np.concatenate(market, 1), np.concatenate(draws, 1), np.concatenate(opening))


class Trace(NamedTuple):
    """What our hotel did, per [day, episode]."""

    market: NDArray[np.uint8]
    sold: NDArray[np.uint16]
    """At the start of each day, with one more row for the end."""
    level: NDArray[np.uint8]
    rival_sold: NDArray[np.uint16]
    revenue: NDArray[np.float64]
    """Per episode."""


class Simulator:
    """A scenario, ready to be played. It is safe to share between threads."""

    def __init__(self, scenario: Scenario, benchmark: Policy | None = None) -> None:
        """With `benchmark`, the rival plays that, whatever the scenario's rule would give."""
        self.scenario = scenario
        self.axes = axes = scenario.axes()
        inverse = invert_demand(scenario)
        starts = inverse.starts.ravel()
        guides = np.empty(starts.size << kernels.GUIDE_BITS, np.uint16)
        kernels.fill_guides(starts, inverse.thresholds, guides)
        self.most_demand = inverse.most
        self.benchmark = benchmark or self._closed_when_full(
            benchmark_levels(scenario), np.arange(axes.days)
        )
        earnings = np.zeros((axes.days, len(axes.markets), axes.levels + 1))
        earnings[:, :, :-1] = axes.prices
        cancellations = np.zeros((axes.days, len(axes.markets), 2))
        self._opening_earnings = np.zeros(len(axes.markets))
        for market, terms in enumerate(fixed_rival_terms(scenario) if scenario.fixed_rival else ()):
            earnings[:, market, :-1] = terms.earnings
            cancellations[:, market, 0] = terms.cancellations
            self._opening_earnings[market] = terms.opening_earnings
        cancellations[..., 1] = np.log1p(-cancellations[..., 0].clip(max=1 - 1e-16))
        self.model = kernels.Model(
            starts=starts,
            thresholds=inverse.thresholds,
            guides=guides,
            first_row=inverse.kind_of_day * inverse.starts[0].size,
            earnings=earnings,
            cancellations=cancellations,
            rival_policy=self.benchmark.levels[: 0 if scenario.fixed_rival else None],
        )

    def _closed_when_full(self, levels: NDArray[np.uint8], row_of_day: NDArray[np.int64]) -> Policy:
        padded = np.full((*levels.shape[:2], self.axes.rooms + 1), self.axes.levels, np.uint8)
        padded[:, :, :-1] = levels
        return Policy(padded, row_of_day.astype(np.int64))

    def policy(self, table: Table) -> Policy:
        levels = table.transpose(0, 2, 1)[:, :, self.axes.occupancy_band]
        return self._closed_when_full(levels, self.axes.time_band)

    def chunks(self, episodes: range, days: int = CHUNK_DAYS) -> list[range]:
        size = days // self.axes.days
        return [episodes[first : first + size] for first in range(0, len(episodes), size)]

    def guests(self, seed: int, stream: Stream, episodes: range) -> Guests:
        scenario, days, count = self.scenario, self.axes.days, len(episodes)
        words = episode_words(seed, stream, days, episodes)
        # Where the market does not drift, its second day's draw is free to choose the opening.
        first, second = (words[:, :2, 0] >> np.uint64(32)).T / 2.0**32
        markets = (first * len(scenario.markets)).astype(np.int64)
        if len(set(scenario.nights)) > 1:
            bounds = np.cumsum(scenario.nights)[:-1] / sum(scenario.nights)
            markets = bounds.searchsorted(first, "right")
        guests = Guests(
            np.empty((days, count), np.uint8),
            np.empty((days, count, 2), np.uint32),
            np.zeros(count, np.uint16),
        )
        for number, market in enumerate(scenario.markets):
            if market.opening:
                chosen = (second[markets == number] * len(market.opening)).astype(np.int64)
                guests.opening[markets == number] = np.array(market.opening)[chosen]
        drift = scenario.demand.market_drift
        kernels.unpack(words, markets, len(scenario.markets), drift, guests.market, guests.draws)
        return guests

    def play(self, policy: Policy, guests: Guests) -> Trace:
        trace = self.blank_trace(guests)
        self.play_on(policy, guests, trace, first_day=0)
        return trace

    def blank_trace(self, guests: Guests) -> Trace:
        """As the first day begins."""
        days, episodes = guests.market.shape
        trace = Trace(
            market=guests.market,
            sold=np.empty((days + 1, episodes), np.uint16),
            level=np.empty((days, episodes), np.uint8),
            rival_sold=np.zeros((days + 1, episodes), np.uint16),
            revenue=self._opening_earnings[guests.market[0]] * guests.opening,
        )
        trace.sold[0] = guests.opening
        return trace

    def play_on(self, policy: Policy, guests: Guests, trace: Trace, first_day: int) -> None:
        """Fill in `trace` from its rooms sold on that day, and add to its revenue."""
        kernels.play(
            tuple(self.model),
            first_day,
            policy.row_of_day,
            policy.levels,
            guests.market,
            guests.draws,
            trace.sold,
            trace.rival_sold,
            trace.level,
            trace.revenue,
        )

    def revenue_from(
        self, day: int, policy: Policy, guests: Guests, trace: Trace, episodes: NDArray[np.int64]
    ) -> NDArray[np.float64]:
        """What those episodes would earn from that day on, from where `trace` has them then."""
        some = guests.take(episodes)
        branch = self.blank_trace(some)
        branch.sold[day], branch.rival_sold[day] = (
            trace.sold[day, episodes],
            trace.rival_sold[day, episodes],
        )
        branch.revenue[:] = 0
        self.play_on(policy, some, branch, day)
        return branch.revenue

    def visits(self, policy: Policy, chunks: Iterable[Guests]) -> NDArray[np.int64]:
        """Open days per [time band, occupancy band, market, level]."""
        axes = self.axes
        visits = np.zeros((*axes.shape, axes.levels), np.int64)
        for guests in chunks:
            market, sold, level, *_ = self.play(policy, guests)
            kernels.count_visits(axes.time_band, axes.occupancy_band, market, sold, level, visits)
        return visits

    def by_region(self, visits: NDArray[np.int64]) -> Counts:
        axes = self.axes
        bins = axes.region_of[..., None] * axes.levels + np.arange(axes.levels)
        return np.bincount(bins.ravel(), visits.ravel()).astype(np.int64).reshape(-1, axes.levels)
