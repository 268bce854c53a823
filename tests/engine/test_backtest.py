import math
from datetime import date

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from repair_console.engine.backtest.backtest import Backtest
from repair_console.engine.backtest.cases import CASES, roughness
from repair_console.engine.backtest.earnings import SeenEarnings
from repair_console.engine.backtest.kernels import BORROWED
from repair_console.engine.backtest.period import Period, Weeks
from repair_console.engine.files.scenarios import load_problem
from repair_console.engine.model.axes import Axes
from repair_console.engine.model.bands import Bands
from repair_console.engine.model.reservations import (
    CLOSED,
    STAYED,
    Bookings,
    Reservations,
    pack_bookings,
)
from support.made_up import FIVE_SEASONS, WEEKENDS, fitted_hotel
from support.plain_backtest import PlainBacktest

MONDAY = date(2026, 1, 5)
FIRST = MONDAY.toordinal()


def backtest_of(seed):
    problem = load_problem(fitted_hotel(seed), with_reservations=True)
    return Backtest(problem.reservations, problem.scenario.axes(), problem.start)


def flat_hotel(rooms, prices=(100.0, 110.0), seasons=("all",)):
    bands = Bands("days", (0,), None), Bands("%", (0,), 100)
    return Axes(rooms, 30, prices, seasons, *bands, (1, 1, 1), last_day=0)


def history(rows, nights, **keys):
    """Rows are (booked, arrival, nights, rooms, cancelled or None, fixed, rate), in days."""
    booked, arrival, length, rooms, gone, fixed, rate = zip(*rows, strict=True)
    cancelled = [STAYED if day is None else FIRST + day for day in gone]
    columns = (np.add(booked, FIRST), np.add(arrival, FIRST), length, rooms, cancelled, fixed, rate)
    packed = pack_bookings(Bookings._make(map(np.array, columns)))
    return Reservations(MONDAY, bytes(nights), False, packed, **keys)


@settings(max_examples=25)
@given(st.integers(0, 10**6))
def test_the_hotels_own_grid_gives_back_its_real_revenue_exactly_on_every_night(seed):
    """The books overflow the hotel, stays cross seasons and the ends, and the grid is wild."""
    rng = np.random.default_rng(seed)
    rooms, count = int(rng.integers(3, 40)), 400
    arrival, nights = rng.integers(-5, 60, count), rng.integers(1, 9, count)
    booked, rate = arrival - rng.integers(0, 90, count), rng.integers(100, 90_000, count) / 100
    gone = [day + 1 if rng.random() < 0.3 else None for day in booked]
    sizes, fixed = rng.choice([1, 1, 2, 7], count), rng.random(count) < 0.2
    past = history(zip(booked, arrival, nights, sizes, gone, fixed, rate, strict=True), 56)
    past = replace(past, seasons=bytes(rng.integers(0, 2, 56).tolist()))
    bands = Bands("days", (0, 4, 15), None), Bands("%", (0, 30, 60), 100)
    ladder = tuple(np.sort(rng.uniform(40, 400, 9)).round(2).tolist())
    axes = Axes(rooms, 30, ladder, ("a", "b"), *bands, (1, 1, 1))
    backtest = Backtest(past, axes, axes.table(rng.integers(0, 9, axes.shape, np.uint8).tobytes()))
    real = np.zeros(56)
    for n in (n for n in range(count) if gone[n] is None):
        real[max(arrival[n], 0) : max(arrival[n] + nights[n], 0)] += sizes[n] * rate[n]
    assert backtest.demand.revenue == pytest.approx(real, rel=1e-12)
    assert not backtest._play(backtest.prices_of(backtest.start), backtest.response).any()


