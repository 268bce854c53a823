"""Exact recursions over rooms sold, for one market of a hotel whose rival posts a fixed price.

Cancellations thin the rooms on the books. Adding one room at a time, as in Horner's rule, does that
for every number of rooms in rooms² steps, with no binomial coefficient.
"""

import math

from numpy import uint64

from ..jit import Array, kernel

_SMALLEST_LOG = -600.0
_NEGLIGIBLE = 1e-18


@kernel
def fill_chances(mean: float, lumpiness: float, out: Array) -> int:
    """The chance of each demand: Poisson at a lumpiness of 1, and negative binomial above.

    It stops where the rest is negligible, and returns how many it wrote.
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
    """Each row's CDF in 32 bits. `chances` is scratch space as wide as the widest."""
    for row in range(means.size):
        known, total = fill_chances(means[row], lumpiness[row], chances[: widths[row]]), 0.0
        for demand in range(widths[row]):
            total = total + chances[demand] if demand < known else 1.0
            out[starts[row] + demand] = min(max(math.ceil(total * 2.0**32) - 1, 0), 2**32 - 1)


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
    """One day of backward induction.

    `means` and `earnings` are by level. `value`, by rooms sold from none to all, goes from
    tomorrow's to today's. `chances`, shaped [rooms, levels], and `scratch`, shaped
    [4, over rooms and levels], are space to work in.
    """
    rooms, count = levels.size, means.size
    kept, options, beyond, row = scratch[0], scratch[1], scratch[2], scratch[3]
    width = 0
    for level in range(count):
        known = fill_chances(means[level], lumpiness, row[:rooms])
        width = max(width, known)
        for demand in range(rooms):
            chances[demand, level] = row[demand] if demand < known else 0.0
    for sold in range(rooms + 1):
        kept[sold] = value[sold]  # kept[n]: tomorrow's value after n sales and the cancellations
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


@kernel
def spread_forward(
    means: Array,
    earnings: Array,
    lumpiness: float,
    cancellations: Array,
    levels: Array,
    books: Array,
    scratch: Array,
) -> float:
    """Fill in `books[day, rooms sold]`, chances whose first row is given, and return the revenue.

    `means` and `earnings` are by [day, level], and `levels` by [day, rooms sold]. `scratch` is
    shaped [2, rooms + 2].
    """
    days, rooms = levels.shape
    chances, before = scratch[0], scratch[1]
    revenue = 0.0
    for day in range(days):
        after, gone = books[day + 1], cancellations[day]
        after[:] = 0
        after[0] = books[day, rooms]
        level, known = -1, 0
        for sold in range(rooms - 1, -1, -1):
            left, weight = rooms - sold, books[day, sold]
            before[0] = 0
            for count in range(uint64(left + 1)):
                before[count + uint64(1)] = after[count]
            for count in range(uint64(left + 1)):  # one more room, which stays or is cancelled
                after[count] = gone * after[count] + (1 - gone) * before[count]
            if weight < _NEGLIGIBLE:
                continue
            if levels[day, sold] != level:
                level = levels[day, sold]
                known = fill_chances(means[day, level], lumpiness, chances[:rooms])
            rest, sales = 1.0, 0.0
            for demand in range(uint64(min(left, known))):
                after[demand] += weight * chances[demand]
                rest -= chances[demand]
                sales += demand * chances[demand]
            after[left] += weight * max(rest, 0.0)
            revenue += weight * (sales + left * rest) * earnings[day, level]
    return revenue
