"""The compiled loops that draw guests and play episodes. `simulator.py` calls them.

They write into arrays that the caller made, which keeps compilation short. Indices are unsigned in
the hot loops, which spares numba's test for negative ones.
"""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy import uint32, uint64

from ..jit import Array, in_place_kernel

GUIDE_BITS = 5
"""So many of a draw's top bits choose the place at which its search for a demand begins."""


@in_place_kernel
def threshold_of(scaled_chance: float) -> int:
    """Turn P(demand ≤ n) × 2³² into the threshold that `thresholds.py` describes."""
    return min(max(math.ceil(scaled_chance) - 1, 0), 2**32 - 1)


@in_place_kernel
def fill_guides(starts: Array, thresholds: Array, guides: Array) -> None:
    """For each row of thresholds, note the least demand that draws with the same top bits can give.

    `starts` is shaped [row], and `guides` is [row, 2**GUIDE_BITS], flattened. `thresholds.py`
    describes the rows.
    """
    for row in range(starts.size):
        demand = 0
        for bucket in range(1 << GUIDE_BITS):
            while thresholds[starts[row] + demand] < bucket << (32 - GUIDE_BITS):
                demand += 1
            guides[(row << GUIDE_BITS) + bucket] = demand


@in_place_kernel
def unpack(
    words: Array, first: Array, markets: int, drift: float, market: Array, draws: Array
) -> None:
    """Turn random words, shaped [episode, day, 3], into each day's market and two draws.

    `first` is the market in which each [episode] begins. On each later day, the market moves up one
    with chance `drift` / 2, and down one with the same chance, but stays among the `markets`. The
    results go to `market`, shaped [day, episode], and `draws`, shaped [day, episode, 2].
    """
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


@in_place_kernel
def demand_at(lookup: tuple[Array, Array, Array], row: Any, draw: Any) -> Any:
    """Return the demand, in rooms, for a 32-bit draw: how many of the row's thresholds it exceeds.

    `lookup` holds the `starts`, `thresholds` and `guides` of `DemandRows`.
    """
    starts, thresholds, guides = lookup
    row = uint64(row)
    start = uint64(starts[row])
    at = start + uint64(guides[(row << uint64(GUIDE_BITS)) + uint64(draw >> (32 - GUIDE_BITS))])
    at += uint64(thresholds[at] < draw)  # One step is common, so take it without a branch.
    while thresholds[at] < draw:
        at += uint64(1)
    return uint32(at - start)


@in_place_kernel
def cancelled(rooms: Any, chance: float, log_stay: float, draw: Any) -> int:
    """Return how many of `rooms` cancel, if each does so with the same `chance`.

    That is the least n for which P(binomial(rooms, chance) ≤ n) ≥ draw / 2³². The caller supplies
    `log_stay`, which is log(1 - chance), because it is the same for every episode.
    """
    u = draw / 4294967296.0
    if u <= 1 - rooms * chance:  # The chance that no room cancels is at least this.
        return 0
    if chance >= 1:
        return int(rooms)
    odds, log, count = chance / (1 - chance), rooms * log_stay, 0
    while log < -600:  # Skip counts whose chance is too small for a float, or for any draw.
        log += math.log(odds * (rooms - count) / (count + 1))
        count += 1
    term = total = math.exp(log)
    while total < u and count < rooms:
        term *= odds * (rooms - count) / (count + 1)
        total += term
        count += 1
    return count


class PlayArrays(NamedTuple):
    """A scenario in the form that kernels read. They take it as a plain tuple, in this order.

    The first four arrays are those of `DemandRows`, in `thresholds.py`.
    """

    starts: Array
    thresholds: Array
    guides: Array
    first_row: Array
    earnings: Array
    """What one sale earns, shaped [day, market, levels + 1]."""
    cancellations: Array
    """A room's chance of being cancelled, and log(1 - that chance), shaped [day, market, 2]."""
    rival_levels: Array
    """The rival's policy, shaped [day, market, rooms + 1], or empty if its price is fixed."""


@in_place_kernel
def play(
    arrays: tuple[Array, ...],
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
    """Play every episode day by day, starting from the rooms sold at the start of `first_day`.

        level = policy[policy_day[day], market, sold]
        sales = min(demand at our level and the rival's, rooms - sold)
        sold tomorrow = sold + sales - cancellations
        revenue += earnings[day, market, level] × sales

    A rival with a policy sells its own rooms in the same way, by the day's second draw, and nobody
    cancels. If the rival's price is fixed, the second draw decides our cancellations instead.

    `arrays` is a `PlayArrays`. `market` and `draws` are those of `Guests`, and the last four
    arguments are those of the `Trace` that is filled in. `episodes.py` gives their shapes.
    """
    starts, thresholds, guides, first_row, earnings, cancellations, rival_levels = arrays
    lookup = (starts, thresholds, guides)
    rooms, side = policy.shape[2] - 1, earnings.shape[2]
    for day in range(first_day, market.shape[0]):
        ours, earned = policy[policy_day[day]], earnings[day]
        for episode in range(market.shape[1]):
            state, before = market[day, episode], np.int64(sold[day, episode])
            own, lost = ours[state, before], 0
            if rival_levels.size:
                theirs = rival_sold[day, episode]
                rival = rival_levels[day, state, theirs]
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


@in_place_kernel
def count_visits(
    time_band: Array, occupancy_band: Array, market: Array, sold: Array, level: Array, visits: Array
) -> None:
    """Count each day of a trace on which our hotel had rooms to sell.

    The days are added to `visits`, shaped [time band, occupancy band, market, level]. `time_band`
    is shaped [day] and `occupancy_band` [rooms]. The other arrays are those of the `Trace`.
    """
    for day in range(market.shape[0]):
        band = visits[time_band[day]]
        for episode in range(uint64(market.shape[1])):
            if sold[day, episode] < occupancy_band.size:
                occupancy = uint64(occupancy_band[sold[day, episode]])
                band[occupancy, market[day, episode], level[day, episode]] += 1
