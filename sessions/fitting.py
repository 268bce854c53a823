"""From a reservations export to a scenario, the grid that its prices imply, and a back-test."""

from collections.abc import Callable, Iterable, Mapping
from datetime import date
from pathlib import Path
from typing import TypeAlias

from msgspec.structs import replace

from ..engine import limits
from ..engine.errors import BadInput
from ..engine.files.reservations.reading import read_export
from ..engine.files.scenarios import build_scenario
from ..engine.fit.account import ONE_ROOM_TYPE, Fit, Trust, account_of, sensitivity_text
from ..engine.fit.frame import FitOptions
from ..engine.fit.hotel import fit_hotel
from ..engine.fit.scenario_text import scenario_text
from ..engine.questions import Flag, Unanswered
from ..engine.text import one_line, quoted
from ..engine.validation import argument, parse_toml, path_argument, unboxed
from .export.fit_page import fit_page
from .export.grid_sheets import grid_sheets
from .export.rate_grid import RateGrid
from .export.rows import csv_bytes
from .store.paths import check_replaceable, write_whole

Pairs: TypeAlias = Mapping[str, str] | Iterable[tuple[str, str]]

FILES = {"scenario": "hotel.toml", "history": "history.csv", "report": "fit.html"}


def fit(
    export: str | Path,
    out: str | Path,
    *,
    rooms: int | None = None,
    days: int | None = None,
    prices: Iterable[float] | None = None,
    grid: str | Path | None = None,
    markets: int | None = None,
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
    text = scenario_text(fitted, name, note, own_bands=options.grid is not None)
    build_scenario(parse_toml(text))  # nothing is written that would not open
    history = RateGrid.marked(fitted.axes, fitted.history, fitted.history, ())
    contents = {
        "scenario": text.encode(),
        "history": csv_bytes(grid_sheets(history, None, for_csv=True).stacked()),
        "report": fit_page(found),
    }
    changed = [
        k for k, data in contents.items() if check_replaceable(folder / FILES[k], data, overwrite)
    ]
    for kind in changed:
        write_whole(folder / FILES[kind], contents[kind], overwrite=overwrite)
    return replace(found, files={kind: str(folder / name) for kind, name in FILES.items()})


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
