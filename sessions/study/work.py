"""What a trial's workers do. Sessions travel as bytes, so that they need no shared folder."""

import tempfile
from collections.abc import Hashable, Mapping
from contextlib import ExitStack, suppress
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from msgspec import structs

from ...editors.registry import find_editor
from ...engine.errors import RepairError
from ...engine.version import VERSION
from ..compare.audited import audited_session_of, grouped
from ..compare.result import AuditedSession
from ..likeness.projection_arm import candidate_for_trial
from ..run.loop import Run
from ..run.turns import NoValidPatch
from ..session import Session, header_of
from ..store.events import Audited, Header, now
from ..store.journal import Journal
from ..store.study_folder import Seal
lazy from ..likeness.simulation import Simulation


class Concluded(NamedTuple):
    """What a worker sends back for one session."""

    lock: bytes
    """The lines that locking added to the session. It is empty if the session was locked before."""
    result: bytes
    """The lines that the audit added after those."""
    seal: Seal | None
    audited: AuditedSession | None


def _check_version(version: str) -> None:
    if version != VERSION:
        raise RepairError(f"a worker has version {VERSION}, and the trial {version}.")


def create(path: Path, header: Header) -> None:
    """Start a trial's session, whose goal is always likeness."""
    # msgspec leaves a default out only if it is the very same object. The goal is named again so
    # that a header which was pickled for a worker gives the same line as one that was not.
    Journal.create(path, structs.replace(header, time=now(), goal="likeness"))


def play(header: Header, editor: str | None, restarts: int, shuffled: bool) -> bytes:
    """Make a session from `header`, run an editor on it, and return the bytes of its file.

    With no `editor`, the start table is left as it is. With `shuffled`, the editor is shown each
    region's figures under another region's name, which is the experiment's placebo.
    """
    _check_version(header.version)
    with tempfile.TemporaryDirectory() as scratch:
        create(path := Path(scratch, "run.jsonl"), header)
        if editor:
            with Session(path) as session, suppress(NoValidPatch):
                spec = replace(find_editor(editor), restarts=restarts)
                Run(session, spec, shuffled=shuffled).watch()
        return path.read_bytes()


def _audit(sessions: list[Session]) -> None:
    """Audit locked sessions. Those of one problem share one play of the benchmark."""

    def problem(pair: tuple[Header, Session]) -> Hashable:
        return pair[0].seed, pair[0].audit_scenario, pair[0].start

    for same in grouped(((header_of(s), s) for s in sessions), problem):
        header, states = same[0][0], [session.state for _, session in same]
        results = Simulation(header.scenario, header.seed).audit_alike(
            states, header.audit_scenario
        )
        for (_, session), result in zip(same, results, strict=True):
            session.record(Audited(now(), result))


def _added(old: bytes, new: bytes) -> bytes:
    """Return what `new` holds after the last whole line of `old`."""
    return b"" if new == old else new[old.rfind(b"\n") + 1 :]


def conclude(version: str, journals: Mapping[str, bytes], audit: bool) -> dict[str, Concluded]:
    """Lock one problem's sessions, and then audit them if told to."""
    _check_version(version)
    found = {}
    with tempfile.TemporaryDirectory() as scratch, ExitStack() as stack:
        sessions = {}
        for number, (name, journal) in enumerate(journals.items()):
            (path := Path(scratch, f"{number}.jsonl")).write_bytes(journal)
            try:
                sessions[name] = stack.enter_context(Session(path, for_study=True))
                sessions[name].lock(candidate_for_trial(sessions[name].state))
            except RepairError as error:
                raise RepairError(str(error).replace(str(path), name)) from None
        locked = {name: session.path.read_bytes() for name, session in sessions.items()}
        if audit:
            _audit([session for session in sessions.values() if not session.state.result])
        for name, session in sessions.items():
            new = session.path.read_bytes()
            found[name] = Concluded(
                _added(journals[name], locked[name]),
                _added(locked[name], new),
                Seal.of(name, "audited", new) if audit else None,
                audited_session_of(session) if audit else None,
            )
            session.close()
    return found
