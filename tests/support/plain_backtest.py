"""The backtest as a plain numba loop over one case, to check and to time the real one against."""

import math

import numpy as np
from numba import njit

from repair_console.engine.backtest.kernels import BORROWED, FIXED


@njit(cache=True)
def _one_case(
    requests, guests, prices, season, time_band, limit, real_room, elasticity, by_lead, traits
):
    """`prices` is [season, time band, rooms sold]. The other arrays are this case's columns."""
    odds, choosy, per_room = traits[0], traits[1], traits[2]
    books, gain, taken = np.zeros(limit.size), np.zeros(limit.size), np.zeros(real_room.size)
    for event in requests.events:
        n = event if event >= 0 else ~event
        first, end = int(requests.first[n]), int(requests.end[n])
        if event < 0:
            for night in range(first, end):
                books[night] -= taken[n]
            continue
        kind, rooms, free = requests.kind[n], requests.rooms[n], 1e18
        for night in range(first, end):
            free = min(free, limit[night] - books[night])
        count, room = 1 - choosy * max(1 - free * per_room, 0), free
        if kind == BORROWED:
            room = free - real_room[n] if real_room[n] < rooms else 0
            if room <= 0:
                continue
            count *= guests.weight[n]
        else:
            count /= 1 - choosy * max(1 - real_room[n] * per_room, 0)
        old, new = guests.old_price[n], 0.0
        if kind == FIXED:
            new = old
        else:
            for night in range(first, end):
                sold = min(max(books[night], 0), prices.shape[2] - 2)
                whole, band = int(sold), time_band[max(night - requests.booked[n], 0)]
                below, above = (
                    prices[season[night], band, whole],
                    prices[season[night], band, whole + 1],
                )
                new += (below + (above - below) * (sold - whole)) / (end - first)
            usual = guests.usual_price[n]
            slope = elasticity[guests.season[n]] * by_lead[guests.lead[n]] * (1 + 1 / odds) / usual
            count *= 1 + odds * math.exp(slope * (old - usual))
            count /= 1 + odds * math.exp(slope * (new - usual))
        taken[n] = max(min(count * min(room, rooms), room), 0)
        earned = (taken[n] * new / old - (0 if kind == BORROWED else rooms)) * guests.rate[n]
        for night in range(first, end):
            books[night] += taken[n]
            gain[night] += earned
    return gain


class PlainBacktest:
    def __init__(self, backtest):
        self._backtest, axes = backtest, backtest.axes
        response, (_, guests, limits, _) = backtest.response, backtest.demand
        by_case = (limits, guests.real_room, response.by_season, response.by_lead, response.traits)
        self._cases = [[array[:, case].astype(float) for array in by_case] for case in range(8)]
        self._time_band = axes.time_band[(axes.furthest - np.arange(1000)).clip(0, axes.days - 1)]
        self._band = axes.occupancy_band.take(np.arange(axes.rooms + 2), mode="clip")

    def gain_by_night(self, table):
        backtest = self._backtest
        prices = np.array(backtest.axes.prices)[table[:, self._band]].transpose(2, 0, 1).copy()
        shared = (*backtest.demand[:2], prices, backtest.period.season, self._time_band)
        return np.stack([_one_case(*shared, *case) for case in self._cases], axis=1)
