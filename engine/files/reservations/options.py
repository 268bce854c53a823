"""What the user has said about how to read an export."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum

from ...questions import Flag
from ...validation import choice
from .values import DateOrder
from .vendors import Role, Status, key

PRICE_ROLES = (Role.RATE, Role.TOTAL, Role.ROOM_TOTAL, Role.NIGHT_TOTAL)
_ALTERNATIVES = (
    {Role.BOOKED, Role.LEAD},
    {Role.DEPARTURE, Role.LAST_NIGHT},
    set(PRICE_ROLES),
)
"""Within each of these sets, the roles give the same fact, so a reading uses one at most."""


class Repeats(StrEnum):
    """What it means when several rows have the same id, first night and room."""

    ONCE = "once"
    """They are one reservation, printed several times."""
    ROOMS = "rooms"
    """Each is a room of its own, as in a group."""


class Fact(StrEnum):
    """Something unusual that the user can confirm, so that it is no longer doubted."""

    DAY_USE = "day-use"
    """Many guests really leave on the day that they arrive."""
    PRICE = "price"
    """The price column means what its role says, however it varies with the length of stay."""
    WHOLE_HOTEL = "whole-hotel"
    """The export has every reservation, although it looks like one sales channel's."""
    OPEN = "open"
    """The hotel was open through its long runs of empty nights."""


@dataclass(frozen=True)
class ReservationOptions:
    """Each field holds the values of one flag of `fit`."""

    columns: Mapping[Role, str] = field(default_factory=dict)
    where: Sequence[tuple[str, str]] = ()
    statuses: Mapping[str, Status] = field(default_factory=dict)
    dates: DateOrder | None = None
    ignore: Sequence[str] = ()
    repeats: Repeats | None = None
    confirmed: frozenset[Fact] = frozenset()

    def answered(self, flags: Iterable[Flag]) -> ReservationOptions:
        """Add `flags` in order. A later flag replaces any earlier one that it contradicts."""
        options = self
        for flag in flags:
            options = options._with(flag)
        return options

    def _with(self, flag: Flag) -> ReservationOptions:
        name, _, value = flag.value.partition("=")
        match flag.name:
            case "--column":
                role = choice("the role", name.strip().lower().replace("-", "_"), list(Role))
                return self._with_column(Role(role), value)
            case "--ignore":
                free = self._without(flag.value)
                return replace(free, ignore=(*free.ignore, flag.value))
            case "--where":
                return replace(self, where=tuple(dict.fromkeys((*self.where, (name, value)))))
            case "--status":
                name, _, value = flag.value.rpartition("=")
                status = Status(choice("the status", value.lower(), list(Status)))
                return replace(self, statuses={**self.statuses, name: status})
            case "--dates":
                return replace(self, dates=DateOrder(choice(*flag, list(DateOrder))))
            case "--repeats":
                return replace(self, repeats=Repeats(choice(*flag, list(Repeats))))
            case "--confirm":
                return replace(self, confirmed=self.confirmed | {Fact(choice(*flag, list(Fact)))})
        return self

    def _without(self, heading: str) -> ReservationOptions:
        """Forget what was said about a column's meaning."""
        return replace(
            self,
            columns={role: name for role, name in self.columns.items() if not _same(name, heading)},
            ignore=tuple(name for name in self.ignore if not _same(name, heading)),
        )

    def _with_column(self, role: Role, heading: str) -> ReservationOptions:
        free = self._without(heading)
        others = next((roles for roles in _ALTERNATIVES if role in roles), set())
        columns = {other: name for other, name in free.columns.items() if other not in others}
        return replace(free, columns=columns | {role: heading})

    def flags(self) -> list[Flag]:
        """List the flags that give these options."""
        return [
            *(column_flag(role, name) for role, name in self.columns.items()),
            *(Flag("--ignore", name) for name in self.ignore),
            *(Flag("--where", f"{name}={value}") for name, value in self.where),
            *(Flag("--status", f"{name}={kind}") for name, kind in self.statuses.items()),
            *([Flag("--dates", self.dates.value)] if self.dates else []),
            *([Flag("--repeats", self.repeats.value)] if self.repeats else []),
            *(Flag("--confirm", fact.value) for fact in sorted(self.confirmed)),
        ]


def _same(heading: str, other: str) -> bool:
    return heading == other or key(heading) == key(other) != ""


def column_flag(role: Role, heading: str) -> Flag:
    return Flag("--column", f"{role}={heading}")
