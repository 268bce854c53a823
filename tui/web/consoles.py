"""The consoles behind the browser seats: at most one process for a seat, shown in at most one tab.

A console outlives its tab for a while. So a reload, a second tab or a dropped connection comes
back at once to the same screen, with its draft and its selection.
"""

import asyncio
import json
import sys
from asyncio.subprocess import PIPE, Process
from contextlib import suppress
from pathlib import Path

from textual_serve.app_service import AppService
from textual_serve.download_manager import DownloadManager

PROGRAM = "repair_console.tui.cli.browser_seat"
LINGER_SECONDS = 60
"""How long a console waits for a tab to come back before it ends."""
STOP_SECONDS = 10
MOST_UNSENT = 1_000
"""A tab that falls this many packets behind is dropped. Its page then reconnects."""

TAKEN_OVER = "This seat is now open in another tab."
FULL = "Too many people are playing just now. Please try again in a few minutes."
STOPPED = "The console has stopped. Everything that you evaluated is saved."


class Tab:
    """What is waiting to be sent to one browser tab. None marks the end."""

    def __init__(self) -> None:
        self.unsent: asyncio.Queue[bytes | str | None] = asyncio.Queue()

    def draw(self, data: bytes) -> None:
        if self.unsent.qsize() <= MOST_UNSENT:
            self.unsent.put_nowait(data if self.unsent.qsize() < MOST_UNSENT else None)

    def end(self, text: str, *, finished: bool = False) -> None:
        """Have the page show `text`, with a button to come back unless the seat is finished."""
        self.unsent.put_nowait(json.dumps(["goodbye", {"text": text, "finished": finished}]))
        self.unsent.put_nowait(None)


async def _ignore(*_: object) -> None:
    pass


class Console(AppService):
    """One seat's process. It can draw in its tab, and can neither send a file nor open a URL."""

    def __init__(self, folder: Path, seat: str) -> None:
        super().__init__(
            "",
            write_bytes=_ignore,
            write_str=_ignore,
            close=_ignore,
            download_manager=DownloadManager(),
        )
        self._arguments = str(folder), seat
        self.tab: Tab | None = None
        self.lingering: asyncio.Task[None] | None = None
        """While there is no tab, this is the task that will end the console."""
        self._said_goodbye = False

    async def _open_app_process(self, width: int = 80, height: int = 24) -> Process:
        """Start the process without the shell that textual-serve would use."""
        environment = self._build_environment(width, height)
        environment.pop("NO_COLOR", None)  # the host's preference is not the participant's
        environment["TEXTUAL_FPS"] = "120"
        self._process = await asyncio.create_subprocess_exec(
            *(sys.executable, "-P", "-m", PROGRAM, *self._arguments),
            stdin=PIPE,
            stdout=PIPE,
            stderr=PIPE,
            env=environment,
            start_new_session=True,  # Ctrl+C is for the server, which then stops its consoles
        )
        self._stdin = self._process.stdin
        return self._process

    @property
    def running(self) -> bool:
        """Once a console has said goodbye, it has let go of its seat, and can draw no more."""
        return self._task is not None and not self._task.done() and not self._said_goodbye

    async def run(self) -> None:
        try:
            await super().run()
        finally:
            self._end_tab(STOPPED)

    async def on_data(self, payload: bytes) -> None:
        if self.tab:
            self.tab.draw(payload)

    async def on_meta(self, data: bytes) -> None:
        packet = json.loads(data)
        if packet["type"] == "goodbye":
            self._said_goodbye = True
            self._end_tab(packet["text"], finished=packet["finished"])

    def _end_tab(self, text: str, *, finished: bool = False) -> None:
        if self.tab:
            self.tab.end(text, finished=finished)
        self.tab = None

    async def show_in(self, tab: Tab, width: int, height: int) -> None:
        if self.lingering:
            self.lingering.cancel()
        self._end_tab(TAKEN_OVER)
        self.tab, self.lingering = tab, None
        await self.set_terminal_size(width, height)
        await self.send_meta({"type": "attach"})

    async def stop(self) -> None:
        """Ask the process to save and end, and kill it if it does not."""
        assert self._process and self._task
        self.tab = None
        self.stdin.close()
        try:
            await asyncio.wait_for(self._process.wait(), STOP_SECONDS)
        except TimeoutError:
            with suppress(ProcessLookupError):
                self._process.kill()
        await self._task


class Consoles:
    """All of a trial's consoles, of which at most `most` run at once."""

    def __init__(self, folder: Path, most: int) -> None:
        self._folder, self._most = folder, most
        self._by_seat: dict[str, Console] = {}
        self._turn = asyncio.Lock()
        """Consoles start and stop one at a time, so that two tabs cannot start two of them."""

    async def attach(self, seat: str, tab: Tab, width: int, height: int) -> Console | None:
        """Show the seat's console in `tab`. If there is no room for one, tell the tab so."""
        async with self._turn:
            self._by_seat = {name: each for name, each in self._by_seat.items() if each.running}
            if not (console := self._by_seat.get(seat)):
                if not await self._make_room():
                    tab.end(FULL)
                    return None
                console = Console(self._folder, seat)
                await console.start(width, height)
                self._by_seat[seat] = console
        await console.show_in(tab, width, height)
        return console

    def detach(self, console: Console, tab: Tab) -> None:
        async def stop_later() -> None:
            await asyncio.sleep(LINGER_SECONDS)
            async with self._turn:
                await console.stop()

        if console.tab is tab:
            console.tab, console.lingering = None, asyncio.create_task(stop_later())

    async def _make_room(self) -> bool:
        """When the limit is reached, a console whose tab has gone gives way."""
        if len(self._by_seat) < self._most:
            return True
        for seat, console in self._by_seat.items():
            if console.lingering:
                console.lingering.cancel()
                await self._by_seat.pop(seat).stop()
                return True
        return False

    async def stop_all(self) -> None:
        await asyncio.gather(*(console.stop() for console in self._by_seat.values()))
