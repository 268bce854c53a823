"""Run coroutines side by side from ordinary code, in a way that another thread can stop."""

import asyncio
import threading
from collections.abc import Callable, Coroutine, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractAsyncContextManager

POLL_SECONDS = 0.05


def run_until_stopped[Item](
    context: AbstractAsyncContextManager[object],
    work: Callable[[Item], Coroutine[object, object, None]],
    items: Sequence[Item],
    stop: threading.Event,
) -> None:
    """Work on all the items at once, inside `context`. An error or `stop` cancels the rest."""
    interrupted = threading.Event()

    async def main() -> None:
        async with context:
            tasks = pending = {asyncio.create_task(work(item)) for item in items}
            try:
                while pending and not stop.is_set() and not interrupted.is_set():
                    done, pending = await asyncio.wait(
                        pending, timeout=POLL_SECONDS, return_when=asyncio.FIRST_EXCEPTION
                    )
                    for task in done:
                        task.result()
            finally:
                for task in tasks:
                    task.cancel()
                await asyncio.gather(*tasks, return_exceptions=True)

    # A thread of its own works inside a notebook's event loop too, and keeps Ctrl+C from landing
    # between a paid reply and its record.
    with ThreadPoolExecutor(1) as pool:
        try:
            pool.submit(lambda: asyncio.run(main())).result()
        finally:
            interrupted.set()
