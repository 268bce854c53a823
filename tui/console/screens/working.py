"""How the workbench hands jobs to the worker, and hears back."""

import threading
from collections.abc import Callable
from enum import StrEnum
from functools import cached_property
from typing import TypeVar

from rich.text import Text
from textual.timer import Timer

from ....engine.errors import RepairError
from ....engine.text import plain
from ....sessions.run.interruptible import Abandoned
from ..controller import Controller
from ..snapshot import Snapshot
from .drafting import Drafting

Value = TypeVar("Value")

REDRAW_SECONDS = 0.15


class Job(StrEnum):
    """Work that must end before more of its kind starts."""

    ASKING = "asking"
    RUNNING = "running"
    EVALUATING = "evaluating"
    WEIGHING = "weighing"
    SELECTING = "selecting"
    AUDITING = "auditing"
    HANDING_IN = "handing in"


class Working(Drafting):
    def __init__(self, controller: Controller) -> None:
        super().__init__(controller.first_snapshot)
        self._controller = controller
        self._job: Job | None = None
        self._unsaved = 0
        self._host = self.console  # also for the worker's thread, and after this screen has gone

    @cached_property
    def _timer(self) -> Timer:
        return self.set_interval(REDRAW_SECONDS, self.redraw, pause=True)

    @property
    def _can_change(self) -> bool:
        return self.roomy and not self.snapshot.locked and self._job is not Job.AUDITING

    @property
    def _shown(self) -> bool:
        return self.board.is_mounted and self in self.app.screen_stack

    def _post(self, snapshot: Snapshot) -> None:
        """From the worker's thread."""
        self._host.call_later(self._receive, snapshot)

    def _receive(self, snapshot: Snapshot) -> None:
        if snapshot.path != self.snapshot.path:
            moved = f"Something replaced, changed or deleted {self.snapshot.path.name}."
            text = plain(f"{moved} All the work is saved in {snapshot.path}")
            self._host.notify(text, severity="warning", markup=False, timeout=60)
        self.snapshot = snapshot

    def _work(
        self,
        work: Callable[[], Value],
        then: Callable[[Value], object] = lambda _: None,
        *,
        job: Job | None = None,
        saves: str | None = None,
    ) -> None:
        """Queue `work` behind the editor, which is paused unless this is its own work."""

        def on_the_worker() -> Value:
            try:
                return work()
            finally:
                self._post(self._controller.snapshot())

        def finish() -> None:
            self._unsaved -= bool(saves)
            if job and self._job is job:
                self._job = None
            if not self._job and not self._unsaved:
                self._timer.pause()

        def done(value: Value) -> None:
            finish()
            if self._shown:
                then(value)
                self.redraw()

        def failed(error: RepairError) -> None:
            finish()
            self._say(str(error), "" if isinstance(error, Abandoned) else "bold red")
            if len(str(error)) > 2 * self.size.width - 10 or not self._shown:
                self._host.complain(error)

        self._unsaved += bool(saves)
        self.message, self.comparing = None, False
        if job not in (Job.RUNNING, Job.ASKING):
            self._controller.stop.set()
        self._job = job or self._job
        # Most jobs end within a frame. Painting "busy" first would only delay their result.
        self._timer.reset()
        self._host.later(on_the_worker, done, failed, saves=saves)
        if job is Job.RUNNING:
            self.redraw()

    def _say(self, text: str, style: str = "") -> None:
        self.message = Text(plain(text), style)
        self.redraw()

    def _new_stop(self) -> threading.Event:
        self._controller.stop.set()
        self._controller.stop = threading.Event()
        return self._controller.stop

    def _draft_in_the_way(self) -> bool:
        if self.draft.value:
            self._say(f"Evaluate your draft first, or discard it with {self.key('discard')}.")
        return bool(self.draft.value)
