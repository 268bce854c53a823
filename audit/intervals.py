"""95% intervals."""

import math
import statistics
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.special import stdtr, stdtrit

from ..engine.sim.draws import Stream, uniforms
from .result import Interval

RESAMPLES = 1000


def _student(mean: float, variance: float, count: int, family: int = 1) -> Interval:
    half = float(stdtrit(count - 1, 1 - 0.025 / family)) * math.sqrt(max(variance, 0) / count)
    return Interval(mean, mean - half, mean + half)


def of_sums(total: float, squares: float, count: int) -> Interval:
    """Student's t for a mean, from the sum of the values and of their squares."""
    return _student(total / count, (squares - total * total / count) / (count - 1), count)


def of_sample(values: Sequence[float], bounds: tuple[float, float], family: int = 1) -> Interval:
    """Student's t for the mean of two or more values, cut to the `bounds` that a mean can have.

    A `family` of such intervals holds together, by Bonferroni's inequality.
    """
    whole = _student(statistics.fmean(values), statistics.variance(values), len(values), family)
    return Interval(whole.value, max(whole.low, bounds[0]), min(whole.high, bounds[1]))


def p_value(differences: Sequence[float]) -> float:
    """Two-sided, for a mean of zero."""
    mean, count = statistics.fmean(differences), len(differences)
    error = math.sqrt(statistics.variance(differences) / count)
    return 2 * float(stdtr(count - 1, -abs(mean) / error)) if error else float(mean == 0)


def holm(p_values: Sequence[float]) -> list[float]:
    """Corrected for all being tested at once, in their own order."""
    corrected, highest = list(p_values), 0.0
    for rank, index in enumerate(sorted(range(len(p_values)), key=p_values.__getitem__)):
        corrected[index] = highest = min(max(highest, p_values[index] * (len(p_values) - rank)), 1)
    return corrected


def resampling(seed: int, blocks: int) -> NDArray[np.float64]:
    """How often each block is drawn, per [resample, block]. Row 0 is the sample itself."""
    drawn = (uniforms(seed, Stream.BOOTSTRAP, RESAMPLES * blocks) * blocks).astype(np.int64)
    drawn += np.arange(RESAMPLES).repeat(blocks) * blocks
    weights = np.bincount(drawn, minlength=RESAMPLES * blocks).reshape(RESAMPLES, blocks)
    return np.vstack((np.ones(blocks), weights))


def of_resamples(values: NDArray[np.float64]) -> Interval | None:
    """The percentile interval of a statistic under `resampling`. NaN marks an undefined one."""
    if np.isnan(values[0]):
        return None
    low, high = np.quantile(values[1:][~np.isnan(values[1:])], (0.025, 0.975)).tolist()
    return Interval(float(values[0]), low, high)
