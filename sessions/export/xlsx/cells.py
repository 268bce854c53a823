"""The names of cells, and text that is fit to go into one."""

import re
from functools import cache
from typing import NamedTuple

from ....engine.files.grids.sheets import Place, column_name
from ....engine.text import plain

LAST_ROW, LAST_COLUMN = 2**20 - 1, 2**14 - 1
_MOST_LETTERS = 32_767
_NOT_IN_XML = re.compile("[\ufffe\uffff]")
_LIKE_AN_ESCAPE = re.compile("_(?=x[0-9A-Fa-f]{4}_)")
_CORNER = re.compile(r"\$?([A-Z]*)\$?(\d*)")

letters = cache(column_name)


def cell_text(text: str) -> str:
    """Text that Excel will open and show as it is. It would read "_x0041_" as "A"."""
    return _LIKE_AN_ESCAPE.sub("_x005F_", _NOT_IN_XML.sub("", plain(text))[:_MOST_LETTERS])


def address(place: Place) -> str:
    return f"{letters(place[1])}{place[0] + 1}"


@cache
def _column(name: str) -> int:
    return sum((ord(letter) - 64) * 26**power for power, letter in enumerate(name[::-1])) - 1


class Area(NamedTuple):
    """A rectangle of cells, with its edges counted from 0 and included."""

    top: int
    left: int
    bottom: int
    right: int

    @classmethod
    def named(cls, name: str) -> Area:
        """The area that "B2", "$B$2:$D$9", "B:D" or "2:9" names."""
        first, _, last = name.upper().partition(":")
        (left, top), (right, bottom) = (_CORNER.findall(end)[0] for end in (first, last or first))
        rows = sorted((int(top or 1) - 1, int(bottom) - 1 if bottom else LAST_ROW))
        columns = sorted((_column(left or "A"), _column(right) if right else LAST_COLUMN))
        return cls(rows[0], columns[0], rows[1], columns[1])

    def holds(self, place: Place) -> bool:
        return self.top <= place[0] <= self.bottom and self.left <= place[1] <= self.right


def place_of(name: str) -> Place:
    column, row = _CORNER.findall(name)[0]
    return int(row) - 1, _column(column)
