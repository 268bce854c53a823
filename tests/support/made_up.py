"""Made-up hotels with a known truth, written out and fitted as a user would."""

import csv
import io
import shutil
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

from repair_console.engine.made_up.files import grid_csv, reservations_csv
from repair_console.engine.made_up.hotel import MadeUpHotel
from repair_console.sessions.api import fit

FIVE_SEASONS, THREE_SEASONS, WEEKENDS = 3, 0, 2
"""Seeds of hotels with these calendars."""
_KEPT = TemporaryDirectory()


def fit_made_up(hotel, folder, *, price_factor=1, change=None, **options):
    """Give the path of `hotel.toml`. `change` may alter each row of the export, as a dict."""
    folder = Path(folder)
    folder.mkdir(parents=True, exist_ok=True)
    export, grid = folder / "export.csv", folder / "own-rates.csv"
    export.write_bytes(reservations_csv(hotel, price_factor))
    if change:
        rows = list(csv.DictReader(io.StringIO(export.read_text("utf-8"))))
        with export.open("w", newline="", encoding="utf-8") as file:
            writer = csv.DictWriter(file, rows[0])
            writer.writeheader()
            writer.writerows(filter(None, map(change, rows)))
    grid.write_bytes(grid_csv(hotel))
    options = {"grid": grid, "rooms": hotel.rooms} | options
    return fit(export, folder / "hotel", **options).files["scenario"]


@cache
def small_hotel(seed=FIVE_SEASONS):
    return MadeUpHotel(seed, rooms=40)


@cache
def _fitted_once(seed):
    return Path(fit_made_up(small_hotel(seed), Path(_KEPT.name, str(seed)))).parent


def fitted_hotel(seed=FIVE_SEASONS):
    """Copy a small fitted hotel into the folder `hotel` here, and give its scenario's path."""
    return shutil.copytree(_fitted_once(seed), Path("hotel")) / "hotel.toml"
