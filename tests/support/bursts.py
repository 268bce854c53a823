"""Keys and clicks in bursts, as a stalled connection delivers them."""

import time
from random import Random
from subprocess import Popen

from repair_console.sessions.api import replay
from support.terminal import PROGRAM, Terminal

PAGE_DOWN = "\x1b[6~"
CLICK = "\x1b[<0;10;14M\x1b[<0;10;14m"
ESCAPE = "\x1b[27u"
_KEYS = [
    *"saxe fE:+-uUhirwbtvARXn?ocdkNT[]\t",
    *["\r", ESCAPE] * 5,
    *["\x10", "R", "n", "?", PAGE_DOWN, "\x1b[B"] * 2,
    *("\x1b[A", "\x1b[C", "\x1b[D", "\x1b[Z", "\x1b[H", "\x1b[F", "\x1bOP"),
]


def random_bursts(seed):
    rng = Random(seed)

    def key():
        place = f"\x1b[<0;{rng.randint(1, 80)};{rng.randint(1, 23)}"
        return f"{place}M{place}m" if rng.random() < 0.1 else rng.choice(_KEYS)

    return ["".join(key() for _ in range(rng.randint(2, 9))) for _ in range(8)]


def trouble_with(path, bursts, launch=Popen):
    """What went wrong, or nothing if the console took them all and left a sound session."""
    with Terminal(PROGRAM, "open", path, launch=launch) as terminal:
        terminal.expect("s Step")
        for burst in bursts:
            terminal.send(burst)
            until = time.monotonic() + 0.15
            while terminal.read(0.05) and time.monotonic() < until:
                pass
        terminal.send("\x03")
        status = terminal.wait()
    replay(path)
    last = terminal.raw.rpartition(b"\x1b[?1049l")[2].decode(errors="replace")
    return f"status {status}: {last}" if b"Traceback" in terminal.raw or status > 1 else ""
