"""Which of the given sessions count, by the manifests of the studies that they belong to."""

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
    """The files that a manifest vouches for."""


def gather(paths: Paths) -> Gathered:
    """A file that was added to a study counts only if it is named. A reopened one never does."""
    given = each_path(paths)
    files = {file.resolve(): file for file in session_files(given)}
    named = {path.resolve() for path in given}
    homes = dict.fromkeys(file.parent.parent for file in files)
    notes, baseline, vouched = [], "", set()
    for home in sorted(filter(is_study, homes), key=lambda home: len(home.parts)):
        folder = Folder(home)
        listed = {home / entry.path for entry in folder.manifest.sessions}
        if not listed & files.keys():  # a backup inside a study's folder, which has been left out
            continue
        findings = folder.inspect()
        findings.added[:] = [path for path in findings.added if home / path not in named]
        sound = listed - {home / path for path in findings.void}
        for path in (*findings.added, *findings.reopened):
            files.pop(home / path, None)
        if left_out := sound - files.keys():
            notes.append(
                f"This leaves out {len(left_out):,} of a study's {len(listed):,} sessions."
            )
        notes += findings.notes + folder.manifest.notes
        baseline = baseline or folder.manifest.baseline
        vouched |= {files[path] for path in sound & files.keys()}
        for entry in folder.manifest.sessions:  # into the plan's order
            if home in named and home / entry.path in files:
                files[home / entry.path] = files.pop(home / entry.path)
    if not files:
        raise NotAllowed(f"no session is left. {' '.join(notes)}")
    return Gathered(list(files.values()), list(dict.fromkeys(notes)), baseline, vouched)
