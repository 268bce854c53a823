"""The HTTP server through which people and agents take part in a trial.

It checks every request, and passes it to a *door*, which is the handler for one kind of client.
Agents have one door, for MCP, and browsers have another.
"""

import asyncio
import signal
import socket
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractAsyncContextManager, AsyncExitStack, contextmanager
from pathlib import Path
from typing import NamedTuple, Protocol

import uvicorn
from msgspec.structs import replace
from starlette.datastructures import Headers
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Receive, Scope, Send

from ...engine import limits
from ...engine.errors import BadInput, NotAllowed
from ...engine.quiet import no_logging
from ..likeness.warm_up import warm_up
from ..store.folder_locks import using_folder
from ..store.study_folder import Folder
from ..study.seat import CLOSED
from .addresses import Site, Url, listen, local_url


class Door(Protocol):
    """A way into the seats: MCP for agents, or a web page for people."""

    key: str
    """The name of a seat's address in what `serve` prints, such as "link"."""

    def path_of(self, seat: str) -> str:
        """Return the path of a seat's address."""

    def admit(self, route: str, scope: Scope) -> ASGIApp | None:
        """Return what answers a request, or None unless it is for this door and has its token."""

    def open(self) -> AbstractAsyncContextManager[object]:
        """Hold whatever the door needs for as long as the server runs."""


class Serving(NamedTuple):
    """What a server that has started tells whoever started it."""

    site: Site
    seats: dict[str, dict[str, str]]
    """Each seat's `token`, with its address at each door."""
    moved: bool
    """The last port was taken, so the addresses that were handed out before no longer work."""


def serve_study(
    path: Path,
    doors: Sequence[Callable[[Folder], Door]],
    ready: Callable[[Serving], object],
    *,
    host: str,
    port: int | None,
    public: Url | None,
) -> None:
    """Serve until the process is told to stop. `ready` is called once requests will be answered."""
    folder = Folder(path)
    if not folder.seats:
        raise BadInput(f"the trial in {path} has no seats.")
    if folder.closed:
        raise NotAllowed(CLOSED)
    with _stopping_tidily() as stop, using_folder(path, "serve"):
        tokens, last_port = folder.tokens(), folder.secrets().port
        with listen(host, port, last_port) as listener:
            site = Site(local_url(listener, host), public)
            if site.local.port != last_port:
                folder.keep_secret(replace(folder.secrets(), port=site.local.port))
            built = [door(folder) for door in doors]
            seats = {
                seat: {door.key: f"{site.base}{door.path_of(seat)}" for door in built}
                | {"token": token}
                for seat, token in tokens.items()
            }
            moved = port is None and last_port not in (0, site.local.port)
            warm_up()  # this also leaves the compiled kernels on disk for the browsers' consoles
            with no_logging(), warnings.catch_warnings(action="ignore"):
                asyncio.run(_run(Serving(site, seats, moved), built, listener, ready, stop))


class _Stop:
    """A handler that keeps a signal for later, and meanwhile asks the server to stop."""

    def __init__(self) -> None:
        self.signal: int | None = None
        self.server: uvicorn.Server | None = None

    def __call__(self, number: int, _: object) -> None:
        self.signal = number
        if self.server:
            self.server.should_exit = True


@contextmanager
def _stopping_tidily() -> Iterator[_Stop]:
    """Let Ctrl+C or SIGTERM take effect only after the seats are saved and the folder is freed."""
    stop = _Stop()
    earlier = {number: signal.signal(number, stop) for number in (signal.SIGINT, signal.SIGTERM)}
    try:
        yield stop
    finally:
        for number, handler in earlier.items():
            signal.signal(number, handler)
    if stop.signal:
        signal.raise_signal(stop.signal)


async def _run(
    serving: Serving,
    doors: list[Door],
    listener: socket.socket,
    ready: Callable[[Serving], object],
    stop: _Stop,
) -> None:
    config = uvicorn.Config(
        _gate(serving.site, doors),
        lifespan="off",
        log_config=None,
        access_log=False,  # it would hold the links' tokens
        timeout_graceful_shutdown=1,
        ws_max_size=limits.INPUT_BYTES,
    )
    stop.server = uvicorn.Server(config)
    async with AsyncExitStack() as stack:
        for door in doors:
            await stack.enter_async_context(door.open())
        if not stop.signal:
            ready(serving)
            await stop.server.serve([listener])


def _gate(site: Site, doors: list[Door]) -> ASGIApp:
    """Make the application that checks every request's host, origin and token."""

    def answer_to(scope: Scope) -> ASGIApp:
        headers = Headers(scope=scope)
        host = headers.get("host", "")
        if not site.knows_host(host):
            return _refusal(421, "Unknown host. Behind a proxy, give serve its --public-url.")
        if "origin" in headers and not site.trusts_origin(headers["origin"], host):
            return _refusal(403, "Requests from other sites are refused.")
        for route in site.routes(scope["path"]):
            for door in doors:
                if admitted := door.admit(route, scope):
                    return admitted
        # A seat that does not exist gets the same answer, so that none can be found by guessing.
        if "text/html" in headers.get("accept", ""):
            return _refusal(401, "This link does not open a seat. Check that you have all of it.")
        return _refusal(401, "Wrong token.")

    async def gate(scope: Scope, receive: Receive, send: Send) -> None:
        await answer_to(scope)(scope, receive, send)

    return gate


def _refusal(status: int, words: str) -> ASGIApp:
    async def refuse(scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "websocket":
            await send({"type": "websocket.close"})  # before the handshake, this is a 403
        else:
            challenge = {"WWW-Authenticate": "Bearer"} if status == 401 else None
            await PlainTextResponse(words, status, challenge)(scope, receive, send)

    return refuse
