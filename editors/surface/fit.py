"""Fit a shape from few evaluations: Gauss-Newton, with slopes regressed from the best so far.

A table is a step function of its shape, so no slope exists at a point. A regression over a cloud
of shapes gives the slope that matters, and the cloud narrows as the fit improves.
"""

import numpy as np

from ...engine.arrays import Floats

FIRST_BATCH = 14
BATCH = 8
FIRST_SPREAD = 0.33
SPREAD = 0.75
"""How far later probes stray from the best guess, in its standard errors."""
RIDGE = 0.05
NOISE = 0.008
"""The part of a residual that no shape can remove, as a share of all visits."""


class Fit:
    def __init__(self, size: int, seed: int) -> None:
        self._rng = np.random.default_rng(seed)
        self._identity = np.eye(size)
        self._centre, self._spread = np.zeros(size), FIRST_SPREAD * self._identity
        self._rounds = 0
        self._best: tuple[Floats, ...] = ()
        """The best shapes so far, their residuals and their losses, from the lowest loss up."""

    def batch(self) -> Floats:
        """Give shapes to try: the best guess, then others as far from it as it is uncertain."""
        noise = self._rng.standard_normal(
            (BATCH if self._rounds else FIRST_BATCH, len(self._centre))
        )
        noise[0] = 0
        return self._centre + noise @ self._spread.T

    def update(self, shapes: Floats, excess: Floats) -> None:
        """Move the best guess, given how some shapes did.

        `excess` is each shape's share of visits minus the benchmark's, by [shape, region, level].
        """
        # Running sums tell a miss by one level from a miss by three.
        residuals = np.concatenate((excess.cumsum(axis=2), excess), axis=1).reshape(len(shapes), -1)
        loss = np.einsum("ij,ij->i", residuals, residuals) + 1e-18
        tried: tuple[Floats, ...] = shapes, residuals, loss
        if self._best:
            tried = tuple(map(np.concatenate, zip(self._best, tried, strict=True)))
        self._rounds += 1
        order = tried[2].argsort(kind="stable")[: 40 + 2 * self._rounds]
        self._best = shapes, residuals, loss = tuple(each.take(order, axis=0) for each in tried)

        weights = loss**-0.5
        weights /= weights.sum()
        shape, residual = weights @ shapes, weights @ residuals
        centred = shapes - shape
        weighted = centred.T * weights
        scatter, identity = weighted @ centred, self._identity
        ridge = RIDGE * scatter.trace() / len(shape) + 1e-9
        slopes = np.linalg.inv(scatter + ridge * identity) @ (weighted @ residuals)
        variance = loss[0] / 20 + NOISE**2
        # The identity is the prior, which settles what the report cannot tell apart.
        uncertainty = np.linalg.inv(slopes @ slopes.T / variance + identity)
        self._centre = shape - uncertainty @ (slopes @ residual / variance + shape)
        symmetric = (uncertainty + uncertainty.T) / 2 + 1e-12 * identity
        self._spread = SPREAD * np.linalg.cholesky(symmetric)
