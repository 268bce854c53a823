"""A program in a real pseudo-terminal, with its screen emulated."""

import fcntl
import os
import pty
import select
import struct
import subprocess
import sys
import termios
import time
from pathlib import Path

from .emulator import Emulator
from .forks import Forked

PROGRAM = str(Path(sys.executable).with_name("repair-console"))


class Terminal(Emulator):
    def __init__(self, *command, size=(80, 24), env=None, launch=subprocess.Popen):
        self._master, self._slave = pty.openpty()
        fcntl.ioctl(self._slave, termios.TIOCSWINSZ, struct.pack("HHHH", size[1], size[0], 0, 0))
        self.modes_before = self.modes()
        super().__init__(*size)
        environment = {k: v for k, v in os.environ.items() if k not in ("COLUMNS", "LINES")}
        self.started = time.perf_counter()
        self.process = launch(
            command,
            stdin=self._slave,
            stdout=self._slave,
            stderr=self._slave,
            start_new_session=True,
            env=environment | {"TERM": "xterm-256color", "COLORTERM": "truecolor"} | (env or {}),
        )

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait()
        os.close(self._master)
        os.close(self._slave)

    def hang_up(self):
        """As when its window is closed. No signal is sent, as none reaches a child of make."""
        null = os.open(os.devnull, os.O_RDONLY)
        os.dup2(null, self._master)
        os.close(null)

    def modes(self):
        return termios.tcgetattr(self._slave)

    def read(self, seconds):
        if not select.select([self._master], [], [], seconds)[0]:
            return b""
        data = os.read(self._master, 1 << 16)
        self.raw += data
        return data

    def send(self, keys):
        os.write(self._master, keys if isinstance(keys, bytes) else keys.encode())

    def expect(self, words, seconds=60):
        deadline = time.monotonic() + seconds
        while words not in self.text():
            assert time.monotonic() < deadline, f"no {words!r} in:\n{self.text()}"
            self.read(0.05)

    def expect_bytes(self, marker, since=0, seconds=60):
        """The moment when `marker` arrives. It emulates nothing, so it can be used for timing."""
        deadline = time.monotonic() + seconds
        while self.raw.find(marker, since) < 0:
            assert time.monotonic() < deadline, f"no {marker!r} in:\n{self.text()}"
            self.read(0.05)
        return time.perf_counter()

    def wait(self, seconds=60):
        deadline = time.monotonic() + seconds
        while self.read(0.005) or self.process.poll() is None:
            assert time.monotonic() < deadline, f"still running:\n{self.text()}"
        return self.process.returncode


def loaded_program(*words, **options):
    """The program in a terminal, with its imports already done. `forks.py` says when that suits."""
    return Terminal(PROGRAM, *words, launch=Forked, **options)
