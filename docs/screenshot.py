"""Regenerate the README's screenshot from a real session: make screenshot"""

import asyncio
import sys
import tempfile
from pathlib import Path

from repair_console.sessions.api import Setup, new_session

sys.path.append(str(Path(__file__).parents[1] / "tests"))

from support.console import console, screenshot


async def main(folder):
    path = Path(folder, "session.jsonl")
    examples = Path(__file__).with_name("examples")
    setup = Setup(examples / "harbour.toml", 1, start=examples / "harbour-rates.csv")
    new_session(path, setup).close()
    async with console(path, size=(140, 40)) as operator:
        await operator.press(*"sasas")
        Path(__file__).with_name("console.svg").write_text(screenshot(operator.app), "utf-8")


with tempfile.TemporaryDirectory() as scratch:
    asyncio.run(main(scratch))
