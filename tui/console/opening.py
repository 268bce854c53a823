"""Open sessions for the console. Importing this loads NumPy and the screens, so the worker does."""

from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from ...editors.names import SUMMARIES
from ...editors.registry import find_editor
from ...engine.errors import BadInput, RepairError
from ...engine.text import one_line, quoted
from ...sessions.session import Session, open_or_read
from ...sessions.setup import Setup, new_session
from ...sessions.store.paths import data_folder, is_session, typed_path
from ...sessions.summary import editors
from ..settings import Settings
from .controller import Controller
from .screens.compare import CompareScreen, read_comparison
from .screens.replay import ReplayScreen, read_recording
from .screens.workbench import Workbench

__all__ = ["CompareScreen", "ReplayScreen", "Workbench", "read_comparison", "read_recording"]

MOST_RECENT = 40


@dataclass(frozen=True)
class Recent:
    path: Path
    when: str
    about: str


def recent_paths() -> list[Path]:
    """Sessions in the data folder and the working folder, newest first."""
    changed = {}
    for folder in (data_folder(), Path()):
        with suppress(OSError):
            for path in filter(is_session, folder.glob("*.jsonl")):
                changed[path.resolve()] = path.stat().st_mtime
    return sorted(changed, key=changed.__getitem__, reverse=True)[:MOST_RECENT]


def describe(path: Path) -> Recent:
    try:
        session = Session(path, write=False)
    except RepairError:
        return Recent(path, "", "cannot be read; open it to see why")
    state = session.state
    parts = (
        session.header.scenario.name,
        f"audit: {state.result.verdict}" if state.result else f"mismatch {state.curve[-1][1]:.3f}",
        one_line(" + ".join(editors(state)), 60) or "no patches",
    )
    return Recent(path, f"{datetime.fromtimestamp(state.last_time):%d %b %H:%M}", " · ".join(parts))


def _desk(session: Session, editor: str | None, settings: Settings) -> Controller:
    turn = session.state.turn
    # A file may choose a built-in editor, and never a module to import.
    last = turn.editor if turn and turn.editor in SUMMARIES else "tree"
    name = editor or last
    name = name if ":" in name else name.lower()
    shuffled = bool(turn and turn.shuffled and turn.editor == name)
    return Controller(session, name, settings.llm, settings.name, settings.pace, shuffled)


def _check_editor(editor: str | None) -> None:
    if editor and editor.lower() != "llm":  # without a model, the rest of the console still works
        find_editor(editor)


def reopen(path: Path, editor: str | None, settings: Settings) -> Controller:
    _check_editor(editor)
    session = open_or_read(path)
    session.state.archive.table(session.state.current)  # rebuilt here, off the screen's thread
    return _desk(session, editor, settings)


def create(
    scenario: str, start: str, budget: str, cell_traffic: bool, editor: str, settings: Settings
) -> Controller:
    """From the start screen's fields, as typed."""
    _check_editor(editor)
    digits = budget.replace(",", "").strip()
    if digits and not (digits.isdecimal() and len(digits) < 20):
        raise BadInput(f"the budget {quoted(budget)} is not a whole number.")
    setup = Setup(
        scenario if scenario in ("paper", "blind") else typed_path(scenario),
        budget=int(digits) if digits else None,
        start=typed_path(start) if start.strip() else None,
        cell_traffic=cell_traffic,
    )
    return _desk(new_session(None, setup), editor, settings)
