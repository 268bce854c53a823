"""The score of a likeness session: how far a table's visits are from the benchmark's."""

from ..jit import Array, in_place_kernel
from ..model.report import Counts


def mismatch(counts: Counts, benchmark: Counts) -> float:
    """Return the distance between two sets of visits, from 0 if they agree to 2 if they never do.

        mismatch = sum over regions and levels of |counts / total - benchmark / benchmark's total|

    It is worked out in whole numbers up to one last division, so it is the same on every machine.
    """
    numerator, denominator = _as_fraction(counts, benchmark)
    return numerator / denominator


@in_place_kernel
def _as_fraction(counts: Array, benchmark: Array) -> tuple[int, int]:
    """Both arrays are shaped [region, level]."""
    regions, levels = counts.shape
    ours = theirs = apart = 0
    for region in range(regions):
        for level in range(levels):
            ours += counts[region, level]
            theirs += benchmark[region, level]
    for region in range(regions):
        for level in range(levels):
            apart += abs(counts[region, level] * theirs - benchmark[region, level] * ours)
    return apart, ours * theirs
