"""A trial's audit: every session of a problem is locked before any has a result."""

import time
from collections.abc import Collection, Iterator, Sequence
from concurrent.futures import Executor
from functools import partial
from pathlib import Path

from msgspec.structs import replace

from ...engine.errors import NotAllowed
from ...engine.validation import path_argument
from ...engine.version import VERSION
from ..compare.audited import grouped
from ..compare.build import comparison_of
from ..compare.result import AuditedSession, Comparison
from ..store.folder_locks import using_folder
from ..store.journal import extend, open_locked
from ..store.study_folder import Folder, Listing
from .executors import Progress, executor, jobs_for, results
from .work import conclude

RELEASE_SECONDS = 3.0
"""How long a seat may take to notice that its trial has closed."""


def audit_study(
    folder: str | Path,
    *,
    jobs: int | None = None,
    cluster: str | None = None,
    progress: Progress = lambda *_: None,
) -> Comparison:
    """Close the seats, lock every session as it stands, audit them, and compare."""
    study = Folder(path_argument("the folder", folder))
    with using_folder(study.path, "study"):
        sessions = study.manifest.sessions
        with executor(jobs_for(jobs, len({entry.problem for entry in sessions})), cluster) as pool:
            return audit_problems(study, sessions, pool, progress)


def audit_problems(
    folder: Folder, wanted: Sequence[Listing], pool: Executor, progress: Progress
) -> Comparison:
    """Audit every session of the problems that `wanted` belong to, and compare `wanted`."""
    if folder.seats and not folder.closed:
        folder.close()
    problems, audited = {entry.problem for entry in wanted}, folder.reached("audited")
    listed = [entry for entry in folder.manifest.sessions if entry.problem in problems]
    _wait_for_writers([folder.path / entry.path for entry in listed if entry.path not in audited])
    findings = folder.inspect()
    void = findings.void
    sound = [entry for entry in listed if entry.path not in void]
    if folder.seats:  # what a seat learns of one problem may bear on another
        unlocked = [entry for entry in sound if entry.path not in audited]
        list(_conclude(folder, unlocked, pool, progress, audited, audit=False))
    found = dict(_conclude(folder, sound, pool, progress, audited, audit=True))
    audited_sessions = [each for entry in wanted if (each := found.get(entry.path))]
    notes = findings.notes + folder.manifest.notes
    if not audited_sessions:
        raise NotAllowed(f"{folder.path} has no session to audit. {' '.join(notes)}")
    baseline, primary = folder.manifest.baseline, folder.manifest.primary
    return comparison_of(audited_sessions, notes, usual_baseline=baseline, primary=primary)


def _wait_for_writers(paths: list[Path]) -> None:
    """Give the seats a moment to notice that the trial has closed, and let go of their files."""
    patience = time.monotonic() + RELEASE_SECONDS
    for path in filter(Path.is_file, paths):
        while True:
            try:
                open_locked(path).close()
                break
            except NotAllowed:
                if time.monotonic() > patience:
                    raise
                time.sleep(0.05)


def _conclude(
    folder: Folder,
    sessions: list[Listing],
    pool: Executor,
    progress: Progress,
    sealed: Collection[str],
    *,
    audit: bool,
) -> Iterator[tuple[str, AuditedSession | None]]:
    """Have the pool lock, and with `audit` also audit, each problem. Save what it sends back."""
    problems = grouped(sessions, lambda entry: entry.problem)
    calls = (
        (journals, same[0].problem, partial(conclude, VERSION, journals, audit))
        for same in problems
        if (journals := {entry.path: (folder.path / entry.path).read_bytes() for entry in same})
    )
    for number, (journals, found) in enumerate(results(pool, calls), 1):
        # If we are killed in between, no result may exist beside a session that is not locked.
        for name, concluded in found.items():
            journals[name] = extend(folder.path / name, journals[name], concluded.lock)
        for name, (_, result, seal, audited) in found.items():
            path = folder.path / name
            extend(path, journals[name], result)
            if seal and name not in sealed:
                folder.seal(seal)
            yield name, audited and replace(audited, path=str(path))
        progress("audits" if audit else "locks", number, len(problems))
