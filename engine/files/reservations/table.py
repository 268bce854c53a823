"""Join an export's sheets into one table of columns, and account for every line and sheet."""

import csv
from collections import Counter
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from itertools import islice, repeat
from operator import itemgetter
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from ... import limits
from ...arrays import Mask
from ...errors import BadInput, suggest
from ...text import one_line, plural, quoted
from .columns import Column
from .sheets import Row, Sheet, open_sheets, too_many_rows
from .values import NO_DATE, read_date
from .vendors import KNOWN_HEADINGS, key

SHEET = "Sheet"
"""The heading of a column that is added to joined sheets, and says which each row came from."""
_BATCH = 1000
"""Rows are taken so many at a time, which is few enough to stay in the processor's cache."""
_MOST_VALUES = 20_000
"""An unknown column keeps so many different values, enough to tell what it holds.

Later new values are dropped, so that a million names and addresses do not fill the memory.
"""
_MOST_COLUMNS = 400


@dataclass(frozen=True)
class Table:
    """Every column of an export. It holds guests' details, so it never leaves this package."""

    columns: list[Column]
    sheet_column: Column | None
    """The added column of sheets' names, if several sheets were joined."""
    usable: Mask
    """The rows of the columns that are neither blank nor a repeat of the header."""
    rows: int
    """How many rows stood under the headers, usable or not."""
    left_out: Counter[str]
    """How many of those rows are not usable, by cause."""
    unread: list[str]
    """Descriptions of the sheets and title lines that are not part of the table."""
    unread_rows: int
    """How many rows on those sheets hold a date, and so might be reservations."""

    @property
    def headings(self) -> list[str]:
        return [column.heading for column in self.columns]

    def find(self, name: str) -> Column | None:
        """Find a column by its heading, in any letter case and spacing."""
        exact = (column for column in self.columns if column.heading == name)
        alike = (column for column in self.columns if key(column.heading) == key(name) != "")
        return next(exact, None) or next(alike, None)

    def require(self, name: str, flag: str) -> Column:
        if column := self.find(name):
            return column
        raise BadInput(f"{flag}: there is no column {quoted(name)}. {suggest(name, self.headings)}")


def read_table(path: Path, named: Collection[str], progress: Callable[[int], object]) -> Table:
    """Read an export. `named` holds the headings that the user gave, which help find the header."""
    wanted = KNOWN_HEADINGS | set(map(key, named))
    sheets = open_sheets(path, lambda row: _header_score(row, wanted))
    if not (shown := [sheet for sheet in sheets if not sheet.hidden]):
        raise BadInput("it is empty.")
    main = max(shown, key=lambda sheet: sheet.score)
    if main.score[1] < 2:
        raise BadInput(
            "no row at its top names its columns. Export it with a header row, as CSV or .xlsx."
        )
    joined = [sheet for sheet in shown if sheet is main or _same_columns(sheet, main)]
    builder = _Builder(_headings(main.header), wanted, progress)
    try:
        for sheet in joined:
            builder.add(sheet)
        for sheet in sheets:
            if sheet not in joined:
                builder.skip(sheet)
    except csv.Error as error:
        raise BadInput(f"it is not valid CSV ({error}). Export it again.") from None
    return builder.table()


def _has_date(row: Row) -> bool:
    texts = (str(cell) for cell in row[:_MOST_COLUMNS])
    return any(len(text) < 40 and max(read_date(text)) != NO_DATE for text in texts)


def _header_score(row: Row, wanted: Collection[str]) -> tuple[int, int]:
    """Score a row by its known headings, and then by how many different words it has.

    A row with a date in it and few known headings is a guest's, and must never be shown as one.
    """
    words = {key(cell) for cell in row[:_MOST_COLUMNS] if isinstance(cell, str) and len(cell) < 200}
    words = {word for word in words if word and not word.isdecimal()}
    known = sum(word in wanted for word in words)
    if known < 3:
        return (0, 0) if _has_date(row) else (0, len(words))
    return known, len(words)


def _headings(header: Row) -> list[str]:
    """Give each column a heading of its own, even if the file's is empty or repeated."""
    headings: list[str] = []
    for number, cell in enumerate(header[:_MOST_COLUMNS], 1):
        heading = one_line(str(cell), 60) or f"column {number}"
        headings.append(f"{heading} (column {number})" if heading in headings else heading)
    return headings


def _same_columns(sheet: Sheet, main: Sheet) -> bool:
    """Tell whether a sheet goes on from the main one. It may order its columns differently."""
    own, wanted = (set(map(key, each.header)) - {""} for each in (sheet, main))
    return len(own & wanted) >= 0.75 * len(wanted)


