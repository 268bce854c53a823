"""Confidence intervals and p-values. Every interval is at 95%."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import stdtr, stdtrit

from ..engine.sim.draws import Stream, uniforms
from .result import Interval

RESAMPLES = 1000


class Estimate(NamedTuple):
    """A value whose error, divided by its standard error, follows Student's t distribution."""

    value: float
    standard_error: float
    degrees_of_freedom: float

    def interval(self, family: int = 1) -> Interval:
        """Give the 95% interval.

        With a `family` above 1 it is widened by Bonferroni's rule, so that this many such
        intervals all hold at once.
        """
        half = float(stdtrit(self.degrees_of_freedom, 1 - 0.025 / family)) * self.standard_error
        return Interval(self.value, self.value - half, self.value + half)

    @property
    def p_value(self) -> float:
        """The two-sided p-value for a true value of zero."""
        if not self.standard_error:
            return float(self.value == 0)
        return 2 * float(stdtr(self.degrees_of_freedom, -abs(self.value) / self.standard_error))


def of_sums(total: float, squares: float, count: int) -> Interval:
    """Give Student's interval for a mean, from the sum of the values and of their squares."""
    variance = max((squares - total * total / count) / (count - 1), 0)
    return Estimate(total / count, math.sqrt(variance / count), count - 1).interval()


def holm(p_values: Sequence[float]) -> list[float]:
    """Correct p-values for being tested together, by Holm's method. They keep their order."""
    corrected, highest = list(p_values), 0.0
    for rank, index in enumerate(sorted(range(len(p_values)), key=p_values.__getitem__)):
        corrected[index] = highest = min(max(highest, p_values[index] * (len(p_values) - rank)), 1)
    return corrected


def resampling(seed: int, blocks: int) -> NDArray[np.float64]:
    """Count how often the bootstrap draws each block, as an array of [resample, block].

    Row 0 draws every block once, so it stands for the sample itself.
    """
    drawn = (uniforms(seed, Stream.BOOTSTRAP, RESAMPLES * blocks) * blocks).astype(np.int64)
    drawn += np.arange(RESAMPLES).repeat(blocks) * blocks
    weights = np.bincount(drawn, minlength=RESAMPLES * blocks).reshape(RESAMPLES, blocks)
    return np.vstack((np.ones(blocks), weights))


def of_resamples(values: NDArray[np.float64]) -> Interval | None:
    """Give the percentile interval of a statistic that has a value for each row of `resampling`.

    NaN marks a resample in which the statistic is undefined.
    """
    if np.isnan(values[0]):
        return None
    low, high = np.quantile(values[1:][~np.isnan(values[1:])], (0.025, 0.975)).tolist()
    return Interval(float(values[0]), low, high)
