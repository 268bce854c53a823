"""Seats by link: the memory that each takes, and a key's round trip through the server.

The clients speak the page's protocol without a browser, since a participant's browser runs on
their own machine. `make browser` has twenty real ones.
"""

import asyncio
import subprocess
import time
from contextlib import AsyncExitStack
from pathlib import Path
from random import Random
from statistics import median, quantiles

import psutil

from repair_console.sessions.api import Session, run_plan
from support.agents import serving
from support.tabs import consoles, tab

from .harness import duration, heading, report

PATCHES = 10
"""A console builds its largest cache for its ninth evaluation, so this many include it."""
THINKING_SECONDS = 1.0
"""The mean pause before each key. Real people are much slower."""


async def round_trip(page, keys, marker, rng):
    """Return the seconds from sending a key until `marker` has been drawn."""
    await asyncio.sleep(rng.uniform(0.1, 1.9) * THINKING_SECONDS)
    since, began = len(page.raw), time.perf_counter()
    await page.press(keys)
    await page.until(lambda: page.raw.find(marker, since) >= 0)
    return time.perf_counter() - began


async def play(page, number):
    """Return the times of the keys that draft a patch, and of those that evaluate it."""
    rng, drafts, evaluations = Random(number), [], []
    for step in range(1, PATCHES + 1):
        drafts.append(await round_trip(page, "-" if step % 2 else "+", b"Draft", rng))
        evaluations.append(await round_trip(page, "\r", f"#{step} ".encode(), rng))
    return drafts, evaluations


async def enter(page):
    await page.expect("Your task")
    await page.press("\r", "0/3")
    await page.press("N\r", "problem 1 of 1")
    await page.press("w", "saved")


async def crowd(server):
    async with AsyncExitStack() as stack:
        began = time.perf_counter()
        links = [seat["link"] for seat in server.seats.values()]
        pages = [await stack.enter_async_context(tab(link, (140, 40))) for link in links]
        await asyncio.gather(*map(enter, pages))
        entered = time.perf_counter() - began
        played = await asyncio.gather(*(play(page, n) for n, page in enumerate(pages)))
        memory = [process.memory_full_info().uss / 1e6 for process in consoles(server)]
    drafts, evaluations = (
        [t for times in kind for t in times] for kind in zip(*played, strict=True)
    )
    return entered, memory, drafts, evaluations


def main():
    heading("Seats by link, at 140×40, each pressing a key a second")
    for count in (1, 20):
        Path("plan.toml").write_text(f"problems = 1\n[[arms]]\nseats = {count}")
        run_plan("plan.toml", folder := f"linked-{count}")
        with serving(folder, launch=subprocess.Popen) as server:
            entered, memory, drafts, evaluations = asyncio.run(crowd(server))
            own = psutil.Process(server.pid).memory_info().rss / 1e6
        saved = [Session(path, write=False) for path in Path(folder).glob("problem-1/*")]
        assert [session.state.evaluations for session in saved] == [PATCHES] * count
        detail = f"the server has {own:.0f} MB; all were playing after {duration(entered)}"
        report(f"{count} at once, each seat's own memory", detail, median(memory), " MB")
        for what, times in (("a key that drafts", drafts), ("a key that evaluates", evaluations)):
            slow = f"nine in ten within {duration(quantiles(times, n=10)[-1])}"
            report(f"{count} at once, {what}", slow, median(times) * 1000, " ms")
