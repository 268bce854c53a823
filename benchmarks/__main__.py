"""Run `python -m benchmarks` with any of the `SECTIONS` below, or with none to run them all."""

import os
import platform
import sys
import tempfile
from contextlib import chdir
from importlib import import_module

from repair_console.sessions.likeness.warm_up import warm_up

from .harness import missed

SECTIONS = ("python", "commands", "fitting", "backtest", "console", "llm", "trials", "browsers")

print(f"Python {platform.python_version()}, {platform.machine()}, {os.process_cpu_count()} cores")
warm_up()
for section in sys.argv[1:] or SECTIONS:
    module = import_module(f".{section}", __package__)
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        os.environ.update(XDG_DATA_HOME=folder, XDG_CONFIG_HOME=folder)
        module.main()
print("\nMissed: " + "; ".join(missed) if missed else "\nEvery target is met.")
sys.exit(bool(missed))
