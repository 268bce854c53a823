"""Kernels that estimate a table's report from a similar table's, without playing the sketch.

The estimate supposes that the hotel fills just as it did before. Each changed cell then keeps its
visits, and only posts another price on them. That ignores how the new price speeds or slows later
sales, so it serves to turn down hopeless moves, and never to accept one.
"""

from numba import uint64

from ...engine.jit import Array, in_place_kernel


@in_place_kernel
def count_by_cell(books: Array, days: Array, rows: Array, columns: Array, visits: Array) -> None:
    """Fill in `visits[time band, occupancy band, market]` from the `books` that `spread` left.

    `days` and `rows` give each step's length and time band, and `columns` each block's band.
    """
    visits[:] = 0
    for step in range(rows.size):
        for market in range(books.shape[1]):
            now, band = books[step, market], visits[rows[step]]
            for block in range(uint64(columns.size)):
                band[uint64(columns[block]), market] += now[block] * days[step]


@in_place_kernel
def reprice(
    counts: Array, visits: Array, first_bins: Array, table: Array, other: Array, estimate: Array
) -> float:
    """Fill in the `estimate` of the counts of `other`, and return the share of visits that moved.

    `counts` and `visits` belong to `table`. Counts are flat, by region and level, and `first_bins`
    gives the place of level 0 in each cell's region. The other arrays are shaped like the table.
    """
    moved = total = 0.0
    for item in range(uint64(counts.size)):
        estimate[item] = counts[item]
        total += counts[item]
    for cell in range(uint64(table.size)):
        old, new = table.flat[cell], other.flat[cell]
        if old != new:
            first, cell_visits = first_bins.flat[cell], visits.flat[cell]
            estimate[first + old] -= cell_visits
            estimate[first + new] += cell_visits
            moved += cell_visits
    return moved / (total + 1e-12)
