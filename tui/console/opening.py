"""Open sessions for the console. Importing this loads NumPy and the screens, so the worker does."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from threading import Event

from textual.screen import Screen

from ...editors.registry import find_editor
from ...engine.errors import BadInput
from ...engine.files.names import BUILT_IN
from ...engine.text import quoted
from ...sessions.joint_audit import open_or_read
from ...sessions.setup import Setup, new_session
from ...sessions.store.paths import typed_path
from ...sessions.study.seat import Seat
from ..render.report import ReportView
from ..settings import Settings
from .controller import Controller
from .host import CHECK, Form
from .screens.compare import CompareScreen
from .screens.replay import ReplayScreen, read_recording
from .workbench import seat, workbench  # noqa: F401 (loaded here, so that the screen's thread need not)
lazy from ...sessions.compare.build import compare
lazy from ...sessions.compare.report import comparison_report
lazy from ...sessions.sample import fitted_sample

type MakeScreen = Callable[[], Screen[None]]
"""Screens are made on the screen's thread, from what the worker has read."""


def _check_editor(editor: str | None) -> None:
    if editor and editor.lower() != "llm":  # without a model, the rest of the console still works
        find_editor(editor)


def reopen(path: Path, editor: str | None, settings: Settings) -> Controller:
    _check_editor(editor)
    return Controller(open_or_read(path), settings, editor)


def _sample(editor: str | None, settings: Settings) -> Controller:
    """A newcomer sees a change with its money at once. No model is called without being asked."""
    session = new_session(None, Setup(fitted_sample()), first_editor=editor)
    controller = Controller(session, settings, editor)
    if not editor:
        controller.step(controller.first_editor, Event())
        controller.first_snapshot = controller.snapshot()
    return controller


def create(form: Form, settings: Settings) -> Controller:
    editor = None if form.editor == CHECK else form.editor
    _check_editor(editor)
    if form.sample:
        return _sample(editor, settings)
    digits = form.budget.replace(",", "")
    if digits and not (digits.isdecimal() and len(digits) < 20):
        raise BadInput(f"the budget {quoted(form.budget)} is not a whole number.")
    built_in = form.scenario.lower() or "paper"
    setup = Setup(
        built_in if built_in in BUILT_IN else typed_path(form.scenario),
        budget=int(digits) if digits else None,
        start=typed_path(form.start) if form.start else None,
        cell_traffic=form.cell_traffic,
    )
    session = new_session(None, setup, first_editor=editor)
    if form.editor == CHECK:
        session.lock(0)
    return Controller(session, settings, editor)


def find_seat(folder: Path, name: str) -> Seat:
    return Seat(folder, name, "person")


def replay_screen(path: Path) -> MakeScreen:
    return partial(ReplayScreen, read_recording(path))


def compare_screen(paths: list[Path]) -> MakeScreen:
    view = ReportView(comparison_report(compare(paths)), details=True)
    return partial(CompareScreen, view, paths)
