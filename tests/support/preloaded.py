"""Imported by a fork server, so that each process to be killed starts with its kernels loaded."""

import os
import sys

from repair_console.sessions.likeness.warm_up import warm_up
from repair_console.tui.cli import (
    run,  # noqa: F401
    study,  # noqa: F401
)
from repair_console.tui.cli.main import main

warm_up()


def command(folder, words, acknowledge):
    """Run the command line, and note each event that it reports as saved."""
    from repair_console.sessions.store.journal import Journal

    append, notes = Journal.append, os.open(acknowledge, os.O_WRONLY | os.O_APPEND | os.O_CREAT)

    def noted(journal, event, *, sync):
        append(journal, event, sync=sync)
        os.write(notes, b".")

    Journal.append = noted
    os.chdir(folder)
    os.environ["TMPDIR"] = str(folder)
    sys.stdout = sys.stderr = open(os.devnull, "w")  # noqa: PTH123, SIM115
    sys.exit(main(words.split()))
