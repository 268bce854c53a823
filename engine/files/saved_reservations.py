"""The reservations that `fit` saves beside a hotel's file, and that file's section about them."""

import warnings
from collections.abc import Callable, Sequence
from datetime import date
from pathlib import Path
from typing import Annotated, Any

import numpy as np
from msgspec import Meta
from numpy.typing import NDArray

from .. import limits
from ..errors import BadInput
from ..model.reservations import CLOSED, MOST_NIGHTS, STAYED, Bookings, Reservations, pack_bookings
from ..model.scenario import Market, Section
from ..model.season_dates import read_dates, season_of_each
from ..text import fold, one_line, quoted

_EPOCH = date(1970, 1, 1).toordinal()
_COLUMNS = np.dtype(
    [
        ("booked", "datetime64[D]"),
        ("arrival", "datetime64[D]"),
        ("nights", np.int64),
        ("rooms", np.int64),
        ("cancelled", "datetime64[D]"),
        ("fixed", np.int8),
        ("rate", np.float64),
    ]
)


class ReservationKeys(Section, frozen=True, kw_only=True):
    """The `[reservations]` section. Its two files are named relative to the hotel's file."""

    file: str
    grid: str
    own_grid: bool = False
    """Whether the user brought that grid. Otherwise `fit` worked it out from the prices paid."""
    seasons_chosen: bool = False
    """Whether `fit` chose the seasons' dates, so that their names say nothing of the hotel's."""
    first_night: date
    last_night: date
    closed: tuple[str, ...] = ()
    """Dates between those two on which the hotel was closed."""
    whole_year: bool = False
    elasticity: Annotated[float, Meta(ge=0.05, le=20)] | None = None
    warnings: tuple[Annotated[str, Meta(max_length=1000)], ...] = ()
    no_simulator: Annotated[str, Meta(max_length=1000)] = ""
    """Why the simulator could not be fitted, if it could not."""


def bookings_csv(bookings: Bookings) -> bytes:
    """One row for each reservation. It holds numbers and dates, and no text of the export."""

    def spelled(column: NDArray[Any], spell: Callable[[Any], str]) -> list[str]:
        distinct, index = np.unique(column, return_inverse=True)
        return list(np.array([spell(value) for value in distinct.tolist()], object)[index])

    def day(ordinal: int) -> str:
        return "" if ordinal == STAYED else date.fromordinal(ordinal).isoformat()

    ways: tuple[Callable[[Any], str], ...] = (
        day,
        day,
        str,
        str,
        day,
        "{:d}".format,
        "{:.2f}".format,
    )
    rows = zip(*map(spelled, bookings, ways, strict=True), strict=True)
    return "\n".join([",".join(Bookings._fields), *map(",".join, rows), ""]).encode()


def read_bookings(path: Path) -> Bookings:
    try:
        if path.stat().st_size > 80 * limits.RESERVATIONS:
            raise ValueError("it is too large")
        with path.open(encoding="utf-8-sig") as file, warnings.catch_warnings(action="ignore"):
            if fold(file.readline()) != ",".join(Bookings._fields):
                raise ValueError("its first line is not the one that fit wrote")
            rows = np.loadtxt(file, _COLUMNS, delimiter=",", quotechar='"', ndmin=1)
        columns = {name: rows[name] for name in Bookings._fields}
        for name in ("booked", "arrival", "cancelled"):
            days = rows[name]
            columns[name] = np.where(np.isnat(days), STAYED, days.astype(np.int64) + _EPOCH)
        bookings = Bookings(**columns)._replace(fixed=rows["fixed"] > 0)
        bookings.check()
    except (OSError, ValueError, BadInput) as error:
        cause = error.strerror if isinstance(error, OSError) else one_line(str(error)).rstrip(".")
        raise BadInput(
            f"cannot read the saved reservations, {path}: {cause}. Run fit again to write them."
        ) from None
    return bookings


def load_reservations(
    keys: ReservationKeys, folder: Path, markets: Sequence[Market]
) -> Reservations:
    """Read the saved reservations, and give each night to its season by the markets' dates."""
    nights = np.arange(keys.first_night.toordinal(), keys.last_night.toordinal() + 1)
    if not 0 < nights.size <= MOST_NIGHTS:
        raise BadInput(
            f"reservations.last_night must be 1 to {MOST_NIGHTS:,} nights from the first."
        )
    if undated := [market.name for market in markets if not market.dates]:
        raise BadInput(f'the market {quoted(undated[0])} needs dates, such as "Nov-Feb".')
    season, tied = season_of_each(nights, [read_dates(market.dates) for market in markets])
    closed = np.zeros(nights.size, np.bool_)
    for dates in keys.closed:
        closed |= read_dates(dates).holds(nights)
    if closed[0]:
        raise BadInput("reservations.first_night must be a night on which the hotel was open.")
    for wrong, fault in ((season < 0, "no market"), (tied >= 0, "two markets of equal length")):
        if (wrong & ~closed).any():
            night = date.fromordinal(int(nights[wrong & ~closed][0]))
            raise BadInput(f"the night of {night} is in {fault}. Correct the markets' dates.")
    return Reservations(
        first_night=keys.first_night,
        seasons=np.where(closed, CLOSED, season).astype(np.uint8).tobytes(),
        whole_year=keys.whole_year,
        packed=pack_bookings(read_bookings(folder / one_line(keys.file, 4096))),
        elasticity=keys.elasticity,
        warnings=keys.warnings,
    )
