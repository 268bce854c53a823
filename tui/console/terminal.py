"""What Textual leaves to the program: signals, a terminal that goes away, and its encoding."""

import codecs
import os
import select
import signal
import sys
import threading
from functools import partial
from typing import NoReturn

from .app import RepairConsole


def guard_terminal(app: RepairConsole) -> None:
    """Have the console save and end on a signal or a lost terminal.

    Call this on the main thread, before the console runs.
    """
    if sys.platform == "win32":
        return
    from textual.drivers import linux_driver

    # Its input thread would take every terminal for UTF-8, and crash on any other byte.
    decoder = partial(codecs.getincrementaldecoder(sys.stdin.encoding), "replace")
    vars(linux_driver)["getincrementaldecoder"] = lambda _: decoder

    def leave(*_: object) -> NoReturn:
        """Save and exit at once.

        With no terminal, Textual would spin on input and block on output.
        """
        app.wind_down()
        os._exit(128 + signal.SIGHUP)

    def watch(descriptor: int) -> None:
        poll = select.poll()
        poll.register(descriptor, select.POLLHUP)
        if any(flags & (select.POLLHUP | select.POLLERR) for _, flags in poll.poll()):
            leave()

    def stop(number: int, _: object) -> None:
        app.ask_to_quit(128 + number)

    signal.signal(signal.SIGHUP, leave)
    signal.signal(signal.SIGTERM, stop)
    signal.signal(signal.SIGINT, stop)
    threading.Thread(target=watch, args=(sys.stdin.fileno(),), daemon=True).start()
