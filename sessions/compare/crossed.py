"""The error of an arm's mean, when its seats and its problems are both samples.

Every seat of an arm plays the same problems, so seats and problems are crossed random effects:

    score[seat, problem] = the arm's mean + seat effect + problem effect + residual

A two-way analysis of variance gives a mean square for problems, for seats and for the residual.
With S seats and P problems, the variance of the arm's mean is estimated by

    (MS_problems + max(MS_seats - MS_residual, 0)) / (S * P)

and its degrees of freedom by Satterthwaite's formula. This is the quasi-F test for crossed designs.
For a difference between two arms, the first term comes from their differences problem by problem,
and each arm adds its own second term. An arm with one player has no second term, so between two
such arms this is the paired t-test.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from ...audit.intervals import Estimate
from ...engine.arrays import Floats


class _Term(NamedTuple):
    """One mean square's contribution to the variance of an estimate."""

    variance: float
    degrees_of_freedom: int


@dataclass(frozen=True)
class Scores:
    """One arm's scores on one metric."""

    table: Floats
    """The scores by [seat, problem], with any gap filled in."""
    residual_variance: float
    residual_degrees_of_freedom: int
    linked: bool
    """Whether the seats share enough problems to tell a weak seat from a hard problem."""

    @classmethod
    def of(cls, observed: Floats) -> Self:
        """Fit seat and problem effects by least squares to scores by [seat, problem].

        NaN marks a problem that a seat did not play. Such a gap takes its fitted value, so an arm
        gains nothing from a weak seat's dropping out, nor from its missing the hard problems.
        Every seat and every problem must have at least one score.
        """
        played = ~np.isnan(observed)
        seats, problems = observed.shape
        players = played.sum(axis=0)

        def total(values: Floats, axis: int | None) -> Floats:
            return np.asarray(np.where(played, values, 0).sum(axis=axis))

        above_problem_mean = total(observed - total(observed, 0) / players, 1)
        if played.all():
            seat_effects, rank = above_problem_mean / problems, seats - 1
        else:  # these are the normal equations, with the problem effects eliminated
            overlap = np.diag(played.sum(axis=1)) - (played / players) @ played.T
            values, vectors = np.linalg.eigh(overlap)
            values, vectors = values[values > 1e-9], vectors[:, values > 1e-9]
            seat_effects, rank = vectors @ (vectors.T @ above_problem_mean / values), len(values)
        fitted = seat_effects[:, None] + total(observed - seat_effects[:, None], 0) / players
        freedom = int(players.sum()) - problems - rank
        variance = float(total((observed - fitted) ** 2, None)) / freedom if freedom else 0.0
        return cls(np.where(played, observed, fitted), variance, freedom, rank == seats - 1)

    @property
    def problem_means(self) -> Floats:
        return np.asarray(self.table.mean(axis=0))

    def on(self, problems: Sequence[int]) -> Self:
        """Keep only these columns."""
        residual = self.residual_variance, self.residual_degrees_of_freedom
        return type(self)(self.table[:, list(problems)], *residual, self.linked)


def _seat_terms(scores: Scores) -> list[_Term]:
    """Give what differences between seats add to the variance, beyond the residual's part."""
    seats = len(scores.table)
    if seats < 2:
        return []
    between_seats = float(scores.table.mean(axis=1).var(ddof=1)) / seats
    residual = scores.residual_variance / scores.table.size
    if between_seats <= residual:
        return []
    return [_Term(between_seats, seats - 1), _Term(-residual, scores.residual_degrees_of_freedom)]


def _estimate(by_problem: Floats, *arms: Scores) -> Estimate | None:
    problems = len(by_problem)
    if problems < 2 or not all(arm.linked for arm in arms):
        return None
    terms = [_Term(float(by_problem.var(ddof=1)) / problems, problems - 1)]
    terms += [*_seat_terms(arm) for arm in arms]
    variance = sum(term.variance for term in terms)
    spread = sum(term.variance**2 / term.degrees_of_freedom for term in terms if term.variance)
    # The subtraction can take Satterthwaite's figure below 1, which no sample can have.
    freedom = max(variance**2 / spread, 1) if spread else problems - 1
    return Estimate(float(by_problem.mean()), math.sqrt(variance), freedom)


def mean_of(arm: Scores) -> Estimate | None:
    """Estimate the arm's mean. It is None if the scores cannot show how large the error is."""
    return _estimate(arm.problem_means, arm)


def difference_of(first: Scores, second: Scores) -> Estimate | None:
    """Estimate the first arm's mean minus the second's. They must have the same problems."""
    return _estimate(first.problem_means - second.problem_means, first, second)
