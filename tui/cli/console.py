"""The `open` command, and the console with no command."""

import os
import shlex
import sys
from argparse import Namespace

import msgspec

from ...engine.errors import BadInput, RepairError
from ...engine.text import plain
from ..settings import load_settings
from .arguments import has_setup
from .errors import complain


def open_command(args: Namespace) -> int:
    settings = load_settings(vars(args))
    if args.name:
        settings = msgspec.structs.replace(settings, name=args.name)
    if args.file and (args.seat or args.file.is_dir()):
        args.seat = args.seat or args.name
        if not args.file.is_dir() or not args.seat or args.editor:
            raise BadInput(
                "a seat is taken with a study's folder and --seat NAME, and no --editor."
            )
    elif args.file and not args.file.is_file():
        raise BadInput(f"there is no session at {args.file}. Start one with: repair-console new")
    if not (sys.stdin and sys.stdin.isatty() and sys.stdout.isatty()):
        raise RepairError("the console needs a terminal. Without one, use run, show and apply.")

    if has_setup(args):
        from .files import start_session

        with start_session(args, None) as session:
            args.file = session.path

    os.environ.setdefault("TEXTUAL_FPS", "120")  # a key waits less behind another repaint

    from ..console.app import RepairConsole
    from ..console.terminal import guard_terminal

    app = RepairConsole(settings, args.file, args.editor, args.seat)
    guard_terminal(app)
    try:
        app.run()
    finally:
        idle = app.wind_down()
    status = app.return_code or 0
    for what in app.worker.unsaved:
        status = complain(RepairError(f"{what} could not be saved."))
    if app.failure:
        complain(app.failure)
    elif app.farewell:
        print(app.farewell)
    elif app.controller:
        saved = "The rest is saved" if app.worker.unsaved else "Saved"
        words = [args.file, "--seat", args.seat] if args.seat else [app.controller.path]
        reopen = f"repair-console open {shlex.join(map(str, words))}"
        print(plain(f"{saved}. Reopen it: {reopen}"))
    if not idle:  # a compiler or an audit is still running, and a normal exit would wait for it
        sys.stdout.flush()
        os._exit(status)
    return status
