""".xlsx files."""

import io
import re
from collections.abc import Iterable, Sequence
from functools import partial
from itertools import product

from openpyxl import Workbook
from openpyxl.styles import Alignment, Font, PatternFill
from openpyxl.utils import get_column_letter
from openpyxl.worksheet.properties import PageSetupProperties
from openpyxl.worksheet.worksheet import Worksheet

from ...engine.files.grids.xlsx import EXPLANATION_TITLE
from ...engine.text import plain
from .grid_sheets import GridSheet, GridSheets
from .rate_grid import RateGrid
from .tables import TextTable
from .why import MONEY, PACE, Why

_font = partial(Font, name="Calibri", size=11)
_BOLD = _font(bold=True)
_FILL = PatternFill("solid", fgColor="FFE699")
_RIGHT = Alignment(horizontal="right")
_WRAPPED = Alignment(wrap_text=True, vertical="top")
_FONTS = {
    (changed, untested): _font(bold=changed, italic=untested, color="8C8C8C" if untested else None)
    for changed, untested in product((False, True), repeat=2)
}
_UNFIT_FOR_A_TAB = re.compile(r"[\\/?*\[\]:]|^'|'$")
_PROSE_WIDTH = 76
MOST_LOSSES = 40


def _sheet(book: Workbook, title: str, rows: Iterable[Sequence[object]]) -> Worksheet:
    sheet: Worksheet = book.create_sheet(_UNFIT_FOR_A_TAB.sub(" ", plain(title))[:31])
    widths: dict[int, int] = {}
    for number, row in enumerate(rows, 1):
        for column, value in enumerate(row, 1):
            if isinstance(value, str) and value:
                cell = sheet.cell(number, column)
                cell.value = plain(value)
                # Text, now and after someone edits the cell: never a formula or a date.
                cell.data_type, cell.number_format = "s", "@"
            elif isinstance(value, int | float):
                sheet.cell(number, column, value)
            if any(row[column:]) or column > 1:  # a lone title may run on
                widths[column] = max(widths.get(column, 0), len(str(value or "")))
    for column, width in widths.items():
        sheet.column_dimensions[get_column_letter(column)].width = min(max(width + 3, 9), 34)
    sheet.sheet_properties.pageSetUpPr = PageSetupProperties(fitToPage=True)
    sheet.page_setup.fitToHeight = 0
    return sheet


def _list(book: Workbook, title: str, rows: Iterable[Sequence[object]]) -> Worksheet:
    sheet = _sheet(book, title, rows)
    sheet.freeze_panes = "A2"
    for cell in sheet[1]:
        cell.font = _BOLD
    return sheet


def _saved(book: Workbook) -> bytes:
    out = io.BytesIO()
    book.save(out)
    return out.getvalue()


def _empty_book() -> Workbook:
    book = Workbook()
    del book[book.sheetnames[0]]
    return book


def rows_workbook(rows: Iterable[Sequence[object]]) -> bytes:
    book = _empty_book()
    _list(book, "Rows", rows)
    return _saved(book)


def _grid(book: Workbook, source: GridSheet, titled: bool) -> None:
    """`titled` puts its name on the sheet too, for a market that a tab cannot spell."""
    title = [[source.name]] if titled else []
    rows: list[list[object]] = [list(row) for row in source.rows]
    for (row, column), mark in source.marks.items():
        if mark.price is not None:
            rows[row][column] = mark.price
    sheet = _sheet(book, source.name or "Rates", title + rows)
    top = 1 + len(title)
    for (row, column), mark in source.marks.items():
        cell, changed = sheet.cell(row + top, column + 1), mark.old is not None
        if mark.price is None:
            cell.alignment = _RIGHT
        if changed or mark.untested:
            cell.font = _FONTS[changed, mark.untested]
        if changed:
            cell.fill = _FILL
        if row and (row - 1, column) not in source.marks:
            for heading in sheet[row - 1 + top]:
                heading.font = _BOLD
            sheet.cell(row - 1 + top, column + 1).alignment = _RIGHT
    if source.marks:
        row, column = min(source.marks)
        sheet.freeze_panes = f"{get_column_letter(column + 1)}{row + top}" if row < 5 else None


def grid_workbook(
    grid: RateGrid,
    grids: GridSheets,
    sections: Sequence[tuple[str, Sequence[str]]],
    why: Why | None,
) -> bytes:
    """The grid first, so that the file imports unchanged. `sections` are titles with prose."""
    book = _empty_book()
    for source in grids.sheets:
        unfit = len(source.name) > 31 or bool(_UNFIT_FOR_A_TAB.search(source.name))
        _grid(book, source, titled=unfit)
    changes = _list(book, "Changes", grid.change_rows())
    for cell in changes["D1":"F1"][0]:
        cell.alignment = _RIGHT
    for cell in changes["G"]:
        cell.alignment = Alignment(indent=1)
    key = (
        "Bold on yellow: changed from the start table. Changes lists each such cell.",
        "Grey italics: no held-out episode tested this cell. Marked once audited.",
    )
    lines = [line for title, prose in (*sections, ("Key", key)) for line in (title, *prose, "")]
    about = _sheet(book, "About", ([line] for line in lines))
    about.column_dimensions["A"].width = _PROSE_WIDTH
    for number, line in enumerate(lines, 1):
        cell = about.cell(number, 1)
        cell.alignment = _WRAPPED
        about.row_dimensions[number].height = 15 * (1 + len(line) // (_PROSE_WIDTH - 5))
        if number == 1 or not lines[number - 2]:
            cell.font = _BOLD
    changed, untested = (about.cell(len(lines) - back, 1) for back in (2, 1))
    changed.font, changed.fill, untested.font = _BOLD, _FILL, _FONTS[False, True]
    if why:
        _explanation(book, why)
    return _saved(book)


def _explanation(book: Workbook, why: Why) -> None:
    axes = why.conclusion.axes
    paces = [
        (f"{market}, {name}", shares)
        for n, market in enumerate(axes.markets)
        for name, shares in why.paces(n).items()
    ]
    pace = TextTable(
        "Share of rooms on the books",
        (
            "As each band of days begins",
            *(f"from {first} out" for first, _ in axes.days_left),
            "the night",
        ),
        [[name, *(f"{shares[day]:.0%}" for day in axes.time_edges)] for name, shares in paces],
    )
    parts = (
        (why.changes(), ""),
        (why.stress(), why.stress_words()),
        (why.fixes(), why.fixes_words()),
        (why.markets(), ""),
        (why.regions(), MONEY),
        (why.losses(MOST_LOSSES), why.found.rule),
        (pace, PACE),
    )
    rows: list[Sequence[str]] = [[EXPLANATION_TITLE], []]
    headings = [1]
    for figures, about in parts:
        if figures.rows:
            headings += [len(rows) + 1, len(rows) + 2 + bool(about)]
            rows += [
                [figures.title],
                *([[about]] if about else []),
                figures.columns,
                *figures.rows,
                [],
            ]
    sheet = _sheet(book, "Why", rows)
    sheet.column_dimensions["A"].width = _PROSE_WIDTH
    for number, row in enumerate(sheet.iter_rows(), 1):
        lines = [
            1 + len(text) // (_PROSE_WIDTH - 5) + text.count("\n") for text in rows[number - 1]
        ]
        sheet.row_dimensions[number].height = 15 * max(lines, default=1)
        for cell in row:
            side = "right" if cell.column != 1 else "left"
            cell.alignment = Alignment(wrap_text=True, vertical="top", horizontal=side)
            cell.font = _font(bold=number in headings)
