"""What is kept of a sheet once it is read, and what is reported as left out."""

from itertools import groupby

from ...model.bands import span_text
from ...model.layout import Cell
from ...text import one_line, quoted
from .sheets import Sheet, column_name


def stored_cells(sheet: Sheet) -> tuple[tuple[Cell, ...], ...]:
    """A merged price or label is kept in each of its cells, and a merged title only once."""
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
    """Every cell that the reader made no use of, by rows, or by columns beside the prices."""
    unused = sheet.unused()
    if unused and not sheet.used:
        return [f"the sheet {quoted(sheet.name)}, which has no grid"]
    in_use = {row for row, _ in sheet.used}
    things = []
    for axis, kind in enumerate(("row", "column")):
        firsts = {p[axis]: p for p in reversed(unused) if (p[0] in in_use) == bool(axis)}
        for _, run in groupby(enumerate(sorted(firsts)), lambda pair: pair[1] - pair[0]):
            lines = [line for _, line in run]
            ends = dict.fromkeys(map(column_name, (lines[0], lines[-1])))
            name = "-".join(ends) if axis else span_text((lines[0] + 1, lines[-1] + 1))
            text = one_line(str(sheet.cell(*firsts[lines[0]])), 30)
            things.append(sheet.on(f"{kind}{'s' if lines[1:] else ''} {name}") + f' ("{text}")')
    return things if len(things) <= 12 else [*things[:11], f"{len(things) - 11} more like those"]
