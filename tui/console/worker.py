"""The console's slow work, done off the screen's thread."""

import queue
import threading
from collections.abc import Callable
from functools import partial

type Post = Callable[[Callable[[], object]], object]
"""A function that arranges for another to be called on the screen's thread."""

SAVING_SECONDS = 30


class Worker:
    """Does jobs one at a time, in order, so that a session only ever meets one thread.

    Its thread is a daemon: unlike Textual's thread workers, it cannot hold up quitting.
    """

    def __init__(self, post: Post) -> None:
        self._post = post
        self._jobs: queue.SimpleQueue[Callable[[], None] | None] = queue.SimpleQueue()
        self._changed = threading.Condition()
        self._unfinished = self._saving = 0
        self.unsaved: list[str] = []
        """What is waiting to be saved, or has failed with nobody told yet."""
        threading.Thread(target=self._work, daemon=True).start()

    @property
    def busy(self) -> bool:
        return self._unfinished > 0

    def submit[Value](
        self,
        job: Callable[[], Value],
        done: Callable[[Value], object],
        failed: Callable[[BaseException], object],
        *,
        saves: str | None = None,
    ) -> None:
        """Queue a job. If it `saves` something, such as "the patch +1", quitting waits for it."""

        def report(error: BaseException) -> None:
            if saves:
                self.unsaved.remove(saves)
            failed(error)

        def run() -> None:
            try:
                value = job()
            except BaseException as error:  # nothing may end this thread
                self._post(partial(report, error))
            else:
                if saves:
                    self.unsaved.remove(saves)
                self._post(partial(done, value))
            with self._changed:
                self._unfinished -= 1
                self._saving -= bool(saves)
                self._changed.notify_all()

        with self._changed:
            self._unfinished += 1
            self._saving += bool(saves)
            self.unsaved += [saves] if saves else []
        self._jobs.put(run)

    def _work(self) -> None:
        while run := self._jobs.get():
            run()

    def finish(self, patience: float) -> None:
        """Wait for the jobs that save, and `patience` seconds at most for the rest."""
        self._jobs.put(None)
        with self._changed:
            self._changed.wait_for(lambda: not self._saving, timeout=SAVING_SECONDS)
            self._changed.wait_for(lambda: not self._unfinished, timeout=patience)
