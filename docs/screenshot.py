"""Draw the manual's two pictures again, from real sessions: make screenshot"""

import asyncio
import sys
import tempfile
from pathlib import Path

from repair_console.sessions.api import Setup, fit, new_session, write_sample

sys.path.append(str(Path(__file__).parents[1] / "tests"))

from support.console import console, screenshot


async def draw(name, setup, size, keys, folder):
    path = Path(folder, f"{name}.jsonl")
    new_session(path, setup).close()
    async with console(path, size=size) as operator:
        await operator.press(*keys)
        Path(__file__).with_name(f"{name}.svg").write_text(screenshot(operator.app), "utf-8")


with tempfile.TemporaryDirectory() as scratch:
    examples = Path(__file__).with_name("examples")
    harbour = Setup(examples / "harbour.toml", 1, start=examples / "harbour-rates.csv")
    asyncio.run(draw("console", harbour, (140, 40), "sasas", scratch))
    sample = write_sample(scratch)
    hotel = fit(sample.reservations, Path(scratch, "hotel"), grid=sample.grid).files["scenario"]
    asyncio.run(draw("revenue", Setup(hotel), (140, 36), "sas", scratch))
