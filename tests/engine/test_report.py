import numpy as np
import pytest

from repair_console.engine.model.axes import inversions
from repair_console.engine.model.report import Report, advice
from repair_console.engine.sim.mismatch import mismatch
from support.models import AXES, small_hotel


def report_of(ours, theirs):
    counts, benchmark = np.array(ours), np.array(theirs)
    return Report(counts, benchmark, mismatch(counts, benchmark))


def test_rows_give_shares_mixes_gaps_and_parts_that_add_up():
    report = report_of([[0, 0, 60], [20, 20, 0]], [[80, 20, 0], [50, 50, 0]])
    first, second = report.rows
    assert (first.share, first.benchmark_share) == (0.6, 0.5)
    assert (first.mix, first.benchmark_mix) == ((0, 0, 1), (0.8, 0.2, 0))
    assert (first.gap, second.gap) == pytest.approx((1.8, 0))
    assert (first.part, second.part, report.mismatch) == pytest.approx((1.1, 0.1, 1.2))
    assert advice(first, AXES) == "You charge 140 too often here; the benchmark mostly charges 100."


def test_a_side_with_under_twelve_visits_gets_no_advice():
    rows = report_of([[11, 0], [12, 0], [12, 0]], [[0, 50], [0, 11], [0, 12]]).rows
    assert [row.gap for row in rows] == [None, None, -1]
    assert "Too few visits by your table" in advice(rows[0], AXES)


def test_a_region_that_is_close_gets_no_advice_to_move():
    (row,) = report_of([[55, 45]], [[45, 55]]).rows
    assert row.close and "close to the benchmark" in advice(row, AXES)


def test_bands_of_one_day_or_one_per_cent_are_named_as_such():
    hotel = {"rooms": 100, "days": 2, "prices": [1, 2]}
    axes = small_hotel(hotel=hotel, table={"occupancy_bands": 100}).axes()
    assert (axes.time_labels, axes.occupancy_labels[0]) == (("2 days", "1 day"), "0%")


def test_bands_and_regions_follow_the_formulas_when_nothing_divides():
    axes = small_hotel(
        hotel={"rooms": 287, "days": 91, "prices": [1, 2]},
        table={"time_bands": 8, "occupancy_bands": 7},
        regions={"time": 3, "occupancy": 2, "market": 2},
    ).axes()
    for time, occupancy, market in np.ndindex(axes.shape):
        expected = (time * 3 // 8 * 2 + occupancy * 2 // 7) * 2 + market * 2 // 3
        assert axes.region_of[time, occupancy, market] == expected
    assert (axes.time_labels[0], axes.occupancy_labels[1]) == ("91 to 80 days", "41 to 81 rooms")
    assert axes.regions[4].name == "mid, low, weak+normal"


def test_inversions_are_where_price_falls_as_occupancy_rises():
    table = np.array([[[1], [3], [2], [2]]], np.uint8)
    assert inversions(table).ravel().tolist() == [False, False, True, False]
