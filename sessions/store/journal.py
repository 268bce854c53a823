"""The writer of a session file: append-only JSON Lines, with one writer at a time."""

import os
import shutil
import sys
import tempfile
import time
import warnings
from itertools import count
from pathlib import Path
from typing import BinaryIO

import msgspec

from ...engine.errors import BadInput, NotAllowed, RepairError
from ...engine.text import one_line
from ...engine.validation import explain
from .events import Event, Header
from .formats import decode_event, decode_header, encode
from .paths import cannot_write, data_folder, write_whole
from .reading import LONGEST_LINE, Observer, Reader, open_file
from .state import State

SYNC_SECONDS = 0.5
COPY_IN_MEMORY = 32_000_000
"""The most bytes of a session's spare copy to keep in memory. More go to a temporary file."""
_FAR_BYTE = 2**31 - 2


class SessionMoved(UserWarning):
    """Something else changed an open session's file, so the work went to another."""


def take_lock(descriptor: int) -> bool:
    """Lock an open file against other writers. Return False if another holds its lock.

    Windows bars readers from locked bytes, so there the lock is on a byte past any session's end.
    """
    try:
        if sys.platform == "win32":
            import msvcrt

            os.lseek(descriptor, _FAR_BYTE, os.SEEK_SET)
            msvcrt.locking(descriptor, msvcrt.LK_NBLCK, 1)
            os.lseek(descriptor, 0, os.SEEK_SET)
        else:
            import fcntl

            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError, PermissionError:
        return False
    return True


def _line(event: Header | Event) -> bytes:
    """Encode an event as a line, and refuse it unless the line can be read back."""
    try:
        data = encode(event)
        (decode_header if isinstance(event, Header) else decode_event)(data)
    except msgspec.ValidationError as error:
        raise BadInput(f"this cannot be saved: {explain(error)}") from None
    except (TypeError, ValueError, OverflowError) as error:
        raise BadInput(f"this cannot be saved: {one_line(str(error))}.") from None
    if len(data) >= LONGEST_LINE:
        raise BadInput("this cannot be saved: it is longer than a session's line may be.")
    return data + b"\n"


def _identity(status: os.stat_result) -> tuple[int, ...]:
    return status.st_dev, status.st_ino, status.st_size, status.st_mtime_ns


def open_locked(path: Path) -> BinaryIO:
    file = open_file(path, write=True)
    try:
        if not take_lock(file.fileno()):
            raise NotAllowed(f"{path} is open in another program. Close it there first.")
    except BaseException:
        file.close()
        raise
    return file


def extend(path: Path, old: bytes, ending: bytes) -> bytes:
    """Add lines that were written to a copy of the session elsewhere, and return the whole.

    The file must still hold `old`. `ending` replaces whatever follows its last line break.
    """
    if not ending:
        return old
    whole_lines = old[: old.rfind(b"\n") + 1]
    with open_locked(path) as file:
        if file.read() != old:
            raise NotAllowed(f"{path} was changed meanwhile. Repeat the command.")
        try:
            file.seek(len(whole_lines))
            file.write(ending)
            file.truncate()
            file.flush()
            os.fsync(file.fileno())
        except OSError as error:
            raise cannot_write(path, error) from None
    return whole_lines + ending


