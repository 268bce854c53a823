"""The rows of an export, whatever it was saved as."""

import csv
import io
import zipfile
from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from pathlib import Path

from ... import limits
from ...errors import BadInput
from ...text import decode_sheet, one_line, quoted
from ..names import EXPORT_KINDS

Row = Sequence[object]
Score = Callable[[Row], int]
"""How much a row looks like the header."""

TOP_ROWS = 30
"""The header is looked for among so many."""


def _check_size(name: object, size: int, limit: int) -> None:
    if size > limit:
        raise BadInput(
            f"{name} is {size / 1e6:,.0f} MB, and the limit is {limit / 1e6:,.0f} MB. "
            "Export fewer months or fewer columns: a year is enough."
        )


def export_rows(path: Path, score: Score) -> Iterator[Row]:
    """From the header on."""
    try:
        if path.exists() and not path.is_file():
            raise BadInput("it is not a file.")
        _check_size("it", path.stat().st_size, limits.EXPORT_BYTES)
        name, data = path.name, path.read_bytes()
        if name.lower().endswith(".zip"):
            name, data = _unzipped(data)
        # By content, as vendors name text files .xls.
        workbook = data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0"))
        readings = _sheets(data) if workbook else _separated(data)
        tops = [(list(islice(rows, TOP_ROWS)), rows) for rows in readings]
    except OSError as error:
        raise BadInput(f"cannot read it: {error.strerror}.") from None
    except (zipfile.BadZipFile, NotImplementedError, RuntimeError, EOFError, csv.Error):
        raise BadInput("it is damaged, or has a password. Export it again as CSV.") from None
    places = [
        (score(row), -n, -at) for n, (top, _) in enumerate(tops) for at, row in enumerate(top)
    ]
    if not places:
        raise BadInput("it is empty.")
    _, reading, start = max(places)
    top, rest = tops[-reading]
    del tops, data
    yield from top[-start:]
    try:
        yield from rest
    except csv.Error as error:
        raise BadInput(f"it is not valid CSV ({error}). Export it again.") from None


def _unzipped(data: bytes) -> tuple[str, bytes]:
    archive = zipfile.ZipFile(io.BytesIO(data))
    files = [
        entry
        for entry in archive.infolist()
        if entry.filename.lower().endswith(EXPORT_KINDS)
        and not Path(entry.filename).name.startswith(".")
    ]
    tables = [entry for entry in files if not entry.filename.lower().endswith(".txt")] or files
    if len(tables) != 1:
        raise BadInput(f"it holds {len(tables)} tables. Unzip it, and pass the one to fit.")
    _check_size(f"{quoted(tables[0].filename)} in it", tables[0].file_size, limits.EXPORT_BYTES)
    return tables[0].filename, archive.read(tables[0])


def _separated(data: bytes) -> list[Iterator[Row]]:
    """The text as each separator would split it."""
    encoding = decode_sheet(data)[1]
    if data.count(b"\n") > limits.RESERVATIONS + TOP_ROWS:
        raise too_many_rows()
    texts = (io.TextIOWrapper(io.BytesIO(data), encoding, newline="") for _ in range(4))
    return [csv.reader(text, delimiter=mark) for text, mark in zip(texts, ",;\t|", strict=True)]


def too_many_rows() -> BadInput:
    return BadInput(f"it has over {limits.RESERVATIONS:,} rows, the limit. Export fewer months.")


def _sheets(data: bytes) -> list[Iterator[Row]]:
    from python_calamine import CalamineWorkbook, SheetVisibleEnum

    _check_size("the workbook", len(data), limits.WORKBOOK_BYTES)
    if data.startswith(b"PK"):
        unpacked = sum(entry.file_size for entry in zipfile.ZipFile(io.BytesIO(data)).infolist())
        _check_size("the workbook, unpacked,", unpacked, limits.EXPORT_BYTES)
    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        shown = [s.name for s in book.sheets_metadata if s.visible == SheetVisibleEnum.Visible]
        sheets = [book.get_sheet_by_name(name, load_merged_cells=False) for name in shown]
        return [sheet.iter_rows() for sheet in sheets if sheet.height]
    except KeyboardInterrupt:
        raise
    except BaseException as error:  # a panic in its Rust reader is no Exception
        raise BadInput(f"it is not a readable workbook ({one_line(str(error), 80)}).") from None
