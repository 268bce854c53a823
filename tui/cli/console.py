"""The `open` command, and the console with no command."""

import os
import sys
from argparse import Namespace

import msgspec

from ...engine.errors import BadInput, RepairError
from ...engine.shell import shell_words
from ...engine.text import is_missing, plain
from ..settings import Settings, load_settings
from .arguments import has_setup
from .errors import complain
lazy from ..console.app import RepairConsole
lazy from ..console.seat_app import SeatConsole
lazy from ..console.terminal import guard_terminal
lazy from .files import start_session


def open_command(args: Namespace) -> int:
    settings = load_settings(vars(args))
    if args.name:
        settings = msgspec.structs.replace(settings, name=args.name)
    _check_arguments(args)
    if has_setup(args):
        with start_session(args, None) as session:
            args.file = session.path

    # A key then waits less behind another repaint. Textual reads this as it is imported, below.
    os.environ.setdefault("TEXTUAL_FPS", "120")
    app = _console_for(args, settings)
    guard_terminal(app)
    try:
        app.run()
    finally:
        idle = app.wind_down()
    status = _say_goodbye(app, args)
    if not idle:  # a compiler or an audit is still running, and a normal exit would wait for it
        sys.stdout.flush()
        os._exit(status)
    return status


def _check_arguments(args: Namespace) -> None:
    if args.file and (args.seat or args.file.is_dir()):
        args.seat = args.seat or args.name
        if not args.file.is_dir() or not args.seat or args.editor:
            raise BadInput(
                "a seat is taken with a trial's folder and --seat NAME, and no --editor."
            )
    elif args.file and is_missing(args.file):
        raise BadInput(f"there is no session at {args.file}. Start one with: repair-console new")
    if not (sys.stdin and sys.stdin.isatty() and sys.stdout.isatty()):
        raise RepairError("the console needs a terminal. Without one, use run, show and apply.")


def _console_for(args: Namespace, settings: Settings) -> RepairConsole:
    if args.seat:
        return SeatConsole(settings, args.file, args.seat)
    return RepairConsole(settings, args.file, args.editor)


def _say_goodbye(app: RepairConsole, args: Namespace) -> int:
    """Print why the console has closed, or how to reopen it, and return the exit status."""
    status = app.return_code or 0
    for what in app.worker.unsaved:
        status = complain(RepairError(f"{what} could not be saved."))
    seat = app if isinstance(app, SeatConsole) else None
    if app.failure:  # whoever typed the command knows its path, and may be told the whole cause
        status = complain((seat and seat.last_error) or app.failure)
    elif seat and seat.farewell:
        print(plain(seat.farewell))
    elif app.controller:
        saved = "The rest is saved" if app.worker.unsaved else "Saved"
        words = [args.file, "--seat", args.seat] if seat else [app.controller.path]
        print(plain(f"{saved}. Reopen it: repair-console open {shell_words(*words)}"))
    return status
