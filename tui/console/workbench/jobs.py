"""How the workbench hands jobs to the worker's thread, and hears back."""

import threading
from collections.abc import Callable
from enum import StrEnum
from functools import cached_property
from typing import Protocol

from textual.timer import Timer

from ....engine.errors import RepairError
from ..controller import Controller
from ..host import Host
from ..snapshot import Snapshot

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


class Listener(Protocol):
    """The screen that a queue works for. All of these are called on the screen's thread."""

    @property
    def shown(self) -> bool: ...
    def receive(self, snapshot: Snapshot) -> None: ...
    def job_began(self) -> None: ...
    def job_failed(self, error: RepairError) -> None: ...
    def redraw(self) -> None: ...
    def set_interval(
        self, interval: float, callback: Callable[[], None], *, pause: bool
    ) -> Timer: ...


class JobQueue:
    def __init__(self, host: Host, controller: Controller, screen: Listener) -> None:
        self._host, self._controller, self._screen = host, controller, screen
        self.current: Job | None = None
        self.unsaved = 0
        """How many queued jobs have something to save."""

    @property
    def editor_is_busy(self) -> bool:
        return self.current in (Job.RUNNING, Job.ASKING)

    @cached_property
    def _timer(self) -> Timer:
        return self._screen.set_interval(REDRAW_SECONDS, self._screen.redraw, pause=True)

    def post(self, snapshot: Snapshot) -> None:
        """Hand the screen a snapshot. This one method is called on the worker's thread."""
        self._host.call_later(self._screen.receive, snapshot)

    def submit[Value](
        self,
        work: Callable[[], Value],
        then: Callable[[Value], object] = lambda _: None,
        *,
        job: Job | None = None,
        saves: str | None = None,
    ) -> None:
        """Queue `work` for the worker. A running editor is paused first, unless it is the work."""

        def on_the_worker() -> Value:
            try:
                return work()
            finally:
                self.post(self._controller.snapshot())

        def done(value: Value) -> None:
            self._finish(job, saves)
            if self._screen.shown:
                then(value)
                self._screen.redraw()

        def failed(error: RepairError) -> None:
            self._finish(job, saves)
            self._screen.job_failed(error)

        self.unsaved += bool(saves)
        self._screen.job_began()
        if job not in (Job.RUNNING, Job.ASKING):
            self._controller.stop.set()
        self.current = job or self.current
        # Most jobs end within a frame. Painting "busy" first would only delay their result.
        self._timer.reset()
        self._host.later(on_the_worker, done, failed, saves=saves)
        if job is Job.RUNNING:
            self._screen.redraw()

    def _finish(self, job: Job | None, saves: str | None) -> None:
        self.unsaved -= bool(saves)
        if job and self.current is job:
            self.current = None
        if not self.current and not self.unsaved:
            self._timer.pause()

    def new_stop(self) -> threading.Event:
        """Stop the editor's last job, and give the event that will stop its next."""
        self._controller.stop.set()
        self._controller.stop = threading.Event()
        return self._controller.stop
