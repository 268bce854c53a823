"""The simulator: it draws a scenario's guests, and plays a pricing policy against them.

For example, this gives a table's revenue in each of a thousand episodes:

    simulator = Simulator(scenario)
    guests = simulator.guests(seed, Stream.TRAINING, range(1000))
    revenue = simulator.play(simulator.policy(table), guests).revenue
"""

from collections.abc import Iterable, Iterator

import numpy as np
from numpy.typing import NDArray

from ..arrays import Floats, Ints
from ..model.axes import Table
from ..model.report import Counts
from ..model.scenario import Scenario
from . import kernels
from .benchmarks import benchmark_levels
from .draws import Stream, episode_words
from .episodes import Guests, Policy, Trace
from .fixed_rival import FixedRival
from .hotel_model import HotelModel
from .move_cache import MoveCache
from .thresholds import demand_rows
from .two_hotels import TwoHotels

CHUNK_DAYS = 60_000
"""Episodes are played in chunks of about this many days in all, which fit a core's cache."""


def hotel_model_of(scenario: Scenario) -> HotelModel:
    return FixedRival(scenario) if scenario.fixed_rival else TwoHotels(scenario)


class Simulator:
    """A scenario, ready to be played. It is safe to share between threads."""

    def __init__(self, scenario: Scenario, benchmark: Policy | None = None) -> None:
        """If `benchmark` is given, it takes the place of the one that the scenario's rule gives."""
        self.scenario = scenario
        self.axes = scenario.axes()
        self.model = model = hotel_model_of(scenario)
        rows, sales = demand_rows(model), model.sales()
        self.benchmark = benchmark or self._closed_when_full(
            benchmark_levels(model), np.arange(self.axes.days)
        )
        log_stay = np.log1p(-sales.cancellations.clip(max=1 - 1e-16))
        self._most_demand = rows.most_demand
        self._opening_earnings = sales.opening_earnings
        self._arrays = kernels.PlayArrays(
            starts=rows.starts,
            thresholds=rows.thresholds,
            guides=rows.guides,
            first_row=rows.first_row,
            earnings=np.ascontiguousarray(np.pad(sales.earnings, ((0, 0), (0, 0), (0, 1)))),
            cancellations=np.stack((sales.cancellations, log_stay), axis=2),
            rival_levels=model.rival_levels(self.benchmark),
        )

    def empty_move_cache(self) -> MoveCache:
        return self.model.move_cache(self.axes, self._arrays, self._most_demand)

    def _closed_when_full(self, levels: NDArray[np.uint8], row_of_day: Ints) -> Policy:
        """Make a policy of levels by [row, market, rooms sold], adding the full hotel's level."""
        padded = np.full((*levels.shape[:2], self.axes.rooms + 1), self.axes.levels, np.uint8)
        padded[:, :, :-1] = levels
        return Policy(padded, row_of_day.astype(np.int64))

    def policy(self, table: Table) -> Policy:
        """Spell a table out as a policy, with a level for each number of rooms sold."""
        levels = table.transpose(0, 2, 1)[:, :, self.axes.occupancy_band]
        return self._closed_when_full(levels, self.axes.time_band)

    def chunks(self, episodes: range, days: int | None = None) -> list[range]:
        """Cut a range of episodes into runs of about `days` days in all, or else `CHUNK_DAYS`."""
        size = (days or CHUNK_DAYS) // self.axes.days
        return [episodes[first : first + size] for first in range(0, len(episodes), size)]

    def guests_in_chunks(
        self, seed: int, stream: Stream, episodes: range, days: int | None = None
    ) -> Iterator[Guests]:
        """Draw the guests of one chunk at a time, so that many episodes need little memory."""
        for chunk in self.chunks(episodes, days):
            yield self.guests(seed, stream, chunk)

    def guests(self, seed: int, stream: Stream, episodes: range) -> Guests:
        """Draw these episodes all at once. An episode is the same in any range that holds it."""
        scenario, days, count = self.scenario, self.axes.days, len(episodes)
        words = episode_words(seed, stream, days, episodes)
        # The first day's draw for the market chooses the market. Only a market that never drifts
        # has opening rooms, so the second day's draw for the market is free to choose those.
        for_market, for_opening = (words[:, :2, 0] >> np.uint64(32)).T / 2.0**32
        markets = self._first_markets(for_market)
        guests = Guests(
            np.empty((days, count), np.uint8),
            np.empty((days, count, 2), np.uint32),
            self._opening_rooms(markets, for_opening),
        )
        drift = scenario.demand.market_drift
        kernels.unpack(words, markets, len(scenario.markets), drift, guests.market, guests.draws)
        return guests

    def _first_markets(self, uniforms: Floats) -> Ints:
        """Choose each episode's first market, in proportion to the markets' nights in a year."""
        nights = self.scenario.nights
        if len(set(nights)) == 1:  # Stored sessions depend on how this product is rounded.
            return (uniforms * len(nights)).astype(np.int64)
        bounds: Floats = np.cumsum(nights)[:-1] / sum(nights)
        return bounds.searchsorted(uniforms, "right")

    def _opening_rooms(self, markets: Ints, uniforms: Floats) -> NDArray[np.uint16]:
        """Choose each episode's rooms on the books from its market's equally likely numbers."""
        opening = np.zeros(markets.size, np.uint16)
        for number, market in enumerate(self.scenario.markets):
            if market.opening:
                chosen = (uniforms[markets == number] * len(market.opening)).astype(np.int64)
                opening[markets == number] = np.array(market.opening)[chosen]
        return opening

    def play(self, policy: Policy, guests: Guests) -> Trace:
        """Play a policy through all the days of these episodes."""
        trace = self.blank_trace(guests)
        self._play_on(policy, guests, trace, first_day=0)
        return trace

    def blank_trace(self, guests: Guests) -> Trace:
        """Return a trace that has only the opening rooms and their revenue filled in."""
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

    def _play_on(self, policy: Policy, guests: Guests, trace: Trace, first_day: int) -> None:
        """Play from `first_day` to the guests' last day, filling in `trace` and its revenue."""
        kernels.play(
            tuple(self._arrays),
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

    def play_day(self, policy: Policy, guests: Guests, trace: Trace, day: int) -> None:
        """Play one day only. `trace` must be filled in up to the start of that day."""
        self._play_on(policy, guests._replace(market=guests.market[: day + 1]), trace, day)

    def revenue_from(
        self, day: int, policy: Policy, guests: Guests, trace: Trace, episodes: Ints
    ) -> Floats:
        """Return what the chosen episodes would earn if `policy` took over on `day`.

        Each starts from the rooms that `trace` has sold by then, and only the revenue from that day
        on is counted. `trace` is not changed.
        """
        some = guests.take(episodes)
        branch = self.blank_trace(some)
        branch.sold[day] = trace.sold[day, episodes]
        branch.rival_sold[day] = trace.rival_sold[day, episodes]
        branch.revenue[:] = 0
        self._play_on(policy, some, branch, day)
        return branch.revenue

    def visits(self, policy: Policy, chunks: Iterable[Guests]) -> Ints:
        """Play a policy, and count the days on which it had rooms to sell.

        The result is shaped [time band, occupancy band, market, level].
        """
        axes = self.axes
        visits = np.zeros((*axes.shape, axes.levels), np.int64)
        for guests in chunks:
            market, sold, level, *_ = self.play(policy, guests)
            kernels.count_visits(axes.time_band, axes.occupancy_band, market, sold, level, visits)
        return visits

    def by_region(self, visits: Ints) -> Counts:
        """Add up the result of `visits` over each region's cells, into [region, level]."""
        axes = self.axes
        bins = axes.region_of[..., None] * axes.levels + np.arange(axes.levels)
        return np.bincount(bins.ravel(), visits.ravel()).astype(np.int64).reshape(-1, axes.levels)
