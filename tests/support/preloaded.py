"""What the fork server in `forks.py` imports, so that its processes start with it all loaded."""

import gc
import os
import signal
import sys
from importlib import import_module

from repair_console.sessions.likeness.warm_up import warm_up
from repair_console.tui.cli.main import entry, tune_process

SLOW_TO_IMPORT = (
    "editors.llm.editor",
    "editors.surface.search",
    "sessions.likeness.simulation",
    "sessions.serve.agents",
    "sessions.serve.server",
    "tui.cli.audit",
    "tui.cli.console",
    "tui.cli.run",
    "tui.cli.serve",
    "tui.cli.study",
    "tui.console.opening",
    "tui.console.seat_app",
    "tui.console.workbench.workbench",
    "tui.web.links",
)

tune_process()
for module in SLOW_TO_IMPORT:
    import_module(f"repair_console.{module}")
warm_up()
gc.freeze()


def become_program(command, streams, environment):
    """Take on the streams and the environment that a fresh process would have, and run."""
    os.setsid()
    signal.signal(signal.SIGINT, signal.default_int_handler)  # A shell's `&` would turn it off.
    os.environ.clear()
    os.environ.update(environment)
    for number, (name, end) in enumerate(zip(("stdin", "stdout", "stderr"), streams, strict=True)):
        os.dup2(end.fileno(), number)
        end.close()
        stream = os.fdopen(number, "w" if number else "r", buffering=1, closefd=False)
        vars(sys).update({name: stream, f"__{name}__": stream})
    sys.argv = command
    if command[1:2] != ["-c"]:
        sys.exit(entry())
    sys.path.insert(0, "")
    exec(command[2], {"__name__": "__main__"})
