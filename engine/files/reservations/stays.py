"""An export's reservations as arrays, with every row that is left out counted by its cause."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from ...arrays import Ints, Mask
from ...errors import BadInput
from ...text import listed, one_line, plural, quoted
from ..currencies import differ, named_in
from .columns import Column, read_columns
from .values import (
    NO_DATE,
    DateOrder,
    day_number,
    month_number,
    read_dates,
    read_money,
    read_numbers,
)
from .vendors import FIXED_SEGMENT, STATUSES, Role, Status, key

MOST_NIGHTS = 365
MOST_ROOMS = 5000
OUTLIER = 12
"""A nightly price this many times the median is taken for a slip."""


@dataclass(frozen=True)
class ReservationOptions:
    columns: Mapping[Role, str] = field(default_factory=dict)
    where: Sequence[tuple[str, str]] = ()
    statuses: Mapping[str, Status] = field(default_factory=dict)
    dates: DateOrder | None = None


@dataclass(frozen=True, kw_only=True)
class Stays:
    """An item per reservation. Dates are ordinals."""

    booked: Ints
    arrival: Ints
    nights: Ints
    rooms: Ints
    rate: NDArray[np.float64]
    """Per room and night."""
    cancelled: Ints
    """NO_DATE if it stayed. A no-show is cancelled on its day of arrival."""
    fixed: Mask
    """Groups, contracts and free rooms, which do not pay the posted price."""
    rows: int
    left_out: dict[str, int]
    columns: dict[str, str]
    """The heading that was read for each role."""
    hotel: str
    currency: str
    notes: list[str]


def read_stays(path: Path, options: ReservationOptions, progress: Callable[[int], object]) -> Stays:
    try:
        return _Reader(path, options, progress).stays()
    except BadInput as error:
        raise BadInput(f"{path}: {error}") from None


class _Reader:
    def __init__(
        self, path: Path, options: ReservationOptions, progress: Callable[[int], object]
    ) -> None:
        found = read_columns(path, options.columns, options.where, progress)
        self._options, self._rows, self._left_out = options, found.rows, found.left_out
        self._columns, self._used = found.by_role, dict[str, str]()
        self._keep = np.ones(len(next(iter(found.by_role.values())).codes), np.bool_)
        self._notes: list[str] = []
        if not self._keep.size:
            raise BadInput("it has no rows under its header that are not blank or left out.")
        roles = [
            Role.BOOKED,
            Role.ARRIVAL,
            Role.NIGHT,
            Role.DEPARTURE,
            Role.CANCELLED,
            Role.STATUS_DATE,
        ]
        roles = [role for role in roles if role in self._columns]
        days = read_dates([self._columns[role] for role in roles], options.dates)
        self._dates = dict(zip(roles, days, strict=True))

    def _column(self, role: Role) -> Column | None:
        if column := self._columns.get(role):
            self._used[role.value] = column.heading
        return column

    def _date(self, role: Role) -> Ints | None:
        return self._dates[role] if self._column(role) else None

    def _count(self, role: Role) -> NDArray[np.float64] | None:
        return read_numbers(column) if (column := self._column(role)) else None

    def _drop(self, cause: str, rows: Mask, fix: Role | None = None) -> None:
        """If most rows have the fault, the column is not what it was taken for."""
        count = int((self._keep & rows).sum())
        if fix and 2 * count > self._keep.sum():
            raise BadInput(f"most rows have {cause}. Name the right column: --column {fix}=NAME.")
        self._left_out[cause] += count
        self._keep &= ~rows

    def stays(self) -> Stays:
        arrival = self._arrival()
        self._drop("no readable date of arrival", arrival == NO_DATE, Role.ARRIVAL)
        hotel = self._only(Role.HOTEL, "hotels")
        booked = self._booked(arrival)
        self._drop("no readable date booked", booked == NO_DATE, Role.BOOKED)
        nights = self._nights(arrival)
        self._drop("no nights", ~(nights >= 1), Role.NIGHTS)
        self._drop(f"over {MOST_NIGHTS} nights", nights > MOST_NIGHTS)
        self._drop("a date booked after the stay", booked > arrival + nights, Role.BOOKED)
        rooms = self._rooms()
        self._drop("no rooms, or too many", ~((rooms >= 1) & (rooms <= MOST_ROOMS)), Role.ROOMS)
        cancelled = self._cancelled(arrival)
        rate, currency = self._rate(nights * rooms, cancelled == NO_DATE)
        keep = self._keep
        return Stays(
            booked=booked[keep],
            arrival=arrival[keep],
            nights=nights[keep].astype(np.int64),
            rooms=rooms[keep].astype(np.int64),
            rate=rate[keep],
            cancelled=cancelled[keep],
            fixed=(self._fixed() | ((rate == 0) & (cancelled == NO_DATE)))[keep],
            rows=self._rows,
            left_out={cause: count for cause, count in self._left_out.items() if count},
            columns=self._used,
            hotel=hotel,
            currency=currency,
            notes=self._notes,
        )

    @property
    def _by_night(self) -> bool:
        return Role.NIGHT in self._columns

    def _arrival(self) -> Ints:
        if (days := self._date(Role.NIGHT if self._by_night else Role.ARRIVAL)) is not None:
            return days
        year, day, months = self._count(Role.YEAR), self._count(Role.DAY), self._column(Role.MONTH)
        assert year is not None and day is not None and months
        month = months.spread([month_number(value) for value in months.values], np.int64)
        year, day = np.nan_to_num(year).clip(0, 9999), np.nan_to_num(day).clip(0, 99)
        packed = (year * 10_000 + month.clip(0, 99) * 100 + day).astype(np.int64)
        distinct, index = np.unique(packed, return_inverse=True)
        return np.array(
            [day_number(n // 10_000, n // 100 % 100, n % 100) for n in distinct.tolist()]
        )[index]

    def _booked(self, arrival: Ints) -> Ints:
        if (days := self._date(Role.BOOKED)) is not None:
            return days
        lead = self._count(Role.LEAD)
        assert lead is not None
        first = self._dates.get(Role.ARRIVAL, arrival)
        return np.where((lead >= 0) & (lead < 10_000), first - lead, NO_DATE).astype(np.int64)

    def _nights(self, arrival: Ints) -> NDArray[np.float64]:
        if self._by_night:
            return np.ones(arrival.size)
        if (departure := self._date(Role.DEPARTURE)) is not None:
            nights = np.where(departure == NO_DATE, np.nan, departure - arrival)
            stated = read_numbers(column) if (column := self._columns.get(Role.NIGHTS)) else nights
            return np.where(np.isnan(nights), stated, nights)
        parts = (
            (Role.NIGHTS,)
            if Role.NIGHTS in self._columns
            else (Role.WEEK_NIGHTS, Role.WEEKEND_NIGHTS)
        )
        return np.asarray(
            np.sum([n for role in parts if (n := self._count(role)) is not None], axis=0)
        )

    def _rooms(self) -> NDArray[np.float64]:
        if (rooms := self._count(Role.ROOMS)) is not None:
            return np.nan_to_num(rooms, nan=1)
        if numbers := self._column(Role.ROOM_LIST):
            return numbers.spread(
                [str(v).strip(", ").count(",") + 1 for v in numbers.values], np.float64
            )
        return np.ones(self._keep.size)

    def _only(self, role: Role, kind: str) -> str:
        """The one value that the rows have in such a column."""
        if not (whole := self._column(role)):
            return ""
        column = whole.where(self._keep)
        names = {key(value): one_line(str(value), 60) for value in column.values if key(value)}
        if len(names) > 1:
            shown = column.shown(list(names.values()))
            example = next(iter(names.values())) if shown else "VALUE"
            raise BadInput(
                f"it has {len(names)} {kind}{f': {shown}' if shown else ''}. "
                f'Choose one, as in --where "{column.heading}={example}".'
            )
        return next(iter(names.values()), "")

    def _statuses(self) -> NDArray[np.str_]:
        known = STATUSES | {key(name): status for name, status in self._options.statuses.items()}
        if whole := self._column(Role.STATUS):
            names = [key(str(value).removesuffix(".0")) for value in whole.values]
            found = whole.spread(
                [known.get(name, "" if name else "blank") for name in names], np.str_
            )
            self._drop("no status", found == "blank", Role.STATUS)
            if (unknown := self._keep & (found == "")).any():
                shown = whole.where(self._keep).shown(whole.where(unknown).values)
                raise BadInput(
                    f"{plural(int(unknown.sum()), 'row')} under {quoted(whole.heading)} "
                    f"{f'have an unknown status: {shown}' if shown else 'have unknown statuses'}. "
                    f"Pass --status VALUE={'|'.join(Status)} for each, or --column status=NAME."
                )
            return found
        if codes := self._column(Role.STATUS_CODE):  # most are kinds of guarantee
            return codes.spread([known.get(key(v), Status.STAYED) for v in codes.values], np.str_)
        dated = self._dates.get(Role.CANCELLED, np.full(self._keep.size, NO_DATE)) != NO_DATE
        if not dated.any():
            self._notes.append("No status was found, so every row counts as a stay.")
        return np.where(dated, Status.CANCELLED.value, Status.STAYED.value)

    def _cancelled(self, arrival: Ints) -> Ints:
        status = self._statuses()
        self._drop("never confirmed", status == Status.IGNORE)
        when = self._date(Role.CANCELLED if Role.CANCELLED in self._columns else Role.STATUS_DATE)
        when = np.full(arrival.size, NO_DATE) if when is None else when
        gone = status == Status.CANCELLED
        undated = self._keep & gone & (when == NO_DATE)
        if 2 * undated.sum() > (self._keep & gone).sum():
            self._notes.append(
                "Most cancellations have no date, so those bookings are left out as if never made. "
                "The real books ran higher than shown."
            )
        self._drop("cancelled, with no date", undated)
        return np.where(
            status == Status.NO_SHOW, arrival, np.where(gone, np.minimum(when, arrival), NO_DATE)
        )

    def _rate(
        self, room_nights: NDArray[np.float64], stayed: Mask
    ) -> tuple[NDArray[np.float64], str]:
        role = Role.RATE if Role.RATE in self._columns else Role.TOTAL
        column, stated = self._column(role), self._only(Role.CURRENCY, "currencies")
        assert column
        titled = [stated, *named_in(column.heading)]
        amounts, sign_of, signs = read_money(column, titled)
        used = [
            signs[number] for number in np.flatnonzero(np.bincount(sign_of[self._keep])).tolist()
        ]
        names = [sign for sign in dict.fromkeys((*titled, *used)) if sign]
        if wanted := [key(v) for name, v in self._options.where if key(name) == Role.CURRENCY]:
            chosen = [not differ(sign, wanted[0]) for sign in signs]
            self._drop("not chosen by --where", ~np.array(chosen)[sign_of])
            names = [sign for sign in names if not differ(sign, wanted[0])]
        if any(differ(one, other) for one in names for other in names):
            raise BadInput(
                f"it has several currencies: {listed(names)}. Nothing is converted. "
                f'Choose one, as in --where "currency={names[0]}".'
            )
        rate = (
            amounts / np.where(room_nights > 0, room_nights, 1) if role is Role.TOTAL else amounts
        )
        # A cancelled booking's price is often cleared, and it still held its room.
        self._drop("no readable price", stayed & np.isnan(rate), role)
        self._drop("a price below 0", stayed & (rate < 0), role)
        paying = rate[self._keep & stayed & (rate > 0)]
        if not paying.size:
            raise BadInput(
                f"no stay has a price above 0. Name the right column: --column {role}=NAME."
            )
        self._drop(
            f"a price over {OUTLIER} times the median",
            stayed & (rate > OUTLIER * np.median(paying)),
        )
        return np.nan_to_num(rate).round(2), next(iter(names), "")[:8]

    def _fixed(self) -> Mask:
        if not (column := self._column(Role.SEGMENT)):
            self._notes.append("No segments were found, so every guest heeds the posted price.")
            return np.zeros(self._keep.size, np.bool_)
        marks = [bool(FIXED_SEGMENT.search(key(value))) for value in column.values]
        if shown := column.shown(
            sorted(str(v).strip() for v, m in zip(column.values, marks, strict=True) if m)
        ):
            self._notes.append(f"These segments ignore the posted price: {shown}.")
        return column.spread(marks, np.bool_)
