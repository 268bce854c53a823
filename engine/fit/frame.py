"""Choose the hotel's rooms, days, ladder, bands and seasons, where the user has not."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date
from pathlib import Path

import numpy as np
from msgspec.structs import replace

from .. import limits
from ..arrays import Floats, Ints
from ..errors import BadInput
from ..files.grids.reader import read_grid
from ..files.grids.survey import survey_grid
from ..files.reservations.stays import Stays
from ..files.reservations.values import NO_DATE
from ..model.axes import Axes, Table
from ..model.bands import Bands, rooms_at
from ..model.scenario import Hotel, check_hotel
from ..model.season_dates import SeasonDates, dates_in_label, read_dates
from ..model.season_names import without_brackets
from ..text import fold, one_line, plural
from ..validation import convert
from .choose_seasons import season_names
from .nights import books_of, span_words
from .seasons import given_dates

DAYS = 90
SEASONS = 3
NIGHTS_PER_SEASON = 60
ROOM_NIGHTS_PER_SEASON = 250
"""A hotel with no seasons of its own gets `SEASONS`, or fewer if each would have too few."""
_DAY_BANDS = (0, 4, 8, 15, 31, 61, 121)
_OCCUPANCY_BANDS = (0, 41, 61, 76, 86, 96)


@dataclass(frozen=True, kw_only=True)
class FitOptions:
    """What the user has said about the hotel. None leaves the choice to the fit."""

    rooms: int | None = None
    days: int | None = None
    prices: tuple[float, ...] | None = None
    grid: Path | None = None
    markets: int | None = None
    since: date | None = None
    elasticity: float | None = None
    seasons: Sequence[tuple[str, str]] = ()
    """Pairs of a season's name and its dates."""
    earlier_seasons: Mapping[str, str] = field(default_factory=dict)
    """The dates that were given in the last fit, by the season's whole label."""
    never_closed: bool = False


@dataclass(frozen=True)
class Frame:
    """The shape of the hotel and of its table, which is settled before anything is fitted."""

    axes: Axes
    """The ladder in these axes is only a stand-in, unless `has_ladder`."""
    has_ladder: bool
    by_strength: tuple[int, ...]
    """The numbers of the seasons, from the cheapest in the grid to the dearest."""
    dates: list[SeasonDates | None] | None
    """Each season's dates, where the user gave them. It is None if `fit` is to choose them all."""
    given_dates: dict[str, str]
    """The dates that came from `--season` and not from a label, by the season's label."""
    table: Table | None
    """The user's grid."""
    choices: list[str]
    """What was chosen, and why."""
    notes: list[str]
    """The choices that a manager needs to know of, to compare the figures with their own."""


def choose_frame(stays: Stays, nights: Ints, options: FitOptions) -> Frame:
    choices: list[str] = []
    sold = books_of(stays, nights, days=1, last_day=0).held[:, -1]
    rooms, notes = _rooms(sold, nights, options.rooms)
    usual = float(np.median(stays.rate[(stays.cancelled == NO_DATE) & (stays.rate > 0)]))
    furthest = int(np.quantile(stays.arrival + stays.nights - 1 - stays.booked, 0.995))
    days = options.days or max(min(DAYS, furthest + 1), 7)
    keys = {"rooms": rooms, "days": days, "prices": options.prices or (usual, 2 * usual)}
    hotel = convert(keys | {"currency": stays.currency, "last_day": 0}, Hotel, "hotel")
    check_hotel(hotel, [])
    labels: tuple[str, ...] = ()
    if options.grid:
        hotel, labels = _surveyed(options.grid, hotel, options)
    labels = _season_labels(labels, options)
    names = _season_names(labels, sold, options)
    given = _given_dates(labels, names, options)
    dates = [given.get(label) or dates_in_label(label) for label in labels] or None
    order, grid = tuple(range(len(names))), None
    if options.grid:
        grid = read_grid(options.grid, hotel, names, may_add_day_0=False)
        hotel, time, occupancy = grid.hotel, grid.time, grid.occupancy
        means = np.array(hotel.prices)[np.array(grid.grid.levels)].mean(axis=(0, 1))
        order = tuple(means.argsort(kind="stable").tolist())
        choices += grid.layout.notes
    else:
        time, occupancy = _usual_bands(days, rooms)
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
    return Frame(
        axes=axes,
        has_ladder=bool(options.prices or options.grid),
        by_strength=order,
        dates=dates,
        given_dates={label: found.words for label, found in given.items()},
        table=table,
        choices=[*notes, *choices],
        notes=notes,
    )


