"""The sheets of a workbook, with what is merged, hidden or never calculated."""

import io
import re
import warnings
import zipfile
from itertools import product
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import Element, iterparse

import openpyxl
from openpyxl.styles.numbers import is_builtin
from openpyxl.utils.cell import coordinate_to_tuple
from openpyxl.worksheet.cell_range import CellRange

from ... import limits
from ...errors import BadInput
from ...model.layout import Cell
from ...text import one_line, read_bytes
from .own_sheets import is_own_sheet
from .sheets import Sheet, column_name

_MOST_CELLS = 40 * limits.CELLS
_LITERAL = re.compile(r'\[\$([^\]-]+)[^\]]*\]|"([^"]*)"|\\?([$€£¥])|\[[^\]]*\]|[_\\].')
"""The text that a number format adds to the number."""


def read_workbook(path: Path) -> bytes:
    return read_bytes(path, limits.GRID_WORKBOOK_BYTES)


def workbook_sheets(path: Path) -> list[Sheet]:
    """Every sheet but those that one of our own exports added."""
    data = io.BytesIO(read_workbook(path))
    sheets, room = [], _MOST_CELLS
    try:
        unpacked = sum(entry.file_size for entry in zipfile.ZipFile(data).infolist())
        if unpacked > limits.GRID_UNPACKED_BYTES:
            raise BadInput(f"{path} unpacks to over 20 MB. Save the grid in a workbook of its own.")
        with warnings.catch_warnings(action="ignore"):  # about styles, which are not read
            book: Any = openpyxl.load_workbook(data, read_only=True, data_only=True)
            for source in book.worksheets:
                source.reset_dimensions()
                if is_own_sheet(source.title, next(source.iter_rows(values_only=True), ())):
                    continue
                sheets.append(_read_sheet(source, path, room))
                room -= sum(len(row) + 1 for row in sheets[-1].rows)
    except BadInput:
        raise
    except Exception as error:  # openpyxl lets through whatever its zip and XML readers raise
        raise BadInput(f"{path} is not a readable .xlsx file ({one_line(str(error))}).") from None
    return sheets


def _read_sheet(source: Any, path: Path, room: int) -> Sheet:
    """`room` is how many more cells the workbook may have."""
    sheet = Sheet(one_line(source.title, 31), [])
    if source.sheet_state != "visible":
        sheet.hidden.append(f'the hidden sheet "{sheet.name}"')
        return sheet
    for row in source.iter_rows():
        if (room := room - len(row) - 1) < 0:
            raise BadInput(f"{path} has too many cells to be a rate grid.")
        sheet.rows.append([_shown(cell, sheet) for cell in row])
    _apply_markup(source, sheet)
    return sheet


def _shown(cell: Any, sheet: Sheet) -> Cell:
    """A cell's value as its format shows it, so that 0.1 in a percentage format is "10%"."""
    value = cell.value
    if value is None or type(value) not in (int, float):
        return None if value is None else str(value)
    pattern = cell.number_format
    if "%" in _LITERAL.sub("", pattern):
        return f"{value * 100:{'+' if pattern.startswith('+') else ''}.10g}%"
    # A built-in currency format shows the reader's own sign, so it says nothing.
    signs = [] if is_builtin(pattern) else ["".join(s).strip() for s in _LITERAL.findall(pattern)]
    if sign := next(filter(None, signs), ""):
        sheet.currencies[len(sheet.rows), cell.column - 1] = sign
    return int(value) if value % 1 == 0 and abs(value) < 2**53 else float(value)


def _apply_markup(source: Any, sheet: Sheet) -> None:
    """Apply a sheet's merged cells and hidden rows and columns, and show uncalculated formulas.

    They are read from the XML, as openpyxl would build every cell that a range names, however many.
    """
    rows, columns, merged = set(), set(), []
    width = max(map(len, sheet.rows), default=0)
    with source._get_source() as xml:
        for _, node in iterparse(xml):
            tag, hidden = node.tag.rpartition("}")[2], node.get("hidden") in ("1", "true")
            if tag == "c":
                _show_formula_without_result(node, sheet)
            elif tag == "row":
                rows |= {int(node.attrib["r"]) - 1} if hidden else set()
                node.clear()
            elif tag == "col" and hidden:
                columns |= set(range(width)[int(node.attrib["min"]) - 1 : int(node.attrib["max"])])
            elif tag == "mergeCell":
                merged.append(CellRange(node.attrib["ref"]))
    for cells in merged:
        _fill_merged(cells, sheet, width)
    _leave_out_hidden(rows, columns, sheet)


def _show_formula_without_result(node: Element, sheet: Sheet) -> None:
    if (formula := node.find("{*}f")) is not None and node.get("r"):
        row, column = (number - 1 for number in coordinate_to_tuple(node.attrib["r"]))
        if sheet.cell(row, column) is None and node.get("t") != "str":
            sheet.rows[row][column] = f"={formula.text or '…'}"


def _fill_merged(cells: CellRange, sheet: Sheet, width: int) -> None:
    """Give every cell of a merged range the value of its first."""
    first = (cells.min_row - 1, cells.min_col - 1)
    down = range(len(sheet.rows))[first[0] : cells.max_row]
    for row, column in product(down, range(width)[first[1] : cells.max_col]):
        if (row, column) in sheet.copies or len(sheet.copies) > _MOST_CELLS:
            raise ValueError("its merged cells overlap, or are too many")
        if (row, column) != first:
            sheet.rows[row] += [None] * (column + 1 - len(sheet.rows[row]))
            sheet.rows[row][column] = sheet.cell(*first)
            sheet.copies.add((row, column))


def _leave_out_hidden(rows: set[int], columns: set[int], sheet: Sheet) -> None:
    for row in sorted(rows):
        if row < len(sheet.rows) and sheet.filled(row):
            sheet.hidden.append(sheet.on(f"the hidden row {row + 1}"))
            sheet.rows[row] = []
    for column in sorted(columns):
        if holding := [row for row in sheet.rows if column < len(row) and row[column] is not None]:
            sheet.hidden.append(sheet.on(f"the hidden column {column_name(column)}"))
            for cells_of_row in holding:
                cells_of_row[column] = None
