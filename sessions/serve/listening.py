"""The two ways to be reached: a study's seats over streamable HTTP, or one player over stdio."""

import asyncio
import hmac
import socket
import warnings
from collections.abc import AsyncIterator, Callable, Iterable
from contextlib import asynccontextmanager, suppress
from pathlib import Path
from typing import Any
from urllib.parse import quote

import uvicorn
from mcp.server.context import ServerRequestContext
from mcp.server.stdio import stdio_server
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from mcp.server.transport_security import TransportSecuritySettings
from msgspec.structs import replace
from starlette.datastructures import Headers
from starlette.responses import PlainTextResponse
from starlette.types import Receive, Scope, Send

from ...engine import limits
from ...engine.errors import BadInput, NotAllowed, RepairError
from ...engine.quiet import no_logging
from ...engine.text import one_line
from ..likeness.warm_up import warm_up
from ..session import Session
from ..store.study_folder import Folder
from ..study.plan import slug
from ..study.seat import CLOSED, Seat
from .tools import Player, tool_server

MOST_REQUEST_BYTES = limits.INPUT_BYTES + 4_096
WATCH_SECONDS = 0.25
LOOPBACK = ("127.0.0.1", "localhost", "[::1]")

Addresses = dict[str, dict[str, str]]
"""Each seat's `url` and `token`."""


@asynccontextmanager
async def _seated(seats: Iterable[Seat]) -> AsyncIterator[None]:
    """The seats let go of their files when their study closes, so that its audit need not wait."""
    seats = list(seats)

    def release() -> None:
        for seat in seats:
            with suppress(RepairError, OSError):
                seat.release()

    async def watch() -> None:
        while seats and not seats[0].closed:
            await asyncio.sleep(WATCH_SECONDS)
        release()

    watcher = asyncio.create_task(watch())
    try:
        yield
    finally:
        watcher.cancel()
        release()


def serve_stdio(at: Seat | Session, name: str) -> None:
    async def main() -> None:
        async with _seated([at] if isinstance(at, Seat) else []), stdio_server() as (read, write):
            await server.run(read, write, server.create_initialization_options())

    player = Player(at, name)
    server = tool_server(lambda _: player)
    with no_logging(), warnings.catch_warnings(action="ignore"):
        asyncio.run(main())


def _listen(host: str, port: int | None, last_port: int) -> socket.socket:
    """With no port given, the last one if it is free, so that agents find their seats again."""
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    if port is None and last_port:
        with suppress(OSError, OverflowError):
            return socket.create_server((host, last_port), family=family, backlog=1024)
    limits.check_range("--port", port or 0, 0, 65_535)
    try:
        return socket.create_server((host, port or 0), family=family, backlog=1024)
    except (OSError, TypeError) as error:
        cause = one_line(getattr(error, "strerror", None) or str(error)).partition(" (while")[0]
        raise RepairError(
            f"cannot listen on {one_line(host)}, port {port or 0}: {cause}."
        ) from None


def serve_study(
    path: Path, host: str, port: int | None, ready: Callable[[Addresses], object]
) -> None:
    """Until the process is told to stop. `ready` is called once requests will be answered."""
    folder = Folder(path)
    if not folder.seats:
        raise BadInput(f"the study in {path} has no seats.")
    if folder.closed:
        raise NotAllowed(CLOSED)
    seats, tokens = [Seat(folder, name) for name in folder.seats], folder.tokens()
    routes = {
        f"/{slug(seat.name)}/mcp": (f"bearer {tokens[seat.name]}".encode(), Player(seat, seat.name))
        for seat in seats
    }
    listener = _listen(host, port, folder.secrets().port)
    address, port = listener.getsockname()[:2]
    folder.keep_secret(replace(folder.secrets(), port=port))
    name = socket.gethostname() if address in ("0.0.0.0", "::") else host
    name = f"[{name}]" if ":" in name else name
    hosts = [f"{known}:{port}" for known in (name, *LOOPBACK)] + ([name] if port == 80 else [])

    def player_of(context: ServerRequestContext[Any]) -> Player:
        assert context.request
        return routes[context.request.scope["path"]][1]

    manager = StreamableHTTPSessionManager(
        tool_server(player_of),
        json_response=True,
        stateless=True,  # all the state is in the files, so a restart is hardly noticed
        security_settings=TransportSecuritySettings(
            allowed_hosts=hosts, allowed_origins=[f"http://{known}" for known in hosts]
        ),
        max_request_body_size=MOST_REQUEST_BYTES,
    )

    async def app(scope: Scope, receive: Receive, send: Send) -> None:
        given = Headers(scope=scope).get("authorization", "").lower().encode()
        if (route := routes.get(scope["path"])) and hmac.compare_digest(given, route[0]):
            await manager.handle_request(scope, receive, send)
        else:  # the same for a seat that does not exist, so that none can be found by guessing
            challenge = {"WWW-Authenticate": "Bearer"}
            await PlainTextResponse("Wrong token.", 401, challenge)(scope, receive, send)

    async def main() -> None:
        options: dict[str, Any] = {"lifespan": "off", "ws": "none", "log_config": None}
        config = uvicorn.Config(app, access_log=False, timeout_graceful_shutdown=1, **options)
        async with _seated(seats), manager.run():
            urls = (f"http://{name}:{port}{quote(route)}" for route in routes)
            pairs = zip(tokens.items(), urls, strict=True)
            ready({seat: {"url": url, "token": token} for (seat, token), url in pairs})
            await uvicorn.Server(config).serve([listener])

    # Sockets that are accepted inherit this. Without it, each answer waits 40 ms for its ACK.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    warm_up()
    with listener, no_logging(), warnings.catch_warnings(action="ignore"):
        asyncio.run(main())
