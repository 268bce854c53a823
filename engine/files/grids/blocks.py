"""Find the blocks of prices on a sheet by what their cells are, and what describes each price.

A block is a header and the rows under it. Either the header's own cells are bands, or it heads a
list, with a column for each axis. A price's market comes from its column, its row, a title above
it, or the sheet's name.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice
from typing import NamedTuple

from ...errors import suggest
from ...model.scenario import Hotel
from ...text import fold, one_line, quoted
from . import labels
from .labels import is_date, read_label
from .markets import Markets
from .prices import levels_of, looks_like_price, read_amount
from .sheets import Place, Sheet

_SAMPLE = 4
"""The rows under a header that decide what its columns are."""


class Line(NamedTuple):
    """A row or a column of labels, all on one axis."""

    heading: str
    across: bool
    columns: tuple[int, ...]
    """The columns that hold the labels. A line down the sheet has two for "from" and "to"."""


class Entry(NamedTuple):
    """One price cell, with the cells that give its bands, and its market."""

    price: Place
    bands: tuple[tuple[Line, Place], ...]
    market: int | None


@dataclass
class Block:
    """A header row and the prices under it."""

    sheet: Sheet
    header: int
    keys: list[Line]
    """The columns of labels that run down the sheet."""
    values: list[int]
    """The columns of prices."""
    across: Line | None
    """The labels in the header itself, or None if the block is a list."""
    market_columns: list[int]
    entries: list[Entry] = field(default_factory=list)
    strays: list[tuple[Place, bool]] = field(default_factory=list)
    """Labels that are no band and yet head prices, each with whether it runs across."""


def _is_band(text: str) -> bool:
    return bool(read_label(text)) or is_date(text)


def _is_sure(text: str) -> bool:
    """Tell whether text is a band that could not be a price, as 80, 80% and 80,- could."""
    return _is_band(text) and not re.fullmatch(r"[\d.,]+ ?[%-]?", text)


def _nearest(columns: Sequence[int], column: int) -> int:
    """Return the last of `columns` that is at or before `column`, or else the first of them."""
    return max((other for other in columns if other <= column), default=columns[0])


class _Column(NamedTuple):
    """The folded text of a cell that may be a heading, and of the first cells under it."""

    heading: str
    cells: list[str]

    @property
    def holds_bands(self) -> bool:
        banded = _is_band(self.cells[0]) or sum(map(_is_band, self.cells)) > 1
        return banded and not _is_band(self.heading)

    @property
    def is_key(self) -> bool:
        """Bare numbers are bands only if the heading says so."""
        return any(map(_is_sure, self.cells)) or _names_axis(self.heading)

    @property
    def starts_list(self) -> bool:
        return _is_sure(self.cells[0]) or _names_axis(self.heading)


class _Head(NamedTuple):
    """A row that may be a header, with what the rows under it say of each column."""

    row: int
    first: int
    """The first row under it that has more than one cell."""
    columns: dict[int, _Column]
    markets: list[int]
    """The columns that hold the names of markets."""
    banded: list[int]
    """The columns whose cells could be bands."""

    @property
    def keys(self) -> list[int]:
        """The columns whose cells surely are bands."""
        return [number for number in self.banded if self.columns[number].is_key]


def _headed_by_bands(columns: dict[int, _Column], beside: set[int]) -> list[int]:
    """List the columns whose heading is a band, and whose cells are not.

    A bare number counts only beside other such columns, because it may be a price in a legend.
    """
    found: list[int] = []
    for number, (heading, cells) in columns.items():
        before = columns.get(number - 1)
        in_line = number - 1 in (*beside, *found) or not (before and before.heading)
        if (_is_sure(heading) or (_is_band(heading) and in_line)) and not _is_sure(cells[0]):
            found.append(number)
    return found


class Finder:
    """Goes down a sheet row by row, and collects its blocks."""

    def __init__(self, sheet: Sheet, hotel: Hotel, markets: Markets) -> None:
        self._sheet, self._hotel, self._markets = sheet, hotel, markets
        self._filled = {
            row: cells for row in range(len(sheet.rows)) if (cells := sheet.filled(row))
        }
        self._rows = list(self._filled)
        self._titles: dict[int, tuple[int, Place]] = {}
        """For each column, the market that a title last named there, and the title's cell."""
        self._above: dict[int, Place] = {}
        """For each column, the last name or label, which holds for the empty cells under it."""

    def blocks(self) -> list[Block]:
        blocks: list[Block] = []
        for index, row in enumerate(self._rows):
            if blocks and self._is_body(blocks[-1], row):
                blocks[-1].entries += self._entries(blocks[-1], row)
            elif {"old", "new"} <= {self._sheet.text(row, n) for n in self._filled[row]}:
                break  # a list of changes, as in an export
            elif block := self._next_block(blocks, index):
                blocks.append(block)
                self._above = {}
                self._note_titles(row, [key.columns[0] for key in block.keys])
            else:
                self._note_titles(row, self._filled[row])
                if blocks:
                    self._note_other_row(blocks[-1], row)
        for block in blocks:
            self._note_other_columns(block)
        return [block for block in blocks if block.entries]

    def _priced(self, row: int, column: int) -> bool:
        return looks_like_price(self._sheet.cell(row, column), self._hotel)

    def _next_block(self, blocks: list[Block], index: int) -> Block | None:
        if blocks and self._is_priced(blocks[-1], self._rows[index]):
            return None
        # Within a grid, a row of words is its units or a remark, and heads no list.
        return self._block_at(index, lists=not (blocks and blocks[-1].across))

    def _block_at(self, index: int, *, lists: bool) -> Block | None:
        """Return the block that a row is the header of, if any, judging by the rows under it.

        `index` counts the rows that are not empty. With `lists`, the block may be a list.
        """
        header = self._rows[index]
        below = (row for row in self._rows[index + 1 : index + 12] if self._filled[row][1:])
        sample = list(islice(below, _SAMPLE))
        if not sample or not (self._filled[header][1:] or _is_sure(self._first(header))):
            return None
        head = self._head(header, sample)
        if values := _headed_by_bands(head.columns, beside={*head.banded, *head.markets}):
            return self._matrix(head, values)
        return self._list(head) if lists else None

    def _head(self, header: int, sample: list[int]) -> _Head:
        text = self._sheet.text
        numbers = sorted({*self._filled[row] for row in (header, *sample)})
        columns = {n: _Column(text(header, n), [text(row, n) for row in sample]) for n in numbers}
        markets = [n for n in numbers if self._holds_markets(columns[n])]
        banded = [n for n in numbers if n not in markets and columns[n].holds_bands]
        return _Head(header, sample[0], columns, markets, banded)

    def _matrix(self, head: _Head, values: list[int]) -> Block | None:
        """Read a header whose own cells, in the columns `values`, are bands."""
        sheet, columns = self._sheet, head.columns
        keys = head.keys or [n for n in head.banded if n + 1 in values]
        sure = all(_is_sure(columns[n].heading) and self._priced(head.first, n) for n in values)
        if not any(any(columns[n].cells) for n in values) or not (keys or sure):
            return None
        over = [(head.row - 1, n) for n in (values[0] - 1, *values)]
        sheet.headings.update(place for place in over if _names_axis(sheet.text(*place)))
        above = dict.fromkeys(sheet.text(*place) for place in over[1:])
        corner = [] if keys else [c.heading for n, c in columns.items() if n < values[0]]
        across = Line(" ".join([*above, *corner]), True, tuple(values))
        return self._block(head, keys, values, across)

    def _list(self, head: _Head) -> Block | None:
        """Read the header of a list, which has a column for each axis and a row for each price."""
        keys, columns = head.keys, head.columns
        if not keys or not all(columns[n].starts_list for n in keys):
            return None
        others = [n for n, c in columns.items() if c.heading and n not in (*keys, *head.markets)]
        values = self._price_columns(head.row, others, head.first)
        return self._block(head, keys, values, None) if values else None

    def _block(self, head: _Head, keys: list[int], values: list[int], across: Line | None) -> Block:
        labelled = keys or [values[0] - 1]
        self._sheet.used.update((head.row, n) for n in (*labelled, *head.markets, *values))
        headings = {n: column.heading for n, column in head.columns.items()}
        return Block(self._sheet, head.row, _lines(keys, headings), values, across, head.markets)

    def _first(self, row: int) -> str:
        return self._sheet.text(row, self._filled[row][0])

    def _holds_markets(self, column: _Column) -> bool:
        heading, cells = column.heading, list(filter(None, column.cells))
        if labels.MARKET_HEADING.search(heading) and self._markets.titled(heading) is None:
            known = all(self._markets.named(text) is not None for text in cells)
            return known or not any(map(read_label, cells))  # A season may be named by its dates.
        return any(self._markets.named(t) is not None and not _is_band(t) for t in cells[:1])

    def _price_columns(self, header: int, columns: list[int], first: int) -> list[int]:
        """Pick a list's columns of prices: one for each market, or else the only one."""
        sheet = self._sheet
        headings = {column: sheet.text(header, column) for column in columns}
        crowded = sum(_is_sure(sheet.text(first, column)) for column in self._filled[first]) > 2
        if crowded or any(map(_is_band, headings.values())):
            return []
        if _names_axis(self._first(first)) and not _is_band(self._first(first)):
            return []  # this row is only a title over the header
        priced = [column for column in columns if self._priced(first, column)]
        found = [c for c in priced if self._markets.titled(headings[c]) is not None]
        if found:
            return found
        found = [c for c in columns if labels.PRICE_HEADING.search(headings[c])]
        found = [c for c in found if c in priced] or found
        found = found or priced
        if len(found) > 1:
            names = " and ".join(quoted(sheet.cell(header, column)) for column in found[:2])
            raise sheet.fault(
                (header, found[1]),
                f"both {names} head prices. Keep one, or head each with a band or a market: "
                f"{', '.join(self._markets.names)}.",
            )
        return found

    def _is_body(self, block: Block, row: int) -> bool:
        """Tell whether a row goes on from the block above it."""
        sheet = self._sheet
        if not block.keys:
            return all(self._priced(row, column) for column in block.values)
        texts = [sheet.text(row, column) for key in block.keys for column in key.columns]
        if any(sheet.text(row, column) for column in block.values):
            return any(map(_is_band, texts))
        return any(_is_sure(text) and not is_date(text) for text in texts)

    def _is_priced(self, block: Block, row: int) -> bool:
        """Tell whether all of a row's numbers are on the ladder, so that it is no header."""
        amounts = (read_amount(self._sheet.cell(row, c), self._hotel) for c in block.values)
        return all(levels_of(amount, self._hotel) for amount in amounts)

    def _note_titles(self, row: int, columns: list[int]) -> None:
        titles = {
            column: (market, (row, column))
            for column in columns
            if (row, column) not in self._sheet.copies
            and (market := self._markets.titled(self._sheet.text(row, column))) is not None
        }
        self._titles = titles or self._titles

    def _note_other_row(self, block: Block, row: int) -> None:
        for column in block.market_columns:
            if self._markets.in_column(self._sheet.text(row, column)) is not None:
                self._above[column] = (row, column)  # the name stands alone, above its rows
        if block.keys and all(self._priced(row, column) for column in block.values):
            block.strays.append(((row, block.keys[-1].columns[0]), False))

    def _note_other_columns(self, block: Block) -> None:
        """Record columns of prices beside a block whose headings were not read as bands."""
        sheet, rows = self._sheet, {entry.price[0] for entry in block.entries}
        beside = {column + side for column in block.values for side in (-1, 1)} - set(block.values)
        for column in sorted(beside) if block.across and rows else ():
            place = (block.header, column)
            cells = [sheet.cell(row, column) for row in rows if (row, column) not in sheet.used]
            amounts = [read_amount(cell, self._hotel) for cell in cells]
            if not sheet.text(*place) and column > block.values[0] and any(amounts):
                raise sheet.fault(place, "it is empty, and heads prices. Give it a band.")
            priced = (
                levels_of(amount, self._hotel) or amount is None or amount.percent
                for amount in amounts
            )
            if cells and all(self._priced(row, column) for row in rows) and all(priced):
                block.strays.append((place, True))

    def _entries(self, block: Block, row: int) -> Iterator[Entry]:
        sheet = self._sheet
        for column in (*block.market_columns, *(key.columns[0] for key in block.keys)):
            if sheet.text(row, column):
                self._above[column] = (row, column)
        groups = _side_by_side(block)
        for column in block.values:
            keys = groups[_nearest(list(groups), column)] if groups else []
            own = [(row, key.columns[0]) for key in keys]
            if keys and not any(sheet.text(*place) for place in (*own, (row, column))):
                continue  # the block beside this one is longer
            places = [self._above.get(p[1], p) for p in own] if len(keys) > 1 else own
            bands = list(zip(keys, places, strict=True))
            if block.across:
                bands.append((block.across, (block.header, column)))
            sheet.used.add((row, column))
            sheet.used.update((row, other) for key in keys for other in key.columns)
            yield Entry((row, column), tuple(bands), self._market(block, row, column))

    def _market(self, block: Block, row: int, column: int) -> int | None:
        """Return a price's market, or None if the price holds in every market."""
        sheet, markets = self._sheet, self._markets
        own = None if block.across else markets.titled(sheet.text(block.header, column))
        if own is not None:
            return own
        if block.market_columns:
            key = _nearest(block.market_columns, column)
            place = self._above.get(key, (row, key))
            sheet.used.add(place)
            if sheet.text(*place) or len(markets.names) > 1:
                return self._market_in_cell(place)
        return self._market_by_title(column)

    def _market_in_cell(self, place: Place) -> int | None:
        sheet, text = self._sheet, self._sheet.text(*place)
        if (market := self._markets.in_column(text)) is not None or text in ("all", "any"):
            return market
        if not text:
            raise sheet.fault(place, "it is empty, and needs the name of a market.")
        hint = suggest(one_line(text), self._markets.names)
        raise sheet.fault(place, f"unknown market {quoted(sheet.cell(*place))}. {hint}")

    def _market_by_title(self, column: int) -> int | None:
        """The sheet's name wins over a title, unless the title is exactly a market's name."""
        sheet, markets = self._sheet, self._markets
        named = markets.titled(fold(sheet.name))
        if self._titles:
            market, place = self._titles[_nearest(list(self._titles), column)]
            if named is None or markets.named(sheet.text(*place)) is not None:
                sheet.used.add(place)
                return market
        return named


