"""Give each role its column, by the user's word or by a known heading, and ask for the rest."""

from collections.abc import Iterable
from typing import NamedTuple

from ...questions import Choice, Flag, Question, Unanswered
from ...text import quoted
from .columns import Column
from .guesses import Roles, guess_dates, guess_price
from .options import PRICE_ROLES, ReservationOptions, column_flag
from .table import Table
from .vendors import HEADINGS, Role, key

DATE_ROLES = (
    *(Role.BOOKED, Role.ARRIVAL, Role.NIGHT, Role.DEPARTURE, Role.LAST_NIGHT),
    *(Role.CANCELLED, Role.STATUS_DATE),
)
_COUNT_ROLES = (
    *(Role.LEAD, Role.YEAR, Role.DAY, Role.ROOMS),
    *(Role.NIGHTS, Role.WEEK_NIGHTS, Role.WEEKEND_NIGHTS),
)
MEANINGS = {
    Role.BOOKED: "the date booked",
    Role.LEAD: "days booked ahead",
    Role.ARRIVAL: "the date of arrival",
    Role.NIGHT: "the night, with a row for each",
    Role.DEPARTURE: "the date of departure",
    Role.LAST_NIGHT: "the last night",
    Role.NIGHTS: "the number of nights",
    Role.TOTAL: "the price of the whole reservation",
    Role.RATE: "the price of one room for one night",
    Role.ROOM_TOTAL: "the price of one room for the whole stay",
    Role.NIGHT_TOTAL: "the price of all its rooms for one night",
}


class Need(NamedTuple):
    """A fact that every reservation must have."""

    what: str
    roles: tuple[Role, ...]
    """Any one of these gives the fact."""
    parts: tuple[Role, ...] = ()
    """All of these together give it too."""

    def is_met(self, roles: Roles) -> bool:
        whole = bool(self.parts) and all(part in roles for part in self.parts)
        return whole or any(role in roles for role in self.roles)


BOOKING = Need("the date booked", (Role.BOOKED, Role.LEAD))
ARRIVAL = Need("the date of arrival", (Role.ARRIVAL, Role.NIGHT), (Role.YEAR, Role.MONTH, Role.DAY))
LENGTH = Need(
    "the date of departure or the number of nights",
    (Role.DEPARTURE, Role.LAST_NIGHT, Role.NIGHTS, Role.NIGHT),
    (Role.WEEK_NIGHTS,),
)
PRICE = Need("the price", (Role.TOTAL, Role.RATE, Role.ROOM_TOTAL, Role.NIGHT_TOTAL))
NEEDS = (BOOKING, ARRIVAL, LENGTH, PRICE)


def can_hold(column: Column, role: Role) -> bool:
    """Tell whether a column's values are of the kind that the role needs."""
    if not column.sample:
        return role is Role.CANCELLED
    if role in DATE_ROLES:
        return column.holds_dates
    if role in _COUNT_ROLES:
        return column.holds_counts
    if role in PRICE_ROLES:
        return column.holds_money
    return role is not Role.STATUS or not column.holds_dates


def assign_roles(table: Table, options: ReservationOptions) -> Roles:
    """Return the column of each role that the export has.

    Raises:
        Unanswered: A needed fact has no column, or a named column cannot hold its role.
    """
    named = {role: table.find(name) for role, name in options.columns.items()}
    roles = {role: column for role, column in named.items() if column and can_hold(column, role)}
    free = free_columns(table, roles, options)
    roles |= _by_heading(free, skipped=_overruled(options.columns))
    if Role.NIGHT not in named and not _has_a_row_per_night(roles):
        del roles[Role.NIGHT]
    faults = {role: _fault(role, options.columns[role], table) for role in named.keys() - roles}
    questions = _ask_for_needs(free_columns(table, roles, options), roles, faults)
    for role in filter(faults.__contains__, Role):  # The needs have taken their own faults.
        questions.append(_ask_for_extra(role, faults[role], named[role], free))
    if questions:
        raise Unanswered(questions)
    return roles


