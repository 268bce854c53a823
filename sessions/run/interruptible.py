"""Keep a user's editor that hangs from holding up the session."""

import queue
import threading
from collections.abc import Callable
from concurrent.futures import Future, wait
from random import Random

from ...editors.base import AnyPatch, Editor, Proposal
from ...editors.view import Candidate, Step, View
from ...engine.errors import RepairError

GRACE_SECONDS = 0.25
"""How long a call may go on once it has been told to stop."""


class Abandoned(RepairError):
    """A call to a user's editor never came back, so that editor must not be used again."""


class Sidecar:
    """A thread that runs a user's code. Python cannot end a thread, so one that hangs is left."""

    def __init__(self, stopped: Callable[[], bool]) -> None:
        self._stopped = stopped
        self._calls: queue.SimpleQueue[Callable[[], None] | None] | None = None

    def call[Value](self, work: Callable[[], Value]) -> Value:
        future: Future[Value] = Future()

        def run() -> None:
            try:
                future.set_result(work())
            except BaseException as error:
                future.set_exception(error)

        if self._calls is None:
            self._calls = queue.SimpleQueue()
            threading.Thread(target=_serve, args=(self._calls,), daemon=True).start()
        self._calls.put(run)
        while not wait([future], 0.02).done:
            if self._stopped() and not wait([future], GRACE_SECONDS).done:
                self.close()
                raise Abandoned("The editor did not answer, so it was left. It starts afresh.")
        return future.result()

    def close(self) -> None:
        if self._calls is not None:
            self._calls.put(None)
        self._calls = None


def _serve(calls: queue.SimpleQueue[Callable[[], None] | None]) -> None:
    while call := calls.get():
        call()


class Interruptible(Editor):
    def __init__(self, make: Callable[[], Editor], sidecar: Sidecar) -> None:
        self._call = sidecar.call
        self._editor = self._call(make)

    def ask(self, view: View, rng: Random) -> Proposal | AnyPatch | None:
        return self._call(lambda: self._editor.ask(view, rng))

    def tell(self, step: Step) -> None:
        self._call(lambda: self._editor.tell(step))

    def follow(self, candidate: Candidate) -> None:
        self._call(lambda: self._editor.follow(candidate))
