"""Lay a table out as the sheets of a rate grid, in the start grid's own layout if possible."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import product
from typing import NamedTuple

import numpy as np

from ...engine.files.grids.labels import survives_spreadsheets
from ...engine.files.grids.sheets import Place
from ...engine.model.axes import Axes, price_label, rectangle
from ...engine.model.bands import Span, spans_between
from ...engine.model.layout import Cell, Layout, PriceCell, SheetLayout
from ..report.grids import GridCell
from .rate_grid import RateGrid, price_number

_DIGITS = re.compile(r"\d(?:[\d.,'’\s]*\d)?(?:[.,]-)?(?:[eE][+-]?\d+)?")


class Mark(NamedTuple):
    """What a workbook needs to know about one of a grid's price cells."""

    price: int | float | None
    """The price as a number, or None if the cell holds a rate name or a change from a base rate."""
    changed: bool
    untested: bool
    part: tuple[slice, ...]
    """The part of the table that the cell prices."""

    def cells(self, axes: Axes) -> Iterator[GridCell]:
        times, bands, markets = (
            range(n)[part] for n, part in zip(axes.shape, self.part, strict=True)
        )
        return product(times, bands, markets)


@dataclass
class GridSheet:
    name: str
    rows: list[list[Cell]]
    marks: dict[Place, Mark] = field(default_factory=dict)
    """A mark for each cell that holds a price."""

    @cached_property
    def changed(self) -> set[Place]:
        return {place for place, mark in self.marks.items() if mark.changed}


@dataclass(frozen=True)
class GridSheets:
    sheets: list[GridSheet]
    separator: str = ","
    note: str = ""
    """How the layout differs from the one that came in, if it had to."""

    def stacked(self) -> Iterator[list[Cell]]:
        """The rows of all the sheets as one sheet, with each sheet's name as a title."""
        for number, sheet in enumerate(self.sheets):
            if len(self.sheets) > 1:
                yield from [[]] if number else ()
                yield [as_text(sheet.name)]
            yield from sheet.rows


def as_text(name: str) -> str:
    """A name for a CSV, with an apostrophe if a spreadsheet would make it a number or a date."""
    return name if survives_spreadsheets(name) else f"'{name}"


def grid_sheets(grid: RateGrid, layout: Layout | None, *, for_csv: bool) -> GridSheets:
    """The table in `layout`, or in the nearest layout that can hold it, with a note on why."""
    axes, name = grid.axes, as_text if for_csv else str
    if not layout:
        times, bands = ([(n, n) for n in range(size)] for size in axes.shape[:2])
        return GridSheets([_plain(grid, times, bands, name, days_across=True)])
    cells = [*sheet.prices for sheet in layout.sheets]
    blocks = [grid.table[cell.cells(axes)] for cell in cells]
    if any((block != block[:1, :1]).any() for block in blocks):
        return GridSheets(
            [_split(grid, layout, cells, name)],
            layout.separator,
            "Prices now change inside some of the grid's bands, so those are split.",
        )
    if all((block == block.flat[0]).all() for block in blocks):
        sheets = [_filled(grid, sheet, layout, None) for sheet in layout.sheets]
        return GridSheets(sheets, layout.separator)
    sheets = [
        _filled(grid, sheet, layout, market)
        for sheet in layout.sheets
        for market in (range(len(axes.markets)) if sheet.prices else [None])
    ]
    return GridSheets(sheets, layout.separator, "The markets now differ, so each has a grid.")


def _mark(grid: RateGrid, index: tuple[slice, ...], shows_price: bool) -> Mark:
    old, new = grid.start[index].flat[0], grid.table[index].flat[0]
    return Mark(
        price_number(grid.axes.prices[new]) if shows_price else None,
        bool(old != new),
        bool(grid.untested[index].all()),
        index,
    )


