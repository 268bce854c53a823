"""Where a study's runs execute. Each choice is an Executor, so the study has one code path."""

import logging
import multiprocessing
import os
import signal
import threading
from asyncio import CancelledError
from collections.abc import Iterator
from concurrent.futures import Executor, ProcessPoolExecutor, ThreadPoolExecutor
from contextlib import contextmanager

from ...engine.errors import BadInput, RepairError
from ...engine.text import one_line

CONNECT_SECONDS = 5


def _follow_parent() -> None:
    """A worker leaves Ctrl+C to its parent, and does not outlive it."""

    def wait() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=wait, daemon=True).start()


@contextmanager
def executor(jobs: int, cluster: str | None) -> Iterator[Executor]:
    if cluster:
        with _cluster(cluster) as pool:
            yield pool
        return
    spawn = multiprocessing.get_context("spawn")
    pool = ProcessPoolExecutor(jobs, spawn, _follow_parent) if jobs > 1 else ThreadPoolExecutor(1)
    try:
        yield pool
    finally:
        pool.shutdown(wait=False, cancel_futures=True)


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
    with _quiet(), client:
        try:
            client.wait_for_workers(1, timeout=6 * CONNECT_SECONDS)
        except TimeoutError:
            raise RepairError("the Dask scheduler has no workers. Start one.") from None
        try:
            yield client.get_executor(pure=False)
        except (Exception, CancelledError) as error:
            if client.status == "running" and isinstance(error, RepairError):
                raise
            raise RepairError(
                "lost the Dask scheduler. Finished runs are saved: repeat the command to go on."
            ) from None


@contextmanager
def _quiet() -> Iterator[None]:
    """Dask logs a traceback for each connection that it loses."""
    level = logging.root.manager.disable
    logging.disable(logging.CRITICAL)
    try:
        yield
    finally:
        logging.disable(level)
