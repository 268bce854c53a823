"""Price drafts and maps off the screen's thread, so that keys answer while the backtest runs."""

from collections.abc import Callable, Hashable

from ..worker import Post, Worker


class LatestAnswer[Value]:
    """Works out the answer to the latest question only. Questions in between are never asked.

    It has a thread of its own, so a slow answer does not hold up the session's own jobs.
    """

    def __init__(self, post: Post, arrived: Callable[[], object]) -> None:
        """`arrived` is called on the screen's thread when a new answer is ready."""
        self._worker, self._arrived = Worker(post), arrived
        self._known: tuple[Hashable, Value] | None = None
        self._asking = False

    @property
    def busy(self) -> bool:
        return self._asking

    def get(self, question: Hashable, work: Callable[[], Value]) -> Value | None:
        """The answer if it is known. Otherwise it returns None, and sets `work` going."""
        if self._known and self._known[0] == question:
            return self._known[1]

        def done(value: Value) -> None:
            self._known, self._asking = (question, value), False
            self._arrived()

        def failed(error: BaseException) -> None:
            raise RuntimeError("pricing a table failed") from error

        if not self._asking:
            self._asking = True
            self._worker.submit(work, done, failed)
        return None

    def close(self) -> None:
        self._worker.finish(patience=0)
