import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from benchmarks.significance import MOST_FALSE_POSITIVES, Population, finding_rate
from repair_console.sessions.compare.crossed import Scores, difference_of, mean_of


@pytest.mark.parametrize("seats", [(4, 4), (10, 1)])
def test_arms_from_one_population_rarely_differ_and_a_large_effect_is_found(seats):
    assert finding_rate(seats, Population(people=2), trials=2000) <= MOST_FALSE_POSITIVES
    assert finding_rate(seats, Population(people=1), effect=4, trials=100) >= 0.9


def test_two_single_players_get_the_paired_t_test():
    first, second = np.random.default_rng(1).normal(size=(2, 1, 8))
    found, expected = difference_of(Scores.of(first), Scores.of(second)), stats.ttest_rel
    assert found.p_value == pytest.approx(expected(first[0], second[0]).pvalue)


def test_seats_that_differ_only_from_each_other_get_welchs_test():
    first, second = np.array([1.0, 2, 4, 9]), np.array([5.0, 7, 8])
    hardness = np.arange(8) * 10
    found = difference_of(*(Scores.of(arm[:, None] + hardness) for arm in (first, second)))
    assert found.p_value == pytest.approx(stats.ttest_ind(first, second, equal_var=False).pvalue)


def test_the_variance_is_that_of_a_two_way_analysis_worked_by_hand():
    # The mean squares are 32/3 for problems, 26 for seats and 2/3 for the residual.
    found = mean_of(Scores.of(np.array([[1.0, 3], [2, 6], [8, 10]])))
    assert (found.value, found.standard_error**2) == pytest.approx((5, 6))
    assert found.degrees_of_freedom == pytest.approx(36**2 / (1024 / 9 + 26**2 / 2 + 2 / 9))


@given(st.integers(0, 2**32))
def test_problems_that_a_seat_missed_do_not_move_the_mean(seed):
    rng = np.random.default_rng(seed)
    whole = rng.normal(size=(4, 1)) + rng.normal(size=6)
    observed = np.where(rng.random(whole.shape) < 0.5, np.nan, whole)
    observed[0], observed[:, 0] = whole[0], whole[:, 0]
    assert Scores.of(observed).table == pytest.approx(whole)


def test_nothing_is_estimated_from_one_problem_or_from_seats_that_share_none():
    assert mean_of(Scores.of(np.array([[1.0], [2]]))) is None
    assert mean_of(Scores.of(np.array([[1, np.nan], [np.nan, 2]]))) is None