def _filled(grid: RateGrid, source: SheetLayout, layout: Layout, market: int | None) -> GridSheet:
    """The sheet that came in, with its changed prices written as the others are.

    With a `market`, it is that market's own copy of a grid that all markets used to share.
    """
    axes = grid.axes
    name = source.name if market is None else axes.markets[market]
    sheet = GridSheet(name, [list(row) for row in source.cells])
    for cell in source.prices:
        index = cell.cells(axes)
        index = index if market is None else (*index[:2], slice(market, market + 1))
        level, row = int(grid.table[index].flat[0]), sheet.rows[cell.row]
        by_name = cell.notation == "name" and any(axes.rate_names[level : level + 1])
        mark = _mark(grid, index, shows_price=not by_name and not cell.base)
        sheet.marks[cell.row, cell.column] = mark
        if mark.changed:
            old = row[cell.column]
            comma = _has_decimal_comma(str(old), layout.separator)
            written = _spelled(axes.prices[level], old, cell, comma)
            row[cell.column] = axes.rate_names[level] if by_name else written
    return sheet


def _has_decimal_comma(price: str, separator: str) -> bool:
    """Whether the price has one, or has no decimals and is in a file where commas are usual."""
    if re.search(r"\d,(\d\d?|-)\b", price):
        return True
    return separator == ";" and not re.search(r"\d\.(\d\d?|-)\b", price)


def _spelled(price: float, old: Cell, cell: PriceCell, comma: bool) -> Cell:
    """The new price, written as the `old` one was: "€90,00" becomes "€100,00", for example."""
    if cell.base:
        change = price - cell.base if cell.notation != "times %" else price
        digits = f"{change if cell.notation == 'plus' else 100 * change / cell.base:+.4f}"
        text = digits.rstrip("0").rstrip(".").replace(".", "," if comma else ".")
        text = text.removeprefix("+") if cell.notation == "times %" or not change else text
        return text if cell.notation == "plus" else f"{text}%"
    if not isinstance(old, str):
        return price_number(price)
    cents = re.search(r"[.,]\d\d\b", old) and round(price, 2) == price
    text = (f"{price:.2f}" if cents else price_label(price)).replace(".", "," if comma else ".")
    return _DIGITS.sub(text, old, 1) if cell.notation == "price" and _DIGITS.search(old) else text


def _split(
    grid: RateGrid, layout: Layout, cells: list[PriceCell], name: Callable[[str], str]
) -> GridSheet:
    """A plain grid like the one that came in, with a band cut wherever a price now changes."""
    axes, runs = grid.axes, []
    for axis in (0, 1):
        firsts = [int(cell.cells(axes)[axis].start) for cell in cells]
        differs = np.diff(grid.table.astype(np.int16), axis=axis).any(axis=(1 - axis, 2))
        spans = spans_between(
            sorted({0, *firsts, *(np.flatnonzero(differs) + 1).tolist(), axes.shape[axis]})
        )
        runs.append(list(spans[::-1] if firsts[0] else spans))
    return _plain(grid, runs[0], runs[1], name, days_across=layout.days_across)


def _plain(
    grid: RateGrid,
    times: list[Span],
    bands: list[Span],
    name: Callable[[str], str],
    *,
    days_across: bool,
) -> GridSheet:
    axes = grid.axes
    days, sold = [axes.days_label(span) for span in times], _occupancy_labels(bands, axes)
    heading, across, down = ("occupancy", days, sold) if days_across else ("days", sold, days)
    sheet = GridSheet("", [["market", heading, *across]])
    for market, (row, label) in product(range(len(axes.markets)), enumerate(down)):
        cells: list[Cell] = [name(axes.markets[market]), label]
        for column in range(len(across)):
            time, band = (times[column], bands[row]) if days_across else (times[row], bands[column])
            mark = _mark(grid, rectangle((time, band, (market, market))), shows_price=True)
            sheet.marks[len(sheet.rows), len(cells)] = mark
            cells.append(mark.price)
        sheet.rows.append(cells)
    return sheet


def _occupancy_labels(bands: list[Span], axes: Axes) -> list[str]:
    """A spreadsheet would turn a lone "5%" into 0.05, so such a label is "5% sold" instead."""
    labels = [axes.occupancy_label(span) for span in bands]
    return [f"{label} sold" if re.fullmatch(r"[\d.]+%", label) else label for label in labels]
