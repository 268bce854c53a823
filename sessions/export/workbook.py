""".xlsx files."""

import io
from collections.abc import Iterable, Sequence
from itertools import product

from openpyxl import Workbook
from openpyxl.styles import Alignment, Font, PatternFill
from openpyxl.utils import get_column_letter
from openpyxl.worksheet.worksheet import Worksheet

from ...engine.text import plain
from .rate_grid import RateGrid

_BOLD = Font(bold=True)
_FILL = PatternFill("solid", fgColor="FFE699")
_FONTS = {
    (changed, untested): Font(bold=changed, italic=untested, color="8C8C8C" if untested else None)
    for changed, untested in product((False, True), repeat=2)
}


def _sheet(book: Workbook, title: str, rows: Iterable[Sequence[object]]) -> Worksheet:
    sheet: Worksheet = book.create_sheet(title)
    for number, row in enumerate(rows, 1):
        for column, value in enumerate(row, 1):
            cell = sheet.cell(number, column)
            if isinstance(value, str):
                cell.value = plain(value)
                # Text, now and after someone edits the cell: never a formula or a date.
                cell.data_type, cell.number_format = "s", "@"
            elif isinstance(value, int | float):
                cell.value = value
            if number == 1:
                cell.font = _BOLD
                sheet.column_dimensions[get_column_letter(column)].width = 16
    return sheet


def _saved(book: Workbook) -> bytes:
    del book[book.sheetnames[0]]  # the empty one that a new workbook starts with
    out = io.BytesIO()
    book.save(out)
    return out.getvalue()


def rows_workbook(rows: Iterable[Sequence[object]]) -> bytes:
    book = Workbook()
    _sheet(book, "Rows", rows).freeze_panes = "A2"
    return _saved(book)


def grid_workbook(grid: RateGrid, notes: Sequence[str]) -> bytes:
    book, axes = Workbook(), grid.axes
    sheet = _sheet(book, "Rates", grid.rows())
    sheet.freeze_panes = "C2"
    for column in range(axes.time_bands):
        sheet.cell(1, column + 3).alignment = Alignment(horizontal="right")
    bands = product(range(len(axes.markets)), range(axes.occupancy_bands))
    for row, (market, band) in enumerate(bands, 2):
        for column, (level, start, untested) in enumerate(grid.cells(market, band), 3):
            cell = sheet.cell(row, column)
            if level != start or untested:
                cell.font = _FONTS[level != start, untested]
            if level != start:
                cell.fill = _FILL
    key = ["Key", "Bold on yellow: changed from the start table."]
    key.append("Grey italics: no held-out episode tested this cell. Marked once audited.")
    about = _sheet(book, "About", ([line] for line in (*key, "", *notes)))
    about["A2"].font, about["A2"].fill, about["A3"].font = _BOLD, _FILL, _FONTS[False, True]
    about.column_dimensions["A"].width = 120
    return _saved(book)
