"""Text from users, files and models: read within the limit, and made safe to show."""

import re
import unicodedata
from collections.abc import Sequence
from pathlib import Path

from . import limits
from .errors import BadInput

# Control characters but tab and newline, marks that reorder text, and halves of surrogate pairs.
_UNSAFE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
_DASHES = str.maketrans("‐‑‒–—−", "------")


def plain(text: str) -> str:
    """`text` without anything that a terminal would act on."""
    return _UNSAFE.sub("", text)


def one_line(text: str, width: int = 200) -> str:
    line = " ".join(plain(text).split())
    return line if len(line) <= width else line[: width - 1] + "…"


def quoted(value: object) -> str:
    """Someone's input, short and safe enough to repeat in a message."""
    return f'"{one_line(str(value), 40)}"'


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def read_bytes(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            data = file.read(limits.INPUT_BYTES + 1)
    except OSError as error:
        raise BadInput(f"cannot read {path}: {error.strerror}.") from None
    if len(data) > limits.INPUT_BYTES:
        raise BadInput(f"{path} is larger than the limit of 1 MB.")
    return data


def decode_sheet(data: bytes) -> tuple[str, str]:
    """The text and its encoding: UTF-8, Excel's "Unicode Text", or its western "CSV"."""
    from ftfy import guess_bytes

    try:
        text, encoding = guess_bytes(data)
    except UnicodeDecodeError:
        raise BadInput('it is not text. Save it as .xlsx or as "CSV UTF-8".') from None
    return text.removeprefix("\ufeff"), encoding


def read_text(path: Path) -> str:
    try:
        return read_bytes(path).decode("utf-8-sig")
    except UnicodeDecodeError:
        raise BadInput(f"{path} is not UTF-8 text. Save it as UTF-8.") from None


def fold(value: object) -> str:
    """Text to compare by, with case, spacing and kinds of dash evened out."""
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    text = unicodedata.normalize("NFKC", "" if value is None else str(value))
    return " ".join(text.translate(_DASHES).casefold().split())


def listed(items: Sequence[str], most: int = 12) -> str:
    """With the middle of a long list left out."""
    if len(items) > most:
        items = [*items[: most - 2], f"… {len(items) - most + 1} more", items[-1]]
    return ", ".join(items)
