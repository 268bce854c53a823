"""A browser tab without the browser: it speaks to a seat's link as the page does."""

import asyncio
import json
from contextlib import asynccontextmanager, suppress
from urllib.parse import urlsplit

import psutil
from websockets import ConnectionClosed
from websockets.asyncio.client import connect

from .emulator import Emulator


class Mirror(Emulator):
    """The screen and the last words that a page would show for the packets it was sent."""

    def __init__(self, width, height):
        super().__init__(width, height)
        self._changed = asyncio.Event()
        self.goodbye = None

    def receive(self, packet):
        if isinstance(packet, str):
            self.goodbye = json.loads(packet)[1]
        else:
            self.raw += packet
        self._changed.set()

    async def until(self, condition, seconds=180):
        try:
            async with asyncio.timeout(seconds):
                while not condition():
                    self._changed.clear()
                    await self._changed.wait()
        except TimeoutError:
            raise AssertionError(f"still waiting, at {self.goodbye}:\n{self.text()}") from None

    async def expect(self, words):
        await self.until(lambda: words in self.text() or self.goodbye)
        assert words in self.text(), self.goodbye

    async def last_words(self):
        await self.until(lambda: self.goodbye)
        return self.goodbye["text"]


class Tab(Mirror):
    def __init__(self, socket, size):
        super().__init__(*size)
        self.socket = socket

    async def read(self):
        with suppress(ConnectionClosed):
            async for packet in self.socket:
                self.receive(packet)

    async def press(self, keys, then=None):
        await self.socket.send(json.dumps(["stdin", keys]))
        if then:
            await self.expect(then)


@asynccontextmanager
async def tab(link, size=(80, 24), origin=None):
    url = f"{link.replace('http', 'ws', 1)}/ws?width={size[0]}&height={size[1]}"
    origin = origin or f"http://{urlsplit(link).netloc}"
    async with connect(url, origin=origin, proxy=None, max_size=None, open_timeout=60) as socket:
        opened = Tab(socket, size)
        reading = asyncio.create_task(opened.read())
        try:
            yield opened
        finally:
            reading.cancel()


def consoles(server):
    """The processes that a `serve` has started."""
    children = psutil.Process(server.pid).children()
    return [child for child in children if child.status() != psutil.STATUS_ZOMBIE]
