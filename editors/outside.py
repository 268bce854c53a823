"""Import a user's own editor by its name, and keep its faults from harming the session."""

import importlib
import operator
import sys
import traceback
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from random import Random

import numpy as np

from ..engine import limits
from ..engine.errors import BadInput, RepairError
from ..engine.model.patch import Patch
from ..engine.text import one_line, quoted
from ..engine.validation import argument
from .base import Editor, EditorSpec, Proposal
from .view import Candidate, Step, View


def import_editor(name: str) -> EditorSpec:
    """Import `package.module:Class`, from the installed packages or the working folder."""
    module, _, attribute = name.partition(":")
    if str(Path.cwd()) not in sys.path:
        sys.path.append(str(Path.cwd()))
    try:
        found = getattr(importlib.import_module(module), attribute)
    except KeyboardInterrupt:
        raise
    except BaseException as error:
        raise BadInput(f"cannot load the editor {quoted(name)}: {_describe(error)}") from None
    return own_editor(found, name)


def own_editor(editor: type[Editor], name: str | None = None) -> EditorSpec:
    if not (isinstance(editor, type) and issubclass(editor, Editor)):
        raise BadInput(f"{name or editor} is not a subclass of repair_console.sessions.api.Editor.")
    label = one_line(name or f"{editor.__module__}:{editor.__qualname__}")
    budget = argument(f"{label}.budget", editor.budget, int)
    restarts = argument(f"{label}.restarts", editor.restarts, int)
    limits.check_range(f"{label}.budget", budget, 1, limits.BUDGET)
    limits.check_range(f"{label}.restarts", restarts, 1, limits.RESTARTS)
    return EditorSpec(label, lambda: _Guarded(editor, label), budget, restarts, built_in=False)


def _describe(error: BaseException) -> str:
    frame = traceback.extract_tb(error.__traceback__)[-1]
    theirs = not frame.filename.startswith("<") and frame.filename != __file__
    where = f" ({Path(frame.filename).name}, line {frame.lineno})" if theirs else ""
    return f"{type(error).__name__}: {one_line(str(error))}{where}"


class _Guarded(Editor):
    """Turns the editor's exceptions into errors, and checks the types of what it returns."""

    def __init__(self, editor: type[Editor], name: str) -> None:
        self._name = name
        with self._guard():
            self._editor = editor()

    @contextmanager
    def _guard(self) -> Iterator[None]:
        try:
            yield
        except KeyboardInterrupt:
            raise
        except BaseException as error:  # CancelledError and SystemExit too
            raise RepairError(f"the editor {self._name} raised {_describe(error)}") from error

    def ask(self, view: View, rng: Random) -> Proposal | None:
        with self._guard():
            answer = self._editor.ask(view, rng)
            if answer is None:
                return None
            if not isinstance(answer, Proposal | Patch | str | Mapping):
                raise TypeError(f"ask returned a {type(answer).__name__}, not a patch")
            given = answer if isinstance(answer, Proposal) else Proposal(answer)
            return Proposal(
                given.patch,
                parent=None if given.parent is None else operator.index(given.parent),
                memo=tuple(np.asarray_chkfinite(given.memo, float).ravel().tolist()),
                problem=one_line(str(given.problem or ""), 2000),
                fatal=bool(given.fatal and given.problem),
            )

    def tell(self, step: Step) -> None:
        with self._guard():
            self._editor.tell(step)

    def follow(self, candidate: Candidate) -> None:
        with self._guard():
            self._editor.follow(candidate)