def test_a_rise_in_an_empty_hotel_earns_what_the_demand_curve_says():
    axes = flat_hotel(1000)
    past = history(
        [(-5, 0, 2, 1, None, False, 120), (-5, 0, 1, 9, None, True, 70)], 7, elasticity=2
    )
    gains = Backtest(past, axes, axes.constant(0)).gain_by_night(axes.constant(1))
    for case, gain in zip(CASES, gains.sum(axis=0), strict=True):
        slope = 2 * case.sensitivity * (1 + 1 / case.odds)
        count = (1 + case.odds) / (1 + case.odds * math.exp(slope * 0.1))
        assert gain == pytest.approx(2 * 120 * (count * 1.1 - 1), abs=0.02)  # the group stays
    assert not gains[2:].any()


def test_a_cut_cannot_sell_rooms_that_a_full_hotel_does_not_have():
    axes = flat_hotel(1)
    past = history([(-5, 0, 1, 1, None, False, 110)], 7, elasticity=3)
    gains = Backtest(past, axes, axes.constant(1)).gain_by_night(axes.constant(0))
    assert gains.sum(axis=0) == pytest.approx([-10] * 8, abs=1e-3)


def test_rooms_that_a_rise_frees_go_to_guests_who_were_turned_away():
    """The first Monday filled early. On the next, guests kept coming, so they are borrowed."""
    axes = flat_hotel(10)
    early = [(-20, 0, 1, 1, None, False, 100)] * 10
    late = [(5, 7, 1, 1, None, False, 300)] * 6
    backtest = Backtest(history(early + late, 14, elasticity=2), axes, axes.constant(0))
    assert (backtest.demand.requests.kind == BORROWED).sum() == 6
    full_night = backtest.gain_by_night(axes.constant(1))[0]
    assert full_night.max() == pytest.approx(100, abs=0.5)  # all ten rooms, at this night's rates
    assert (
        backtest.mean_gain_if(axes.constant(1), refill=False)
        < backtest.gain(axes.constant(1), Weeks.ALL).value - 50
    )


@pytest.mark.parametrize("seed", [FIVE_SEASONS, WEEKENDS])
def test_eight_cases_at_once_agree_with_a_plain_loop_over_each(seed):
    backtest, rng = backtest_of(seed), np.random.default_rng(seed)
    levels = (backtest.start + rng.integers(-2, 3, backtest.start.shape)).clip(
        0, backtest.axes.levels - 1
    )
    fast, plain = backtest.gain_by_night(levels), PlainBacktest(backtest).gain_by_night(levels)
    assert np.abs(fast - plain).sum() < 0.002 * np.abs(plain).sum()


def test_past_prices_are_at_their_best_level_under_the_middle_elasticity():
    backtest = backtest_of(FIVE_SEASONS)
    middle = backtest.elasticities / [case.sensitivity for case in CASES]
    old = np.array(backtest.axes.prices)[backtest.start]

    def gain_from_raising(elasticities):
        response = backtest._response(elasticities)
        up, down = (
            backtest._play(backtest._bands.prices(old * by), response) for by in (1.04, 0.96)
        )
        return backtest.period.by_season(up - down, Weeks.SEEN)[0]

    assert middle[0].min() > 1 and middle[0].max() < 2.9
    assert (gain_from_raising(middle - 0.1) > 0).all() and (
        gain_from_raising(middle + 0.1) < 0
    ).all()


@pytest.mark.parametrize("seed", [FIVE_SEASONS, WEEKENDS])
def test_the_map_of_steps_is_close_to_moving_each_cell_alone(seed):
    backtest = backtest_of(seed)
    earnings, start = SeenEarnings(backtest, ""), backtest.start
    up, alone = earnings.step_gains(start).up, np.zeros(start.shape)
    for cell in np.ndindex(start.shape):
        table = start.copy()
        table[cell] += table[cell] < backtest.axes.levels - 1
        alone[cell] = earnings.gain(table).value
    assert np.abs(up - alone).sum() < 0.25 * np.abs(alone).sum()


