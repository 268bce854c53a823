"""The `serve` command."""

from argparse import Namespace
from urllib.parse import urlsplit

from ...engine.errors import BadInput
from ...sessions.export.documents import dumps
from ...sessions.session import Session
from ...sessions.study.seat import Seat
from .output import note


def serve_command(args: Namespace) -> None:
    try:
        from ...sessions.serve.listening import Addresses, serve_stdio, serve_study
    except ImportError:
        raise BadInput('serve needs the MCP SDK. Install the "agents" extra.') from None

    def ready(seats: Addresses) -> None:
        print(dumps({"seats": seats}), flush=True)
        url = urlsplit(next(iter(seats.values()))["url"])
        if url.hostname not in ("127.0.0.1", "localhost", "::1"):
            note("This is plain HTTP: tokens can be read on the way. Use a trusted network.")
        if not args.json:
            note("Give each agent its own URL, and its token as a bearer token. Ctrl+C stops.")

    if not args.stdio:
        if args.seat or args.file.is_file():
            raise BadInput("one session or seat is served with --stdio.")
        serve_study(args.file, args.host or "127.0.0.1", args.port, ready)
    elif args.host or args.port is not None:
        raise BadInput("--stdio listens nowhere, so it takes no --host or --port.")
    elif args.seat:
        seat = Seat(args.file, args.seat)
        serve_stdio(seat, seat.name)
    elif args.file.is_dir():
        raise BadInput("with --stdio, a study needs --seat NAME.")
    else:
        with Session(args.file) as session:
            serve_stdio(session, args.name)
