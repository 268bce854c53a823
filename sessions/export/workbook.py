"""The workbooks that an export writes: a rate grid with its report, or plain rows."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import replace

from ...engine.errors import BadInput
from ...engine.files.grids.sheets import Place
from ...engine.model.layout import Layout
from ...engine.text import listed, one_line, quoted
from ..report.blocks import Bullets, Report, Section
from ..report.grids import GridCell
from ..report.sheets import Look, Sheet, SheetCell, report_sheets
from .grid_sheets import GridSheet, GridSheets
from .own_workbook import write_prices
from .rate_grid import RateGrid
from .xlsx.book import Book
from .xlsx.cells import address

_NARROWEST, _WIDEST = 9, 34
_PLAIN, _HEADING = Look(), Look(bold=True)
_FOLLOWED = "It was the formula {}, which would have followed a changed price. It keeps its price."

type GivenUp = Mapping[tuple[str, Place], str]
"""The formulas that price cells no longer hold, by the name of the sheet and the place."""


def rows_workbook(rows: Iterable[Sequence[object]], report: Report | None = None) -> bytes:
    """A sheet of rows under their header, and then the sheets of `report`."""
    book = Book()
    for sheet in (_list_sheet("Rows", rows), *(report_sheets(report) if report else ())):
        book.add(sheet)
    return book.saved()


def grid_workbook(
    grid: RateGrid, grids: GridSheets, layout: Layout | None, report: Report
) -> tuple[bytes, list[str]]:
    """The rate grid, and after it the changed cells and the report. It also returns any warnings.

    If the grid came from a workbook, this is that workbook, with only its changed prices rewritten.
    """
    notes = [grids.note] if grids.note else []
    with _refused_if_damaged() if layout and layout.workbook else nullcontext():
        book = Book(layout.workbook if layout else None)
        in_place = bool(book.sheets) and not grids.note
        given_up = write_prices(book, grids.sheets) if in_place else {}
        if layout and book.sheets and not in_place:
            notes += _hide_old_grids(book, layout)
    if not in_place:
        grids = replace(grids, sheets=list(_add_grids(book, grids)))
    if given_up:
        notes.append(
            "Some prices were formulas, and are now plain values. The list of changes names them."
        )
    if book.had_macros:
        notes.append("The workbook's macros are left out, since an .xlsx file cannot hold them.")
    changes = _changes_sheet(grid, grids, given_up)
    key = [
        f"A price in bold on {book.styles.mark_name} has changed. "
        f"The sheet {quoted(book.free_name(changes.name))} lists each such cell."
    ]
    if grid.untested.any() and not in_place:
        key.append("No held-out episode tested a price that is in grey italics.")
    about = Section("This workbook", [Bullets([*key, *notes])])
    for sheet in (changes, *report_sheets(replace(report, sections=[*report.sections, about]))):
        book.add(sheet)
    return book.saved(), notes


@contextmanager
def _refused_if_damaged() -> Iterator[None]:
    """The workbook comes from a session's file, and the zip and XML readers raise many errors."""
    try:
        yield
    except Exception as error:
        raise BadInput(
            f"the workbook that this session keeps cannot be edited ({one_line(repr(error), 80)}). "
            "Export the grid to .csv, and the report to .html."
        ) from error


def _hide_old_grids(book: Book, layout: Layout) -> list[str]:
    """Two visible grids would contradict each other, and the file would not import again."""
    names = [sheet.name for sheet in layout.sheets if sheet.prices]
    for name in names:
        book.hide(book.sheet_read_as(name))
    tabs = listed([quoted(name) for name in names])
    return [f"Your old grid on {tabs} cannot hold that, so it is hidden, and the new one is added."]


def _add_grids(book: Book, grids: GridSheets) -> Iterator[GridSheet]:
    """Add a sheet for each grid, and give each back with the name and the places that it got."""
    for grid in grids.sheets:
        if not grid.marks and book.sheets:
            continue  # it is a legend, which the user's workbook still has
        name = book.free_name(grid.name or "Rates")
        if grid.name and name != grid.name:  # the tab cannot spell the market, so a title does
            marks = {(row + 1, column): mark for (row, column), mark in grid.marks.items()}
            grid = GridSheet(grid.name, [[grid.name], *grid.rows], marks)
        placed = GridSheet(name, grid.rows, grid.marks)
        book.add(_grid_sheet(placed))
        yield placed


def _sheet(name: str, rows: Iterable[Sequence[object]]) -> Sheet:
    """A sheet of plain cells, whose columns are as wide as their contents."""
    sheet, longest = Sheet(name), dict[int, int]()
    for row in rows:
        sheet.rows.append(
            [SheetCell(v if isinstance(v, str | int | float) else None, _PLAIN) for v in row]
        )
        if len(sheet.rows) < 2000 and any(row[1:]):  # a title alone in its row may run on
            for column, value in enumerate(row):
                longest[column] = max(longest.get(column, 0), len(str(value or "")))
    sheet.widths = {n: min(max(length + 3, _NARROWEST), _WIDEST) for n, length in longest.items()}
    return sheet


def _list_sheet(name: str, rows: Iterable[Sequence[object]]) -> Sheet:
    sheet = _sheet(name, rows)
    sheet.rows[0] = [cell._replace(look=_HEADING) for cell in sheet.rows[0]]
    sheet.frozen = (1, 0)
    return sheet


def _grid_sheet(grid: GridSheet) -> Sheet:
    sheet = _sheet(grid.name, grid.rows)
    for row in {
        row - 1 for row, column in grid.marks if row and (row - 1, column) not in grid.marks
    }:
        sheet.rows[row] = [
            SheetCell(cell.value, Look(bold=True, right=(row + 1, column) in grid.marks))
            for column, cell in enumerate(sheet.rows[row])
        ]
    for (row, column), mark in grid.marks.items():
        look = Look(bold=mark.changed, quiet=mark.untested, marked=mark.changed, right=True)
        value = sheet.rows[row][column].value if mark.price is None else mark.price
        sheet.rows[row][column] = SheetCell(value, look)
    if grid.marks and min(grid.marks)[0] < 5:
        sheet.frozen = min(grid.marks)
    return sheet


def _changes_sheet(grid: RateGrid, grids: GridSheets, given_up: GivenUp) -> Sheet:
    """A row for each changed cell, with where it is, and for each that only lost its formula."""
    where: dict[GridCell, str] = {}
    remarks: dict[GridCell, str] = {}
    several = sum(bool(sheet.marks) for sheet in grids.sheets) > 1
    for sheet in grids.sheets:
        for place, mark in sheet.marks.items():
            formula = given_up.get((sheet.name, place))
            for cell in mark.cells(grid.axes) if mark.changed or formula else ():
                where[cell] = f"{sheet.name}, {address(place)}" if several else address(place)
                if formula:
                    remark = "It was the formula {}." if mark.changed else _FOLLOWED
                    remarks[cell] = remark.format(formula)
    changes = _list_sheet("Changes", grid.change_rows(where, remarks))
    _align_with_numbers(changes)
    return changes


def _align_with_numbers(sheet: Sheet) -> None:
    """Align the heading of each column of numbers with them, and indent the text that follows."""
    heading, *rows = sheet.rows
    numeric = [
        any(isinstance(row[n].value, int | float) for row in rows) for n in range(len(heading))
    ]
    for column, holds_numbers in enumerate(numeric):
        if holds_numbers:
            heading[column] = SheetCell(heading[column].value, Look(bold=True, right=True))
        elif column and numeric[column - 1]:
            for row in sheet.rows:
                row[column] = SheetCell(row[column].value, Look(bold=row is heading, indented=True))
