"""The XML of a sheet of our own."""

import math
from html import escape

from ...report.sheets import Sheet, SheetCell
from .cells import address, cell_text, letters
from .package import MAIN
from .styles import Styles

_LINE_HEIGHT, _LARGE_LINE_HEIGHT = 15, 19
_TALLEST_ROW = 409
_A4 = 9
_WIDEST_UPRIGHT = 135
"""A sheet that is wider than this many letters is printed on its side."""


def sheet_xml(sheet: Sheet, styles: Styles) -> str:
    widths = "".join(
        f'<col min="{column + 1}" max="{column + 1}" width="{width}" customWidth="1"/>'
        for column, width in sorted(sheet.widths.items())
    )
    merged = "".join(
        f'<mergeCell ref="A{row + 1}:{address((row, columns - 1))}"/>'
        for row, columns in sheet.spans.items()
    )
    paper = "landscape" if sum(sheet.widths.values()) > _WIDEST_UPRIGHT else "portrait"
    parts = (
        f'<worksheet xmlns="{MAIN}"><sheetPr><pageSetUpPr fitToPage="1"/></sheetPr>',
        _view(sheet),
        widths and f"<cols>{widths}</cols>",
        "<sheetData>",
        *(_row(sheet, number, styles) for number in range(len(sheet.rows))),
        "</sheetData>",
        merged and f"<mergeCells>{merged}</mergeCells>",
        f'<pageSetup paperSize="{_A4}" fitToHeight="0" orientation="{paper}"/></worksheet>',
    )
    return "".join(parts)


def _view(sheet: Sheet) -> str:
    pane, (rows, columns) = "", sheet.frozen
    if rows:
        split, active = (f'xSplit="{columns}" ', "Right") if columns else ("", "Left")
        pane = (
            f'<pane {split}ySplit="{rows}" topLeftCell="{address(sheet.frozen)}" '
            f'activePane="bottom{active}" state="frozen"/>'
        )
    view = f'<sheetView workbookViewId="0" showGridLines="{int(not sheet.spans)}">'
    return f"<sheetViews>{view}{pane}</sheetView></sheetViews>"


def _row(sheet: Sheet, number: int, styles: Styles) -> str:
    cells, height = sheet.rows[number], ""
    if lines := sheet.lines.get(number):
        points = lines * (_LARGE_LINE_HEIGHT if cells[0].look.large else _LINE_HEIGHT)
        height = f' ht="{min(points, _TALLEST_ROW)}" customHeight="1"'
    written = (
        _cell(f"{letters(column)}{number + 1}", cell, styles)
        for column, cell in enumerate(cells)
        if cell.value not in (None, "") or cell.look.ruled
    )
    return f'<row r="{number + 1}"{height}>{"".join(written)}</row>'


def _cell(name: str, cell: SheetCell, styles: Styles) -> str:
    value, look = cell
    if isinstance(value, bool):
        return f'<c r="{name}" s="{styles.of(look)}" t="b"><v>{int(value)}</v></c>'
    if isinstance(value, int | float) and math.isfinite(value):
        return f'<c r="{name}" s="{styles.of(look)}"><v>{value}</v></c>'
    text = escape(cell_text("" if value is None else str(value)), quote=False)
    # The text format keeps it text even after someone edits the cell: never a formula or a date.
    # Excel shows a long text in that format as ####, though.
    style = styles.of_text(look) if len(text) < 256 else styles.of(look)
    return (
        f'<c r="{name}" s="{style}" t="inlineStr"><is><t xml:space="preserve">{text}</t></is></c>'
    )
