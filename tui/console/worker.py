"""The console's slow work, done off the screen's thread."""

import queue
import threading
from collections.abc import Callable
from typing import Any, TypeVar

Value = TypeVar("Value")

Post = Callable[..., object]
"""Has a function called, with its arguments, on the screen's thread."""


class Worker:
    """Does jobs one at a time, in order, so that a session only ever meets one thread.

    Its thread is a daemon: unlike Textual's thread workers, it cannot hold up quitting.
    """

    def __init__(self, post: Post) -> None:
        self._post = post
        self._jobs: queue.SimpleQueue[Any] = queue.SimpleQueue()
        self._changed = threading.Condition()
        self._unfinished = self._unsaved = 0
        threading.Thread(target=self._work, daemon=True).start()

    @property
    def busy(self) -> bool:
        return self._unfinished > 0

    def submit(
        self,
        job: Callable[[], Value],
        done: Callable[[Value], object],
        failed: Callable[[Exception], object],
        *,
        precious: bool = False,
    ) -> None:
        """Quitting waits for a `precious` job: one that records what the operator decided."""
        with self._changed:
            self._unfinished += 1
            self._unsaved += precious
        self._jobs.put((job, done, failed, precious))

    def _work(self) -> None:
        while task := self._jobs.get():
            job, done, failed, precious = task
            try:
                value = job()
            except Exception as error:
                self._post(failed, error)
            else:
                self._post(done, value)
            with self._changed:
                self._unfinished -= 1
                self._unsaved -= precious
                self._changed.notify_all()

    def finish(self, patience: float) -> None:
        """Wait for the precious jobs, and `patience` seconds at most for the rest."""
        self._jobs.put(None)
        with self._changed:
            self._changed.wait_for(lambda: not self._unsaved, timeout=30)
            self._changed.wait_for(lambda: not self._unfinished, timeout=patience)
