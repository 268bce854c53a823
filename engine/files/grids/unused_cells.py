"""What is kept of a sheet once it is read, and what is reported as left out."""

from collections.abc import Iterator
from itertools import groupby

from ...model.bands import span_text
from ...model.layout import Cell
from ...text import one_line, quoted
from .sheets import Place, Sheet, column_name

_ROWS, _COLUMNS = 0, 1


def stored_cells(sheet: Sheet) -> tuple[tuple[Cell, ...], ...]:
    """Return the cells that a session keeps, without the empty ones at the ends.

    A merged price or label is kept in each of its cells, and a merged title only once.
    """
    rows = [
        [
            None if (row, column) in sheet.copies and (row, column) not in sheet.used else cell
            for column, cell in enumerate(cells)
        ]
        for row, cells in enumerate(sheet.rows)
    ]
    for cells in rows:
        while cells and cells[-1] is None:
            cells.pop()
    while rows and not rows[-1]:
        rows.pop()
    return tuple(map(tuple, rows))


def left_over(sheet: Sheet) -> list[str]:
    """Describe the cells that were not read: as rows, or as columns if they stand beside prices."""
    unused = [place for place in sheet.unused() if place not in sheet.headings]
    if unused and not sheet.used:
        return [f"the sheet {quoted(sheet.name)}, which has no grid"]
    read = sheet.used | sheet.headings
    rows_read, columns_read = {row for row, _ in read}, {column for _, column in read}
    beside = [place for place in unused if place[0] in rows_read]
    things = [
        *_runs(sheet, [place for place in unused if place[0] not in rows_read], _ROWS),
        *_runs(sheet, [place for place in beside if place[1] not in columns_read], _COLUMNS),
        *(f"{sheet.address(p)} {_excerpt(sheet, p)}" for p in beside if p[1] in columns_read),
    ]
    return things if len(things) <= 12 else [*things[:11], f"{len(things) - 11} more like those"]


def _runs(sheet: Sheet, places: list[Place], axis: int) -> Iterator[str]:
    """Name each run of adjacent rows or columns that hold `places`, and quote its first cell."""
    firsts = {place[axis]: place for place in reversed(places)}
    for _, run in groupby(enumerate(sorted(firsts)), lambda pair: pair[1] - pair[0]):
        lines = [line for _, line in run]
        if axis == _ROWS:
            kind, name = "row", span_text((lines[0] + 1, lines[-1] + 1))
        else:
            kind, name = "column", "-".join(dict.fromkeys(map(column_name, (lines[0], lines[-1]))))
        where = sheet.on(f"{kind}{'s' if lines[1:] else ''} {name}")
        yield f"{where} {_excerpt(sheet, firsts[lines[0]])}"


def _excerpt(sheet: Sheet, place: Place) -> str:
    return f'("{one_line(str(sheet.cell(*place)), 30)}")'
