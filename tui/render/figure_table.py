"""A report's table, laid out to fit the width of a terminal."""

import re
from collections.abc import Iterator, Sequence
from itertools import zip_longest

from rich.cells import cell_len, chop_cells
from rich.text import Text

from ...engine.text import plain
from ...sessions.report.blocks import Cell, Table

_GAP = 2
_NARROWEST_NAMES = 22
"""The first column wraps to leave room for the others, but not to fewer cells than this."""
_WIDEST_TEXT = 26
"""When a table does not fit, its other columns of text wrap at this width."""

type Lines = list[tuple[str, str]]
"""The lines of one cell, each with its style."""


def figure_table(table: Table, width: int) -> Text:
    """Ranges stand beside their figures if there is room, and otherwise under them.

    A table that is still too wide is drawn in pieces, each of which repeats the first column.
    """
    headings: list[Lines] = [_text_lines(name, "bold") for name in table.columns]
    rows = [headings, *([_beside(cell) for cell in row] for row in table.rows)]
    widths = _widths(rows)
    if sum(widths) + _GAP * (len(widths) - 1) > width:
        rows = [headings, *([_under(cell) for cell in row] for row in table.rows)]
        widths = _narrowed(rows, table.numeric)
    lines: list[Text] = []
    for columns in _pieces(widths, width):
        others = sum(widths[column] + _GAP for column in columns[1:])
        fitted = [min(widths[0], max(width - others, 8)), *widths[1:]]
        lines += [Text()] if lines else []
        for row in rows if any(table.columns) else rows[1:]:
            lines += _row_lines([(row[n], fitted[n], table.numeric[n]) for n in columns])
    return Text("\n", no_wrap=True).join(lines)


def _text_lines(text: str, style: str = "") -> Lines:
    return [(line, style) for line in plain(text).expandtabs(1).split("\n")]


def _beside(cell: Cell) -> Lines:
    if isinstance(cell, str):
        return _text_lines(cell)
    return _text_lines(str(cell), "bold" if cell.strong else "")


def _under(cell: Cell) -> Lines:
    if isinstance(cell, str):
        return _text_lines(cell)
    value = _text_lines(cell.text, "bold" if cell.strong else "")
    return value + _text_lines(cell.range_text, "dim") if cell.range_text else value


def _widths(rows: Sequence[Sequence[Lines]]) -> list[int]:
    return [
        max(1, *(cell_len(line) for cell in column for line, _ in cell))
        for column in zip(*rows, strict=True)
    ]


def _narrowed(rows: Sequence[Sequence[Lines]], numeric: Sequence[bool]) -> list[int]:
    """The columns' widths once long headings and text may wrap. A figure never wraps."""
    whole, body = _widths(rows), _widths(rows[1:] or rows)
    return [
        max(min(whole[n], _WIDEST_TEXT), body[n] if numeric[n] else 0) if n else whole[0]
        for n in range(len(whole))
    ]


def _pieces(widths: Sequence[int], width: int) -> list[list[int]]:
    pieces = [[0]]
    for column in range(1, len(widths)):
        others = sum(widths[n] + _GAP for n in (*pieces[-1][1:], column))
        if len(pieces[-1]) > 1 and min(widths[0], _NARROWEST_NAMES) + others > width:
            pieces.append([0])
        pieces[-1].append(column)
    return pieces


def wrapped(text: str, width: int) -> Iterator[str]:
    """`text` in lines of at most `width` cells, broken at spaces where it has any."""
    if cell_len(text) <= width:
        yield text
        return
    line = ""
    for word in (*chop_cells(whole, width) for whole in text.split()):
        if line and cell_len(f"{line} {word}") > width:
            yield line
            line = word
        else:
            line = f"{line} {word}" if line else word
    yield line


def _hanging(text: str, width: int) -> list[str]:
    """`text` wrapped so that a number before it, as in "3. Peak", stands out on its own."""
    number = match[0] if (match := re.match(r"\d{1,3}\. ", text)) else ""
    lines = wrapped(text.removeprefix(number), max(width - len(number), 1))
    return [(" " * len(number) if n else number) + line for n, line in enumerate(lines)]


def _row_lines(cells: Sequence[tuple[Lines, int, bool]]) -> Iterator[Text]:
    """One row of the table. Each cell comes with its width, and whether it is aligned right."""
    columns = [
        [(part, style) for text, style in lines for part in _hanging(text, width)]
        for lines, width, _ in cells
    ]
    for parts in zip_longest(*columns, fillvalue=("", "")):
        line = Text()
        for (text, style), (_, width, right) in zip(parts, cells, strict=True):
            padding = " " * (width - cell_len(text))
            line.append(padding if right else "").append(text, style)
            line.append(("" if right else padding) + " " * _GAP)
        line.rstrip()
        yield line
