"""One of the user's own sheets, in which single cells are changed."""

import re
from collections.abc import Collection, Iterator
from copy import deepcopy
from functools import cached_property

lazy from openpyxl.formula.translate import Translator

from ....engine.files.grids.sheets import Place
from .cells import Area, address, cell_text, place_of
from .package import Node, Package, child, remove
from .styles import Styles

_A_FORMULA = re.compile(rb"<(?:\w+:)?f[ >/]")


class OldSheet:
    def __init__(self, name: str, package: Package, part: str) -> None:
        self.name, self.part, self._package = name, part, package

    @cached_property
    def _root(self) -> Node:
        return self._package.read(self.part)

    def _touch(self) -> None:
        """Note that the sheet has changed. Until then it is saved exactly as it came."""
        self._package.edit(self.part, self._root)

    @cached_property
    def _rows(self) -> dict[int, Node]:
        rows, number = {}, 0
        for row in self._root.iterfind("{*}sheetData/{*}row"):
            number = int(row.get("r", number + 1))
            rows[number - 1] = row
        return rows

    @cached_property
    def _cells(self) -> dict[Place, Node]:
        """A cell may leave its address out, and then follows the one before it."""
        cells = {}
        for number, row in self._rows.items():
            column = -1
            for cell in row.iterfind("{*}c"):
                column = place_of(name)[1] if (name := cell.get("r")) else column + 1
                cells[number, column] = cell
        return cells

    @cached_property
    def _formulas(self) -> dict[Place, Node]:
        if not _A_FORMULA.search(self._package.parts[self.part]):
            return {}
        found = ((place, cell.find("{*}f")) for place, cell in self._cells.items())
        return {place: formula for place, formula in found if formula is not None}

    def formulas(self) -> Iterator[tuple[Area, str]]:
        """The cells that each formula fills, and its text. An array formula fills several."""
        self._unshare()
        for place, formula in self._formulas.items():
            filled = formula.get("ref") if formula.get("t") in ("array", "dataTable") else None
            yield Area.named(filled) if filled else Area(*place, *place), formula.text or ""

    def _unshare(self) -> None:
        """Write out each formula that was filled from a neighbour, which may be about to go."""
        shared = {p: f for p, f in self._formulas.items() if f.get("t") == "shared"}
        if not shared:
            return
        sources = {
            formula.get("si"): Translator(f"={formula.text}", address(place))
            for place, formula in shared.items()
            if formula.text
        }
        for place, formula in shared.items():
            if source := sources.get(formula.get("si")):
                formula.text = source.translate_formula(address(place))[1:]
                formula.attrib.clear()

    def drop_formula(self, area: Area) -> None:
        """Leave only the results of the formula that fills `area`."""
        self._touch()
        place = (area.top, area.left)
        remove(self._formulas.pop(place))
        cell = self._cells[place]
        cell.attrib.pop("cm", "")
        if cell.get("t") == "str":
            self.write(place, cell.findtext("{*}v") or "")

    def drop_result(self, area: Area) -> None:
        """Leave only the formula, whose saved result no longer holds."""
        self._touch()
        cell = self._cells[area.top, area.left]
        cell.attrib.pop("t", "")
        for result in cell.findall("{*}v"):
            remove(result)

    def holds_text(self, place: Place) -> bool:
        return self._cell(place).get("t") in ("s", "str", "inlineStr")

    def write(self, place: Place, value: str | float) -> None:
        self._touch()
        cell = self._cell(place)
        del cell[:]
        cell.attrib.pop("t", "")
        if isinstance(value, str):
            cell.set("t", "inlineStr")
            child(child(cell, "is"), "t").text = cell_text(value)
        else:
            child(cell, "v").text = str(value)

    def mark(self, place: Place, styles: Styles) -> None:
        self._touch()
        cell = self._cell(place)
        cell.set("s", str(styles.marked(int(cell.get("s", 0)))))

    def merged(self, places: Collection[Place]) -> list[Area]:
        """The merged areas that start at one of `places`."""
        areas = (Area.named(node.get("ref", "A1")) for node in self._root.iter("{*}mergeCell"))
        return [area for area in areas if (area.top, area.left) in places]

    def unmerge(self, area: Area, places: Collection[Place]) -> None:
        """Split a merged area, and give each of `places` in it the first cell's value and look."""
        self._touch()
        for merges in self._root.findall("{*}mergeCells"):
            for node in merges.findall("{*}mergeCell"):
                if Area.named(node.get("ref", "A1")) == area:
                    remove(node)
            merges.set("count", str(len(merges)))
            if not len(merges):
                remove(merges)
        first = self._cell((area.top, area.left))
        for cell in (self._cell(place) for place in places if place != (area.top, area.left)):
            cell[:] = list(map(deepcopy, first.iterchildren("{*}v", "{*}is")))
            cell.attrib.update({"s": first.get("s", "0"), "t": first.get("t", "n")})

    def deselect(self) -> None:
        for view in self._root.iterfind("{*}sheetViews/{*}sheetView[@tabSelected]"):
            self._touch()
            del view.attrib["tabSelected"]

    def _cell(self, place: Place) -> Node:
        """The cell at `place`. Within a merged area the file may have none, so it is made."""
        if place not in self._cells:
            row = self._row(place[0])
            earlier = sum(1 for r, c in self._cells if r == place[0] and c < place[1])
            self._cells[place] = child(row, "c", r=address(place))
            row.insert(earlier, self._cells[place])
        return self._cells[place]

    def _row(self, number: int) -> Node:
        if number not in self._rows:
            (data,) = self._root.findall("{*}sheetData")
            earlier = sum(1 for other in self._rows if other < number)
            self._rows[number] = child(data, "row", r=str(number + 1))
            data.insert(earlier, self._rows[number])
        return self._rows[number]
