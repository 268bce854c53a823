"""The simulator's two models written the plain way, for its speed to be measured against.

Each model is here twice, in vectorised NumPy and as a numba loop, and both draw their demand as
they go. They are given the mean demands and the benchmark's levels ready-made. They take a table
and return its visits by [region, level]. Tests check that these agree with the simulator's.
"""

import numpy as np
from numba import njit

from repair_console.engine.sim.demand import day_weights, fixed_rival_terms, shares, shoppers
from repair_console.engine.sim.fixed_rival import FixedRival
from repair_console.engine.sim.simulator import Simulator
from repair_console.engine.sim.two_hotels import TwoHotels


class TwoHotelBaselines:
    """The model of `two_hotels.py`. `means` is shaped [day, market, own level, rival level]."""

    def __init__(self, simulator: Simulator) -> None:
        scenario, self.axes = simulator.scenario, simulator.axes
        share = np.pad(shares(scenario, (*scenario.hotel.prices, np.inf)), ((0, 0), (0, 1), (0, 0)))
        self.means = shoppers(scenario, day_weights(scenario))[:, :, None, None] * share
        self.rival = simulator.benchmark.levels
        self.drift = scenario.demand.market_drift
        self.episodes = scenario.episodes.training
        self.rng = np.random.default_rng(0)

    def numpy(self, table):
        axes, rng, count = self.axes, self.rng, self.episodes
        rooms, levels, markets = axes.rooms, axes.levels, len(axes.markets)
        market = rng.integers(markets, size=count)
        sold, rival_sold = np.zeros((2, count), np.int64)
        counts = np.zeros(len(axes.regions) * levels, np.int64)
        for day, time in enumerate(axes.time_band):
            if day:
                u = rng.random(count)
                step = 2 * (u < self.drift / 2) - (u < self.drift)
                market = np.clip(market + step, 0, markets - 1)
            is_open = sold < rooms
            band = axes.occupancy_band[np.minimum(sold, rooms - 1)]
            own = np.where(is_open, table[time, band, market], levels)
            rival = self.rival[day, market, rival_sold]
            bins = axes.region_of[time, band, market] * levels + own
            counts += np.bincount(bins[is_open], minlength=counts.size)
            means = self.means[day]
            sold = np.minimum(sold + rng.poisson(means[market, own, rival]), rooms)
            rival_sold = np.minimum(rival_sold + rng.poisson(means[market, rival, own]), rooms)
        return counts.reshape(-1, levels)

    def numba(self, table):
        axes = self.axes
        bands = (axes.time_band, axes.occupancy_band, axes.region_of)
        return _two_hotel_loop(
            table, *bands, self.rival, self.means, self.drift, self.episodes, self.rng
        )


@njit(cache=True)
def _two_hotel_loop(
    table, time_band, occupancy_band, region_of, rival_levels, means, drift, episodes, rng
):
    rooms, markets, levels = occupancy_band.size, table.shape[2], means.shape[2] - 1
    counts = np.zeros((region_of.max() + 1, levels), np.int64)
    for _ in range(episodes):
        market = int(rng.random() * markets)
        sold = rival_sold = 0
        for day in range(time_band.size):
            if day:
                u = rng.random()
                if u < drift / 2:
                    market = min(market + 1, markets - 1)
                elif u < drift:
                    market = max(market - 1, 0)
            if sold == rooms:
                break
            time, band = time_band[day], occupancy_band[sold]
            own, rival = table[time, band, market], rival_levels[day, market, rival_sold]
            counts[region_of[time, band, market], own] += 1
            sold = min(sold + rng.poisson(means[day, market, own, rival]), rooms)
            if rival_sold < rooms:
                demand = rng.poisson(means[day, market, rival, own])
                rival_sold = min(rival_sold + demand, rooms)
    return counts


class FixedRivalBaselines:
    """The model of `fixed_rival.py`. `means` is shaped [day, market, level]."""

    def __init__(self, simulator: Simulator) -> None:
        scenario, self.axes = simulator.scenario, simulator.axes
        terms = fixed_rival_terms(scenario)
        self.means = np.stack([market.means for market in terms], axis=1)
        self.cancellations = np.stack([market.cancellations for market in terms], axis=1)
        self.lumpiness = np.array([market.lumpiness for market in terms])
        self.sizes = np.array([len(market.opening) for market in terms])
        self.opening = np.array([np.resize(market.opening, self.sizes.max()) for market in terms])
        self.bounds = np.cumsum(scenario.nights)[:-1] / sum(scenario.nights)
        self.episodes = scenario.episodes.training
        self.rng = np.random.default_rng(0)

    def numpy(self, table):
        axes, rng, count = self.axes, self.rng, self.episodes
        market = self.bounds.searchsorted(rng.random(count))
        sold = self.opening[market, rng.integers(self.sizes[market])]
        extra = np.maximum(self.lumpiness[market] - 1, 1e-9)
        counts = np.zeros(len(axes.regions) * axes.levels, np.int64)
        for day, time in enumerate(axes.time_band):
            band = axes.occupancy_band[np.minimum(sold, axes.rooms - 1)]
            own = table[time, band, market]
            bins = axes.region_of[time, band, market] * axes.levels + own
            counts += np.bincount(bins[sold < axes.rooms], minlength=counts.size)
            demand = rng.poisson(rng.gamma(self.means[day, market, own] / extra, extra))
            lost = rng.binomial(sold, self.cancellations[day, market])
            sold = np.minimum(sold + demand, axes.rooms) - lost
        return counts.reshape(-1, axes.levels)

    def numba(self, table):
        axes = self.axes
        bands = (axes.time_band, axes.occupancy_band, axes.region_of)
        markets = (self.bounds, self.opening, self.sizes, self.lumpiness, self.cancellations)
        return _fixed_rival_loop(table, *bands, self.means, *markets, self.episodes, self.rng)


@njit(cache=True)
def _fixed_rival_loop(
    table, time_band, occupancy_band, region_of, means,
    bounds, opening, sizes, lumpiness, cancellations, episodes, rng,
):  # fmt: skip
    rooms = occupancy_band.size
    counts = np.zeros((region_of.max() + 1, means.shape[2]), np.int64)
    for _ in range(episodes):
        market = np.searchsorted(bounds, rng.random())
        sold, extra = opening[market, int(rng.random() * sizes[market])], lumpiness[market] - 1
        for day in range(time_band.size):
            lost = rng.binomial(sold, cancellations[day, market])
            if sold < rooms:
                time, band = time_band[day], occupancy_band[sold]
                own = table[time, band, market]
                counts[region_of[time, band, market], own] += 1
                mean = means[day, market, own]
                mean = rng.gamma(mean / extra, extra) if extra else mean
                sold = min(sold + rng.poisson(mean), rooms)
            sold -= lost
    return counts


def baselines_for(simulator: Simulator):
    kinds = {TwoHotels: TwoHotelBaselines, FixedRival: FixedRivalBaselines}
    return kinds[type(simulator.model)](simulator)
