"""Damped least squares, for numbers whose prior is a standard normal."""

from collections.abc import Callable

import numpy as np

from ...engine.arrays import Floats


def descend(
    residuals: Callable[[Floats], Floats], start: Floats, nudge: float, rounds: int
) -> tuple[Floats, float]:
    """Minimise the squared residuals plus the squared numbers, by Levenberg-Marquardt steps.

    `residuals` takes an array of [trial, number] and gives one of [trial, residual]. Slopes come
    from moving each number by `nudge`. The result is the best numbers found, and their loss.
    """
    best, identity, stalls = start, np.eye(start.size), 0
    (misses,) = residuals(start[None])
    loss, damping = float(misses @ misses + best @ best), 1.0
    for number in range(rounds):
        step = nudge * (-1) ** number  # so that a one-sided slope's bias does not add up
        slopes = (residuals(best + step * identity) - misses) / step
        curvature, pull = slopes @ slopes.T + identity, slopes @ misses + best
        dampings = damping * np.array([0.02, 0.2, 1, 8, 100])
        # Rounded, so that another build of the linear algebra takes the same path.
        trials = np.array(
            [best - np.linalg.solve(curvature + d * identity, pull) for d in dampings]
        ).round(5)
        found = residuals(trials)
        losses = (found**2).sum(axis=1) + (trials**2).sum(axis=1)
        choice, before = int(losses.argmin()), loss
        damping = float(np.clip(dampings[choice], 1, 1e4))
        if losses[choice] < loss:
            best, misses, loss = trials[choice], found[choice], float(losses[choice])
        stalls = stalls + 1 if loss > 0.98 * before else 0
        if stalls == 2:
            break
    return best, loss