def free_columns(table: Table, roles: Roles, options: ReservationOptions) -> list[Column]:
    """List the columns that have no role, and that the user has not said to ignore."""
    taken = {*roles.values(), *(table.require(name, "--ignore") for name in options.ignore)}
    return [column for column in table.columns if column not in taken]


def _overruled(named: Iterable[Role]) -> set[Role]:
    """What the user names wins over any other way to the same fact, whatever its heading."""
    skipped = set(named)
    for need in NEEDS:
        if not {*need.roles, *need.parts}.isdisjoint(set(named) - {Role.NIGHT}):
            skipped |= set(need.roles) - {Role.NIGHT}
    if not {Role.DEPARTURE, Role.LAST_NIGHT}.isdisjoint(named):
        skipped -= {Role.NIGHTS} - set(named)  # The dates win anyway, and it can check them.
    return skipped


def _by_heading(columns: list[Column], skipped: set[Role]) -> Roles:
    whole = {key(column.heading): column for column in reversed(columns)}
    bare = {key(column.heading.partition("(")[0]): column for column in reversed(columns)}
    roles: Roles = {}
    for role, names in HEADINGS.items():
        known = (each[name] for each in (whole, bare) for name in names if name in each)
        fitting = (c for c in known if c not in roles.values() and can_hold(c, role))
        if role not in skipped and (column := next(fitting, None)):
            roles[role] = column
    return roles


def _has_a_row_per_night(roles: Roles) -> bool:
    """Say whether the column that was taken for the date of each night stayed really holds that.

    A heading such as "Date" may just as well give the day on which the report was printed. Real
    nights mostly fall within a month after the arrival. With nothing to check, the answer is yes.
    """
    if Role.NIGHT not in roles or Role.ARRIVAL not in roles:
        return True
    since_arrival = roles[Role.NIGHT].days - roles[Role.ARRIVAL].days
    return bool(((since_arrival >= 0) & (since_arrival <= 31)).mean() > 0.5)


def _fault(role: Role, name: str, table: Table) -> str:
    if not table.find(name):
        return f"There is no column {quoted(name)}."
    kind = "dates" if role in DATE_ROLES else "statuses" if role is Role.STATUS else "numbers"
    return f"The column {quoted(name)} does not hold {kind}."


def _ask_for_needs(free: list[Column], roles: Roles, faults: dict[Role, str]) -> list[Question]:
    """Ask for each fact that is missing, and take the faults that concern it out of `faults`."""
    missing = [need for need in NEEDS if not need.is_met(roles)]
    if not missing:
        return []
    guessed = guess_dates(free, roles)
    if PRICE in missing:
        guessed |= guess_price([c for c in free if c not in guessed.values()], roles | guessed)
    questions = []
    for need in missing:
        why = " ".join(faults.pop(role) for role in need.roles if role in faults)
        questions.append(ask_for(need, why, free, guessed))
    return questions


def ask_for(need: Need, why: str, columns: list[Column], guessed: Roles) -> Question:
    """Ask which of `columns` gives a fact. `why` says what is wrong with the present reading."""
    choices = tuple(
        Choice(f"{column.heading}, as {MEANINGS[role]}", column_flag(role, column.heading))
        for role in need.roles
        for column in columns
        if can_hold(column, role) and (role not in need.roles[2:] or need is LENGTH)
        if role is not Role.NIGHT or need is ARRIVAL
    )
    guess = next((column_flag(r, guessed[r].heading) for r in need.roles if r in guessed), None)
    text = f"{why} Which column has {need.what}?".strip()
    if not guess:
        text += " None seems to, so you may have to export the reservations again with it."
    return Question(text, choices, guess, column_flag(need.roles[0], "NAME"))


def _ask_for_extra(role: Role, fault: str, named: Column | None, free: list[Column]) -> Question:
    """Ask again about a role that the user named wrongly, and that a reading can do without."""
    fitting = [column for column in free if can_hold(column, role)]
    choices = [Choice(column.heading, column_flag(role, column.heading)) for column in fitting]
    guess = Flag("--ignore", named.heading) if named else None
    if guess:
        choices.append(Choice("None of them", guess))
    text = f"{fault} Which column did you mean by {role}?"
    return Question(text, tuple(choices), guess, column_flag(role, "NAME"))
