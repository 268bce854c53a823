"""A seat's link: the page, its files and its websocket, all under a path that holds the token."""

import asyncio
import hashlib
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from functools import partial
from pathlib import Path

import msgspec
import textual_serve
from starlette.responses import Response
from starlette.types import ASGIApp, Receive, Scope, Send
from starlette.websockets import WebSocket, WebSocketDisconnect

from ...sessions.store.study_folder import Folder
from .consoles import Console, Consoles, Tab

MOST_COLUMNS, MOST_ROWS = 500, 200

_OURS, _THEIRS = Path(__file__).with_name("page"), Path(textual_serve.__file__).with_name("static")
_FILES = {
    "seat.css": (_OURS / "seat.css", "text/css"),
    "seat.js": (_OURS / "seat.js", "text/javascript"),
    "xterm.css": (_THEIRS / "css/xterm.css", "text/css"),
    "textual.js": (_THEIRS / "js/textual.js", "text/javascript"),
    "mono.ttf": (_THEIRS / "fonts/RobotoMono-VariableFont_wght.ttf", "font/ttf"),
}
"""These are the only files that a browser can ask for."""
_HEADERS = {
    # The terminal styles itself inline. Nothing may be fetched from another host, or frame us.
    "Content-Security-Policy": "default-src 'self'; style-src 'self' 'unsafe-inline'; "
    "img-src data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
    "Referrer-Policy": "no-referrer",
    "Cache-Control": "no-store",
    "X-Content-Type-Options": "nosniff",
    "X-Robots-Tag": "noindex",
}


def _digest(token: str) -> bytes:
    """Seats are looked up by this, so the time that a look-up takes says nothing of a token."""
    return hashlib.sha256(token.encode(errors="replace")).digest()


class BrowserDoor:
    """People come in at /seat/TOKEN, which names neither their seat nor their arm."""

    key = "link"

    def __init__(self, folder: Folder, most_consoles: int) -> None:
        self._tokens = folder.tokens()
        self._seats = {_digest(token): seat for seat, token in self._tokens.items()}
        self._consoles = Consoles(folder.path.absolute(), most_consoles)
        self._page = (_OURS / "seat.html").read_text("utf-8")
        self._files = {
            name: Response(path.read_bytes(), headers=_HEADERS, media_type=kind)
            for name, (path, kind) in _FILES.items()
        }

    def path_of(self, seat: str) -> str:
        return f"/seat/{self._tokens[seat]}"

    def admit(self, route: str, scope: Scope) -> ASGIApp | None:
        token, slash, name = route.removeprefix("/seat/").partition("/")
        if not route.startswith("/seat/") or not (seat := self._seats.get(_digest(token))):
            return None
        if scope["type"] == "websocket":
            return partial(self._connect, seat) if name == "ws" else None
        if name:
            return self._files.get(name) or Response(status_code=404)
        # The page's addresses are relative, so that it works behind any proxy or tunnel.
        page = self._page.replace("{here}", "" if slash else f"{token}/")
        return Response(page, headers=_HEADERS, media_type="text/html")

    @asynccontextmanager
    async def open(self) -> AsyncIterator[None]:
        try:
            yield
        finally:
            await self._consoles.stop_all()

    async def _connect(self, seat: str, scope: Scope, receive: Receive, send: Send) -> None:
        socket, tab = WebSocket(scope, receive, send), Tab()
        await socket.accept()
        query = socket.query_params
        console = await self._consoles.attach(seat, tab, *_size(query))
        if not console:
            await _send_output(socket, tab)
            return
        tasks = [
            asyncio.create_task(_send_output(socket, tab)),
            asyncio.create_task(_pass_input(socket, tab, console)),
        ]
        try:
            await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
        finally:
            for task in tasks:
                task.cancel()
            self._consoles.detach(console, tab)


def _size(given: object) -> tuple[int, int]:
    """Read a terminal's size as a browser gives it, and keep it within what a screen can be."""
    try:
        size = msgspec.convert(given, _Size, strict=False)
    except msgspec.ValidationError:
        size = _Size()
    return min(max(size.width, 1), MOST_COLUMNS), min(max(size.height, 1), MOST_ROWS)


class _Size(msgspec.Struct):
    width: int = 80
    height: int = 24


async def _send_output(socket: WebSocket, tab: Tab) -> None:
    with suppress(WebSocketDisconnect, RuntimeError):  # the tab has gone
        while (packet := await tab.unsent.get()) is not None:
            await (
                socket.send_text(packet) if isinstance(packet, str) else socket.send_bytes(packet)
            )
        await socket.close()


async def _pass_input(socket: WebSocket, tab: Tab, console: Console) -> None:
    """Pass on keys, the mouse and the window's size until the tab goes. Ignore all else."""
    while (message := await socket.receive())["type"] == "websocket.receive":
        if console.tab is not tab:
            continue
        with suppress(ValueError, RecursionError):
            match msgspec.json.decode(message.get("text") or ""):
                case ["stdin", str(keys)]:
                    await console.send_bytes(keys.encode())
                case ["resize", size]:
                    await console.set_terminal_size(*_size(size))
