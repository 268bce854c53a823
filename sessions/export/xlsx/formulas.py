"""What becomes of a workbook's formulas when some of its prices change.

Say that C5 holds 100, D5 holds =C5+20, and E9 holds =AVERAGE(C5:D5). If the repair changes C5
alone, D5 would follow it as soon as the file was opened, which nobody asked for. So D5 gives up its
formula and keeps its price. E9 is no price: it keeps its formula, and loses only its saved result.
"""

import re
from collections.abc import Collection, Iterator, Mapping
from typing import NamedTuple

import numpy as np

from ....engine.files.grids.sheets import Place
from .book import Book
from .cells import LAST_COLUMN, LAST_ROW, Area

_STRING = re.compile(r'"(?:[^"]|"")*"')
_CELL, _COLUMN, _ROW = r"\$?[A-Z]{1,3}\$?\d+", r"\$?[A-Z]{1,3}", r"\$?\d+"
_REFERENCE = re.compile(
    r"(?:(?P<sheet>'(?:[^']|'')+'|[\w.]+(?::[\w.]+)?)!)?"
    rf"(?:(?P<area>{_CELL}(?::{_CELL})?|{_COLUMN}:{_COLUMN}|{_ROW}:{_ROW})(?![\w.(])"
    r"|(?P<name>[\w.\\]+\(?))"
)
_COMPUTED_REFERENCES = ("indirect(", "offset(")
"""A formula with one of these may read any cell. As it seldom reads ours, it keeps its result."""
_ANY_SHEET = -1
_EVERYWHERE = Area(0, 0, LAST_ROW, LAST_COLUMN)

type Places = Mapping[str, Collection[Place]]
"""Some cells of each sheet, by the sheet's name."""


class _Formula(NamedTuple):
    sheet: str
    area: Area
    text: str

    def cells_among(self, places: Places) -> list[Place]:
        top, left, bottom, right = self.area
        known = places.get(self.sheet, ())
        if (top, left) == (bottom, right):
            return [(top, left)] if (top, left) in known else []
        return [place for place in known if self.area.holds(place)]


def settle_formulas(book: Book, prices: Places, changed: Places) -> dict[tuple[str, Place], str]:
    """Make the formulas safe for new values in the `changed` cells, which are among the `prices`.

    It returns the formula that each price cell has given up, by its sheet and place.
    """
    formulas = [
        _Formula(name, *found) for name, sheet in book.sheets.items() for found in sheet.formulas()
    ]
    affected = _affected(book, formulas, prices, changed)
    given_up: dict[tuple[str, Place], str] = {}
    for formula in affected:
        if cells := formula.cells_among(prices):
            book.sheets[formula.sheet].drop_formula(formula.area)
            given_up |= {(formula.sheet, place): f"={formula.text}" for place in cells}
        elif not any(word in formula.text.lower() for word in _COMPUTED_REFERENCES):
            book.sheets[formula.sheet].drop_result(formula.area)
    if affected:
        book.formulas_changed()
    return given_up


def _affected(
    book: Book, formulas: list[_Formula], prices: Places, changed: Places
) -> list[_Formula]:
    """The formulas in changed cells, and those that read a cell whose value will change."""
    numbers = {name.lower(): number for number, name in enumerate(book.sheets)}
    references = [
        (owner, numbers.get(sheet.lower(), _ANY_SHEET), *area)
        for owner, formula in enumerate(formulas)
        for sheet, area in _references(formula.text, formula.sheet, book.names, frozenset())
    ]
    owner, sheet, top, left, bottom, right = np.array(references, np.int64).reshape(-1, 6).T.copy()
    found = {number for number, formula in enumerate(formulas) if formula.cells_among(changed)}
    waiting = [(name, Area(*place, *place)) for name in changed for place in changed[name]]
    while waiting and references:
        name, area = waiting.pop()
        reads = (sheet == numbers[name.lower()]) | (sheet == _ANY_SHEET)
        reads &= (top <= area.bottom) & (area.top <= bottom)
        reads &= (left <= area.right) & (area.left <= right)
        for number in set(owner[reads].tolist()) - found:
            found.add(number)
            if not formulas[number].cells_among(prices):  # a price keeps its value
                waiting.append((formulas[number].sheet, formulas[number].area))
    return [formulas[number] for number in sorted(found)]


def _references(
    text: str, home: str, names: Mapping[str, list[str]], seen: frozenset[str]
) -> Iterator[tuple[str, Area]]:
    """Each sheet and area that a formula on the sheet `home` may read.

    A name that is no sheet's, such as "Jan:Dec", counts as every sheet. `seen` holds the defined
    names that are being looked up, since those can refer to each other in a circle.
    """
    for match in _REFERENCE.finditer(_STRING.sub('""', text)):
        name = (match["name"] or "").lower()
        if match["area"]:
            sheet = (match["sheet"] or "").strip("'").replace("''", "'")
            yield sheet or home, Area.named(match["area"])
        elif name in _COMPUTED_REFERENCES:
            yield "", _EVERYWHERE
        elif name not in seen:
            for meaning in names.get(name, ()):
                yield from _references(meaning, home, names, seen | {name})
