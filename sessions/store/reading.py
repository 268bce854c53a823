"""Read a session file, line by line. Readers take no lock, and never wait for a writer."""

import codecs
import mmap
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

import msgspec

from ...engine import limits
from ...engine.errors import BadInput, RepairError
from ...engine.validation import explain
from .events import Event, Header
from .formats import decode_event, decode_header
from .paths import cannot_write
from .protocol import check_event, check_header
from .state import State

LONGEST_LINE = 64 * limits.INPUT_BYTES

type Observer = Callable[[Event, State], object]


class WrongValue(BadInput):
    """A line is whole, but holds an impossible patch, score or result."""


class Reader:
    def __init__(self, path: Path, file: BinaryIO) -> None:
        self._path, self._file = path, file
        self.line = 0
        """The number of the line that was read last."""
        self.end = 0
        """Where the lines read so far end. A torn last line lies beyond it."""
        self.unterminated = False

    def damaged(self, problem: object) -> BadInput:
        return BadInput(f"{self._path}, line {self.line}: {problem}")

    def header(self) -> Header:
        limits.check_memory(os.fstat(self._file.fileno()).st_size, f"the size of {self._path}")
        first = self._file.readline(LONGEST_LINE)
        self.line, self.end, self.unterminated = 1, len(first), not first.endswith(b"\n")
        try:
            header = decode_header(first.removeprefix(codecs.BOM_UTF8))
            check_header(header)
        except RepairError as error:
            raise self.damaged(error) from None
        except msgspec.ValidationError as error:
            raise self.damaged(_explained(error)) from None
        except ValueError, RecursionError:
            raise self.damaged("the header is damaged.") from None
        return header

    def events(self) -> Iterator[Event]:
        """Yield the events after the header. A torn last line is left out."""
        while not self.unterminated and (text := self._file.readline(LONGEST_LINE)):
            self.line += 1
            whole = text.endswith(b"\n")
            if not whole and len(text) == LONGEST_LINE:
                raise self.damaged("the line is too long.")
            try:
                event = None if text.isspace() else decode_event(text)
            except (ValueError, RecursionError) as error:
                if not whole and not _is_json(text):
                    return
                if not isinstance(error, msgspec.ValidationError):
                    raise self.damaged("the line is damaged: it is not JSON.") from None
                problem = _explained(error)
                altered = problem.startswith(("patch.", "evaluation.", "result."))
                raise (WrongValue if altered else BadInput)(self.damaged(problem)) from None
            self.end += len(text)
            self.unterminated = not whole
            if event:
                yield event

    def fold(self, observe: Observer | None = None) -> tuple[Header, State]:
        """Read the whole file into a state.

        `observe` gets each event, and the state just after it.
        """
        header = self.header()
        state = State(header)
        for event in self.events():
            try:
                check_event(state, event)
            except RepairError as error:
                raise self.damaged(error) from None
            state.add(event)
            if observe:
                observe(event, state)
        return header, state

    def last_events(self, most: int) -> Iterator[Event]:
        """Yield the last events, newest first and unchecked, without reading the others."""
        with mmap.mmap(self._file.fileno(), 0, access=mmap.ACCESS_READ) as data:
            end = len(data)
            for _ in range(most):
                start = data.rfind(b"\n", max(end - LONGEST_LINE, 0), end - 1) + 1
                if not start:
                    break
                with suppress(ValueError, RecursionError):
                    yield decode_event(data[start:end])
                end = start


def _explained(error: msgspec.ValidationError) -> str:
    problem = explain(error)
    newer = "unknown field" in problem or problem.startswith("event:")
    return f"{problem} If a newer release wrote it, upgrade." if newer else problem


def _is_json(text: bytes) -> bool:
    try:
        msgspec.json.decode(text)
    except ValueError, RecursionError:
        return False
    return True


def open_file(path: Path, *, write: bool = False) -> BinaryIO:
    if path.exists() and not path.is_file():
        raise BadInput(f"{path} is not a session file.")
    try:
        return path.open("r+b") if write else path.open("rb")
    except OSError as error:
        if write and os.access(path, os.R_OK):
            raise cannot_write(path, error) from None
        raise BadInput(f"cannot read {path}: {error.strerror}.") from None


@contextmanager
def reading(path: Path) -> Iterator[Reader]:
    with open_file(path) as file:
        yield Reader(path, file)


def read_header(path: Path) -> Header:
    """Read a session's first line.

    It holds the seed, so none of it may be shown before the audit.
    """
    with reading(path) as reader:
        return reader.header()
