"""Measure how often a comparison finds a difference, in seeded simulated trials.

Run it with `python -m benchmarks.significance`. Each trial has two arms on eight problems, and two
primary metrics. It counts as a finding if either metric is significant after Holm's correction.
"""

import sys
from typing import NamedTuple

import numpy as np

from repair_console.audit.intervals import holm
from repair_console.sessions.compare.crossed import Scores, difference_of
from repair_console.sessions.compare.result import SIGNIFICANCE

PROBLEMS = 8
MOST_FALSE_POSITIVES = 0.06


class Population(NamedTuple):
    """Standard deviations of the parts of a score. The residual's is 1."""

    people: float
    problems: float = 2.0
    arm_by_problem: float = 0.5
    """How much a problem suits one arm better than the other."""
    skewed: bool = False
    """Whether a few people are far worse than the rest, by an exponential distribution."""
    dropouts: float = 0.0
    """The share of seats that stop after half of the problems."""


POPULATIONS = {
    "people are alike": Population(people=0),
    "people differ as much as the residual": Population(people=1),
    "people differ three times as much": Population(people=3),
    "people differ, and a third drop out": Population(people=1, dropouts=1 / 3),
    "people differ, and are skewed": Population(people=2, skewed=True),
}


def arm_scores(rng, seats, population, problem_effects):
    """Draw one arm's scores by [seat, problem]. An arm of one seat stands for a fixed model."""
    scores = rng.normal(size=(seats, PROBLEMS)) + problem_effects
    scores += rng.normal(scale=population.arm_by_problem, size=PROBLEMS)
    if seats > 1:
        skill = rng.exponential(size=seats) - 1 if population.skewed else rng.normal(size=seats)
        scores += population.people * skill[:, None]
    for seat in range(round(seats * population.dropouts)):
        scores[seat, rng.permutation(PROBLEMS)[: PROBLEMS // 2]] = np.nan
    return scores


def finding_rate(seats, population, effect=0.0, trials=10_000, seed=0):
    """Give the share of trials with a finding, when the arms differ by `effect` on one metric.

    `seats` has each arm's number of seats. With an effect, only a finding on that metric counts.
    """
    rng, findings = np.random.default_rng(seed), 0
    for _ in range(trials):
        p_values = []
        for shift in (effect, 0):
            hardness = rng.normal(scale=population.problems, size=PROBLEMS)
            first, second = (arm_scores(rng, count, population, hardness) for count in seats)
            p_values.append(difference_of(Scores.of(first + shift), Scores.of(second)).p_value)
        corrected = holm(p_values)
        findings += (corrected[0] if effect else min(corrected)) < SIGNIFICANCE
    return findings / trials


def main():
    """Print the rates, and say whether any on a population without skew is above the target."""
    print(f"{'seats':9}{'population':40}{'false positives':>16}  power at an effect of 1, 2 and 3")
    too_many = False
    for seats in ((4, 4), (10, 1)):
        for name, population in POPULATIONS.items():
            false_positives = finding_rate(seats, population)
            power = [finding_rate(seats, population, effect, trials=1000) for effect in (1, 2, 3)]
            print(
                f"{f'{seats[0]} v {seats[1]}':9}{name:40}{false_positives:16.1%}  "
                + "  ".join(f"{rate:4.0%}" for rate in power)
            )
            too_many |= false_positives > MOST_FALSE_POSITIVES and not population.skewed
    return too_many


if __name__ == "__main__":
    sys.exit(main())
