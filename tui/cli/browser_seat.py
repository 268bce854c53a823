"""The program that `serve` starts for each browser seat. Its arguments are a folder and a seat.

Its last packet, `goodbye`, holds the words that the page shows once the console has closed.
"""

import os
import sys
from pathlib import Path

from ..console.seat_app import FILE_TROUBLE, SeatConsole
from ..settings import Settings
from ..web.driver import SeatDriver, send_packet
from .errors import complain
from .main import tune_process

LEFT = "You have left your seat. Everything that you evaluated is saved."


def _goodbye(app: SeatConsole) -> dict[str, object]:
    """Return what the page should say, and whether the seat has nothing left to play."""
    if app.failure:
        complain(app.last_error or app.failure)  # the server passes this on to its own terminal
        text = str(app.failure)
    elif app.return_code or app.worker.unsaved:
        text = FILE_TROUBLE
    else:
        text = app.farewell or LEFT
    return {"type": "goodbye", "text": text, "finished": bool(app.farewell)}


def main(folder: str, seat: str) -> None:
    tune_process()
    # Every participant gets the usual keys and theme, and nothing of the host's own settings.
    app = SeatConsole(Settings(), Path(folder), seat)
    app.driver_class = SeatDriver
    try:
        app.run()
    finally:
        app.wind_down()
    try:
        send_packet(_goodbye(app))
    finally:
        sys.stderr.flush()
        os._exit(0)  # a normal exit would wait for a compiler that is still running


if __name__ == "__main__":
    main(*sys.argv[1:])
