"""Read text from users, files and models within the size limit, and make it safe to show."""

import re
import unicodedata
from collections.abc import Sequence
from pathlib import Path

lazy import chardet

from . import limits
from .errors import BadInput

# Control characters but tab and newline, marks that reorder text, and halves of surrogate pairs.
_UNSAFE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
_DASHES = str.maketrans("‐‑‒–—−", "------")
# Unicode, and the code pages in which Excel saves a plain "CSV" around Europe and East Asia.
_ENCODINGS = (
    *("ascii", "utf-8", "utf-8-sig", "utf-16"),
    *("cp1250", "cp1251", "cp1252", "cp1253", "cp1254", "cp932", "cp949", "gb18030"),
)


def plain(text: str) -> str:
    """Return `text` without any character that a terminal would act on."""
    return _UNSAFE.sub("", text)


def one_line(text: str, width: int = 200) -> str:
    line = " ".join(plain(text).split())
    return line if len(line) <= width else line[: width - 1] + "…"


def quoted(value: object) -> str:
    """Put someone's input in quotes, short and safe enough to repeat in a message."""
    return f'"{one_line(str(value), 40)}"'


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def is_missing(path: Path) -> bool:
    """Whether nothing is at `path`. `Path.exists` would say so of a path that is only barred."""
    try:
        path.stat()
    except FileNotFoundError, NotADirectoryError:
        return True
    except OSError as error:
        raise BadInput(f"cannot read {path}: {error.strerror}.") from None
    return False


def read_bytes(path: Path, most: int = limits.INPUT_BYTES) -> bytes:
    try:
        with path.open("rb") as file:
            data = file.read(most + 1)
    except OSError as error:
        raise BadInput(f"cannot read {path}: {error.strerror}.") from None
    if len(data) > most:
        raise BadInput(f"{path} is larger than the limit of {most // 1_000_000} MB.")
    return data


def encoding_of(data: bytes) -> str:
    """Name the encoding of a text file that a spreadsheet or a booking system saved."""
    found = chardet.detect(
        data, max_bytes=len(data) + 1, include_encodings=_ENCODINGS, compat_names=False
    )
    return found["encoding"] or "utf-8"  # It names none for bytes with many control characters.


def read_text(path: Path) -> str:
    try:
        return read_bytes(path).decode("utf-8-sig")
    except UnicodeDecodeError:
        raise BadInput(f"{path} is not UTF-8 text. Save it as UTF-8.") from None


def fold(value: object) -> str:
    """Even out letter case, spacing and kinds of dash, so that two texts can be compared."""
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    text = unicodedata.normalize("NFKC", "" if value is None else str(value))
    return " ".join(text.translate(_DASHES).casefold().split())


def listed(items: Sequence[str], most: int = 12) -> str:
    """Join `items` with commas. If there are more than `most`, leave out the middle ones."""
    if len(items) > most:
        items = [*items[: most - 2], f"… {len(items) - most + 1} more", items[-1]]
    return ", ".join(items)