def test_room_nights_are_counted_in_the_cell_that_priced_them():
    bands = Bands("days", (0, 3), None), Bands("%", (0, 50), 100)
    axes = Axes(4, 30, (1.0, 2.0), ("all",), *bands, (1, 1, 1), last_day=0)
    rows = [
        (-9, 0, 1, 2, None, False, 1),
        (-1, 0, 3, 1, None, False, 1),
        (-8, 0, 1, 1, -7, False, 1),
    ]
    sold = Backtest(history(rows, 7), axes, axes.constant(0)).room_nights(Weeks.ALL)
    assert sold[:, :, 0].tolist() == [[3, 0], [1, 1]]


def test_every_third_week_is_held_back_but_a_short_season_is_never_hidden():
    seasons = [0] * 14 + [1] * 7 + [0] * 14 + [0] * 4 + [CLOSED] * 3
    period = Period(Reservations(MONDAY, bytes(seasons), False, b""), 2)
    assert np.flatnonzero(period.nights_in(Weeks.HELD_BACK)).tolist() == [35, 36, 37, 38]
    each_night = np.ones((42, 8))
    assert period.gain(each_night, Weeks.SEEN).value == pytest.approx(39)
    assert period.gain(each_night, Weeks.HELD_BACK).value == pytest.approx(32)


def test_the_range_covers_both_the_cases_and_the_luck_of_the_weeks():
    period = Period(Reservations(MONDAY, bytes(28), False, b""), 1)
    cases = np.tile(np.arange(8.0), (28, 1))
    gain = period.gain(cases, Weeks.ALL)
    assert gain.high - gain.value == pytest.approx(1.645 * 28 * np.std(np.arange(8), ddof=1))
    weeks = np.repeat([0.0, 1, 2, 5], 7)[:, None] * np.ones(8)
    gain = period.gain(weeks, Weeks.ALL)
    assert gain.value - gain.low == pytest.approx(1.645 * 2 * np.std([0, 7, 14, 35], ddof=1))


def test_a_very_small_hotel_has_a_wider_range_for_the_same_gains():
    past, each_night = Reservations(MONDAY, bytes(28), False, b""), np.ones((28, 8))
    small, large = (Period(past, 1, roughness(n)).gain(each_night, Weeks.ALL) for n in (6, 300))
    assert small.value == large.value == 28 and small.low < 9 and 20 < large.low < 22


def test_guests_are_borrowed_only_from_the_same_season():
    axes = flat_hotel(2, seasons=("high", "low"))
    rows = [(-20, 0, 1, 2, None, False, 100), (5, 7, 1, 1, None, False, 100)]
    borrowed = [
        (
            Backtest(
                replace(history(rows, 14), seasons=seasons), axes, axes.constant(0)
            ).demand.requests.kind
            == BORROWED
        ).sum()
        for seasons in (bytes(14), bytes([0] * 7 + [1] * 7))
    ]
    assert borrowed == [1, 0]


def test_a_room_that_is_cancelled_can_be_sold_again_on_the_same_day():
    axes = flat_hotel(1)
    rows = [(-9, 0, 1, 1, -5, False, 0), (-5, 0, 1, 1, None, False, 100)]
    assert Backtest(history(rows, 7), axes, axes.constant(0)).demand.limits.max() == 1


def test_a_night_that_came_near_the_hotels_size_was_full_in_some_cases():
    axes = flat_hotel(100)
    rows = [(-9, night, 1, rooms, None, False, 100) for night, rooms in enumerate((80, 95, 104))]
    limits = Backtest(history(rows, 7), axes, axes.constant(0)).demand.limits
    assert [sorted(set(night.tolist())) for night in limits[:3]] == [[100], [95, 100], [104]]


def test_a_rise_loses_fewer_late_guests_than_early_ones():
    axes = flat_hotel(1000)
    rows = [(-90, 0, 1, 1, None, False, 100), (1, 1, 1, 1, None, False, 100)]
    backtest = Backtest(history(rows, 7, elasticity=2), axes, axes.constant(0))
    early, late = backtest.gain_by_night(axes.constant(1))[:2]
    assert np.sign(late - early).tolist() == [case.late < 1 for case in CASES]
