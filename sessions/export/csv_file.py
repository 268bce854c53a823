"""Write rows as CSV that a spreadsheet opens safely."""

import codecs
import csv
import io
import re
from collections.abc import Iterable, Sequence

from ...engine.text import plain


def _field(value: str, signed_numbers: bool) -> str:
    """Put an apostrophe before text that a spreadsheet would otherwise run as a formula."""
    text = plain(value)
    if signed_numbers and re.fullmatch(r"[+-]\d+([.,]\d+)? ?%?", text):
        return text
    return "'" + text if re.match(r"\s*[=+\-@]", text) else text


def csv_text(rows: Iterable[Sequence[object]], separator: str = ",", signed: bool = False) -> str:
    out = io.StringIO()
    writer = csv.writer(out, delimiter=separator, lineterminator="\n")
    writer.writerows([_field(v, signed) if isinstance(v, str) else v for v in row] for row in rows)
    return out.getvalue()


def marked_for_excel(data: bytes) -> bytes:
    """Add the byte order mark without which Excel misreads UTF-8."""
    return data if data.isascii() else codecs.BOM_UTF8 + data


def csv_bytes(
    rows: Iterable[Sequence[object]], separator: str = ",", *, signed_numbers: bool = False
) -> bytes:
    """Write rows as CSV. With `signed_numbers`, text such as +10% is left to be a number."""
    return marked_for_excel(csv_text(rows, separator, signed_numbers).encode())
