"""The one CSV reader, for rate grids and reservation exports alike."""

import csv
import io
from collections import deque
from collections.abc import Iterator
from itertools import chain, islice
from statistics import median_high
from typing import Literal

from ..text import encoding_of

type Separator = Literal[",", ";", "\t", "|"]

SEPARATORS: tuple[Separator, ...] = (",", ";", "\t", "|")
_LINES_AT_ONCE = 1000
_LINE_ENDS = ("\n", "\r")


class DelimitedText:
    """A text file whose separator is not known yet. The caller tries each that it needs to."""

    def __init__(self, data: bytes) -> None:
        self._data = data
        self.encoding = encoding_of(data)

    def rows(self, separator: Separator) -> Iterator[list[str]]:
        """Split the file into rows of cells.

        A quoted cell may run over several lines. But many systems quote nothing, so a remark such
        as `"Late arrival` opens a quote that never closes. A quote that would swallow whole rows
        is therefore taken for an ordinary character.

        Raises:
            csv.Error: A line is too long to be part of a table.
        """
        return chain.from_iterable(self._batches(separator))

    def _batches(self, separator: Separator) -> Iterator[list[list[str]]]:
        lines = io.TextIOWrapper(io.BytesIO(self._data), self.encoding, "replace", newline="")
        first = lines.readline().removeprefix("\ufeff")
        if first.lower().startswith(("sep=", '"sep=')):  # Excel's hint, which it does not show.
            first = "\n"
        batch = [first, *islice(lines, _LINES_AT_ONCE)] if first else []
        usual = median_high([line.count(separator) for line in batch if line.strip()] or [0])
        while batch:
            if not batch[-1].endswith(_LINE_ENDS):
                batch[-1] += "\n"  # Without it, a quote left open on the last line would not show.
            rows = _one_row_per_line(batch, separator)
            yield rows or list(_rows_with_open_quotes(deque(batch), lines, separator, usual))
            batch = list(islice(lines, _LINES_AT_ONCE))


def _split(lines: list[str], separator: Separator) -> list[list[str]]:
    return list(csv.reader(lines, delimiter=separator, skipinitialspace=True))


def _ends_in_a_quote(row: list[str]) -> bool:
    """Tell whether a row's last quote is still open, in which case it took in the line's end."""
    return bool(row) and row[-1].endswith(_LINE_ENDS)


def _one_row_per_line(lines: list[str], separator: Separator) -> list[list[str]] | None:
    """Split lines at full speed, or return None if a quote runs past the end of one."""
    try:
        rows = _split(lines, separator)
    except csv.Error:
        return None
    return rows if len(rows) == len(lines) and not _ends_in_a_quote(rows[-1]) else None


def _rows_with_open_quotes(
    waiting: deque[str], later: Iterator[str], separator: Separator, usual: int
) -> Iterator[list[str]]:
    """Split the `waiting` lines one by one. A cell that runs past them takes lines from `later`."""
    while waiting:
        line = waiting.popleft()
        (row,) = _split([line], separator)
        if not _ends_in_a_quote(row):
            yield row
        elif rest := _rest_of_row(line, waiting, later, separator, usual):
            yield from _split([line, *rest], separator)
        else:
            yield [*row[:-1], *f'"{row[-1]}'.rstrip("\r\n").split(separator)]


def _rest_of_row(
    first: str, waiting: deque[str], later: Iterator[str], separator: Separator, usual: int
) -> list[str]:
    """Take the lines that close the quote which `first` opens, or none if the quote is a stray.

    One row has about the `usual` number of separators, however many lines it takes. So a quote is
    a stray if two of its lines each have that many, or if it never closes.
    """
    taken: list[str] = []
    whole_rows = int(first.count(separator) >= usual)
    while line := (waiting.popleft() if waiting else next(later, "")):
        taken.append(line)
        whole_rows += line.count(separator) >= usual
        if whole_rows > 1:
            break
        if _closes_the_quote(line, separator):
            return taken
    waiting.extendleft(reversed(taken))
    return []


def _closes_the_quote(line: str, separator: Separator) -> bool:
    """Tell whether a line that begins inside a quoted cell ends outside any."""
    return len(_split([f'"{line}', "next line"], separator)) == 2
