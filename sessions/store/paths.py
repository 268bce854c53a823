"""Choose where files go, and write them so that no other file is lost."""

import os
import re
import secrets
from collections.abc import Iterable
from contextlib import suppress
from datetime import datetime
from pathlib import Path
lazy from urllib.request import url2pathname

import platformdirs

from ...engine.errors import BadInput, RepairError
from ...engine.text import plain
from ...engine.validation import path_argument

type Paths = str | Path | Iterable[str | Path]


def data_folder() -> Path:
    return platformdirs.user_data_path("repair-console", appauthor=False) / "sessions"


def fresh_path() -> Path:
    return data_folder() / f"{datetime.now():%Y%m%d-%H%M%S}-{secrets.token_hex(2)}.jsonl"


def each_path(paths: Paths) -> list[Path]:
    given = paths if isinstance(paths, Iterable) and not isinstance(paths, str) else [paths]
    return [path_argument("a session", path) for path in given]


def session_files(paths: Paths) -> list[Path]:
    """Return the files, with each folder replaced by the sessions in it, and none twice."""
    found: dict[Path, Path] = {}
    for path in each_path(paths):
        files = sorted(filter(is_session, path.rglob("*.jsonl"))) if path.is_dir() else [path]
        if not files:
            raise BadInput(f"{path} holds no sessions.")
        for file in files:
            found.setdefault(file.resolve(), file)
    if not found:
        raise BadInput("no session was given.")
    return list(found.values())


def cannot_write(path: Path, error: OSError) -> RepairError:
    return RepairError(f"cannot write {path}: {error.strerror}. What was saved before is safe.")


def write_whole(path: Path, data: bytes, *, overwrite: bool, private: bool = False) -> None:
    """Make `path` appear complete or not at all, by writing a draft beside it first."""
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            _write_by_draft(path, data, overwrite, 0o600 if private else 0o666)
        except FileNotFoundError:  # a command that began just now has cleared our draft away
            _write_by_draft(path, data, overwrite, 0o600 if private else 0o666)
    except OSError as error:
        raise cannot_write(path, error) from None


def _write_by_draft(path: Path, data: bytes, overwrite: bool, mode: int) -> None:
    draft = path.parent / f".{secrets.token_hex(6)}.part"
    try:
        with open(draft, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        if overwrite:
            draft.replace(path)
        else:
            _link(draft, path)
    finally:
        draft.unlink(missing_ok=True)


def clear_drafts(folder: Path) -> None:
    """Delete the drafts that `write_whole` left in a folder when its process was killed."""
    with suppress(OSError):  # they do no harm that is worth stopping a command for
        for draft in folder.glob(f".{'[0-9a-f]' * 12}.part"):
            draft.unlink(missing_ok=True)


def _link(draft: Path, path: Path) -> None:
    try:
        path.hardlink_to(draft)
    except OSError:
        check_absent(path)
        draft.rename(path)  # a drive without hard links, such as a memory stick


def check_absent(path: Path) -> None:
    if os.path.lexists(path):
        raise BadInput(f"{path} already exists, and is never overwritten. Choose another name.")


def check_replaceable(path: Path, data: bytes, overwrite: bool) -> bool:
    """Return whether `data` still has to be written to `path`. Refuse to lose another file."""
    if is_session(path):
        raise BadInput(f"{path} is a session, and is never overwritten.")
    if not path.exists() or overwrite:
        return True
    if path.is_file() and path.stat().st_size == len(data) and path.read_bytes() == data:
        return False
    raise BadInput(f"{path} already exists. Choose another name, or use --force.")


def is_session(path: Path) -> bool:
    try:
        if not path.is_file():
            return False
        with path.open("rb") as file:
            return b'"event":"session"' in file.read(200).replace(b" ", b"")
    except OSError:
        return False


def _unquoted(name: str) -> str:
    if os.name != "nt" and name.startswith("'") and name.endswith("'"):
        return name[1:-1].replace("'\\''", "'")
    name = name.strip("'\"")
    return name if os.name == "nt" else re.sub(r"\\(.)", r"\1", name)


def typed_path(text: str) -> Path:
    """Read a path as people type it, paste it or drag it into a terminal, where no shell helps.

    A terminal gives a dragged file in quotes, with a backslash before each space, or as a file:
    address. A file that really has such a name is taken as it is.
    """
    name = plain(text).strip()
    if name.startswith("file://"):
        name = url2pathname(name.removeprefix("file://").removeprefix("localhost"))
    elif not os.path.lexists(name):
        name = _unquoted(name)
    return Path(os.path.expanduser(name))  # noqa: PTH111 (never raises)