class _Codes:
    """Numbers a column's values in the order in which they first appear. 0 is the empty cell."""

    def __init__(self, most: int) -> None:
        """Once `most` values are known, any further one is numbered as if it were empty."""
        self.known: dict[object, int] = {"": 0}
        self._most = most

    def of(self, cells: Sequence[object]) -> NDArray[np.integer]:
        """Return each cell's number. Reading an export spends most of its time here."""
        known, most = self.known, self._most
        try:
            # `itemgetter` is the quickest way to look up many keys, but needs at least two.
            numbers = itemgetter(*cells)(known) if len(cells) > 1 else [known[c] for c in cells]
        except KeyError:
            for cell in dict.fromkeys(cells):
                if len(known) <= most:
                    known.setdefault(cell, len(known))
            numbers = list(map(known.get, cells, repeat(0)))
        if len(known) <= 256:
            return np.frombuffer(bytearray(numbers), np.uint8)
        return np.fromiter(numbers, np.int32, len(numbers))


class _Builder:
    """Collects the rows of one sheet after another into columns."""

    def __init__(
        self, headings: list[str], wanted: Collection[str], progress: Callable[[int], object]
    ) -> None:
        self._headings, self._progress = headings, progress
        self._codes = [
            _Codes(limits.RESERVATIONS if _is_wanted(heading, wanted) else _MOST_VALUES)
            for heading in headings
        ]
        self._parts: list[list[NDArray[np.integer]]] = [[] for _ in headings]
        self._sheets: list[tuple[str, int]] = []
        self._rows = self._unread_rows = self._lines_above = 0
        self._left_out = Counter[str]()
        self._unread: list[str] = []

    def add(self, sheet: Sheet) -> None:
        own = _headings(sheet.header)
        by_key = {key(heading): place for place, heading in enumerate(own)}
        places = [own.index(h) if h in own else by_key.get(key(h)) for h in self._headings]
        kept = 0
        while batch := list(islice(sheet.rows, _BATCH)):
            self._rows += len(batch)
            if self._rows > limits.RESERVATIONS:
                raise too_many_rows()
            rows = self._of_even_width(batch, len(sheet.header))
            cells = list(zip(*rows, strict=True)) or [()] * len(own)
            for place, codes, parts in zip(places, self._codes, self._parts, strict=True):
                parts.append(codes.of([""] * len(rows) if place is None else cells[place]))
            kept += len(rows)
            if self._rows % (20 * _BATCH) == 0:
                self._progress(self._rows)
        self._sheets.append((sheet.name, kept))
        self._lines_above += sheet.lines_above

    def skip(self, sheet: Sheet) -> None:
        rows = [row for row in (sheet.header, *sheet.rows) if any(row)]
        why = "is hidden" if sheet.hidden else "has other columns"
        count = plural(len(rows) + sheet.lines_above, "row")
        self._unread.append(f"the sheet {quoted(sheet.name)} ({count}), which {why}")
        if not sheet.hidden:
            self._unread_rows += sum(len(row) > 3 and _has_date(row) for row in rows)

    def _of_even_width(self, rows: list[Row], width: int) -> list[Row]:
        """Pad short rows. Leave out long ones: a separator inside a cell has shifted them."""
        if set(map(len, rows)) == {width}:
            return rows
        even: list[Row] = [
            row if len(row) == width else [*row[:width], *[""] * (width - len(row))]
            for row in rows
            if not any(row[width:])
        ]
        self._left_out["more fields than the header"] += len(rows) - len(even)
        return even

    def table(self) -> Table:
        if self._rows == self._left_out.total():
            raise self._no_rows()
        columns = [
            Column(heading, list(codes.known), np.concatenate(parts))
            for heading, codes, parts in zip(self._headings, self._codes, self._parts, strict=True)
        ]
        blank = ~np.any([column.filled for column in columns], axis=0)
        again = sum(
            column.codes == codes.known.get(column.heading, -1)
            for column, codes in zip(columns, self._codes, strict=True)
        ) >= np.int64(2)
        self._left_out["blank"] += int(blank.sum())
        self._left_out["a repeat of the header"] += int(again.sum())
        if (blank | again).all():
            raise self._no_rows()
        if sheet_column := self._sheet_column():
            columns.append(sheet_column)
        if self._lines_above:
            self._unread.insert(0, f"{plural(self._lines_above, 'line')} above the header")
        return Table(
            columns=columns,
            sheet_column=sheet_column,
            usable=~blank & ~again,
            rows=self._rows,
            left_out=self._left_out,
            unread=self._unread,
            unread_rows=self._unread_rows,
        )

    def _no_rows(self) -> BadInput:
        if self._left_out["more fields than the header"]:
            return BadInput("its rows have more fields than its header. Export it again as .xlsx.")
        return BadInput("it has no rows under its header.")

    def _sheet_column(self) -> Column | None:
        if len(self._sheets) < 2:
            return None
        names, counts = zip(*self._sheets, strict=True)
        taken = key(SHEET) in map(key, self._headings)
        codes = np.repeat(np.arange(len(names)), counts)
        return Column(f"{SHEET} of the file" if taken else SHEET, list(names), codes)


def _is_wanted(heading: str, wanted: Collection[str]) -> bool:
    return key(heading) in wanted or key(heading.partition("(")[0]) in wanted