def _side_by_side(block: Block) -> dict[int, list[Line]]:
    """Group a block's keys by the column at which their grid starts.

    Keys that have prices between them belong to different grids, which stand side by side.
    """
    groups: dict[int, list[Line]] = {}
    for key in block.keys:
        start = max(groups, default=None)
        if start is None or any(start < column < key.columns[0] for column in block.values):
            start = key.columns[0]
        groups.setdefault(start, []).append(key)
    return groups


def _names_axis(heading: str) -> bool:
    if labels.PRICE_HEADING.search(heading):  # such as "Room rate"
        return False
    patterns = (labels.DAYS_HEADING, labels.OCCUPANCY_HEADING)
    return any(p.search(heading) for p in patterns) or heading.strip(" %") in ("from", "to")


def _lines(columns: list[int], heading: dict[int, str]) -> list[Line]:
    """Make a line of each column of labels, joining a "from" column with the "to" beside it."""
    lines: list[Line] = []
    for column in columns:
        line = Line(heading[column], False, (column,))
        if lines and lines[-1].columns == (column - 1,):
            before = lines[-1].heading
            if labels.LOW_HEADING.search(before) and labels.HIGH_HEADING.search(line.heading):
                line = Line(f"{lines.pop().heading} {line.heading}", False, (column - 1, column))
        lines.append(line)
    return lines
