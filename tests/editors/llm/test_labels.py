"""Text in a reply that could be either a band's label or band numbers."""

from dataclasses import replace

import pytest

from repair_console.editors.llm.normalise import PatchNormaliser
from repair_console.engine.errors import PatchError
from support.models import AXES

NUMBERED_MARKETS = replace(AXES, markets=("1", "2", "3"))


def read(axis, given, axes=AXES):
    return PatchNormaliser(axes).patch({"edits": [{axis: given, "shift": 1}]})["edits"][0][axis]


@pytest.mark.parametrize(
    ("axis", "given", "as_label"),
    [
        ("time", "1-3", [9, 9]),
        ("time", ["1–3"], [9, 9]),
        ("time", "4 to 9", [7, 8]),
        ("time", "3-1", [9, 9]),
        ("time", "28-30", [0, 0]),
        ("occupancy", "0-9", [0, 0]),
        ("occupancy", "10-49", [1, 4]),
        ("market", "1", [0, 0]),
        ("market", ["1", "2"], [0, 1]),
        ("market", "1-2", [0, 1]),
    ],
)
def test_it_is_refused_with_the_numbers_to_write(axis, given, as_label):
    with pytest.raises(PatchError) as error:
        read(axis, given, NUMBERED_MARKETS)
    assert f"write {as_label}." in str(error.value)


@pytest.mark.parametrize(
    ("axis", "given", "span"),
    [
        ("time", [1, 3], [1, 3]),
        ("time", ["1", "3"], [1, 3]),
        ("time", "0-4", [0, 4]),
        ("time", "3", [3, 3]),
        ("occupancy", "2-5", [2, 5]),
        ("market", "1", [1, 1]),
        ("market", "weak", [0, 0]),
    ],
)
def test_what_has_one_meaning_is_read(axis, given, span):
    assert read(axis, given) == span
