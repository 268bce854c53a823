"""Decide which of the given sessions count, by the manifests of their trials."""

from pathlib import Path
from typing import NamedTuple

from ...engine.errors import NotAllowed
from ..store.paths import Paths, each_path, session_files
from ..store.study_folder import Folder, is_study


class Gathered(NamedTuple):
    files: list[Path]
    notes: list[str]
    baseline: str
    listed: set[Path]
    """The files that a trial's manifest lists as its own."""
    primary: list[str]
    """The metrics that the trials' plans name for testing, if any do."""


def gather(paths: Paths) -> Gathered:
    """Find the sessions that count, in their plans' order, with notes on those that do not.

    A file that was added to a trial's folder counts only if it is named in `paths`. A session that
    was reopened after its seal never counts.
    """
    given = each_path(paths)
    files = {file.resolve(): file for file in session_files(given)}
    named = {path.resolve() for path in given}
    homes = dict.fromkeys(file.parent.parent for file in files)
    notes, baseline, vouched = [], "", set()
    primary: list[str] = []
    for home in sorted(filter(is_study, homes), key=lambda home: len(home.parts)):
        folder = Folder(home)
        listed = {home / entry.path for entry in folder.manifest.sessions}
        if not listed & files.keys():  # this is a backup inside a trial's folder
            continue
        findings = folder.inspect()
        findings.added[:] = [path for path in findings.added if home / path not in named]
        sound = listed - {home / path for path in findings.void}
        for path in (*findings.added, *findings.reopened):
            files.pop(home / path, None)
        if left_out := sound - files.keys():
            notes.append(
                f"This leaves out {len(left_out):,} of a trial's {len(listed):,} sessions."
            )
        notes += findings.notes + folder.manifest.notes
        baseline = baseline or folder.manifest.baseline
        primary += [key for key in folder.manifest.primary if key not in primary]
        vouched |= {files[path] for path in sound & files.keys()}
        for entry in folder.manifest.sessions:  # into the plan's order
            if home in named and home / entry.path in files:
                files[home / entry.path] = files.pop(home / entry.path)
    if not files:
        raise NotAllowed(f"no session is left. {' '.join(notes)}")
    return Gathered(list(files.values()), list(dict.fromkeys(notes)), baseline, vouched, primary)
