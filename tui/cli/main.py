"""The `repair-console` command."""

import gc
import os
import sys
import warnings
from argparse import Namespace
from collections.abc import Callable, Sequence

from ...engine.errors import RepairError
from ..encoding import spell_within_encoding
from .arguments import Command, command_parser, console_parser
from .errors import complain, show_warning

INTERRUPTED = 130
CLOSED_PIPE = 141


def tune_process() -> None:
    """Suit Python and NumPy to this program. Only a process of our own may be changed so."""
    # The matrices here are tiny, and a pool of BLAS threads only slows the start and spins.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # A full garbage collection walks all of numba's objects. That would cost the console several
    # frames, and every command a tenth of a second on its way out.
    gc.set_threshold(150_000, 10, 10_000)


def entry() -> int:
    """Run `main` as the `repair-console` program."""
    tune_process()
    status = main()
    if status == INTERRUPTED:  # a normal exit would wait for a trial's runs to finish
        os._exit(status)
    gc.freeze()
    return status


def main(argv: Sequence[str] | None = None) -> int:
    words = list(sys.argv[1:] if argv is None else argv)
    spell_within_encoding()
    try:
        bare = not words or (words[0][:2] == "--" and not {"--help", "--version"} & set(words))
        args = (console_parser() if bare else command_parser()).parse_args(words)
        with warnings.catch_warnings():
            warnings.showwarning = show_warning
            status = _handler(args.command)(args) or 0
        sys.stdout.flush()
    except RepairError as error:
        return complain(error)
    except KeyboardInterrupt:
        print("Stopped. What was done so far is saved.", file=sys.stderr)
        return INTERRUPTED
    except OSError as error:
        if isinstance(error, BrokenPipeError) or error.filename is None:
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # spare the last flush
        if isinstance(error, BrokenPipeError):
            return CLOSED_PIPE
        return complain(RepairError(f"{error.filename or 'cannot go on'}: {error.strerror}."))
    except MemoryError:
        return complain(RepairError("out of memory. Reduce the episodes, days or budget."))
    return status


def _handler(command: Command) -> Callable[[Namespace], int | None]:
    """Import a command's module only when it runs, so that `show` never waits for numba."""
    if command is Command.OPEN:
        from .console import open_command

        return open_command
    if command is Command.STUDY:
        from .study import study_command

        return study_command
    if command is Command.COMPARE:
        from .compare import compare_command

        return compare_command
    if command is Command.SERVE:
        from .serve import serve_command

        return serve_command
    if command is Command.AUDIT:
        from .audit import audit_command

        return audit_command
    if command is Command.SAMPLE:
        from .sample import sample_command

        return sample_command
    if command is Command.FIT:
        from .fit import fit_command

        return fit_command
    if command in (Command.EXPLAIN, Command.CHECK):
        from .explain import check_command, explain_command

        return check_command if command is Command.CHECK else explain_command
    if command is Command.RUN:
        from .run import run_command

        return run_command
    if command is Command.SCENARIO:
        from .scenario import scenario_command

        return scenario_command
    from . import files

    handlers: dict[Command, Callable[[Namespace], int | None]] = {
        Command.NEW: files.new_command,
        Command.SHOW: files.show_command,
        Command.APPLY: files.apply_command,
        Command.UNDO: files.undo_command,
        Command.REPLAY: files.replay_command,
        Command.EXPORT: files.export_command,
    }
    return handlers[command]
