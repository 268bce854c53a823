"""Choose the hotel's rooms, days, ladder, bands and markets, where the user has not."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from pathlib import Path

import numpy as np
from msgspec.structs import replace

from .. import limits
from ..arrays import Ints
from ..errors import BadInput
from ..files.grids.reader import read_grid
from ..files.grids.survey import survey_grid
from ..files.reservations.stays import Stays
from ..files.reservations.values import NO_DATE
from ..model.axes import Axes, Table
from ..model.bands import Bands, rooms_at
from ..model.scenario import Hotel, check_hotel
from ..model.season_dates import SeasonDates, read_dates
from ..model.season_names import without_brackets
from ..text import fold, one_line, plural
from ..validation import convert
from .choose_seasons import season_names
from .nights import books_of
from .seasons import dates_of_seasons

DAYS = 90
MARKETS = 3
NIGHTS_PER_MARKET = 60
_DAY_BANDS = (0, 4, 8, 15, 31, 61, 121)
_OCCUPANCY_BANDS = (0, 41, 61, 76, 86, 96)


@dataclass(frozen=True, kw_only=True)
class FitOptions:
    """None leaves the choice to the fit."""

    rooms: int | None = None
    days: int | None = None
    prices: tuple[float, ...] | None = None
    grid: Path | None = None
    markets: int | None = None
    since: date | None = None
    elasticity: float | None = None
    seasons: Sequence[tuple[str, str]] = ()
    """Pairs of a season's name and its dates."""


@dataclass(frozen=True)
class Frame:
    axes: Axes
    """Its ladder is a stand-in unless `has_ladder`."""
    has_ladder: bool
    by_strength: tuple[int, ...]
    """The markets, weakest first."""
    dates: list[SeasonDates | None] | None
    """Each season's dates, where the user gave them. It is None if `fit` is to choose them all."""
    table: Table | None
    """The user's grid."""
    choices: list[str]
    """What was chosen, and why."""


def choose_frame(stays: Stays, nights: Ints, options: FitOptions) -> Frame:
    choices: list[str] = []
    rooms = _rooms(stays, nights, options.rooms, choices)
    usual = float(np.median(stays.rate[(stays.cancelled == NO_DATE) & (stays.rate > 0)]))
    furthest = int(np.quantile(stays.arrival + stays.nights - 1 - stays.booked, 0.995))
    days = options.days or max(min(DAYS, furthest + 1), 7)
    keys = {"rooms": rooms, "days": days, "prices": options.prices or (usual, 2 * usual)}
    hotel = convert(keys | {"currency": stays.currency, "last_day": 0}, Hotel, "hotel")
    check_hotel(hotel, [])
    labels: tuple[str, ...] = ()
    if options.grid:
        hotel, labels = _surveyed(options.grid, hotel, options)
    names, dates = _seasons(labels, nights, options)
    order, grid = tuple(range(len(names))), None
    if options.grid:
        grid = read_grid(options.grid, hotel, names, may_add_day_0=False)
        hotel, time, occupancy = grid.hotel, grid.time, grid.occupancy
        means = np.array(hotel.prices)[np.array(grid.grid.levels)].mean(axis=(0, 1))
        order = tuple(means.argsort(kind="stable").tolist())
        choices += grid.layout.notes
    else:
        time = Bands(
            "days", tuple(start for start in _DAY_BANDS if start + 2 < days or not start), None
        )
        starts = {rooms_at(start, "%", rooms): start for start in reversed(_OCCUPANCY_BANDS)}
        occupancy = Bands("%", tuple(sorted(s for sold, s in starts.items() if sold < rooms)), 100)
    if not options.days:
        choices.append(
            f"Sales open {hotel.days} days before the night; earlier bookings are already on the "
            "books. --days changes that."
        )
    axes = Axes(
        rooms=rooms,
        days=hotel.days,
        prices=hotel.prices,
        markets=names,
        time=time,
        occupancy=occupancy,
        region_shape=(1, 1, 1),
        currency=hotel.currency,
        last_day=hotel.last_day,
        rate_names=hotel.rate_names,
    )
    table = grid.grid.table(axes) if grid else None
    return Frame(axes, bool(options.prices or options.grid), order, dates, table, choices)


def _seasons(
    labels: tuple[str, ...], nights: Ints, options: FitOptions
) -> tuple[tuple[str, ...], list[SeasonDates | None] | None]:
    """The seasons' names and dates: from the grid's labels, or from `--season`, or left open."""
    if not labels:
        labels = tuple({fold(name): one_line(name, 60) for name, _ in options.seasons}.values())
    if not labels and options.grid and not options.markets:
        return ("all year",), [read_dates("all year")]
    if not labels:
        count = options.markets or max(min(MARKETS, nights.size // NIGHTS_PER_MARKET), 1)
        return season_names(count), None
    if options.markets not in (None, len(labels)):
        raise BadInput(f"you have named {plural(len(labels), 'season')}. Drop --markets.")
    limits.check_range("the number of seasons", len(labels), 1, limits.MARKETS)
    if not all(labels):
        raise BadInput('--season needs a name before its dates, as in "low=Nov-Feb".')
    names = tuple(
        label if len(label) <= 60 else one_line(without_brackets(label), 60) for label in labels
    )
    return names, dates_of_seasons(names, labels, options.seasons)


def _rooms(stays: Stays, nights: Ints, given: int | None, choices: list[str]) -> int:
    sold = books_of(stays, nights, days=1, last_day=0).held[:, -1]
    most = int(min(sold.max(), 1.1 * np.quantile(sold, 0.99) + 1))  # one freak night is no size
    if not given:
        choices.append(
            f"The hotel has {plural(most, 'room')}, the most that it filled on a night. "
            "If it has more, pass --rooms."
        )
        limits.check_range("the hotel's rooms", most, 1, limits.ROOMS)
    elif (sold > given * 1.05).mean() > 0.05:
        raise BadInput(
            f"--rooms is {given}, but {int((sold > given).sum())} nights had more rooms occupied, "
            f"up to {int(sold.max())}. Raise it, or choose part of the hotel with --where."
        )
    return given or most


def _surveyed(path: Path, hotel: Hotel, options: FitOptions) -> tuple[Hotel, tuple[str, ...]]:
    survey = survey_grid(path, hotel)
    prices, last_day = options.prices or survey.prices, min(survey.nearest, 1)
    if not 2 <= len(prices) <= limits.PRICES:
        raise BadInput(
            f"{path} has {plural(len(prices), 'different price')}, and a ladder has 2 to "
            f"{limits.PRICES}. Pass the ladder as --prices, or put a legend beside rate names."
        )
    reach = survey.furthest + 1 - last_day
    days = max(hotel.days, reach + reach // 3) if survey.open_ended else reach
    days = options.days or min(max(days, 2), limits.DAYS)
    return replace(hotel, prices=prices, days=days, last_day=last_day), survey.markets
