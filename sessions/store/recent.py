"""Describe recent sessions, in one line each. Only the two ends of each file are read."""

from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from ...engine.errors import RepairError
from ...engine.text import one_line, plural
from .events import Audited, Locked, Proposed
from .paths import data_folder, is_session
from .reading import reading

MOST_RECENT = 40
LAST_LINES = 50


@dataclass(frozen=True)
class RecentSession:
    path: Path
    time: float | None
    about: str


def recent_paths() -> list[Path]:
    """List the sessions in the data folder and the working folder, newest first."""
    changed = {}
    for folder in (data_folder(), Path()):
        with suppress(OSError):
            for path in filter(is_session, folder.glob("*.jsonl")):
                changed[path.resolve()] = path.stat().st_mtime
    return sorted(changed, key=changed.__getitem__, reverse=True)[:MOST_RECENT]


def describe_recent(path: Path) -> RecentSession:
    try:
        with reading(path) as reader:
            header = reader.header()
            stage, work, time = "open", "", None
            for event in reader.last_events(LAST_LINES):
                time = time or event.time
                if isinstance(event, Audited):
                    result, money = event.result, event.money
                    verdicts = (result.verdict, result.likeness) if result else ()
                    found = filter(None, (money.verdict if money else "", *verdicts))
                    stage = f"audit: {', '.join(found)}"
                elif isinstance(event, Locked) and stage == "open":
                    stage = "locked"
                elif isinstance(event, Proposed):
                    spent = plural(event.candidate - bool(header.carried), "evaluation")
                    work = f"{one_line(event.who, 30)}, {spent}"
                    break
    except RepairError, OSError, ValueError:
        return RecentSession(path, None, "cannot be read; open it to see why")
    informed = "informed" if header.informed else ""
    parts = (header.scenario.name, informed, stage, work if time else "no patches")
    return RecentSession(path, time or header.time, " · ".join(filter(None, parts)))
