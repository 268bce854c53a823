"""The session file: append-only JSON Lines, with one writer and any number of readers."""

import codecs
import os
import time
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

import msgspec

from ...engine import limits
from ...engine.errors import BadInput, NotAllowed
from ...engine.validation import explain
from .events import FORMAT, Event, Header, Line
from .paths import cannot_write, write_whole

LONGEST_LINE = 64 * limits.INPUT_BYTES
SYNC_SECONDS = 0.5

_encode = msgspec.json.Encoder().encode
_decode_event = msgspec.json.Decoder(Event).decode


class WrongValue(BadInput):
    """A whole line, with a patch, a score or a result that cannot be one."""


class _Format(msgspec.Struct):
    format: int


class Journal:
    """An open session file. Read it to the end before appending."""

    def __init__(self, path: Path, *, write: bool) -> None:
        self.path = path
        self.line = 0
        """The number of the line that was read last."""
        if path.exists() and not path.is_file():
            raise BadInput(f"{path} is not a session file.")
        try:
            self._file: BinaryIO = path.open("r+b" if write else "rb")
        except OSError as error:
            if write and os.access(path, os.R_OK):
                raise cannot_write(path, error) from None
            raise BadInput(f"cannot read {path}: {error.strerror}.") from None
        self._writable = write
        self._end = 0
        self._tail = b""
        self._tidy = False
        self._synced = time.monotonic()
        if write:
            from filelock import lock_descriptor

            if not lock_descriptor(self._file.fileno(), blocking=False):
                self._file.close()
                raise NotAllowed(f"{path} is open in another program. Close it there first.")

    @staticmethod
    def create(path: Path, header: Header, *events: Event) -> None:
        lines = b"".join(_encode(line) + b"\n" for line in (header, *events))
        write_whole(path, lines, overwrite=False)

    def damaged(self, problem: object) -> BadInput:
        return BadInput(f"{self.path}, line {self.line}: {problem}")

    def header(self) -> Header:
        limits.check_memory(os.fstat(self._file.fileno()).st_size, f"the size of {self.path}")
        first = self._file.readline(LONGEST_LINE)
        self.line, self._end = 1, len(first)
        self._tail = b"" if first.endswith(b"\n") else b"\n"
        first = first.removeprefix(codecs.BOM_UTF8)
        try:
            version = msgspec.json.decode(first, type=_Format).format
        except (ValueError, RecursionError):
            raise self.damaged("this is not a session file, or its header is damaged.") from None
        if version != FORMAT:
            raise self.damaged(
                f"the session has format {version}, and this program reads format {FORMAT}. "
                "Upgrade Repair Console to open it."
            )
        try:
            return msgspec.json.decode(first, type=Header)
        except msgspec.ValidationError as error:
            raise self.damaged(explain(error)) from None
        except (ValueError, RecursionError):
            raise self.damaged("the header is damaged.") from None

    def events(self) -> Iterator[Event]:
        """The lines after the header. A torn last line is left out."""
        while not self._tail and (text := self._file.readline(LONGEST_LINE)):
            self.line += 1
            whole = text.endswith(b"\n")
            if not whole and len(text) == LONGEST_LINE:
                raise self.damaged("the line is too long.")
            try:
                event = None if text.isspace() else _decode_event(text)
            except (ValueError, RecursionError) as error:
                if not whole and not _is_json(text):
                    return
                if not isinstance(error, msgspec.ValidationError):
                    raise self.damaged("the line is damaged: it is not JSON.") from None
                problem = explain(error)
                altered = problem.startswith(("patch.", "evaluation.", "result."))
                raise (WrongValue if altered else BadInput)(self.damaged(problem)) from None
            self._end += len(text)
            self._tail = b"" if whole else b"\n"
            if event:
                yield event

    def append(self, event: Line, *, sync: bool) -> None:
        """Hand the line to the system, and wait for the disk if asked or if it is time to."""
        if not self._writable:
            raise NotAllowed(f"{self.path} was opened for reading only.")
        data, descriptor = self._tail + _encode(event) + b"\n", self._file.fileno()
        try:
            if not self._tidy:  # drop a torn line, or what a failed write left
                os.ftruncate(descriptor, self._end)
                os.lseek(descriptor, self._end, os.SEEK_SET)
            self._tidy = False
            written = os.write(descriptor, data)
            while written < len(data):
                written += os.write(descriptor, data[written:])
        except OSError as error:
            raise cannot_write(self.path, error) from None
        self._end, self._tail, self._tidy = self._end + len(data), b"", True
        if sync or time.monotonic() - self._synced > SYNC_SECONDS:
            self.sync()

    def sync(self) -> None:
        try:
            os.fsync(self._file.fileno())
        except OSError as error:
            raise cannot_write(self.path, error) from None
        self._synced = time.monotonic()

    def close(self) -> None:
        self._file.close()


def _is_json(text: bytes) -> bool:
    try:
        msgspec.json.decode(text)
    except (ValueError, RecursionError):
        return False
    return True
