"""Start the program in a fraction of a second, by forking a process that has already loaded it.

A fresh process spends about two seconds on imports. A test that is about how the program starts, or
about what happens while it loads, should use `subprocess.Popen` instead.
"""

import multiprocessing
import os
import signal
import subprocess
from contextlib import suppress
from functools import cache
from multiprocessing import forkserver
from multiprocessing.connection import Connection
from pathlib import Path
from unittest.mock import patch

lazy from .preloaded import become_program


@cache
def fork_server():
    """A multiprocessing context whose processes begin with `support.preloaded` imported."""
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload(["support.preloaded", "support.killable", __name__])
    with patch.dict(os.environ, PYTHONPATH=str(Path(__file__).parents[1])):
        forkserver.ensure_running()
    return context


def _become_program(*arguments):
    become_program(*arguments)  # The name is used only here, so only the fork server imports it.


class Forked:
    """It stands in for `subprocess.Popen`, always in a new session and with pipes of text.

    The command is `[PROGRAM, ...]` or `[sys.executable, "-c", script]`.
    """

    def __init__(self, command, *, stdin=None, stdout=None, stderr=None, env=None, **_):
        self.stdout = self.stderr = None
        ends = []
        for name, stream in (("stdin", stdin), ("stdout", stdout), ("stderr", stderr)):
            if stream == subprocess.PIPE:
                ours, theirs = os.pipe()
                setattr(self, name, os.fdopen(ours))
            else:
                theirs = os.open(os.devnull, os.O_RDWR) if stream is None else os.dup(stream)
            ends.append(Connection(theirs))  # multiprocessing can send a descriptor only as this
        arguments = (list(command), ends, dict(env or os.environ))
        self._process = fork_server().Process(target=_become_program, args=arguments)
        self._process.start()
        self.pid = self._process.pid
        for end in ends:
            end.close()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.wait()
        for pipe in filter(None, (self.stdout, self.stderr)):
            pipe.close()

    def poll(self):
        return self._process.exitcode

    returncode = property(poll)

    def wait(self, timeout=None):
        self._process.join(timeout)
        assert self.returncode is not None, f"still running after {timeout} seconds"
        return self.returncode

    def send_signal(self, number):
        if self.returncode is None:
            with suppress(ProcessLookupError):  # It has ended, and its status is on the way.
                os.kill(self.pid, number)

    def terminate(self):
        self.send_signal(signal.SIGTERM)

    def kill(self):
        self.send_signal(signal.SIGKILL)
