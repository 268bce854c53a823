"""A report as the sheets of a workbook, in which every figure is a number.

Charts and rate grids are left out: the workbook has the grid itself, and the HTML has the charts.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from ...audit.conclusion import Finding
from ...engine.files.grids.own_sheets import REPORT_MARK
from .blocks import Block, Bullets, Cell, Prose, Report, Section, Table
from .figures import Figure, Unit


class Look(NamedTuple):
    """How a cell is formatted."""

    bold: bool = False
    quiet: bool = False
    """Whether the text is in grey italics."""
    large: bool = False
    marked: bool = False
    """Whether the cell is coloured, as a changed price is."""
    wrapped: bool = False
    right: bool = False
    indented: bool = False
    """Whether text stands off from the left edge, so as not to touch a number beside it."""
    ruled: bool = False
    """Whether there is a line under the cell, as under a heading."""
    number_format: str = "General"


class SheetCell(NamedTuple):
    value: str | float | None
    look: Look = Look()


@dataclass
class Sheet:
    """Rows and columns are counted from 0, and a width is in letters."""

    name: str
    rows: list[list[SheetCell]] = field(default_factory=list)
    widths: dict[int, int] = field(default_factory=dict)
    lines: dict[int, int] = field(default_factory=dict)
    """The lines of text that a row must be high enough for, where that is more than one."""
    spans: dict[int, int] = field(default_factory=dict)
    """For each row of prose, the number of columns that its first cell is merged across."""
    frozen: tuple[int, int] = (0, 0)
    """The numbers of rows and columns that stay in view when the sheet is scrolled."""


_FIRST_WIDTH, _WIDTH, _PROSE_COLUMNS = 58, 13, 5
_HEADING = Look(bold=True, wrapped=True, ruled=True)


def report_sheets(report: Report) -> list[Sheet]:
    """A sheet for each name that the sections ask for. Each starts with the report's title."""
    sheets: dict[str, Sheet] = {}
    for section in report.shown():
        if section.sheet is None:
            continue
        if section.sheet not in sheets:
            sheet = sheets[section.sheet] = Sheet(section.sheet, widths={0: _FIRST_WIDTH})
            sheet.widths |= dict.fromkeys(range(1, _PROSE_COLUMNS), _WIDTH)
            _add_prose(sheet, REPORT_MARK, Look(quiet=True))
            _add_prose(sheet, report.title, Look(bold=True, large=True))
            _add_prose(sheet, report.subtitle, Look(quiet=True))
        _add_section(sheets[section.sheet], section)
    return list(sheets.values())


def _add_section(sheet: Sheet, section: Section) -> None:
    sheet.rows.append([])
    _add_prose(sheet, section.title, Look(bold=True, large=True))
    for position, block in enumerate(section.blocks):
        if position and isinstance(block, Table):
            sheet.rows.append([])
        _add_block(sheet, block)


def _add_block(sheet: Sheet, block: Block) -> None:
    match block:
        case Finding(badge, _, text):
            _add_prose(sheet, f"{badge.capitalize()}. {text}" if badge else text, Look(bold=True))
        case Prose(text, style):
            _add_prose(sheet, text, Look(quiet=style == "quiet"))
        case Bullets(items, numbered):
            for number, item in enumerate(items, 1):
                _add_prose(sheet, f"{number}. {item}" if numbered else f"• {item}", Look())
        case Table():
            _add_prose(sheet, block.title, Look(bold=True))
            _add_prose(sheet, block.note, Look(quiet=True))
            _add_table(sheet, block)


def _lines(text: str, width: int) -> int:
    """A spreadsheet does not fit a merged row to its text, so this errs on the high side."""
    return sum(1 + int(len(line) * 1.08) // width for line in text.split("\n"))


def _add_prose(sheet: Sheet, text: str, look: Look) -> None:
    if text:
        width = _FIRST_WIDTH + _WIDTH * (_PROSE_COLUMNS - 1)
        sheet.lines[len(sheet.rows)] = _lines(text, width * 3 // 4 if look.large else width)
        sheet.spans[len(sheet.rows)] = _PROSE_COLUMNS
        sheet.rows.append([SheetCell(text, look._replace(wrapped=True))])


def _add_table(sheet: Sheet, table: Table) -> None:
    """A column whose figures have ranges becomes three: the value, and the two ends."""
    ranged = table.ranged
    headings = [
        SheetCell(text, _HEADING._replace(right=numeric))
        for name, numeric, has_range in zip(table.columns, table.numeric, ranged, strict=True)
        for text in ((name, "from", "to") if has_range else (name,))
    ]
    body = [
        [
            *_cells(cell, numeric)[: 3 if has_range else 1]
            for cell, numeric, has_range in zip(row, table.numeric, ranged, strict=True)
        ]
        for row in table.rows
    ]
    for cells, row in zip(table.rows, body, strict=True):
        _widen_for_figures(sheet, cells, row)
    for row in (headings, *body):
        lines = [
            _lines(cell.value, sheet.widths.setdefault(column, _WIDTH))
            for column, cell in enumerate(row)
            if isinstance(cell.value, str)
        ]
        sheet.lines[len(sheet.rows)] = max(lines, default=1)
        sheet.rows.append(row)


def _widen_for_figures(sheet: Sheet, cells: Sequence[Cell], row: Sequence[SheetCell]) -> None:
    """A spreadsheet shows #### in place of a number that its column is too narrow for."""
    longest = max((len(cell.text) for cell in cells if isinstance(cell, Figure)), default=0)
    for column in range(1, len(row)):
        sheet.widths[column] = max(sheet.widths.get(column, _WIDTH), longest + 3)


def _cells(cell: Cell, numeric: bool) -> Sequence[SheetCell]:
    """The cell's value, and the low and the high end of its range."""
    blank = SheetCell(None)
    if isinstance(cell, str):
        return SheetCell(cell, Look(wrapped=True, right=numeric)), blank, blank
    if cell.value is None:
        return SheetCell(cell.text, Look(right=True)), blank, blank
    look = Look(bold=cell.strong, number_format=number_format(cell.unit))
    ends = (
        blank if end is None else SheetCell(cell.unit.rounded(end), look._replace(quiet=True))
        for end in (cell.low, cell.high)
    )
    return SheetCell(cell.unit.rounded(cell.value), look), *ends


def number_format(unit: Unit) -> str:
    """The spreadsheet's format that shows a number as `unit.text` does."""
    before, _, after = replace(unit, decimals=0, signed=False, percent=False).text(0).partition("0")
    digits = "#,##0" + ("." + "0" * unit.decimals if unit.decimals else "") + "%" * unit.percent
    body = _literal(before) + digits + _literal(after)
    return f"+{body};-{body};+{body}" if unit.signed else body


def _literal(text: str) -> str:
    return '"{}"'.format(text.replace('"', "")) if text else ""
