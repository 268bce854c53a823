"""A trial's folder: the manifest of its sessions, their seals, and what must stay secret."""

import hashlib
import os
import secrets
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Annotated, Any, Literal, NamedTuple

import msgspec
from msgspec import Meta, Struct

from ...engine.errors import BadInput
from ...engine.text import is_missing, listed, one_line
from .paths import cannot_write, is_session, write_whole

MANIFEST, SEALS, SECRETS, CLOSED = "manifest.json", "seals.log", "secrets.json", "closed"
ACCEPTED = "accepted.log"
_ENDING = (b'{"event":"lock"', b'{"event":"result"')

type Stage = Literal["open", "finished", "audited"]


class Listing(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    path: Annotated[str, Meta(pattern=r"^(problem|seed)-\d+/[^/\\\x00]+\.jsonl\Z")]
    arm: str
    seat: str = ""

    @property
    def problem(self) -> str:
        return self.path.partition("/")[0]


class Manifest(Struct, forbid_unknown_fields=True):
    """The public record of a trial. It holds no seed and no token."""

    format: Literal[1]
    terms: dict[str, Any]
    """The conditions that all the arms share."""
    arms: dict[str, dict[str, Any]]
    """Each arm's own conditions, by the stem of its sessions' files."""
    sessions: list[Listing]
    baseline: str = ""
    notes: list[str] = []
    primary: list[str] = []
    """The keys of the metrics that are tested. When it is empty, the default ones are."""
    briefing: str = ""
    debrief: str = ""
    orders: dict[str, list[str]] | None = None
    """Each seat's problems, in the order in which it plays them.

    It is None in a trial that began before orders were counterbalanced, whose seats all go on
    playing the problems in the order of `sessions`.
    """

    def sessions_of(self, seat: str) -> list[Listing]:
        """Return the seat's sessions, in the order in which it plays them."""
        own = [entry for entry in self.sessions if entry.seat == seat]
        place = {problem: n for n, problem in enumerate((self.orders or {}).get(seat, ()))}
        return sorted(own, key=lambda entry: place.get(entry.problem, len(place)))


class Secrets(Struct, forbid_unknown_fields=True):
    seeds: list[int] = []
    tokens: dict[str, str] = {}
    port: int = 0


class Acceptance(Struct, frozen=True):
    """The record that a person accepted a briefing, with the very words that they were shown."""

    seat: str
    time: float
    briefing: str


class Seal(Struct, frozen=True):
    """A digest of a session's first `lines`, by which a later change to them is noticed."""

    path: str
    stage: Stage
    lines: int
    sha256: str

    @classmethod
    def of(cls, path: str, stage: Stage, data: bytes) -> Seal:
        lines = _lines(data)
        return cls(path, stage, len(lines), _digest(lines))


def _lines(data: bytes) -> list[bytes]:
    return [line for line in data.replace(b"\r", b"\n").split(b"\n") if line and not line.isspace()]


def _digest(lines: list[bytes]) -> str:
    return hashlib.sha256(b"\n".join(lines)).hexdigest()


class Findings(NamedTuple):
    """The sessions that are not as the manifest and the seals say, by their paths in the folder."""

    missing: list[str]
    added: list[str]
    reopened: list[str]
    unsealed: list[str]

    @property
    def void(self) -> set[str]:
        """The listed sessions that cannot count as evidence."""
        return {*self.missing, *self.reopened}

    @property
    def notes(self) -> list[str]:
        titles = (
            "Missing from the trial",
            "Added to the trial's folder, and left out",
            "Reopened or altered since it was sealed, and left out",
            f"Audited, but with no seal in {SEALS} to check them by",
        )
        found = zip(titles, self, strict=True)
        return [f"{title}: {one_line(listed(paths), 4000)}." for title, paths in found if paths]


def is_study(folder: Path) -> bool:
    """Tell a trial's folder from that of another program which also writes a manifest.json."""
    return (folder / MANIFEST).is_file() and (
        os.path.lexists(folder / SEALS) or any(folder.glob("*-[0-9]*/*.jsonl"))
    )


class Folder:
    def __init__(self, path: Path) -> None:
        self.path = path

    def _read[Stored](self, name: str, kind: type[Stored]) -> Stored:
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
        if is_missing(self.path / MANIFEST):
            raise BadInput(
                f"{self.path} holds no trial. Make one with: repair-console study --plan"
            )
        return self._read(MANIFEST, Manifest)

    def save(self, manifest: Manifest) -> None:
        self.seal()
        self._write(MANIFEST, manifest)
        self.manifest = manifest

    def secrets(self) -> Secrets:
        return Secrets() if is_missing(self.path / SECRETS) else self._read(SECRETS, Secrets)

    def keep_secret(self, kept: Secrets) -> None:
        self._write(SECRETS, kept)

    @property
    def seats(self) -> list[str]:
        return list(dict.fromkeys(entry.seat for entry in self.manifest.sessions if entry.seat))

    def tokens(self) -> dict[str, str]:
        """Return each seat's token. A token is made when it is first needed, and then kept."""
        kept = self.secrets()
        if new := [seat for seat in self.seats if seat not in kept.tokens]:
            kept.tokens |= {seat: secrets.token_hex(24) for seat in new}
            self.keep_secret(kept)
        return {seat: kept.tokens[seat] for seat in self.seats}

    @property
    def closed(self) -> bool:
        """Whether the trial's audit has begun, so that seats may play no more."""
        return os.path.lexists(self.path / CLOSED)

    def close(self) -> None:
        write_whole(self.path / CLOSED, b"", overwrite=True)

    def _append(self, log: str, records: Iterable[Struct]) -> None:
        """Add lines to a log, which several programs may do at once.

        Each line begins with a line break, which ends any line that a kill has left torn.
        """
        try:
            self.path.mkdir(parents=True, exist_ok=True)
            with (self.path / log).open("ab", buffering=0) as file:
                file.write(b"".join(b"\n" + msgspec.json.encode(record) for record in records))
                if log == ACCEPTED:  # unlike a seal, consent cannot be worked out again
                    os.fsync(file.fileno())
        except OSError as error:
            raise cannot_write(self.path / log, error) from None

    def _records[Stored](self, log: str, kind: type[Stored]) -> Iterator[Stored]:
        """Read a log's lines, leaving out those that are torn."""
        with suppress(FileNotFoundError):
            for line in (self.path / log).read_bytes().splitlines():
                with suppress(ValueError, RecursionError):
                    yield msgspec.json.decode(line, type=kind)

    def record_acceptance(self, acceptance: Acceptance) -> None:
        self._append(ACCEPTED, [acceptance])

    def has_accepted(self, seat: str, briefing: str) -> bool:
        accepted = self._records(ACCEPTED, Acceptance)
        return any((record.seat, record.briefing) == (seat, briefing) for record in accepted)

    def seal(self, *seals: Seal) -> None:
        self._append(SEALS, seals)

    def seals(self) -> dict[str, list[Seal]]:
        """Return each session's seals, oldest first, by its path in the folder."""
        found = defaultdict(list)
        for seal in self._records(SEALS, Seal):
            found[seal.path].append(seal)
        return dict(found)

    def reached(self, *stages: Stage) -> set[str]:
        """Return the paths of the sessions that were sealed at any of these stages."""
        return {p for p, seals in self.seals().items() if any(s.stage in stages for s in seals)}

    def inspect(self) -> Findings:
        """Check the folder's sessions against the manifest and the seals."""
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
    """Whether a session ought to have a seal. Those of the first release never had one."""
    return b'"study":{' in lines[0] and lines[-1].startswith(_ENDING[1])


def _is_intact(lines: list[bytes], seals: Iterable[Seal]) -> bool:
    """Tell whether a finished session's lines are the ones that the trial sealed.

    Only the lock and the result may have been added since.
    """
    return all(
        _digest(lines[: seal.lines]) == seal.sha256
        and (seal.stage == "open" or all(line.startswith(_ENDING) for line in lines[seal.lines :]))
        for seal in seals
    )
