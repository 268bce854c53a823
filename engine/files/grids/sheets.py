"""The cells of a CSV or .xlsx file, as a spreadsheet would show them."""

import csv
import io
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, TypeAlias

from ...errors import BadInput
from ...model.layout import Cell
from ...text import decode_sheet, fold, quoted, read_bytes

Place: TypeAlias = tuple[int, int]
"""Row and column, from 0."""
Separator: TypeAlias = Literal[",", ";", "\t", "|"]

_SEPARATORS: tuple[Separator, ...] = (",", ";", "\t", "|")


def column_name(column: int) -> str:
    before, letter = divmod(column, 26)
    return (column_name(before - 1) if before else "") + chr(ord("A") + letter)


def cell_text(cell: Cell) -> str:
    """Folded, and without the apostrophe that keeps a spreadsheet from reinterpreting it."""
    return fold(cell).removeprefix("'")


@dataclass(eq=False)
class Sheet:
    name: str
    """Empty for a CSV."""
    rows: list[list[Cell]]
    """Every cell of a merged range has its value, and hidden cells have none."""
    separator: Separator = ","
    copies: set[Place] = field(default_factory=set)
    """The cells of merged ranges, but for the first of each."""
    currencies: dict[Place, str] = field(default_factory=dict)
    """The sign that a number's format shows."""
    hidden: list[str] = field(default_factory=list)
    """What was left out for being hidden."""
    used: set[Place] = field(default_factory=set)
    """The cells that the reader has made sense of so far."""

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
        return [place for place in places if place not in self.used and place not in self.copies]

    def on(self, what: str) -> str:
        return f"{what} on {quoted(self.name)}" if self.name else what

    def address(self, place: Place) -> str:
        return self.on(f"cell {column_name(place[1])}{place[0] + 1}")

    def fault(self, place: Place, problem: object) -> BadInput:
        return BadInput(f"{self.address(place)}: {problem}")


def csv_readings(path: Path) -> Iterator[Sheet]:
    """The file as each separator that it holds would split it."""
    data = read_bytes(path)
    try:
        text = decode_sheet(data)[0]
    except BadInput as error:
        raise BadInput(f"{path}: {error}") from None
    for separator in _SEPARATORS:
        if separator not in text:
            continue
        lines = io.StringIO(text, newline="")
        reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
        try:
            rows: list[list[Cell]] = [list(row) for row in reader]
        except csv.Error as error:
            raise BadInput(f"{path}, line {reader.line_num}: {error}.") from None
        if text.startswith("sep="):  # Excel's hint, which it does not show
            rows[0] = []
        yield Sheet("", rows, separator)
