"""The cells of a CSV or .xlsx file, as a spreadsheet would show them."""

import csv
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from ...errors import BadInput
from ...model.layout import Cell
from ...text import fold, quoted, read_bytes
from ..delimited import SEPARATORS, DelimitedText, Separator

type Place = tuple[int, int]
"""A cell's row and column, each counted from 0."""


def column_name(column: int) -> str:
    before, letter = divmod(column, 26)
    return (column_name(before - 1) if before else "") + chr(ord("A") + letter)


def cell_text(cell: Cell) -> str:
    """Fold a cell's text, and drop the apostrophe that tells a spreadsheet it is only text."""
    return fold(cell).removeprefix("'")


@dataclass(eq=False)
class Sheet:
    """One sheet of a grid's file, with a record of which cells have been understood."""

    name: str
    """The name on the sheet's tab, or an empty string for a CSV file."""
    rows: list[list[Cell]]
    """Every cell of a merged range has its value, and hidden cells have none."""
    separator: Separator = ","
    copies: set[Place] = field(default_factory=set)
    """The cells of each merged range other than its first, which only repeat its value."""
    currencies: dict[Place, str] = field(default_factory=dict)
    """The currency sign that each cell's number format shows, where it shows one."""
    hidden: list[str] = field(default_factory=list)
    """Descriptions of the rows, columns or sheet that were left out because they are hidden."""
    used: set[Place] = field(default_factory=set)
    """The cells that the reader has made sense of so far."""
    headings: set[Place] = field(default_factory=set)
    """The cells that only say what used cells are, such as the heading of a legend."""

    def cell(self, row: int, column: int) -> Cell:
        inside = 0 <= row < len(self.rows) and 0 <= column < len(self.rows[row])
        return self.rows[row][column] if inside else None

    def text(self, row: int, column: int) -> str:
        cell = self.cell(row, column)
        return "" if cell is None else cell_text(cell)

    def filled(self, row: int) -> list[int]:
        return [column for column in range(len(self.rows[row])) if self.text(row, column)]

    def unused(self) -> list[Place]:
        places = ((row, column) for row in range(len(self.rows)) for column in self.filled(row))
        accounted_for = self.used | self.copies
        return [place for place in places if place not in accounted_for]

    def on(self, what: str) -> str:
        return f"{what} on {quoted(self.name)}" if self.name else what

    def address(self, place: Place) -> str:
        return self.on(f"cell {column_name(place[1])}{place[0] + 1}")

    def fault(self, place: Place, problem: object) -> BadInput:
        return BadInput(f"{self.address(place)}: {problem}")


def csv_readings(path: Path) -> Iterator[Sheet]:
    """Yield the file as each separator would split it, skipping those that split nothing."""
    data = read_bytes(path)
    try:
        text = DelimitedText(data)
        for separator in SEPARATORS:
            rows: list[list[Cell]] = [list(row) for row in text.rows(separator)]
            if any(row[1:] for row in rows):
                yield Sheet("", rows, separator)
    except csv.Error as error:
        raise BadInput(f"{path} is not valid CSV: {error}.") from None
