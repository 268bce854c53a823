"""The sheets of a workbook, with what is merged, hidden or never calculated."""

import io
import re
import warnings
import zipfile
from itertools import product
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import iterparse

import openpyxl
from openpyxl.styles.numbers import is_builtin
from openpyxl.utils.cell import coordinate_to_tuple
from openpyxl.worksheet.cell_range import CellRange

from ... import limits
from ...errors import BadInput
from ...model.layout import Cell
from ...text import one_line, read_bytes
from .sheets import Sheet, column_name

_MOST_CELLS = 40 * limits.CELLS
_MOST_UNZIPPED = 20 * limits.INPUT_BYTES
_LITERAL = re.compile(r'\[\$([^\]-]+)[^\]]*\]|"([^"]*)"|\\?([$€£¥])|\[[^\]]*\]|[_\\].')
"""The text that a number format adds to the number."""

EXPLANATION_TITLE = "Why the audit came out as it did"
"""It heads a sheet of an export, whose tables are no rate grids."""


def workbook_sheets(path: Path) -> list[Sheet]:
    data = io.BytesIO(read_bytes(path))
    sheets, cells = [], 0
    try:
        if sum(entry.file_size for entry in zipfile.ZipFile(data).infolist()) > _MOST_UNZIPPED:
            raise BadInput(f"{path} unpacks to over 20 MB. Save the grid in a workbook of its own.")
        with warnings.catch_warnings(action="ignore"):  # about styles, which are not read
            book: Any = openpyxl.load_workbook(data, read_only=True, data_only=True)
            for source in book.worksheets:
                if source["A1"].value == EXPLANATION_TITLE:
                    continue
                sheets.append(sheet := Sheet(one_line(source.title, 31), []))
                if source.sheet_state != "visible":
                    sheet.hidden.append(f'the hidden sheet "{sheet.name}"')
                    continue
                source.reset_dimensions()
                for row in source.iter_rows():
                    cells += len(row) + 1
                    if cells > _MOST_CELLS:
                        raise BadInput(f"{path} has too many cells to be a rate grid.")
                    sheet.rows.append([_shown(cell, sheet) for cell in row])
                _apply_markup(source, sheet)
    except BadInput:
        raise
    except Exception as error:  # openpyxl lets through whatever its zip and XML readers raise
        raise BadInput(f"{path} is not a readable .xlsx file ({one_line(str(error))}).") from None
    return sheets


def _shown(cell: Any, sheet: Sheet) -> Cell:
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
    """openpyxl gives these only by building every cell that a range names, however many."""
    rows, columns, merged = set(), set(), []
    width = max(map(len, sheet.rows), default=0)
    with source._get_source() as xml:
        for _, node in iterparse(xml):
            tag, hidden = node.tag.rpartition("}")[2], node.get("hidden") in ("1", "true")
            if tag == "c" and (formula := node.find("{*}f")) is not None and node.get("r"):
                row, column = (number - 1 for number in coordinate_to_tuple(node.attrib["r"]))
                if sheet.cell(row, column) is None and node.get("t") != "str":
                    sheet.rows[row][column] = f"={formula.text or '…'}"
            elif tag == "row":
                rows |= {int(node.attrib["r"]) - 1} if hidden else set()
                node.clear()
            elif tag == "col" and hidden:
                columns |= set(range(width)[int(node.attrib["min"]) - 1 : int(node.attrib["max"])])
            elif tag == "mergeCell":
                merged.append(CellRange(node.attrib["ref"]))
    for cells in merged:
        first = (cells.min_row - 1, cells.min_col - 1)
        down = range(len(sheet.rows))[first[0] : cells.max_row]
        for row, column in product(down, range(width)[first[1] : cells.max_col]):
            if (row, column) in sheet.copies or len(sheet.copies) > _MOST_CELLS:
                raise ValueError("its merged cells overlap, or are too many")
            if (row, column) != first:
                sheet.rows[row] += [None] * (column + 1 - len(sheet.rows[row]))
                sheet.rows[row][column] = sheet.cell(*first)
                sheet.copies.add((row, column))
    for row in sorted(rows):
        if row < len(sheet.rows) and sheet.filled(row):
            sheet.hidden.append(sheet.on(f"the hidden row {row + 1}"))
            sheet.rows[row] = []
    for column in sorted(columns):
        if holding := [row for row in sheet.rows if column < len(row) and row[column] is not None]:
            sheet.hidden.append(sheet.on(f"the hidden column {column_name(column)}"))
            for cells_of_row in holding:
                cells_of_row[column] = None
