"""From a reservations export to a hotel that can be repaired, or to the questions in the way."""

import dataclasses
from collections.abc import Callable, Iterable, Mapping
from datetime import date
from pathlib import Path

from msgspec.structs import replace

from ..engine import limits
from ..engine.errors import BadInput
from ..engine.files.reservations.options import Fact, ReservationOptions
from ..engine.files.reservations.reading import Reading, Remembered, read_export
from ..engine.fit.account import Fit, account_of
from ..engine.fit.frame import FitOptions
from ..engine.fit.hotel import Calendar, fit_hotel, lay_out_calendar
from ..engine.model.season_names import seasons_starting
from ..engine.questions import Flag, Question, Unanswered
from ..engine.shell import shell_words
from ..engine.text import listed, one_line, quoted
from ..engine.validation import argument, path_argument, unboxed
from .fit_folder import (
    Answers,
    digest_of,
    file_names,
    fit_files,
    remembered_answers,
    write_folder,
)

type Pairs = Mapping[str, str] | Iterable[tuple[str, str]]
type Names = str | Iterable[str]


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
    ignore: Names = (),
    dates: str | None = None,
    repeats: str | None = None,
    confirm: Names = (),
    elasticity: float | None = None,
    forget: bool = False,
    overwrite: bool = False,
    progress: Callable[[str, int, int | None], object] = lambda *_: None,
) -> Fit:
    """Read a reservations export, and write the hotel that it describes into the folder `out`.

    Each keyword is a flag of the `fit` command, and `overwrite` is `--force`. The answers of the
    last fit into the same folder still hold, unless they are given anew or `forget` is set.

    Raises:
        Unanswered: Something is missing or in doubt. Its `questions` say what.
        BadInput: A file or an option is wrong. Nothing is written in either case.
    """
    path, folder = path_argument("the export", export), path_argument("the folder", out)
    given = FitOptions(
        rooms=_count("--rooms", rooms, 1, limits.ROOMS),
        days=_count("--days", days, 2, limits.DAYS),
        prices=None if prices is None else tuple(sorted({_number("--prices", p) for p in prices})),
        grid=None if grid is None else path_argument("the grid", grid),
        markets=_count("--markets", markets, 1, limits.MARKETS),
        since=_date(since),
        seasons=_pairs(seasons),
        elasticity=_elasticity(elasticity),
    )
    pairs = {"--column": columns, "--where": where, "--status": statuses}
    names = {"--ignore": ignore, "--dates": dates, "--repeats": repeats, "--confirm": confirm}
    flags = [Flag(flag, "=".join(pair)) for flag in pairs for pair in _pairs(pairs[flag])]
    flags += [Flag(flag, name) for flag in names for name in _names(names[flag])]
    earlier = Answers() if forget else remembered_answers(folder)
    remembered = Remembered([Flag(*flag) for flag in earlier.flags], earlier.headings)
    reading = read_export(path, flags, remembered, lambda rows: progress("rows", rows, None))
    options = _with_remembered(given, earlier, folder, reading)
    calendar, questions = _calendar_or_questions(reading, options)
    if not (calendar and reading.stays) or questions:
        command = _command(path, folder, given, flags, questions)
        command += " --forget" * forget + " --force" * overwrite
        shown = reading.headings if reading.questions else ()
        raise Unanswered(questions, subject=str(path), columns=shown, command=command)
    stays = reading.stays
    fitted = fit_hotel(stays, calendar, options, lambda n, count: progress("seasons", n, count))
    name = stays.hotel or one_line(path.name.partition(".")[0], 60) or "hotel"
    found = account_of(name, fitted, stays, options.elasticity)
    answers = Answers(
        flags=list(reading.options.flags()),
        headings=reading.headings,
        seasons=calendar.frame.given_dates,
        rooms=options.rooms,
        grid=file_names(options.grid).get("grid"),
        prices=options.prices if options.grid else None,
        export=digest_of(path),
        last_night=found.last_night,
    )
    write_folder(folder, fit_files(found, fitted, options), answers, earlier, overwrite=overwrite)
    files = {kind: str(folder / name) for kind, name in file_names(options.grid).items()}
    notes = [*found.notes, *_remembered_note(answers, given, flags)]
    return replace(found, files=files, notes=notes)


