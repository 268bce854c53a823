"""A reading in progress: every row of the export, with a mark on those that are still kept."""

from collections import Counter
from functools import cached_property

import numpy as np

from ...arrays import Floats, Ints, Mask
from ...errors import BadInput
from ...questions import Choice, Flag, Question, Unanswered
from ...text import listed, quoted
from .columns import Column
from .guesses import Roles
from .options import ReservationOptions
from .roles import DATE_ROLES, assign_roles, free_columns
from .stays import Doubt
from .table import Table
from .values import NO_DATE, DateOrder, day_number, month_number
from .vendors import Role, key

NOT_CHOSEN = "not chosen by --where"


class Draft:
    """Reads the facts of each row from the columns that have roles. Arrays cover every row."""

    def __init__(self, table: Table, options: ReservationOptions) -> None:
        self.table, self.options = table, options
        self.roles: Roles = assign_roles(table, options)
        self.keep: Mask = table.usable.copy()
        self.left_out = Counter(table.left_out)
        self.notes: list[str] = []
        self.doubts: list[Doubt] = []
        self.used: dict[str, str] = {}
        """The heading of each role that has been read so far."""
        self.filters = self._apply_where()
        """The columns by which the user chose rows."""
        self._check_date_order()

    def drop(self, cause: str, rows: Mask) -> None:
        """Leave `rows` out, and count those that were still kept under `cause`."""
        self.left_out[cause] += int((self.keep & rows).sum())
        self.keep &= ~rows

    def share(self, rows: Mask) -> float:
        """Return the share of the kept rows that `rows` marks."""
        return int(np.count_nonzero(self.keep & rows)) / (int(np.count_nonzero(self.keep)) or 1)

    def column(self, role: Role) -> Column | None:
        """Return a role's column, if it has one, and record that it was used."""
        if column := self.roles.get(role):
            self.used[role.value] = column.heading
        return column

    def unused_columns(self) -> list[Column]:
        """List the columns that have values, and about which the user has said nothing."""
        free = free_columns(self.table, self.roles, self.options)
        return [column for column in free if column.sample and column not in self.filters]

    def days(self, role: Role) -> Ints | None:
        return self.days_in(column) if (column := self.column(role)) else None

    def days_in(self, column: Column) -> Ints:
        """Read a column's dates. If they could be in either order, it follows the other columns."""
        votes = column.day_first_votes or self._day_first_votes
        month_first = (
            self.options.dates is DateOrder.MONTH_FIRST if self.options.dates else votes < 0
        )
        return column.days_both_ways[:, int(month_first)]

    def counts(self, role: Role) -> Floats | None:
        return column.counts if (column := self.column(role)) else None

    @cached_property
    def arrival(self) -> Ints:
        """The first night of each row."""
        for role in (Role.NIGHT, Role.ARRIVAL):
            if (days := self.days(role)) is not None:
                return days
        year, day, months = self.counts(Role.YEAR), self.counts(Role.DAY), self.column(Role.MONTH)
        assert year is not None and day is not None and months
        month = months.spread(list(map(month_number, months.texts)), np.int64)
        year, day = np.nan_to_num(year).clip(0, 9999), np.nan_to_num(day).clip(0, 99)
        packed = (year * 10_000 + month.clip(0, 99) * 100 + day).astype(np.int64)
        distinct, index = np.unique(packed, return_inverse=True)
        each = [day_number(n // 10_000, n // 100 % 100, n % 100) for n in distinct.tolist()]
        return np.array(each)[index]

    @cached_property
    def booked(self) -> Ints:
        if (days := self.days(Role.BOOKED)) is not None:
            return days
        lead = self.counts(Role.LEAD)
        assert lead is not None
        first = (
            self.days_in(self.roles[Role.ARRIVAL]) if Role.ARRIVAL in self.roles else self.arrival
        )
        return np.where((lead >= 0) & (lead < 10_000), first - lead, NO_DATE).astype(np.int64)

    @cached_property
    def nights(self) -> Floats:
        """The length of each stay, or NaN if it cannot be read."""
        if Role.NIGHT in self.roles:
            return np.ones(self.keep.size)
        for role, extra in ((Role.DEPARTURE, 0), (Role.LAST_NIGHT, 1)):
            if (end := self.days(role)) is not None:
                stated = self.roles[Role.NIGHTS].counts if Role.NIGHTS in self.roles else np.nan
                return np.where(end == NO_DATE, stated, end - self.arrival + extra)
        if (nights := self.counts(Role.NIGHTS)) is not None:
            return nights
        parts = (self.counts(role) for role in (Role.WEEK_NIGHTS, Role.WEEKEND_NIGHTS))
        return np.asarray(np.sum([part for part in parts if part is not None], axis=0))

    @cached_property
    def rooms(self) -> Floats:
        if (rooms := self.counts(Role.ROOMS)) is not None:
            return np.nan_to_num(rooms, nan=1)
        if numbers := self.column(Role.ROOM_LIST):
            return numbers.list_lengths
        return np.ones(self.keep.size)

    def sells_out(self, rows: Mask) -> bool:
        """Tell whether `rows` reach the same highest number of rooms on many nights."""
        if not rows.any():
            return False
        first = self.arrival[rows] - self.arrival[rows].min()
        after = first + self.nights[rows].astype(np.int64)
        size, rooms = int(after.max()) + 1, self.rooms[rows]
        sold = np.cumsum(np.bincount(first, rooms, size) - np.bincount(after, rooms, size))
        return bool(sold.max() >= 8 and (sold == sold.max()).sum() >= 8)

    def _apply_where(self) -> set[Column]:
        """Keep the rows that have, in each column that `--where` names, one of its values."""
        wanted: dict[Column, set[str]] = {}
        for name, value in self.options.where:
            if key(name) == Role.CURRENCY and not self.table.find(name):
                continue  # The currency is written beside each price, and is chosen there.
            column = self.table.require(name, "--where")
            wanted.setdefault(column, set()).add(key(value.removesuffix(".0")))
        for column, values in wanted.items():
            chosen = column.spread([key(text) in values for text in column.texts], np.bool_)
            if not (chosen & self.keep).any():
                text = f"No row has the value that --where asks for under {quoted(column.heading)}."
                raise Unanswered([self.ask_to_choose(column, text)])
            self.drop(NOT_CHOSEN, ~chosen)
        return set(wanted)

    def ask_to_choose(self, column: Column, text: str, *others: Choice) -> Question:
        """Ask which value of `column` to keep. The commonest is proposed."""
        values = column.showable(self.keep)
        choices = [Choice(f"Only {v}", Flag("--where", f"{column.heading}={v}")) for v in values]
        if not values:
            form = Flag("--where", f"{column.heading}=VALUE")
            otherwise = "".join(f" {choice.label}: {choice.flag}." for choice in others)
            return Question(f"{text} Which rows should be used?{otherwise}", others, None, form)
        text = f"{text} It has {listed(list(map(quoted, values)))}. Which rows should be used?"
        return Question(text, (*choices, *others), choices[0].flag)

    @cached_property
    def _day_first_votes(self) -> int:
        return sum(self.roles[role].day_first_votes for role in DATE_ROLES if role in self.roles)

    def _check_date_order(self) -> None:
        if self.options.dates or self._day_first_votes:
            return
        for column in filter(None, map(self.roles.get, DATE_ROLES)):
            day_first, month_first = column.days_both_ways.T
            if not column.day_first_votes and (day_first != month_first).any():
                raise Unanswered([_ask_for_date_order(column)])

    def require_rows(self) -> None:
        if not self.keep.any():
            causes = "; ".join(f"{cause} ({n:,})" for cause, n in self.left_out.items() if n)
            raise BadInput(f"every row was left out: {causes}.")


def _ask_for_date_order(column: Column) -> Question:
    choices = (
        Choice("01/02 is 1 February", Flag("--dates", DateOrder.DAY_FIRST)),
        Choice("01/02 is 2 January", Flag("--dates", DateOrder.MONTH_FIRST)),
    )
    day_first, month_first = (np.ptp(days[days != NO_DATE]) for days in column.days_both_ways.T)
    text = f"The dates under {quoted(column.heading)} could be day first or month first. Which?"
    return Question(text, choices, choices[int(month_first < day_first)].flag)
