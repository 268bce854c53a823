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
lazy from . import files
lazy from .audit import audit_command
lazy from .compare import compare_command
lazy from .console import open_command
lazy from .explain import check_command, explain_command
lazy from .fit import fit_command
lazy from .run import run_command
lazy from .sample import sample_command
lazy from .scenario import scenario_command
lazy from .serve import serve_command
lazy from .study import study_command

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
    """Return a command's function. Only its own module is imported, so `show` never loads numba."""
    match command:
        case Command.OPEN:
            return open_command
        case Command.RUN:
            return run_command
        case Command.NEW:
            return files.new_command
        case Command.SHOW:
            return files.show_command
        case Command.APPLY:
            return files.apply_command
        case Command.UNDO:
            return files.undo_command
        case Command.AUDIT:
            return audit_command
        case Command.EXPLAIN:
            return explain_command
        case Command.CHECK:
            return check_command
        case Command.REPLAY:
            return files.replay_command
        case Command.COMPARE:
            return compare_command
        case Command.STUDY:
            return study_command
        case Command.SERVE:
            return serve_command
        case Command.EXPORT:
            return files.export_command
        case Command.SCENARIO:
            return scenario_command
        case Command.FIT:
            return fit_command
        case Command.SAMPLE:
            return sample_command
