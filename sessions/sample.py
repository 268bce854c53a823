"""A made-up hotel for a newcomer who has no files of their own."""

from pathlib import Path
from typing import NamedTuple

from ..engine.errors import BadInput
from ..engine.validation import path_argument
from .store.paths import data_folder, write_whole
lazy from ..engine.made_up.files import grid_csv, reservations_csv
lazy from ..engine.made_up.hotel import MadeUpHotel
lazy from .fit_folder import FILES
lazy from .fitting import fit

SEED, ROOMS = 3, 90
"""This hotel has five seasons, with Christmas inside its winter."""


class SampleFiles(NamedTuple):
    reservations: Path
    grid: Path


def write_sample(folder: str | Path) -> SampleFiles:
    """Write the sample hotel's reservations export and rate grid. No other file is replaced."""
    return _write(path_argument("the folder", folder), overwrite=False)


def _write(folder: Path, *, overwrite: bool) -> SampleFiles:
    hotel = MadeUpHotel(SEED, rooms=ROOMS)
    files = SampleFiles(folder / "reservations.csv", folder / "rates.csv")
    contents = dict(zip(files, (reservations_csv(hotel), grid_csv(hotel)), strict=True))
    for path, data in contents.items():
        if not overwrite and path.exists() and not (path.is_file() and path.read_bytes() == data):
            raise BadInput(f"{path} already exists. Choose another folder for the sample.")
    for path, data in contents.items():
        write_whole(path, data, overwrite=True)
    return files


def fitted_sample() -> Path:
    """The sample hotel's `hotel.toml`. It is fitted once, into the user's data folder."""
    folder = data_folder().parent / "sample-hotel"
    if not (folder / FILES["scenario"]).is_file():
        files = _write(folder, overwrite=True)
        fit(files.reservations, folder, grid=files.grid, rooms=ROOMS, overwrite=True)
    return folder / FILES["scenario"]
