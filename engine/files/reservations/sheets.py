"""Open an export, whatever it was saved as, and give the rows of each of its sheets."""

import csv
import io
import re
import zipfile
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path

lazy from python_calamine import CalamineWorkbook, SheetVisibleEnum

from ... import limits
from ...errors import BadInput
from ...text import one_line, quoted
from ..delimited import SEPARATORS, DelimitedText
from ..names import EXPORT_KINDS
from .markup import tables_in

type Row = Sequence[object]
type HeaderScore = Callable[[Row], tuple[int, int]]
"""Says how much a row looks like a header. The highest score wins."""

TOP_ROWS = 30
"""The header is looked for among so many rows at the top of a sheet."""
_OTHER_FORMATS = {rb"%PDF": "a PDF", rb"\s*\[?\s*\{": "JSON", rb"\x1f\x8b": "a gzip archive"}
_MARK = rb"(?:\xef\xbb\xbf|\xff\xfe)?"


@dataclass
class Sheet:
    """A sheet of a workbook, a table of a web page, or a text file."""

    name: str
    header: Row
    score: tuple[int, int]
    lines_above: int
    """How many filled lines, such as a title, stand above the header."""
    rows: Iterator[Row]
    """The rows under the header. They can be read once."""
    hidden: bool = False


def open_sheets(path: Path, score: HeaderScore) -> list[Sheet]:
    """Return every sheet that is not empty. The files in a zip archive count as sheets."""
    try:
        if path.exists() and not path.is_file():
            raise BadInput("it is not a file.")
        _check_size("it", path.stat().st_size, limits.EXPORT_BYTES)
        data = path.read_bytes()
        files = _unzipped(data) if path.suffix.lower() == ".zip" else {path.name: data}
        found = [*_sheets(name, data, score) for name, data in files.items()]
    except OSError as error:
        raise BadInput(f"cannot read it: {error.strerror}.") from None
    except zipfile.BadZipFile, NotImplementedError, RuntimeError, EOFError, csv.Error:
        raise BadInput("it is damaged, or has a password. Export it again as CSV.") from None
    return [sheet for sheet in found if any(sheet.header)]


def too_many_rows() -> BadInput:
    return BadInput(f"it has over {limits.RESERVATIONS:,} rows, the limit. Export fewer months.")


def _check_size(name: object, size: int, limit: int) -> None:
    if size > limit:
        raise BadInput(
            f"{name} is {size / 1e6:,.0f} MB, and the limit is {limit / 1e6:,.0f} MB. "
            "Export fewer months or fewer columns: a year is enough."
        )


def _unzipped(data: bytes) -> dict[str, bytes]:
    archive = zipfile.ZipFile(io.BytesIO(data))
    files = [
        entry
        for entry in archive.infolist()
        if entry.filename.lower().endswith(EXPORT_KINDS)
        and not Path(entry.filename).name.startswith(".")
    ]
    if not files:
        raise BadInput("it holds no CSV file and no workbook.")
    what = f"{quoted(files[0].filename)} in it" if len(files) == 1 else "what it holds"
    _check_size(what, sum(entry.file_size for entry in files), limits.EXPORT_BYTES)
    return {entry.filename: archive.read(entry) for entry in files}


def _sheets(name: str, data: bytes, score: HeaderScore) -> list[Sheet]:
    """Tell a file's format by its content, because vendors call all sorts of files .xls."""
    if data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        return _workbook_sheets(data, score)
    for start, kind in _OTHER_FORMATS.items():
        if re.match(_MARK + start, data):
            raise BadInput(f"it is {kind}. Export the reservations as CSV or .xlsx.")
    text = DelimitedText(data)
    if re.match(_MARK + rb"[\s\0]*<", data):
        if not (tables := tables_in(data.decode(text.encoding, "replace"))):
            raise BadInput("it is HTML or XML with no table in it. Export it as CSV or .xlsx.")
        return [_sheet(title, iter(rows), score) for title, rows in tables]
    if data.count(b"\n") > limits.RESERVATIONS + TOP_ROWS:
        raise too_many_rows()
    readings = (_sheet(name, text.rows(separator), score) for separator in SEPARATORS)
    return [max(readings, key=lambda sheet: sheet.score)]


def _sheet(name: str, rows: Iterator[Row], score: HeaderScore, *, hidden: bool = False) -> Sheet:
    """Find the header among the top rows."""
    top = list(islice(rows, TOP_ROWS)) or [[]]
    scores = list(map(score, top))
    place = scores.index(max(scores))
    above = sum(map(any, top[:place]))
    below = chain(top[place + 1 :], rows)
    return Sheet(one_line(name, 60), top[place], scores[place], above, below, hidden)


def _workbook_sheets(data: bytes, score: HeaderScore) -> list[Sheet]:
    _check_size("the workbook", len(data), limits.WORKBOOK_BYTES)
    if data.startswith(b"PK"):
        unpacked = sum(entry.file_size for entry in zipfile.ZipFile(io.BytesIO(data)).infolist())
        _check_size("the workbook, unpacked,", unpacked, limits.EXPORT_BYTES)
    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        tabs = [
            (tab, book.get_sheet_by_name(tab.name, load_merged_cells=False))
            for tab in book.sheets_metadata
        ]
    except KeyboardInterrupt:
        raise
    except BaseException as error:  # A panic in the library's Rust code is not an Exception.
        raise BadInput(f"it is not a readable workbook ({one_line(str(error), 80)}).") from None
    return [
        _sheet(tab.name, cells.iter_rows(), score, hidden=tab.visible != SheetVisibleEnum.Visible)
        for tab, cells in tabs
        if cells.height
    ]
