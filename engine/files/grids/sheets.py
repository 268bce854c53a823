"""The cells of a CSV or .xlsx file, as a spreadsheet would show them."""

import csv
import io
import warnings
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ... import limits
from ...errors import BadInput
from ...text import one_line, read_bytes, read_text

Rows = list[list[Any]]

_MOST_COLUMNS = 2 * limits.DAYS
_MOST_CELLS = 40 * limits.CELLS
_MOST_UNZIPPED = 20 * limits.INPUT_BYTES


def cell_name(row: int, column: int) -> str:
    letters = ""
    column += 1
    while column:
        column, letter = divmod(column - 1, 26)
        letters = chr(ord("A") + letter) + letters
    return f"{letters}{row + 1}"


def readings(path: Path) -> Iterator[tuple[str, Rows]]:
    """The ways to see the file as rows: each named sheet of a workbook, or each CSV separator."""
    if path.suffix.lower() == ".xlsx":
        yield from _sheets(path)
        return
    if path.suffix.lower() in (".xls", ".ods", ".numbers"):
        raise BadInput(f"{path}: save it as .xlsx or CSV.")
    text = read_text(path)
    for separator in ",;\t|":
        reader = csv.reader(
            io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True
        )
        try:
            yield "", list(reader)
        except csv.Error as error:
            raise BadInput(f"{path}, line {reader.line_num}: {error}.") from None


def _sheets(path: Path) -> list[tuple[str, Rows]]:
    import openpyxl

    data = io.BytesIO(read_bytes(path))
    sheets: list[tuple[str, Rows]] = []
    cells = 0
    try:
        if sum(entry.file_size for entry in zipfile.ZipFile(data).infolist()) > _MOST_UNZIPPED:
            raise BadInput(f"{path} unpacks to over 20 MB. Save the grid in a workbook of its own.")
        with warnings.catch_warnings(action="ignore"):  # about styles, which are not read
            book: Any = openpyxl.load_workbook(data, read_only=True, data_only=True)
            for sheet in book.worksheets:
                sheet.reset_dimensions()
                sheets.append((sheet.title, []))
                for row in sheet.iter_rows(values_only=True):
                    sheets[-1][1].append(list(row[:_MOST_COLUMNS]))
                    cells += len(row) + 1
                    if cells > _MOST_CELLS:
                        raise BadInput(f"{path} has too many cells to be a rate grid.")
    except BadInput:
        raise
    except Exception as error:  # openpyxl lets through whatever its zip and XML readers raise
        raise BadInput(f"{path} is not a readable .xlsx file ({one_line(str(error))}).") from None
    return sheets
