"""Find each role's column, and read only those. Every other column is dropped as it is read."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from operator import itemgetter
from pathlib import Path
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from ... import limits
from ...errors import BadInput, suggest
from ...text import listed, one_line, quoted
from .rows import Row, export_rows, too_many_rows
from .vendors import HEADINGS, MEANINGS, Role, key

Value = TypeVar("Value", bound=np.generic)

BATCH = 1000
"""Rows at a time: few enough to stay in the processor's cache."""
FEW = 12
"""A column with more different values may hold guests' data, so no message repeats one."""

_NEEDS = {
    Role.ARRIVAL: [{Role.ARRIVAL}, {Role.NIGHT}, {Role.YEAR, Role.MONTH, Role.DAY}],
    Role.BOOKED: [{Role.BOOKED}, {Role.LEAD}],
    Role.DEPARTURE: [{Role.DEPARTURE}, {Role.NIGHTS}, {Role.NIGHT}, {Role.WEEK_NIGHTS}],
    Role.TOTAL: [{Role.TOTAL}, {Role.RATE}],
}
_RIVALS = [{role for roles in ways for role in roles} - {Role.NIGHT} for ways in _NEEDS.values()]
_KNOWN = {name for names in HEADINGS.values() for name in names}


@dataclass(frozen=True)
class Column:
    """Its different values, and which of them each row has. Each is parsed only once."""

    heading: str
    values: list[object]
    codes: NDArray[np.int32]

    def spread(self, parsed: Sequence[object], kind: type[Value]) -> NDArray[Value]:
        """`parsed` has an item for each value, and the result one for each row."""
        return np.array(parsed, kind)[self.codes]

    def counts(self) -> NDArray[np.int64]:
        return np.bincount(self.codes, minlength=len(self.values))

    def where(self, rows: NDArray[np.bool_]) -> "Column":
        codes = self.codes[rows]
        present = np.bincount(codes, minlength=len(self.values)) > 0
        values = [value for value, here in zip(self.values, present.tolist(), strict=True) if here]
        return Column(self.heading, values, (present.cumsum(dtype=np.int32) - 1)[codes])

    def shown(self, values: Sequence[object] | None = None) -> str:
        """Values for a message, or nothing if they might be guests'."""
        chosen = self.values if values is None else values
        return listed([quoted(value) for value in chosen]) if len(self.values) <= FEW else ""


@dataclass(frozen=True)
class Columns:
    by_role: dict[Role, Column]
    rows: int
    left_out: Counter[str]


class _Codes(dict[object, int]):
    def __missing__(self, value: object) -> int:
        self[value] = len(self)
        return len(self) - 1


def read_columns(
    path: Path,
    named: Mapping[Role, str],
    where: Sequence[tuple[str, str]],
    progress: Callable[[int], object],
) -> Columns:
    """`where` keeps the rows that have, in each column that it names, one of its values."""
    wanted = _KNOWN | set(map(key, named.values()))
    rows = export_rows(path, lambda row: len(wanted & set(map(key, row[:400]))))
    header = [one_line(str(cell).removeprefix("\ufeff"), 60) for cell in next(rows)]
    places = _places(header, named)
    filters: dict[int, set[str]] = {}
    for name, value in where:
        if key(name) == Role.CURRENCY and key(name) not in map(key, header):
            continue  # it is written with each price
        filters.setdefault(_find(header, name, "--where"), set()).add(key(value))
    numbers = sorted({*places.values(), *filters})
    codes = {number: _Codes() for number in numbers}
    parts: dict[int, list[NDArray[np.int32]]] = {number: [] for number in numbers}
    count, left_out, width = 0, Counter[str](), len(header)
    while batch := list(islice(rows, BATCH)):
        count += len(batch)
        if count > limits.RESERVATIONS:
            raise too_many_rows()
        whole = _whole_rows(batch, numbers[-1], width, left_out)
        for number in numbers:
            found = map(codes[number].__getitem__, map(itemgetter(number), whole))
            parts[number].append(np.fromiter(found, np.int32, len(whole)))
        if count % (20 * BATCH) == 0:
            progress(count)
    if count == left_out.total():
        raise BadInput("it has no rows under its header.")
    columns = {n: Column(header[n], list(codes[n]), np.concatenate(parts[n])) for n in numbers}
    keep = _keep(columns, filters, left_out)
    return Columns({role: columns[n].where(keep) for role, n in places.items()}, count, left_out)


def _whole_rows(rows: list[Row], last: int, width: int, left_out: Counter[str]) -> list[Row]:
    """A longer row has a separator inside a field, so its columns cannot be trusted."""
    if set(map(len, rows)) == {width}:
        return rows
    filled = [row for row in rows if any(row)]
    whole = [row for row in filled if len(row) > last and not any(row[width:])]
    left_out["blank"] += len(rows) - len(filled)
    left_out["more or fewer fields than the header"] += len(filled) - len(whole)
    return whole


def _keep(
    columns: Mapping[int, Column], filters: Mapping[int, set[str]], left_out: Counter[str]
) -> NDArray[np.bool_]:
    def marks(column: Column, test: Callable[[str], bool]) -> NDArray[np.bool_]:
        return column.spread([test(str(value)) for value in column.values], np.bool_)

    blank = np.all([marks(column, lambda text: not text.strip()) for column in columns.values()], 0)
    keep: NDArray[np.bool_] = ~blank
    left_out["blank"] += int(blank.sum())
    for number, values in filters.items():
        column = columns[number]
        chosen = marks(column, lambda text: key(text.removesuffix(".0")) in values)  # noqa: B023
        if not chosen.any():
            has = f" It has {shown}." if (shown := column.shown()) else ""
            raise BadInput(f"--where: no row has that value under {quoted(column.heading)}.{has}")
        left_out["not chosen by --where"] += int((keep & ~chosen).sum())
        keep &= chosen
    return keep


def _headings(header: list[str]) -> str:
    """A row that names too few known columns may be a guest's, and not a header."""
    if len(_KNOWN & set(map(key, header))) < 2:
        return ""
    return f" Its columns are: {listed(list(filter(None, header)), 40)}."


def _find(header: list[str], name: str, flag: str) -> int:
    keys = list(map(key, header))
    if key(name) in keys:
        return keys.index(key(name))
    hint = f" {suggest(name, filter(None, header))}" if _headings(header) else ""
    raise BadInput(f"{flag}: there is no column {quoted(name)}.{hint}")


def _places(header: list[str], named: Mapping[Role, str]) -> dict[Role, int]:
    places = {role: _find(header, name, "--column") for role, name in named.items()}
    # What the user names wins over any other way to the same fact.
    overruled = {role for rivals in _RIVALS if rivals & named.keys() for role in rivals}
    overruled -= {Role.YEAR, Role.MONTH, Role.DAY, Role.WEEKEND_NIGHTS, Role.WEEK_NIGHTS}
    keys = [key(heading) for heading in header]
    bare = [key(heading.partition("(")[0]) for heading in header]  # "Price (EUR)"
    for role, names in HEADINGS.items():
        found = (names_.index(name) for names_ in (keys, bare) for name in names if name in names_)
        free = [number for number in found if number not in places.values()]
        if free and role not in places and role not in overruled:
            places[role] = free[0]
    for role, ways in _NEEDS.items():
        if not any(way <= places.keys() for way in ways):
            nightly = ", or rate=NAME for a nightly one" if role is Role.TOTAL else ""
            raise BadInput(
                f"no column is known as {MEANINGS[role]}. "
                f"Pass --column {role}=NAME{nightly}.{_headings(header)}"
            )
    return places
