"""A command for the tests that kill it, which must know what it had reported as saved."""

import os
import sys

from repair_console.audit import intervals, reference
from repair_console.sessions.store.journal import Journal
from repair_console.tui.cli.main import main


def command(folder, words, acknowledge):
    """Run the command line, and note each event that it reports as saved."""
    append, notes = Journal.append, os.open(acknowledge, os.O_WRONLY | os.O_APPEND | os.O_CREAT)

    def noted(journal, event, *, sync):
        append(journal, event, sync=sync)
        os.write(notes, b".")

    Journal.append = noted
    reference.EPISODES, intervals.RESAMPLES = 400, 100  # as in `shortcuts.small_samples`
    os.chdir(folder)
    os.environ["TMPDIR"] = str(folder)
    sys.stdout = sys.stderr = open(os.devnull, "w")  # noqa: PTH123, SIM115
    sys.exit(main(words.split()))
