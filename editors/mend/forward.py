"""The sketch's kernels, which carry the chances of rooms sold forward without sampling."""

import math

from numba import uint64

from ...engine.jit import Array, in_place_kernel

NEGLIGIBLE = 2e-5


@in_place_kernel
def fill_sales(means: Array, dispersion: float, sales: Array, widths: Array) -> None:
    """Fill in `sales[row, n]`, the chance of n sales when their mean is `means[row]`.

    The variance is `dispersion` times the mean, and the chances follow Panjer's recursion. Only the
    first `widths[row]` chances of a row are filled, and the last of them holds the whole tail. The
    rest must be zero already.
    """
    for row in range(means.size):
        mean = means[row]
        spread = max(dispersion, 1 - 0.9 * mean)  # whole numbers cannot vary less
        spread = 1.001 if abs(spread - 1) < 0.001 else spread
        a = 1 - 1 / spread
        b = mean / spread - a
        chance, rest, count = math.exp(-mean * math.log(spread) / (spread - 1)), 1.0, 0
        while count < sales.shape[1] - 1 and rest - chance > 1e-3 and (chance > 0 or not count):
            sales[row, count] = chance
            rest -= chance
            count += 1
            chance *= a + b / count
        sales[row, count] = rest
        widths[row] = count + 1


@in_place_kernel
def _sell(now: Array, start: int, end: int, chances: Array, width: int, after: Array) -> None:
    """Add `now[block] × chances[sold]` to `after[block + sold]`, for the blocks `start` to `end`.

    This is the sketch's innermost loop. It takes four numbers of sales in each pass, and holds back
    what they owe to the next three blocks, so that it writes to `after` a quarter as often.
    """
    one, two, three = uint64(1), uint64(2), uint64(3)
    for sold in range(uint64(0), uint64(width), uint64(4)):
        p0, p1 = chances[sold], chances[sold + one]
        p2, p3 = chances[sold + two], chances[sold + three]
        owed0 = owed1 = owed2 = 0.0
        for block in range(start, end):
            weight = now[block]
            after[block + sold] += weight * p0 + owed0
            owed0, owed1, owed2 = weight * p1 + owed1, weight * p2 + owed2, weight * p3
        after[end + sold] += owed0
        after[end + sold + one] += owed1
        after[end + sold + two] += owed2


@in_place_kernel
def spread(
    model: tuple[Array, ...],
    levels: Array,
    rows: Array,
    columns: Array,
    first: int,
    books: Array,
    counts: Array,
) -> None:
    """Fill in `books[step, market, block]` and `counts[step]`, the visits before that step.

    Both are given at step `first`. A state's level is `levels[rows[step], columns[block], market]`.
    The last block is a full hotel, and `books` has room for sales past it.
    """
    sales, widths, days, bins, drift, survival = model
    markets, full = books.shape[1], columns.size
    for step in range(first, rows.size):
        tally, row = counts[step + 1], rows[step]
        for item in range(uint64(tally.size)):
            tally[item] = counts[step, item]
        for market in range(markets):
            now, after = books[step, market], books[step + 1, market]
            for block in range(uint64(after.size)):
                after[block] = 0
            level_at, bin_at, end = levels[row, :, market], bins[step, market], uint64(0)
            while end < uint64(full):
                start = end
                weight, end = now[start], start + uint64(1)
                if weight < NEGLIGIBLE:
                    continue
                # The blocks from `start` to `end` post one price in one region, and sell together.
                level = level_at[uint64(columns[start])]
                while (
                    end < uint64(full)
                    and now[end] >= NEGLIGIBLE
                    and level_at[uint64(columns[end])] == level
                    and bin_at[end] == bin_at[start]
                ):
                    weight += now[end]
                    end += uint64(1)
                tally[uint64(bin_at[start] + level)] += weight * days[step]
                width = widths[step, market, level]
                _sell(now, start, end, sales[step, market, level], width, after)
            past = now[full]
            for block in range(uint64(full), uint64(after.size)):
                past += after[block]
            after[full] = past
            if survival[step] < 1:
                for block in range(1, full + 1):
                    place, weight = block * survival[step], after[block]
                    below = uint64(place)
                    after[block] = 0
                    after[below] += weight * (1 + below - place)
                    after[below + uint64(1)] += weight * (place - below)
        for market in range(markets - 1 if drift[step] else 0):
            one, other = books[step + 1, market], books[step + 1, market + 1]
            for block in range(uint64(full + 1)):
                flow = drift[step] * (one[block] - other[block])
                one[block] -= flow
                other[block] += flow
