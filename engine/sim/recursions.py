"""Exact calculations, with no sampling, for one market of a hotel whose rival's price is fixed.

`fixed_rival.py` gives the model. Each day a binomial number of the rooms on the books cancel. The
recursions apply that one room at a time, as Horner's rule does for a polynomial. This covers every
number of rooms sold in rooms² steps, and needs no binomial coefficient.
"""

import math

from numpy import uint64

from ..jit import Array, in_place_kernel, kernel
from .kernels import threshold_of

_SMALLEST_LOG = -600.0
_NEGLIGIBLE = 1e-18


@kernel
def fill_chances(mean: float, lumpiness: float, out: Array) -> int:
    """Write the chance of each demand from 0 up into `out`, and return how many were written.

    Demand is Poisson at a lumpiness of 1, and negative binomial above it. In both cases,

        P(n + 1) = P(n) × (mean + n × (lumpiness - 1)) / ((n + 1) × lumpiness)

    It stops at the end of `out`, or sooner where the remaining chances are negligible.
    """
    extra = lumpiness - 1
    log = -mean * (math.log1p(extra) / extra if extra > 0 else 1.0)
    demand = 0
    while log < _SMALLEST_LOG and demand < out.size:
        out[demand] = 0
        log += math.log((mean + demand * extra) / ((demand + 1) * lumpiness))
        demand += 1
    chance = math.exp(log)
    while demand < out.size and (demand <= mean or chance > _NEGLIGIBLE):
        out[demand] = chance
        chance *= (mean + demand * extra) / ((demand + 1) * lumpiness)
        demand += 1
    return demand


@kernel
def fill_thresholds(
    means: Array, lumpiness: Array, starts: Array, widths: Array, chances: Array, out: Array
) -> None:
    """Write each row's distribution of demand into `out`, as `thresholds.py` describes.

    The first four arrays are shaped [row]. `chances` is space to work in, as long as the widest
    row.
    """
    for row in range(means.size):
        known, total = fill_chances(means[row], lumpiness[row], chances[: widths[row]]), 0.0
        for demand in range(widths[row]):
            total = total + chances[demand] if demand < known else 1.0
            out[starts[row] + demand] = threshold_of(total * 2.0**32)


@kernel
def best_levels(
    means: Array,
    earnings: Array,
    lumpiness: float,
    cancellation: float,
    value: Array,
    levels: Array,
    chances: Array,
    scratch: Array,
) -> None:
    """Take one day's step of backward induction, and write the best level for each state.

    With s rooms sold, sales S = min(demand at the level, rooms - s) and C ~ binomial(s,
    cancellation),

        today[s] = max over levels of E[S × earnings[level] + tomorrow[s + S - C]]

    `value`, shaped [rooms + 1], holds tomorrow's expected revenue on entry, and today's on return.
    `levels`, shaped [rooms], receives the lowest level that reaches the maximum. `means`, in rooms,
    and `earnings`, for one room, are shaped [level]. `chances`, shaped [rooms, level], and
    `scratch`, shaped [4, rooms + levels], are space to work in.
    """
    rooms, count = levels.size, means.size
    kept, options, beyond, row = scratch[0], scratch[1], scratch[2], scratch[3]
    width = 0
    for level in range(count):
        known = fill_chances(means[level], lumpiness, row[:rooms])
        width = max(width, known)
        for demand in range(rooms):
            chances[demand, level] = row[demand] if demand < known else 0.0
    # kept[n] is tomorrow's expected value after n sales, once the `sold` rooms have been thinned.
    for sold in range(rooms + 1):
        kept[sold] = value[sold]
    for sold in range(rooms):
        left = rooms - sold
        for level in range(count):
            options[level], beyond[level] = 0.0, 1.0
        for demand in range(min(left, width)):
            for level in range(count):
                options[level] += chances[demand, level] * (demand * earnings[level] + kept[demand])
                beyond[level] -= chances[demand, level]
        best = 0.0
        for level in range(count):
            options[level] += beyond[level] * (left * earnings[level] + kept[left])
            best = max(best, options[level])
        for level in range(count - 1, -1, -1):
            if options[level] >= best * (1 - 1e-12):
                levels[sold] = level
        value[sold] = best
        for sales in range(uint64(left)):
            kept[sales] = cancellation * kept[sales] + (1 - cancellation) * kept[sales + uint64(1)]
    value[rooms] = kept[0]


@in_place_kernel
def spread_forward(
    means: Array,
    earnings: Array,
    lumpiness: float,
    cancellations: Array,
    levels: Array,
    books: Array,
    scratch: Array,
) -> float:
    """Follow a policy forward through every day, and return the whole hotel's expected revenue.

    `books[day, s]`, shaped [days + 1, rooms + 1], is the chance that s rooms are sold as the day
    begins. The caller gives its first row, and this fills in the others. With the sales S and the
    cancellations C of `best_levels`,

        books[day + 1, n] = sum over s of books[day, s] × P(s + S - C = n)
        revenue = sum over days and s of books[day, s] × E[S] × earnings[day, levels[day, s]]

    `means` and `earnings` are shaped [day, level], `cancellations` [day], and `levels` [day,
    rooms]. `scratch`, shaped [5, rooms + 1], is space to work in.
    """
    days, rooms = levels.shape
    chances, before, after = scratch[0], scratch[1], scratch[2]
    # By n: the chance that demand is at least n, and what smaller demands add to the mean sales.
    at_least, sales_below = scratch[3], scratch[4]
    at_least[0], sales_below[0] = 1, 0
    revenue = 0.0
    for day in range(days):
        gone = cancellations[day]
        before[:] = after[:] = 0
        after[0] = books[day, rooms]
        level, known = -1, 0
        fullest = rooms
        while fullest and books[day, fullest] < _NEGLIGIBLE:
            fullest -= 1
        for sold in range(min(fullest, rooms - 1), -1, -1):
            left, weight = rooms - sold, books[day, sold]
            before, after = after, before
            after[0] = gone * before[0]
            for count in range(uint64(left)):  # Add one room, which stays or is cancelled.
                more = count + uint64(1)
                after[more] = gone * before[more] + (1 - gone) * before[count]
            if weight < _NEGLIGIBLE:
                continue
            if levels[day, sold] != level:
                level = levels[day, sold]
                known = fill_chances(means[day, level], lumpiness, chances[:rooms])
                for demand in range(known):
                    at_least[demand + 1] = at_least[demand] - chances[demand]
                    sales_below[demand + 1] = sales_below[demand] + demand * chances[demand]
            fitting = min(left, known)
            for demand in range(uint64(fitting)):
                after[demand] += weight * chances[demand]
            rest, sales = at_least[fitting], sales_below[fitting]
            after[left] += weight * max(rest, 0.0)
            revenue += weight * (sales + left * rest) * earnings[day, level]
        for sold in range(rooms + 1):
            books[day + 1, sold] = after[sold]
    return revenue
