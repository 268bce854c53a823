"""The `serve` command."""

import sys
from argparse import Namespace
from collections.abc import Callable
from contextlib import ExitStack, redirect_stdout, suppress
from functools import partial

from ...engine import limits
from ...engine.errors import BadInput
from ...sessions.export.documents import dumps
from ...sessions.serve.addresses import LOOPBACK, read_public_url
from ...sessions.session import Session
from ...sessions.store.study_folder import Folder
from ...sessions.study.seat import Seat
from .arguments import MOST_BROWSERS
from .output import note, say
lazy from ...sessions.serve.server import Door, Serving, serve_study

_NETWORK_FLAGS = ("host", "port", "public_url", "max_browsers")


def serve_command(args: Namespace) -> None:
    if args.stdio:
        _serve_stdio(args)
    elif args.seat or args.file.is_file():
        raise BadInput("one session or seat is served with --stdio.")
    else:
        _serve_http(args)


def _serve_stdio(args: Namespace) -> None:
    if given := [flag for flag in _NETWORK_FLAGS if getattr(args, flag) is not None]:
        raise BadInput(f"--stdio listens nowhere, so it takes no --{given[0].replace('_', '-')}.")
    try:
        from ...sessions.serve.agents import serve_stdio
    except ImportError:
        raise BadInput('serve --stdio needs the MCP SDK. Install the "agents" extra.') from None
    if args.seat:
        seat = Seat(args.file, args.seat)
        serve_stdio(seat, seat.name)
    elif args.file.is_dir():
        raise BadInput("with --stdio, a trial needs --seat NAME.")
    else:
        with Session(args.file) as session:
            serve_stdio(session, args.name)


def _installed_doors(most_browsers: int | None) -> list[Callable[[Folder], Door]]:
    """Return the ways into the seats whose extras are installed."""
    doors: list[Callable[[Folder], Door]] = []
    with suppress(ImportError):
        from ...sessions.serve.agents import AgentDoor

        doors.append(AgentDoor)
    try:
        import uvicorn  # noqa: F401
        import websockets  # noqa: F401 (without it, uvicorn would fail only once a tab connects)

        from ..web.links import BrowserDoor
    except ImportError:
        if most_browsers:
            raise BadInput('--max-browsers needs the "web" extra. Install it.') from None
    else:
        doors.append(partial(BrowserDoor, most_consoles=most_browsers or MOST_BROWSERS))
    return doors


def _serve_http(args: Namespace) -> None:
    public = None if args.public_url is None else read_public_url(args.public_url)
    if args.max_browsers is not None:
        limits.check_range("--max-browsers", args.max_browsers, 1, limits.STUDY_SESSIONS)
    if not (doors := _installed_doors(args.max_browsers)):
        raise BadInput(
            'serve needs an extra. Install "web" for people\'s links, or "agents" for MCP. '
            'In the project\'s folder, `pip install ".[web,agents]"` adds both.'
        )
    with ExitStack() as stack:

        def ready(serving: Serving) -> None:
            print(dumps({"seats": serving.seats, "listening": str(serving.site.local)}), flush=True)
            _warn(serving)
            if not args.json:
                _explain(serving)
            stack.enter_context(redirect_stdout(sys.stderr))  # textual-serve prints errors there

        host = args.host or "127.0.0.1"
        serve_study(args.file, doors, ready, host=host, port=args.port, public=public)


def _warn(serving: Serving) -> None:
    site = serving.site
    if site.base.scheme == "http" and site.base.host not in LOOPBACK:
        note("This is plain HTTP: tokens can be read on the way. Use a trusted network.")
    if serving.moved:
        note(f"The last port is taken, so the server has moved to port {site.local.port}.")


def _explain(serving: Serving) -> None:
    """Say what to do with the addresses. Links are listed only on a terminal, never in a log."""
    site, offered = serving.site, next(iter(serving.seats.values()))
    if "link" not in offered:
        note('To give people links too, install the "web" extra.')
    else:
        if sys.stdout.isatty():
            width = max(map(len, serving.seats))
            say("", *(f"{name:<{width}}  {at['link']}" for name, at in serving.seats.items()), "")
        note("Send each person their own link. Whoever has a link can play that seat.")
    if "url" in offered:
        note("Give each agent its own URL, and its token as a bearer token.")
    else:
        note('To serve agents over MCP too, install the "agents" extra.')
    if site.public:
        note(f"Have your proxy or tunnel pass {site.public} on to {site.local}.")
    elif site.local.host in LOOPBACK:
        note("These work on this machine only. For other machines, see --public-url.")
    note("Ctrl+C stops the server.")
