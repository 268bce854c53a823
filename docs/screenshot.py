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
    new_session(path, Setup(seed=1)).close()
    async with console(path, "surface", size=(160, 48)) as operator:
        await operator.patch("market weak =100")
        await operator.press(*"sasxsx", "E", "home", "enter", "s", "up", "up", "right", "right")
        Path(__file__).with_name("console.svg").write_text(screenshot(operator.app), "utf-8")


with tempfile.TemporaryDirectory() as scratch:
    asyncio.run(main(scratch))
