"""A study's folder: the manifest of its sessions, their seals, and what must stay secret."""

import hashlib
import os
import secrets
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Annotated, Any, Literal, NamedTuple, TypeAlias, TypeVar

import msgspec
from msgspec import Meta, Struct

from ...engine.errors import BadInput
from ...engine.text import listed, one_line
from .paths import cannot_write, is_session, write_whole

MANIFEST, SEALS, SECRETS, CLOSED = "manifest.json", "seals.log", "secrets.json", "closed"
_ENDING = (b'{"event":"lock"', b'{"event":"result"')

Stored = TypeVar("Stored")
Stage: TypeAlias = Literal["open", "finished", "audited"]


class Listing(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    path: Annotated[str, Meta(pattern=r"^(problem|seed)-\d+/[^/\\\x00]+\.jsonl\Z")]
    arm: str
    seat: str = ""

    @property
    def problem(self) -> str:
        return self.path.partition("/")[0]


class Manifest(Struct, forbid_unknown_fields=True):
    format: Literal[1]
    terms: dict[str, Any]
    """What all the arms share."""
    arms: dict[str, dict[str, Any]]
    sessions: list[Listing]
    baseline: str = ""
    notes: list[str] = []


class Secrets(Struct, forbid_unknown_fields=True):
    seeds: list[int] = []
    tokens: dict[str, str] = {}
    port: int = 0


class Seal(Struct, frozen=True):
    """A session's first `lines`, as they were at some stage."""

    path: str
    stage: Stage
    lines: int
    sha256: str

    @classmethod
    def of(cls, path: str, stage: Stage, data: bytes) -> "Seal":
        lines = _lines(data)
        return cls(path, stage, len(lines), _digest(lines))


def _lines(data: bytes) -> list[bytes]:
    return [line for line in data.replace(b"\r", b"\n").split(b"\n") if line and not line.isspace()]


def _digest(lines: list[bytes]) -> str:
    return hashlib.sha256(b"\n".join(lines)).hexdigest()


class Findings(NamedTuple):
    """Paths within the folder."""

    missing: list[str]
    added: list[str]
    reopened: list[str]
    unsealed: list[str]

    @property
    def void(self) -> set[str]:
        """Listed, and no evidence."""
        return {*self.missing, *self.reopened}

    @property
    def notes(self) -> list[str]:
        titles = (
            "Missing from the study",
            "Added to the study's folder, and left out",
            "Reopened or altered since it was sealed, and left out",
            f"Audited, but with no seal in {SEALS} to check them by",
        )
        found = zip(titles, self, strict=True)
        return [f"{title}: {one_line(listed(paths), 4000)}." for title, paths in found if paths]


def is_study(folder: Path) -> bool:
    """Other programs have a manifest.json too."""
    return os.path.isfile(folder / MANIFEST) and (  # noqa: PTH113 (never raises)
        os.path.lexists(folder / SEALS) or any(folder.glob("*-[0-9]*/*.jsonl"))
    )


class Folder:
    def __init__(self, path: Path) -> None:
        self.path = path

    def _read(self, name: str, kind: type[Stored]) -> Stored:
        path = self.path / name
        try:
            return msgspec.json.decode(path.read_bytes(), type=kind)
        except OSError as error:
            raise BadInput(f"cannot read {path}: {error.strerror}.") from None
        except (ValueError, RecursionError) as error:
            raise BadInput(f"{path} is damaged, or too new: {one_line(str(error))}.") from None

    def _write(self, name: str, value: object) -> None:
        data = msgspec.json.format(msgspec.json.encode(value)) + b"\n"
        write_whole(self.path / name, data, overwrite=True, private=name == SECRETS)

    @cached_property
    def manifest(self) -> Manifest:
        if not os.path.lexists(self.path / MANIFEST):
            raise BadInput(
                f"{self.path} holds no study. Make one with: repair-console study --plan"
            )
        return self._read(MANIFEST, Manifest)

    def save(self, manifest: Manifest) -> None:
        self.seal()
        self._write(MANIFEST, manifest)
        self.manifest = manifest

    def secrets(self) -> Secrets:
        return self._read(SECRETS, Secrets) if (self.path / SECRETS).exists() else Secrets()

    def keep_secret(self, kept: Secrets) -> None:
        self._write(SECRETS, kept)

    @property
    def seats(self) -> list[str]:
        return list(dict.fromkeys(entry.seat for entry in self.manifest.sessions if entry.seat))

    def tokens(self) -> dict[str, str]:
        """Each seat's, made on first use."""
        kept = self.secrets()
        if new := [seat for seat in self.seats if seat not in kept.tokens]:
            kept.tokens |= {seat: secrets.token_hex(24) for seat in new}
            self.keep_secret(kept)
        return {seat: kept.tokens[seat] for seat in self.seats}

    @property
    def closed(self) -> bool:
        """Whether its audit has begun, so that seats may play no more."""
        return os.path.lexists(self.path / CLOSED)

    def close(self) -> None:
        write_whole(self.path / CLOSED, b"", overwrite=True)

    def seal(self, *seals: Seal) -> None:
        """Several programs may do this at once. The first line break ends one that was torn."""
        try:
            self.path.mkdir(parents=True, exist_ok=True)
            with (self.path / SEALS).open("ab", buffering=0) as file:
                file.write(b"".join(b"\n" + msgspec.json.encode(seal) for seal in seals))
        except OSError as error:
            raise cannot_write(self.path / SEALS, error) from None

    def seals(self) -> dict[str, list[Seal]]:
        found = defaultdict(list)
        with suppress(FileNotFoundError):
            for line in (self.path / SEALS).read_bytes().splitlines():
                with suppress(ValueError, RecursionError):
                    seal = msgspec.json.decode(line, type=Seal)
                    found[seal.path].append(seal)
        return dict(found)

    def reached(self, *stages: Stage) -> set[str]:
        return {p for p, seals in self.seals().items() if any(s.stage in stages for s in seals)}

    def inspect(self) -> Findings:
        seals, findings = self.seals(), Findings([], [], [], [])
        expected = {entry.path for entry in self.manifest.sessions}
        for path in sorted(expected):
            try:
                lines = _lines((self.path / path).read_bytes())
            except OSError:
                findings.missing.append(path)
            else:
                if not _is_intact(lines, seals.get(path, ())):
                    findings.reopened.append(path)
                elif path not in seals and lines[1:] and _was_sealed(lines):
                    findings.unsealed.append(path)
        for file in sorted(self.path.rglob("*.jsonl")):
            if (path := file.relative_to(self.path).as_posix()) not in expected and is_session(
                file
            ):
                findings.added.append(path)
        return findings


def _was_sealed(lines: list[bytes]) -> bool:
    """An earlier release's sessions have no place in a study, and had no seals."""
    return b'"study":{' in lines[0] and lines[-1].startswith(_ENDING[1])


def _is_intact(lines: list[bytes], seals: Iterable[Seal]) -> bool:
    """Only the lock and the result may follow the seal of a finished session."""
    return all(
        _digest(lines[: seal.lines]) == seal.sha256
        and (seal.stage == "open" or all(line.startswith(_ENDING) for line in lines[seal.lines :]))
        for seal in seals
    )
