from datetime import date

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from repair_console.engine.errors import BadInput
from repair_console.engine.model.season_dates import dates_in_label, read_dates, season_of_each
from repair_console.engine.model.season_names import find_season

YEAR = np.arange(date(2026, 1, 1).toordinal(), date(2027, 1, 1).toordinal())


@pytest.mark.parametrize(
    ("label", "words", "nights"),
    [
        ("Peak (Jul-Aug)", "Jul-Aug", 62),
        ("LOW SEASON november – february", "Nov-Feb", 120),
        ("Shoulder (Mar-May, Oct)", "Mar-May, Oct", 123),
        ("High: June & Sept.", "Jun, Sep", 60),
        ("Jan/Feb", "Jan, Feb", 59),
        ("July", "Jul", 31),
        ("Season 2 (April to June)", "Apr-Jun", 91),
        ("Q3 Jul-Sep", "Jul-Sep", 92),
        ("Mid season (Apr-May)", "Apr-May", 61),
        ("Christmas 23 Dec - 2 Jan", "23 Dec - 2 Jan", 11),
        ("Xmas (Dec 23rd to Jan 2nd)", "23 Dec - 2 Jan", 11),
        ("Festival 10-16 Aug", "10 Aug - 16 Aug", 7),
        ("Festival Aug 10-16", "10 Aug - 16 Aug", 7),
        ("Summer 15.6.-14.9.", "15 Jun - 14 Sep", 92),
        ("Summer 6/15 - 9/14", "15 Jun - 14 Sep", 92),
        ("Easter 2026-04-03 to 2026-04-06", "2026-04-03 to 2026-04-06", 4),
        ("Fair 3-6 April 2026", "2026-04-03 to 2026-04-06", 4),
        ("Weekend", "Friday and Saturday nights", 104),
        ("Weekdays", "Sunday to Thursday nights", 261),
        ("Fri-Sat", "Friday and Saturday nights", 104),
        ("Weekend (Sat-Sun)", "Saturday and Sunday nights", 104),
        ("Summer weekends (Jul-Aug)", "Friday and Saturday nights in Jul-Aug", 18),
        ("all year", "all year", 365),
    ],
)
def test_a_label_gives_its_own_dates(label, words, nights):
    dates = dates_in_label(label)
    assert (dates.words, dates.holds(YEAR).sum()) == (words, nights)
    assert read_dates(words) == dates


@pytest.mark.parametrize(
    "label",
    [
        "low",
        "Summer",
        "Market 3",
        "Sunshine",
        "Peak (Jul-Aug + Easter)",
        "Peak (Easter, Jul-Aug)",
        "Low (Nov-Mar except Christmas)",
        "High (mid-June to mid-September)",
        "Winter (Nov - Easter)",
        "Low (from Nov)",
        "Summer 1/6 - 1/9",
        "Odd (30 Feb - 2 Mar)",
        "Nízká (led-bře)",
    ],
)
def test_a_label_that_does_not_surely_give_dates_gives_none(label):
    assert dates_in_label(label) is None


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("summer", "cannot be read"),
        ("1/6-1/9", "day first or month first"),
        ("31 Jun", "not exist"),
    ],
)
def test_dates_that_cannot_be_read_are_refused_with_the_cause(text, message):
    with pytest.raises(BadInput, match=message):
        read_dates(text)


@given(st.dates(date(2026, 1, 1), date(2026, 12, 31)), st.integers(0, 300))
def test_a_range_holds_exactly_its_nights_however_it_is_written(first, length):
    last = date.fromordinal(first.toordinal() + length)
    run = np.arange(first.toordinal() - 30, last.toordinal() + 31)
    for form in ("{:%d %b} - {:%d %b}", "{:%B %d} to {:%B %d}", "{:%Y-%m-%d} to {:%Y-%m-%d}"):
        held = run[read_dates(form.format(first, last)).holds(run)]
        assert held.tolist() == list(range(first.toordinal(), last.toordinal() + 1))


def test_the_shorter_season_wins_and_equal_ones_are_told_apart():
    seasons = [read_dates(text) for text in ("Nov-Feb", "23 Dec - 2 Jan", "Mar-Sep", "Jul", "Jul")]
    season, tied = season_of_each(YEAR, seasons)
    assert np.bincount(season + 1).tolist() == [31, 109, 11, 183, 31]
    assert (tied == 4).sum() == 31 == (tied >= 0).sum()


def test_a_season_answers_to_any_unambiguous_start_of_its_name():
    names = ["High (Jun, Sep)", "High summer", "Peak (Jul-Aug)", "Low"]
    assert [find_season(text, names) for text in ("HIGH", "high s", "p", "low")] == [0, 1, 2, 3]
    with pytest.raises(BadInput, match=r"could be High .* or High summer"):
        find_season("hi", names)
    with pytest.raises(BadInput, match="Did you mean Peak"):
        find_season("peek", names)
