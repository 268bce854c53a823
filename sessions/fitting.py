"""From a reservations export to a scenario, the grid that its prices imply, and a back-test."""

import dataclasses
from collections.abc import Callable, Iterable, Mapping
from datetime import date
from itertools import pairwise
from pathlib import Path
from typing import TypeAlias

import numpy as np
from msgspec.structs import replace

from ..engine import limits
from ..engine.errors import BadInput
from ..engine.files.reservations.reading import read_export
from ..engine.files.reservations.stays import Stays
from ..engine.files.saved_reservations import ReservationKeys, bookings_csv
from ..engine.files.scenarios import build_scenario
from ..engine.fit.account import (
    ONE_ROOM_TYPE,
    Fit,
    Trust,
    account_of,
    doubts_about_reservations,
    sensitivity_text,
)
from ..engine.fit.frame import FitOptions
from ..engine.fit.hotel import Fitted, fit_hotel
from ..engine.fit.scenario_text import scenario_text
from ..engine.model.season_dates import dates_in_label
from ..engine.questions import Flag, Unanswered
from ..engine.text import one_line, quoted, read_bytes
from ..engine.validation import argument, parse_toml, path_argument, unboxed
from .export.fit_page import fit_page
from .export.grid_sheets import grid_sheets
from .export.rate_grid import RateGrid
from .export.rows import csv_bytes
from .store.paths import check_replaceable, write_whole

Pairs: TypeAlias = Mapping[str, str] | Iterable[tuple[str, str]]

FILES = {
    "scenario": "hotel.toml",
    "history": "history.csv",
    "report": "fit.html",
    "reservations": "stays.csv",
}


def fit(
    export: str | Path,
    out: str | Path,
    *,
    rooms: int | None = None,
    days: int | None = None,
    prices: Iterable[float] | None = None,
    grid: str | Path | None = None,
    markets: int | None = None,
    seasons: Pairs = (),
    since: date | str | None = None,
    where: Pairs = (),
    columns: Pairs = (),
    statuses: Pairs = (),
    dates: str | None = None,
    elasticity: float | None = None,
    overwrite: bool = False,
    progress: Callable[[str, int, int | None], object] = lambda *_: None,
) -> Fit:
    """Write `FILES` in the folder `out`. A different file is replaced only with `overwrite`."""
    path, folder = path_argument("the export", export), path_argument("the folder", out)
    options = FitOptions(
        rooms=_count("--rooms", rooms, 1, limits.ROOMS),
        days=_count("--days", days, 2, limits.DAYS),
        prices=None if prices is None else tuple(sorted({_number("--prices", p) for p in prices})),
        grid=None if grid is None else path_argument("the grid", grid),
        markets=_count("--markets", markets, 1, limits.MARKETS),
        since=_date(since),
        seasons=_pairs(seasons),
        elasticity=None if elasticity is None else _number("--elasticity", elasticity),
    )
    if options.elasticity is not None and not 0.05 <= options.elasticity <= 20:
        raise BadInput(
            "--elasticity must be from 0.05 to 20: the per cent of bookings lost per 1%."
        )
    pairs = {"--column": columns, "--where": where, "--status": statuses}
    flags = [Flag(flag, "=".join(pair)) for flag in pairs for pair in _pairs(pairs[flag])]
    flags += [Flag("--dates", dates)] if dates else []
    stays, questions, headings, _ = read_export(
        path, flags, (), lambda n: progress("rows", n, None)
    )
    if questions or not stays:
        raise Unanswered(questions, subject=str(path), columns=headings)
    fitted = fit_hotel(stays, options, lambda done, count: progress("markets", done, count))
    name = stays.hotel or one_line(path.name.partition(".")[0], 60) or "hotel"
    found = account_of(name, fitted, stays, options.elasticity)
    doubt = [] if found.trust is Trust.GOOD else [found.verdict.partition(" On held")[0]]
    note = " ".join([*doubt, sensitivity_text(fitted, options.elasticity), ONE_ROOM_TYPE])
    files, grid_name = dict(FILES), FILES["history"]
    contents = {
        "history": _history_csv(fitted),
        "report": fit_page(found),
        "reservations": bookings_csv(fitted.bookings),
    }
    if options.grid:  # a copy, so that the grid that was in force stays as it was
        taken = options.grid.name.casefold() in FILES.values()
        files["grid"] = grid_name = one_line(f"{'own-' * taken}{options.grid.name}", 255)
        contents["grid"] = read_bytes(options.grid)
    saved = _reservation_keys(fitted, stays, options, grid_name)
    text = scenario_text(fitted, name, note, saved)
    build_scenario(parse_toml(text))  # nothing is written that would not open
    contents["scenario"] = text.encode()
    changed = [
        k for k, data in contents.items() if check_replaceable(folder / files[k], data, overwrite)
    ]
    for kind in changed:
        write_whole(folder / files[kind], contents[kind], overwrite=overwrite)
    return replace(found, files={kind: str(folder / name) for kind, name in files.items()})


def _history_csv(fitted: Fitted) -> bytes:
    """The grid that past prices imply, with each season's dates in its label."""
    labels = tuple(
        season.name if dates_in_label(season.name) else f"{season.name} ({season.dates})"
        for season in fitted.seasons
    )
    axes = dataclasses.replace(fitted.axes, markets=labels)
    history = RateGrid(axes, fitted.history, fitted.history, np.zeros(axes.shape, np.bool_))
    return csv_bytes(grid_sheets(history, None, for_csv=True).stacked())


def _reservation_keys(
    fitted: Fitted, stays: Stays, options: FitOptions, grid: str
) -> ReservationKeys:
    nights = fitted.nights.tolist()
    gaps = [(a + 1, b - 1) for a, b in pairwise(nights) if b > a + 1]
    return ReservationKeys(
        file=FILES["reservations"],
        grid=grid,
        own_grid=options.grid is not None,
        seasons_chosen=fitted.seasons_chosen,
        first_night=fitted.first_night,
        last_night=fitted.last_night,
        closed=tuple(f"{date.fromordinal(a)} to {date.fromordinal(b)}" for a, b in gaps),
        whole_year=fitted.whole_year,
        elasticity=options.elasticity,
        warnings=tuple(
            one_line(text, 1000) for _, text in doubts_about_reservations(fitted, stays)
        ),
        no_simulator=fitted.no_simulator,
    )


def _count(name: str, value: int | None, low: int, high: int) -> int | None:
    if value is not None:
        limits.check_range(name, value := argument(name, value, int), low, high)
    return value


def _number(name: str, value: float) -> float:
    given = unboxed(value)
    return argument(name, float(given) if type(given) is int else given, float)


def _date(given: date | str | None) -> date | None:
    if given is None or isinstance(given, date):
        return given
    try:
        return date.fromisoformat((f"{given}".strip() + "-01-01")[:10])
    except ValueError:
        raise BadInput(f"--since {quoted(given)} is not a date like 2026-01-31.") from None


def _pairs(given: Pairs) -> list[tuple[str, str]]:
    items = given.items() if isinstance(given, Mapping) else given
    try:
        return [(str(name), str(value)) for name, value in items]
    except (TypeError, ValueError):
        raise BadInput(f"{quoted(given)} must be a dict, or pairs of a name and a value.") from None
