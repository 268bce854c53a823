"""The verdict that each kind of result gets, from the figures to the badge."""

from dataclasses import replace

import pytest
from msgspec import structs

from repair_console.audit.conclusion import Tone
from repair_console.audit.result import Interval


@pytest.fixture
def conclusion(session):
    session.apply("-1")
    session.audit("current")
    return session.conclusion()


def signed(sign):
    return {"+": Interval(2, 1, 3), "0": Interval(0, -1, 1), "-": Interval(-2, -3, -1)}[sign]


def test_a_repair_is_better_only_if_it_earns_more_and_strays_no_further(conclusion):
    badges = {}
    for revpar in "+0-":
        for composition in "+0-":
            versus = {"revpar": signed(revpar), "composition": signed(composition)}
            result = structs.replace(conclusion.result, versus_start=versus)
            badge = replace(conclusion, result=result, from_grid=True).verdict.badge
            badges.setdefault(badge, []).append(revpar + composition)
    assert badges == {
        "better": ["+0", "+-"],
        "mixed": ["++"],
        "no gain": ["00", "0-"],
        "worse": ["0+", "-+", "-0", "--"],
    }


def test_a_table_is_good_only_if_it_both_earns_and_prices_like_the_benchmark(conclusion):
    expected = {
        ("matches", "alike"): Tone.GOOD,
        ("above", "alike"): Tone.GOOD,
        ("inconclusive", "alike"): Tone.MIXED,
        ("above", "closer"): Tone.MIXED,
        ("above", "unlike"): Tone.BAD,
        ("below", "alike"): Tone.BAD,
    }
    for (verdict, likeness), tone in expected.items():
        result = structs.replace(conclusion.result, verdict=verdict, likeness=likeness)
        assert replace(conclusion, result=result).verdict.tone is tone


def test_the_margin_is_half_a_percent_and_each_verdict_has_its_own_yardstick(conclusion):
    result = conclusion.result
    assert result.margin == pytest.approx(0.005 * result.metrics["benchmark_revpar"].value)
    assert result.start["revpar"].value < result.metrics["revpar"].value
    assert result.metrics["revpar"].value < result.projection["revpar"].value
    assert (result.verdict, result.start_verdict) == ("below", "above")