def _with_remembered(
    given: FitOptions, earlier: Answers, folder: Path, reading: Reading
) -> FitOptions:
    """Fill in what the user said last time and has not said now. A new grid has its own ladder."""
    options = dataclasses.replace(
        given,
        rooms=given.rooms or _count("the remembered --rooms", earlier.rooms, 1, limits.ROOMS),
        earlier_seasons=earlier.seasons,
        never_closed=Fact.OPEN in reading.options.confirmed,
    )
    copy = folder / Path(earlier.grid).name if earlier.grid else None
    if given.grid or not copy or not copy.is_file():
        return options
    return dataclasses.replace(options, grid=copy, prices=given.prices or earlier.prices)


def _remembered_note(answers: Answers, given: FitOptions, flags: list[Flag]) -> list[str]:
    """Say which answers came from the last fit, since they do not show in the command."""
    now = ReservationOptions().answered(flags).flags()
    used = [str(Flag(*flag)) for flag in answers.flags if flag not in now]
    if answers.seasons and not given.seasons:
        used.insert(0, "the seasons' dates")
    if answers.grid and not given.grid:
        used.insert(0, f"the grid {answers.grid}")
    if answers.rooms and not given.rooms:
        used.insert(0, f"--rooms {answers.rooms}")
    return [f"Kept from the last fit, unless you pass --forget: {listed(used, 8)}."] if used else []


def _calendar_or_questions(
    reading: Reading, options: FitOptions
) -> tuple[Calendar | None, list[Question]]:
    """Lay out the seasons even if the reading is in doubt, so that all is asked at once."""
    if not reading.stays:
        return None, reading.questions
    try:
        return lay_out_calendar(reading.stays, options), reading.questions
    except Unanswered as doubt:
        return None, [*reading.questions, *doubt.questions]
    except BadInput:
        if not reading.questions:
            raise
        return None, reading.questions  # The fault may lie with a guessed answer.


def _command(
    path: Path, folder: Path, given: FitOptions, flags: list[Flag], questions: list[Question]
) -> str:
    """Write the user's command again, without the flags that the proposed answers replace."""
    answers = [flag for question in questions if (flag := question.guess or question.form)]
    asked = [flag.value.rpartition("=")[0] for flag in answers if flag.name == "--season"]
    standing = ReservationOptions().answered(flags)
    after = standing.answered(question.guess for question in questions if question.guess).flags()
    values = {
        "--grid": given.grid,
        "--rooms": given.rooms,
        "--days": given.days,
        "--prices": given.prices and ",".join(f"{price:.12g}" for price in given.prices),
        "--markets": given.markets,
        "--since": given.since,
        "--elasticity": given.elasticity,
    }
    kept = [
        *(Flag(name, str(value)) for name, value in values.items() if value),
        *(
            Flag("--season", f"{name}={dates}")
            for name, dates in given.seasons
            if not seasons_starting(name, asked)
        ),
        *(flag for flag in standing.flags() if flag in after),
    ]
    return " ".join([shell_words("repair-console", "fit", path, "--out", folder), *map(str, kept)])


def _elasticity(value: float | None) -> float | None:
    if value is not None and not 0.05 <= (value := _number("--elasticity", value)) <= 20:
        raise BadInput(
            "--elasticity must be from 0.05 to 20: the per cent of bookings lost per 1%."
        )
    return value


def _names(given: Names | None) -> list[str]:
    if isinstance(given, Iterable) and not isinstance(given, str):
        return list(map(str, given))
    return [] if given is None else [str(given)]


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
    except TypeError, ValueError:
        raise BadInput(f"{quoted(given)} must be a dict, or pairs of a name and a value.") from None
