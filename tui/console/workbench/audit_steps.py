"""The audit as the operator meets it: choose a table, confirm, lock, audit, and see the result."""

from collections.abc import Callable
from functools import partial

from ....sessions.session import Choice
from ..screens.audit import AuditDialog
from .bench import Bench
from .jobs import Job


class AuditSteps:
    def __init__(self, bench: Bench, show_result: Callable[[], None]) -> None:
        self._bench, self._controller, self._jobs = bench, bench.controller, bench.jobs
        self._show_result = show_result
        self.share_done = 0.0

    def go_on(self) -> None:
        """Take the next step. A session that is already locked goes straight to its audit."""
        if self._jobs.current in (Job.SELECTING, Job.AUDITING):
            return
        if self._bench.snapshot.locked:
            audit = partial(self._controller.audit, self._note_progress)
            self._jobs.submit(audit, lambda _: self._show_result(), job=Job.AUDITING)
        else:
            self._jobs.submit(self._controller.select, self._confirm, job=Job.SELECTING)

    def _note_progress(self, done: int, total: int) -> None:
        self.share_done = done / total

    def _confirm(self, selected: int) -> None:
        if self._bench.is_active:
            self._bench.app.push_screen(AuditDialog(self._bench.snapshot, selected), self._lock)

    def _lock(self, choice: Choice) -> None:
        if choice is not None:
            self._bench.set_draft("")
            lock = partial(self._controller.lock, choice)
            self._jobs.submit(lock, lambda _: self.go_on(), job=Job.AUDITING, saves="the lock")
