"""Keep two copies of a command from working in one trial's folder at once."""

import os
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import takewhile
from pathlib import Path
from typing import BinaryIO, Literal

from ...engine.errors import BadInput, NotAllowed
from .journal import take_lock
from .paths import cannot_write, clear_drafts

PATIENCE_SECONDS = 0.5
"""The workers of a command that was killed share its lock, and take a moment to end."""

_USERS = {"study": "another `study` or `audit`", "serve": "another `serve`"}


@contextmanager
def using_folder(folder: Path, use: Literal["study", "serve"]) -> Iterator[None]:
    """Hold the folder for one use, and clear away the drafts that a killed command left in it.

    The two uses do not exclude each other, as a trial is checked on and audited while it is served.
    The system drops the lock when its process ends, so a lock file left by a kill bars nobody.
    """
    if folder.exists() and not folder.is_dir():
        raise BadInput(f"{folder} is a file, and a trial needs a folder.")
    if folder.exists() and not os.access(folder, os.W_OK):
        yield  # a trial that cannot be written can still be reported on
        return
    made = list(takewhile(lambda path: not path.exists(), [folder, *folder.parents]))
    path = folder / f".{use}.lock"
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not (file := _try_lock(path)):
        if time.monotonic() > deadline:
            raise NotAllowed(
                f"cannot work in {folder}. It is in use by {_USERS[use]}: "
                "wait for that to end, or stop it."
            )
        time.sleep(0.05)
    try:
        for each in (folder, folder / "practice", *folder.glob("*-[0-9]*/")):
            clear_drafts(each)
        yield
    finally:
        _release(path, file)
        with suppress(OSError):  # a plan that was refused leaves no empty folder behind
            for empty in made:
                empty.rmdir()


def _try_lock(path: Path) -> BinaryIO | None:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        file = path.open("ab")
    except OSError as error:
        raise cannot_write(path.parent, error) from None
    with suppress(FileNotFoundError):
        # The last holder may have deleted the file between our opening it and locking it.
        if take_lock(file.fileno()) and os.path.samestat(path.stat(), os.fstat(file.fileno())):
            return file
    file.close()
    return None


def _release(path: Path, file: BinaryIO) -> None:
    """Delete the file while it is still locked, except on Windows, which deletes no open file."""
    if os.name == "nt":
        file.close()
    with file, suppress(OSError):
        path.unlink()
