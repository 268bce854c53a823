"""How agents reach their seats over MCP: by streamable HTTP, or one at a time by stdio."""

import asyncio
import hmac
import warnings
from collections.abc import AsyncIterator, Iterable
from contextlib import asynccontextmanager, suppress
from functools import partial
from typing import Any

from mcp.server.context import ServerRequestContext
from mcp.server.stdio import stdio_server
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from mcp.server.transport_security import TransportSecuritySettings
from starlette.datastructures import Headers
from starlette.types import ASGIApp, Receive, Scope, Send

from ...engine import limits
from ...engine.errors import RepairError
from ...engine.quiet import no_logging
from ..session import Session
from ..store.study_folder import Folder
from ..study.plan import slug
from ..study.seat import Seat
from .tools import Player, tool_server

MOST_REQUEST_BYTES = limits.INPUT_BYTES + 4_096
WATCH_SECONDS = 0.25


@asynccontextmanager
async def _seated(seats: Iterable[Seat]) -> AsyncIterator[None]:
    """The seats let go of their files when their trial closes, so that its audit need not wait."""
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
    """Serve one seat or session to the program that started this one, until it hangs up."""

    async def main() -> None:
        async with _seated([at] if isinstance(at, Seat) else []), stdio_server() as (read, write):
            await server.run(read, write, server.create_initialization_options())

    player = Player(at, name)
    server = tool_server(lambda _: player)
    with no_logging(), warnings.catch_warnings(action="ignore"):
        asyncio.run(main())


class AgentDoor:
    """Agents come in at /SEAT/mcp, with their seat's token as a bearer token."""

    key = "url"

    def __init__(self, folder: Folder) -> None:
        self._seats, tokens = [Seat(folder, name) for name in folder.seats], folder.tokens()
        self._routes = {
            self.path_of(seat.name): (f"bearer {tokens[seat.name]}", Player(seat, seat.name))
            for seat in self._seats
        }
        self._manager = StreamableHTTPSessionManager(
            tool_server(_player_of),
            json_response=True,
            stateless=True,  # all the state is in the files, so a restart is hardly noticed
            # The server has checked the host and the origin before a request gets here.
            security_settings=TransportSecuritySettings(enable_dns_rebinding_protection=False),
            max_request_body_size=MOST_REQUEST_BYTES,
        )

    def path_of(self, seat: str) -> str:
        return f"/{slug(seat)}/mcp"

    def admit(self, route: str, scope: Scope) -> ASGIApp | None:
        found = self._routes.get(route.rstrip("/"))  # some clients add a slash
        if not found or scope["type"] != "http":
            return None
        expected, player = found
        given = Headers(scope=scope).get("authorization", "").lower()
        right = hmac.compare_digest(given.encode(), expected.encode())
        return partial(self._answer, player) if right else None

    async def _answer(self, player: Player, scope: Scope, receive: Receive, send: Send) -> None:
        await self._manager.handle_request({**scope, "player": player}, receive, send)

    @asynccontextmanager
    async def open(self) -> AsyncIterator[None]:
        async with _seated(self._seats), self._manager.run():
            yield


def _player_of(context: ServerRequestContext[Any]) -> Player:
    assert context.request
    player: Player = context.request.scope["player"]
    return player
