"""The `repair-console` command."""

import gc
import io
import os
import sys
from collections.abc import Sequence
from importlib import import_module

from ...engine.errors import RepairError
from ...engine.text import plain
from .arguments import command_parser, console_parser

INTERRUPTED = 130
CLOSED_PIPE = 141

_MODULES = {"open": "console", "run": "run", "study": "study", "scenario": "scenario"}


def entry() -> int:
    """`main`, in a process of its own."""
    # The matrices here are tiny, and a pool of BLAS threads only slows the start and spins.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # A full garbage collection walks all of numba's objects. That would cost the console several
    # frames, and every command a tenth of a second on its way out.
    gc.set_threshold(100_000, 10, 10_000)
    status = main()
    if status == INTERRUPTED:  # a normal exit would wait for a study's runs to finish
        os._exit(status)
    gc.freeze()
    return status


def main(argv: Sequence[str] | None = None) -> int:
    words = list(sys.argv[1:] if argv is None else argv)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")
    try:
        bare = not words or (words[0][:2] == "--" and not {"--help", "--version"} & set(words))
        args = (console_parser() if bare else command_parser()).parse_args(words)
        # A command's module is imported only when it runs: `show` must not wait for numba.
        module = import_module(f".{_MODULES.get(args.command, 'files')}", __package__)
        status: int = getattr(module, f"{args.command}_command")(args) or 0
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


def complain(error: RepairError) -> int:
    print(f"error: {plain(str(error))}", file=sys.stderr)
    return error.status