class Journal:
    """An open session file. It keeps a copy, in case something replaces or deletes the file."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._absolute = str(path.absolute())
        self._file = open_locked(path)
        self._copy = tempfile.SpooledTemporaryFile(COPY_IN_MEMORY)  # noqa: SIM115
        self._synced = time.monotonic()

    @staticmethod
    def create(path: Path, header: Header, *events: Event) -> None:
        write_whole(path, b"".join(map(_line, (header, *events))), overwrite=False)

    def load(self, observe: Observer | None = None) -> tuple[Header, State]:
        """Read the whole file. This comes before the first append, and after one that failed."""
        with open(self._file.fileno(), "rb", closefd=False) as file:
            file.seek(0)
            reader = Reader(self.path, file)
            loaded = reader.fold(observe)
            file.seek(0)
            self._copy.seek(0)
            shutil.copyfileobj(file, self._copy)
        self._end, self._tidy = reader.end, False
        self._separator = b"\n" if reader.unterminated else b""
        self._copy.truncate(self._end)
        self._copy.seek(self._end)
        self._known: tuple[int, ...] = _identity(os.fstat(self._file.fileno()))
        return loaded

    def prepare(self, event: Event, *, checked: bool) -> bytes:
        """Return the event's line, after checking that it reads back and that the file is ours.

        Pass `checked` if the repair loop has validated all that the event holds. Reading it back is
        then skipped, which saves time.
        """
        line = encode(event) + b"\n" if checked else _line(event)
        self.secure()
        return line

    def append(self, line: bytes, *, sync: bool) -> None:
        """Write a line. Wait for the disk if `sync` is set, or if we have not waited lately."""
        data, descriptor = self._separator + line, self._file.fileno()
        try:
            if not self._tidy:  # drop a torn line, or what a failed write left
                os.ftruncate(descriptor, self._end)
                os.lseek(descriptor, self._end, os.SEEK_SET)
            self._tidy = False
            written = os.write(descriptor, data)
            while written < len(data):
                written += os.write(descriptor, data[written:])
            self._copy.write(data)
        except OSError as error:
            raise cannot_write(self.path, error) from None
        self._end, self._separator, self._tidy = self._end + len(data), b"", True
        self._known = (*self._known[:2], self._end)  # its time is looked up at the next sync
        if sync or time.monotonic() - self._synced > SYNC_SECONDS:
            self.sync()

    def secure(self) -> None:
        """Make sure that `path` holds the work, or else move to a new file that does."""
        try:
            if _identity(os.stat(self._absolute))[: len(self._known)] == self._known:  # noqa: PTH116
                return
        except OSError:
            pass
        self._copy.seek(0)
        work = self._copy.read()
        if not self._adopt(work):
            lost, self.path = self.path, self._save_elsewhere(work)
            self._absolute = str(self.path.absolute())
            self._switch(open_locked(self.path))
            warnings.warn(
                SessionMoved(
                    f"{lost} was replaced, changed or deleted while it was open, and is left as "
                    f"it is. All the work is saved in {self.path}, where the session goes on."
                ),
                stacklevel=1,
            )

    def _adopt(self, work: bytes) -> bool:
        """Carry on in the file at `path` if it has the same bytes, as after a backup or a sync."""
        path = Path(self._absolute)
        try:
            status = path.stat()
            if status.st_size != len(work) or path.read_bytes() != work:
                return False
            same = os.path.samestat(status, os.fstat(self._file.fileno()))
            self._switch(self._file if same else open_locked(path))
        except OSError, RepairError:
            return False
        return True

    def _switch(self, file: BinaryIO) -> None:
        if file is not self._file:
            self._file.close()
        self._file, self._tidy = file, False
        self._known = _identity(os.fstat(file.fileno()))

    def _save_elsewhere(self, work: bytes) -> Path:
        def save_in(folder: Path) -> Path:
            names = (f"{self.path.stem[:200]}-recovered-{number}.jsonl" for number in count(1))
            path = next(folder / name for name in names if not os.path.lexists(folder / name))
            write_whole(path, work, overwrite=False)
            return path

        try:
            return save_in(Path(self._absolute).parent)
        except RepairError:
            return save_in(data_folder())

    def sync(self) -> None:
        try:
            os.fsync(self._file.fileno())
        except OSError as error:
            raise cannot_write(self.path, error) from None
        self._synced = time.monotonic()
        if len(self._known) == 3 and (status := os.fstat(self._file.fileno())).st_size == self._end:
            self._known = _identity(status)

    def close(self) -> None:
        self._file.close()
        self._copy.close()
