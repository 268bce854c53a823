"""95% intervals."""

import math
import statistics
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.special import stdtrit

from ..engine.sim.draws import Stream, uniforms
from .result import Interval

RESAMPLES = 1000


def _student(mean: float, variance: float, count: int) -> Interval:
    half = float(stdtrit(count - 1, 0.975)) * math.sqrt(max(variance, 0) / count)
    return Interval(mean, mean - half, mean + half)


def of_sums(total: float, squares: float, count: int) -> Interval:
    """Student's t for a mean, from the sum of the values and of their squares."""
    return _student(total / count, (squares - total * total / count) / (count - 1), count)


def of_sample(values: Sequence[float]) -> Interval:
    """Student's t for the mean of two or more values."""
    return _student(statistics.fmean(values), statistics.variance(values), len(values))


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
