"""The numba kernels. `simulator.py` wraps them and documents the arrays.

They write into arrays that the caller made, which keeps compilation short. Indices are unsigned
in the hot loops, which spares numba's test for negative ones.
"""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy import uint32, uint64

from ..jit import Array, kernel

GUIDE_BITS = 5
"""A row's guide has an entry for each value of a draw's top bits: where its search may begin."""


@kernel
def fill_guides(starts: Array, thresholds: Array, guides: Array) -> None:
    for row in range(starts.size):
        demand = 0
        for bucket in range(1 << GUIDE_BITS):
            while thresholds[starts[row] + demand] < bucket << (32 - GUIDE_BITS):
                demand += 1
            guides[(row << GUIDE_BITS) + bucket] = demand


@kernel
def unpack(
    words: Array, first: Array, markets: int, drift: float, market: Array, draws: Array
) -> None:
    """Turn raw words into each day's market and two draws. `first` is each episode's market."""
    for episode in range(words.shape[0]):
        state = 0
        for day in range(words.shape[1]):
            u = (words[episode, day, 0] >> uint64(32)) / 4294967296.0
            if day == 0:
                state = first[episode]
            elif u < drift / 2:
                state += state < markets - 1
            elif u < drift:
                state -= state > 0
            market[day, episode] = state
            draws[day, episode, 0] = words[episode, day, 1] >> uint64(32)
            draws[day, episode, 1] = words[episode, day, 2] >> uint64(32)


@kernel
def demand_at(lookup: tuple[Array, Array, Array], row: Any, draw: Any) -> Any:
    starts, thresholds, guides = lookup
    row = uint64(row)
    start = uint64(starts[row])
    at = start + uint64(guides[(row << uint64(GUIDE_BITS)) + uint64(draw >> (32 - GUIDE_BITS))])
    at += uint64(thresholds[at] < draw)  # the likely step, taken without a branch
    while thresholds[at] < draw:
        at += uint64(1)
    return uint32(at - start)


@kernel
def cancelled(rooms: Any, chance: float, log_stay: float, draw: Any) -> int:
    """How many of `rooms` cancel, by inversion. `log_stay` is the logarithm of 1 - `chance`."""
    u = draw / 4294967296.0
    if u <= 1 - rooms * chance:  # the chance that none does is at least this
        return 0
    if chance >= 1:
        return int(rooms)
    odds, log, count = chance / (1 - chance), rooms * log_stay, 0
    while log < -600:  # too small for a float, and for any draw
        log += math.log(odds * (rooms - count) / (count + 1))
        count += 1
    term = total = math.exp(log)
    while total < u and count < rooms:
        term *= odds * (rooms - count) / (count + 1)
        total += term
        count += 1
    return count


class Model(NamedTuple):
    """What `play` needs of a scenario. It takes them as a plain tuple, in this order."""

    starts: Array
    thresholds: Array
    guides: Array
    first_row: Array
    """[day]: the first of its rows of demand."""
    earnings: Array
    """[day, market, level]: what a sale earns."""
    cancellations: Array
    """[day, market, (chance, logarithm of the chance to stay)]"""
    rival_policy: Array
    """[day, market, rooms sold], or of no size if the rival posts a fixed price."""


@kernel
def play(
    model: tuple[Array, ...],
    first_day: int,
    policy_day: Array,
    policy: Array,
    market: Array,
    draws: Array,
    sold: Array,
    rival_sold: Array,
    level: Array,
    revenue: Array,
) -> None:
    """Sell every episode day by day, from the rooms sold in row `first_day`.

    It traces both hotels' rooms sold and our levels, all by [day, episode], and adds to `revenue`.
    The second draw is the rival's demand, or where it has a fixed price, our cancellations.
    """
    starts, thresholds, guides, first_row, earnings, cancellations, rival_policy = model
    lookup = (starts, thresholds, guides)
    rooms, side = policy.shape[2] - 1, earnings.shape[2]
    for day in range(first_day, market.shape[0]):
        ours, earned = policy[policy_day[day]], earnings[day]
        for episode in range(market.shape[1]):
            state, before = market[day, episode], np.int64(sold[day, episode])
            own, lost = ours[state, before], 0
            if rival_policy.size:
                theirs = rival_sold[day, episode]
                rival = rival_policy[day, state, theirs]
                block = first_row[day] + state * side * side
                row = block + own * side + rival
                total = theirs + demand_at(
                    lookup, block + rival * side + own, draws[day, episode, 1]
                )
                rival_sold[day + 1, episode] = total if total < rooms else rooms
            else:
                row = first_row[day] + state * side + own
                chance, log_stay = cancellations[day, state, 0], cancellations[day, state, 1]
                lost = cancelled(before, chance, log_stay, draws[day, episode, 1])
            sales = min(np.int64(demand_at(lookup, row, draws[day, episode, 0])), rooms - before)
            level[day, episode] = own
            sold[day + 1, episode] = before + sales - lost
            revenue[episode] += earned[state, own] * sales


@kernel
def count_visits(
    time_band: Array, occupancy_band: Array, market: Array, sold: Array, level: Array, visits: Array
) -> None:
    """Add a trace's open days to `visits[time band, occupancy band, market, level]`."""
    for day in range(market.shape[0]):
        band = visits[time_band[day]]
        for episode in range(market.shape[1]):
            if sold[day, episode] < occupancy_band.size:
                occupancy = occupancy_band[sold[day, episode]]
                band[occupancy, market[day, episode], level[day, episode]] += 1
