"""Read a rate grid as spreadsheets save it. Any doubt is a message that names the cell."""

import re
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import numpy as np

from ...errors import BadInput, suggest
from ...model.axes import Axes, Span, Table, span_text
from ...model.grid import Grid
from ...text import one_line, quoted
from .labels import fold, read_days, read_level, read_occupancy
from .sheets import Rows, cell_name, readings

Value = TypeVar("Value")

_MARKET = ("market", "markets")
_OCCUPANCY = ("occupancy", "occ", "rooms sold")


class _Band(NamedTuple):
    span: Span
    cell: str
    line: int
    """Its row or column in the file."""


def read_grid(path: Path, axes: Axes) -> Grid:
    found = [
        (sheet, rows, header)
        for sheet, rows in readings(path)
        if (header := _find_header(rows, axes)) is not None
    ]
    if not found:
        raise BadInput(
            f'{path} has no header row. It should read "market,occupancy,{axes.time_labels[0]},…".'
        )
    sheet, rows, header = found[0]
    if sheet and len(found) > 1:
        names = " and ".join(quoted(name) for name, _, _ in found[:2])
        raise BadInput(f"{path} has a grid on both {names}. Keep one of those sheets.")
    try:
        return _Reader(rows, header, axes).grid()
    except BadInput as error:
        raise BadInput(f"{path}: {error}") from None


def read_table(path: Path, axes: Axes) -> Table:
    """A rate grid on the table's own bands."""
    grid = read_grid(path, axes)
    try:
        return grid.table(axes)
    except BadInput as error:
        raise BadInput(f"{path}: {error}") from None


def _column(row: list[Any], names: tuple[str, ...]) -> int | None:
    for column, cell in enumerate(row):
        heading = fold(cell).partition("(")[0].rstrip(" %")
        if heading in names:
            return column
    return None


def _find_header(rows: Rows, axes: Axes) -> int | None:
    for number, row in enumerate(rows):
        if (
            len(row) > 1
            and _column(row, _OCCUPANCY) is not None
            and (len(axes.markets) == 1 or _column(row, _MARKET) is not None)
        ):
            return number
    return None


class _Reader:
    def __init__(self, rows: Rows, header: int, axes: Axes) -> None:
        self.rows, self.header, self.axes = rows, header, axes
        self.market_column = _column(rows[header], _MARKET)
        self.occupancy_column = _column(rows[header], _OCCUPANCY) or 0
        headings = [fold(cell) for cell in rows[header]]
        self.body: list[int] = []
        used = {column for column, heading in enumerate(headings) if heading}
        for number in range(header + 1, len(rows)):
            texts = [fold(cell) for cell in rows[number]]
            if any(texts) and texts != headings:  # a header may be repeated above each market
                self.body.append(number)
                used.update(column for column, text in enumerate(texts) if text)
        # A heading with no number is the user's own column, such as remarks. If it did hold
        # prices for some days, those days are reported as a gap.
        words = {
            n for n, heading in enumerate(headings) if heading and not re.search(r"\d", heading)
        }
        self.columns = sorted(used - words)

    def cell(self, row: int, column: int) -> object:
        return self.rows[row][column] if column < len(self.rows[row]) else None

    def read(self, row: int, column: int, reader: Callable[[object, Axes], Value]) -> Value:
        try:
            return reader(self.cell(row, column), self.axes)
        except BadInput as error:
            raise BadInput(f"cell {cell_name(row, column)}: {error}") from None

    def grid(self) -> Grid:
        axes = self.axes
        days = [
            _Band(self.read(self.header, column, read_days), cell_name(self.header, column), column)
            for column in self.columns
        ]
        if not days:
            raise BadInput(f"row {self.header + 1} has no columns of days.")
        days = _cover(days, 1, axes.days, " days")[::-1]
        by_market = self.occupancy_bands()
        starts = sorted({band.span[0] for bands in by_market for band in bands} - {axes.rooms})
        levels = np.empty((len(days), len(starts), len(axes.markets)), np.uint8)
        known: dict[tuple[type, object], int] = {}
        for market, bands in enumerate(by_market):
            for band in bands:
                first, last = np.searchsorted(starts, (band.span[0], band.span[1] + 1))
                for time, column in enumerate(days):
                    cell = self.cell(band.line, column.line)
                    if (type(cell), cell) not in known:
                        known[type(cell), cell] = self.read(band.line, column.line, read_level)
                    levels[time, first:last, market] = known[type(cell), cell]
        return Grid(
            tuple(axes.days - band.span[1] for band in days),
            tuple(starts),
            tuple(tuple(map(tuple, time)) for time in levels.tolist()),
        )

    def occupancy_bands(self) -> list[list[_Band]]:
        """Each market's rows, with spans in rooms sold."""
        axes, column = self.axes, self.occupancy_column
        heading = fold(self.cell(self.header, column))
        by_market: list[list[_Band]] = [[] for _ in axes.markets]
        market = 0 if len(axes.markets) == 1 else None
        units = set()
        for row in self.body:
            if self.market_column is not None and (
                market is None or fold(self.cell(row, self.market_column))
            ):
                market = self.read(row, self.market_column, _read_market)
                if sum(bool(fold(cell)) for cell in self.rows[row]) == 1:
                    continue  # the name stands alone, above its rows
            span, percent = self.read(row, column, lambda c, a: read_occupancy(c, a, heading))
            units.add(percent)
            if len(units) > 1:
                raise BadInput(f"cell {cell_name(row, column)}: use per cent or rooms, not both.")
            by_market[market or 0].append(_Band(span, cell_name(row, column), row))
        full, unit = (100, "%") if True in units else (axes.rooms, " rooms")
        for name, bands in zip(axes.markets, by_market, strict=True):
            if not bands:
                raise BadInput(f"there are no rows for the market {quoted(name)}.")
            for index, band in enumerate(_cover(bands, 0, full - 1, unit)):
                first, end = (-(-n * axes.rooms // full) for n in (band.span[0], band.span[1] + 1))
                bands[index] = band._replace(span=(first, end - 1))
        return by_market


def _read_market(cell: object, axes: Axes) -> int:
    names = [fold(name) for name in axes.markets]
    if fold(cell) in names:
        return names.index(fold(cell))
    if not fold(cell):
        raise BadInput("it is empty, and needs the name of a market.")
    raise BadInput(f"unknown market {quoted(cell)}. {suggest(one_line(fold(cell)), axes.markets)}")


def _cover(bands: list[_Band], low: int, high: int, unit: str) -> list[_Band]:
    """The bands in rising order, once they are known to cover `low … high` exactly."""
    ordered = sorted(bands, key=lambda band: (band.span, band.line))
    reached, previous = low - 1, ordered[0]
    for band in [*ordered, ordered[-1]._replace(span=(high + 1, high + 1))]:
        first, last = band.span
        if first <= reached:
            shared = span_text((first, min(last, reached)), " to ")
            raise BadInput(f"cell {band.cell} overlaps cell {previous.cell} at {shared}{unit}.")
        if first > reached + 1:
            missing = span_text((reached + 1, first - 1), " to ")
            raise BadInput(f"cell {band.cell}: there is a gap beside it, at {missing}{unit}.")
        reached, previous = last, band
    return ordered