def _usual_bands(days: int, rooms: int) -> tuple[Bands, Bands]:
    """Choose bands of days and of occupancy for a hotel that brought no grid."""
    time = Bands("days", tuple(day for day in _DAY_BANDS if day + 2 < days or not day), None)
    starts = {rooms_at(start, "%", rooms): start for start in reversed(_OCCUPANCY_BANDS)}
    return time, Bands("%", tuple(sorted(s for sold, s in starts.items() if sold < rooms)), 100)


def _season_labels(in_grid: tuple[str, ...], options: FitOptions) -> tuple[str, ...]:
    """List the seasons that the user has: in the grid, under `--season`, or from the last fit."""
    named = tuple({fold(name): one_line(name, 60) for name, _ in options.seasons}.values())
    labels = in_grid or named
    if not labels and not options.markets:
        labels = tuple(options.earlier_seasons) or (("all year",) if options.grid else ())
    if labels and options.markets not in (None, len(labels)):
        raise BadInput(f"you have named {plural(len(labels), 'season')}. Drop --markets.")
    limits.check_range("the number of seasons", len(labels), 0, limits.MARKETS)
    if not all(labels):
        raise BadInput('--season needs a name before its dates, as in "low=Nov-Feb".')
    return labels


def _season_names(labels: tuple[str, ...], sold: Floats, options: FitOptions) -> tuple[str, ...]:
    """Name the user's seasons, or else as many seasons as the history has enough stays for."""
    if labels:
        return tuple(
            label if len(label) <= 60 else one_line(without_brackets(label), 60) for label in labels
        )
    supported = min(sold.size // NIGHTS_PER_SEASON, int(sold.sum()) // ROOM_NIGHTS_PER_SEASON)
    return season_names(options.markets or max(min(SEASONS, supported), 1))


def _given_dates(
    labels: tuple[str, ...], names: tuple[str, ...], options: FitOptions
) -> dict[str, SeasonDates]:
    """Collect the dates from `--season`, which win over those of the last fit."""
    earlier = {
        label: read_dates(text)
        for label, text in options.earlier_seasons.items()
        if label in labels
    }
    return earlier | {labels[n]: found for n, found in given_dates(names, options.seasons).items()}


def _rooms(sold: Floats, nights: Ints, given: int | None) -> tuple[int, list[str]]:
    """Return the hotel's rooms, and notes on how they were counted. `sold` is for each night."""
    if given:
        if (sold > given * 1.05).mean() > 0.05:
            raise BadInput(
                f"--rooms is {given}, but {int((sold > given).sum())} nights had more rooms "
                f"occupied, up to {int(sold.max())}. Raise it, or choose part of the hotel with "
                "--where."
            )
        return given, []
    freak = sold > 1.1 * np.quantile(sold, 0.99) + 1
    most = int(sold[~freak].max())
    limits.check_range("the hotel's rooms", most, 1, limits.ROOMS)
    note = f"The {plural(most, 'room')} are the most that it filled on a night"
    if freak.any():
        fullest = f"{int(sold.max())} on {span_words(nights[[sold.argmax()]])}"
        count = int(freak.sum())
        aside = "one night that was" if count == 1 else f"{count} nights that were"
        note += f", but for {aside} set aside ({'' if count == 1 else 'up to '}{fullest})"
    return most, [f"{note}. If it has more, pass --rooms."]


def _surveyed(path: Path, hotel: Hotel, options: FitOptions) -> tuple[Hotel, tuple[str, ...]]:
    """Take the ladder, the selling days and the seasons' labels from the user's grid."""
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
    hotel = replace(hotel, prices=prices, days=days, last_day=last_day)
    return replace(hotel, currency=hotel.currency or survey.currency), survey.markets
