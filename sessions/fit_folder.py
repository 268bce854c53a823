"""The folder that `fit` writes, and what it remembers there for the next export."""

import dataclasses
import hashlib
from datetime import date
from pathlib import Path

import msgspec
import numpy as np

from ..engine.errors import BadInput
from ..engine.files.saved_reservations import ReservationKeys, bookings_csv
from ..engine.files.scenarios import build_scenario
from ..engine.fit.account import ONE_ROOM_TYPE, Fit, Trust, sensitivity_text
from ..engine.fit.closures import runs_of
from ..engine.fit.frame import FitOptions
from ..engine.fit.hotel import Fitted
from ..engine.fit.scenario_text import scenario_text
from ..engine.model.season_dates import dates_in_label
from ..engine.text import one_line, read_bytes
from ..engine.validation import parse_toml
from .export.csv_file import csv_bytes
from .export.fit_report import fit_report
from .export.grid_sheets import grid_sheets
from .export.rate_grid import RateGrid
from .report.html import html_page
from .store.paths import check_replaceable, clear_drafts, write_whole

FILES = {
    "scenario": "hotel.toml",
    "history": "history.csv",
    "report": "fit.html",
    "reservations": "stays.csv",
    "answers": "fit-answers.json",
}


class Answers(msgspec.Struct, frozen=True, kw_only=True):
    """What the user said about their hotel and its export, as `fit-answers.json` holds it."""

    flags: list[tuple[str, str]] = []
    """The flags that say how to read an export with these `headings`."""
    headings: list[str] = []
    seasons: dict[str, str] = {}
    """The dates that `--season` gave, by the season's whole label."""
    rooms: int | None = None
    grid: str | None = None
    """The name of the copy of the user's grid, in the same folder."""
    prices: tuple[float, ...] | None = None
    export: str = ""
    """A digest of the export that was fitted."""
    last_night: str = ""
    written: dict[str, str] = {}
    """A digest of each file as `fit` wrote it, which shows whether someone has edited it since."""

    def are_followed_by(self, later: Answers) -> bool:
        """Tell whether `later` is about another export of the same form, that reaches as far."""
        newer = later.export != self.export and later.last_night >= self.last_night
        return newer and later.headings == self.headings


def remembered_answers(folder: Path) -> Answers:
    path = folder / FILES["answers"]
    if not path.is_file():
        return Answers()
    try:
        return msgspec.json.decode(read_bytes(path).removeprefix(b"\xef\xbb\xbf"), type=Answers)
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        raise BadInput(
            f"{path} cannot be read: {one_line(str(error))}. Delete it, or pass --forget."
        ) from None


def digest_of(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def file_names(grid: Path | None) -> dict[str, str]:
    """Name the files to write. The grid is copied, so that the one in force stays as it was."""
    if not grid:
        return dict(FILES)
    taken = grid.name.casefold() in FILES.values()
    return FILES | {"grid": one_line(f"{'own-' * taken}{grid.name}", 255)}


def fit_files(found: Fit, fitted: Fitted, options: FitOptions) -> dict[str, bytes]:
    """Return the contents of each file but the answers, by its name."""
    names = file_names(options.grid)
    doubt = [] if found.trust is Trust.GOOD else [found.verdict.partition(" On held")[0]]
    note = " ".join([*doubt, sensitivity_text(fitted, options.elasticity), ONE_ROOM_TYPE])
    text = scenario_text(fitted, found.name, note, _reservation_keys(found, fitted, options))
    build_scenario(parse_toml(text))  # Nothing is written that would not open.
    contents = {
        "scenario": text.encode(),
        "history": _history_csv(fitted),
        "report": html_page(fit_report(found)),
        "reservations": bookings_csv(fitted.bookings),
    }
    if options.grid:
        contents["grid"] = read_bytes(options.grid)
    return {names[kind]: data for kind, data in contents.items()}


def write_folder(
    folder: Path, files: dict[str, bytes], answers: Answers, earlier: Answers, *, overwrite: bool
) -> None:
    """Write a fit's files and its answers, or nothing if one of them may not be replaced.

    Without `overwrite`, a file is replaced only by the fit of a later export, and only if it is
    still just as the earlier fit wrote it.
    """

    def may_replace(name: str) -> bool:
        path = folder / name
        follows = earlier.are_followed_by(answers) and path.is_file()
        return overwrite or (follows and digest_of(path) == earlier.written.get(name))

    clear_drafts(folder)
    allowed = {name: may_replace(name) for name in files}
    changed = [n for n, data in files.items() if check_replaceable(folder / n, data, allowed[n])]
    written = {name: hashlib.sha256(data).hexdigest() for name, data in files.items()}
    saved = msgspec.json.encode(msgspec.structs.replace(answers, written=written))
    for name in changed:
        write_whole(folder / name, files[name], overwrite=allowed[name])
    write_whole(folder / FILES["answers"], msgspec.json.format(saved) + b"\n", overwrite=True)


def _history_csv(fitted: Fitted) -> bytes:
    """Write the grid that past prices imply, with each season's dates in its label."""
    labels = tuple(
        season.name if dates_in_label(season.name) else f"{season.name} ({season.dates})"
        for season in fitted.seasons
    )
    axes = dataclasses.replace(fitted.axes, markets=labels)
    history = RateGrid(axes, fitted.history, fitted.history, np.zeros(axes.shape, np.bool_))
    return csv_bytes(grid_sheets(history, None, for_csv=True).stacked())


def _reservation_keys(found: Fit, fitted: Fitted, options: FitOptions) -> ReservationKeys:
    first, last = fitted.nights[[0, -1]]
    closures = runs_of(fitted.closed[(fitted.closed > first) & (fitted.closed < last)])
    return ReservationKeys(
        file=FILES["reservations"],
        grid=file_names(options.grid).get("grid", FILES["history"]),
        own_grid=options.grid is not None,
        seasons_chosen=fitted.seasons_chosen,
        first_night=fitted.first_night,
        last_night=fitted.last_night,
        closed=tuple(
            f"{date.fromordinal(int(run[0]))} to {date.fromordinal(int(run[-1]))}"
            for run in closures
        ),
        whole_year=fitted.whole_year,
        elasticity=options.elasticity,
        warnings=tuple(one_line(text, 1000) for text in found.reading_warnings),
        no_simulator=fitted.no_simulator,
    )
