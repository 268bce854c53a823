"""Where a trial's runs execute. Each choice is an Executor, so the trial has one code path."""

import multiprocessing
import os
import signal
import sys
import threading
from asyncio import CancelledError, run_coroutine_threadsafe
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import (
    FIRST_COMPLETED,
    Executor,
    Future,
    ProcessPoolExecutor,
    ThreadPoolExecutor,
    wait,
)
from contextlib import contextmanager
from functools import partial
from itertools import islice
from typing import Any

from ...engine import limits
from ...engine.errors import BadInput, RepairError
from ...engine.quiet import no_logging
from ...engine.text import one_line
from ...engine.validation import argument

type Progress = Callable[[str, int, int], object]
"""Called with what is being done, how many are done, and how many there are."""

CONNECT_SECONDS = 5
MOST_WAITING = 256
MOST_WORKERS_ON_WINDOWS = 61
"""Python refuses a larger pool of processes there."""


def jobs_for(jobs: int | None, problems: int) -> int:
    """Return how many processes to use: as many as were asked for, or else as many as will help."""
    if jobs is None:  # a spawned process takes as long to start as a problem takes to run
        jobs = max(1, min(os.process_cpu_count() or 1, problems // 2))
    else:
        limits.check_range("--jobs", jobs := argument("jobs", jobs, int), 1, 256)
    return min(jobs, MOST_WORKERS_ON_WINDOWS) if sys.platform == "win32" else jobs


def results[Key, Value](
    pool: Executor, calls: Iterable[tuple[Key, str, Callable[[], Value]]]
) -> Iterator[tuple[Key, Value]]:
    """Yield each call's key and value as it finishes. A call's name is used if it fails."""
    calls = iter(calls)
    waiting: dict[Future[Value], tuple[Key, str]] = {}
    while True:
        for key, name, call in islice(calls, MOST_WAITING - len(waiting)):
            waiting[pool.submit(call)] = key, name
        if not waiting:
            return
        for future in wait(waiting, return_when=FIRST_COMPLETED).done:
            key, name = waiting.pop(future)
            try:
                value = future.result()
            except (Exception, CancelledError) as error:  # the call's own, or a lost worker
                cause = one_line(str(error), 400) or type(error).__name__
                raise RepairError(f"{name} failed: {cause}") from None
            yield key, value


def _follow_parent() -> None:
    """A worker leaves Ctrl+C to its parent, and does not outlive it."""

    def outlast() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=outlast, daemon=True).start()


@contextmanager
def executor(jobs: int, cluster: str | None) -> Iterator[Executor]:
    if cluster:
        with _cluster(cluster) as pool:
            yield pool
        return
    # A forked worker starts with numba loaded. Beside another thread, forking is not safe.
    alone = sys.platform == "linux" and len(os.listdir("/proc/self/task")) == 1  # noqa: PTH208
    context = multiprocessing.get_context("fork" if alone else "spawn")
    pool = ProcessPoolExecutor(jobs, context, _follow_parent) if jobs > 1 else ThreadPoolExecutor(1)
    try:
        yield pool
    finally:
        pool.shutdown(wait=False, cancel_futures=True)


class _ClusterExecutor(Executor):
    """Runs calls through a Dask client.

    Dask's own executor takes a good result for an error if its worker leaves just after sending it.
    """

    def __init__(self, client: Any) -> None:
        self._client = client

    def submit[**Arguments, Value](
        self, call: Callable[Arguments, Value], /, *args: Arguments.args, **kwargs: Arguments.kwargs
    ) -> Future[Value]:
        remote = self._client.submit(partial(call, *args, **kwargs), pure=False)

        async def fetch() -> Value:
            value: Value = await remote
            return value

        return run_coroutine_threadsafe(fetch(), self._client.loop.asyncio_loop)


@contextmanager
def _cluster(address: str) -> Iterator[Executor]:
    try:
        from distributed import Client
    except ImportError:
        raise BadInput('--cluster needs Dask. Install the "cluster" extra.') from None
    try:
        client = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise RepairError(f"cannot reach the Dask scheduler: {one_line(str(error))}") from None
    with no_logging(), client:
        try:
            client.wait_for_workers(1, timeout=6 * CONNECT_SECONDS)
        except TimeoutError:
            raise RepairError("the Dask scheduler has no workers. Start one.") from None
        try:
            yield _ClusterExecutor(client)
        except (Exception, CancelledError) as error:
            if client.status == "running" and isinstance(error, RepairError):
                raise
            raise RepairError(
                "lost the Dask scheduler. Finished runs are saved: repeat the command to go on."
            ) from None
