"""Thresholds of Poisson demand, exactly as SciPy's distribution gives them, but more quickly.

Stored sessions of two hotels depend on SciPy's last digits. Adding up the chances one by one is
quicker, and differs only in those digits. So a kernel does the adding, and SciPy
settles the few thresholds that the difference could round the other way.
"""

import numpy as np
from numpy.typing import NDArray
lazy from scipy.special import pdtr

from ..arrays import Floats, Ints
from ..jit import Array, in_place_kernel
from .kernels import threshold_of
from .recursions import fill_chances

DOUBT = 1e-4
"""The two ways differ by far less than this times (1 + the mean), in units of a threshold."""
_AT_ONCE = 2**20
"""Thresholds are computed in batches of about this many, which bounds the temporary arrays."""


def fill_thresholds(means: Floats, starts: Ints, widths: Ints, out: NDArray[np.uint32]) -> None:
    """Write a row of thresholds for each mean, as `HotelModel.fill_thresholds` describes."""
    batch, chances = max(1, _AT_ONCE // int(widths.max())), np.empty(widths.max())
    for first in range(0, means.size, batch):
        rows = slice(first, first + batch)
        doubtful = np.empty(widths[rows].sum(), np.int64)
        count = _add_up(means[rows], starts[rows], widths[rows], chances, out, doubtful)
        places = doubtful[:count]
        row = starts.searchsorted(places, "right") - 1
        out[places] = np.maximum(np.ceil(pdtr(places - starts[row], means[row]) * 2.0**32) - 1, 0)


@in_place_kernel
def _add_up(
    means: Array, starts: Array, widths: Array, chances: Array, out: Array, doubtful: Array
) -> int:
    """Fill in these rows of `out`, and return how many of their thresholds are in doubt.

    A threshold is in doubt if SciPy might round it the other way. Its place in `out` is written to
    `doubtful`. `chances` is space to work in, as long as the widest row.
    """
    count = 0
    for row in range(means.size):
        known = fill_chances(means[row], 1.0, chances[: widths[row]])
        total, doubt = 0.0, DOUBT * (1 + means[row])
        for demand in range(widths[row]):
            total += chances[demand] * 2.0**32 if demand < known else 0.0
            low, high = threshold_of(total - doubt), threshold_of(total + doubt)
            out[starts[row] + demand] = low
            if low != high:
                doubtful[count] = starts[row] + demand
                count += 1
    return count
