"""Read a rate grid. A doubt is an error that names its cell, and whatever is left out is noted."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from msgspec.structs import replace

from ...errors import BadInput
from ...model.axes import Axes
from ...model.bands import Bands, Span
from ...model.grid import Grid
from ...model.layout import Cell, Layout, PriceCell, SheetLayout
from ...model.scenario import Hotel
from ...text import listed, one_line, quoted
from .axis_detection import not_a_band, read_lines
from .blocks import Block, Finder
from .coverage import Coverage, Gap, bands_of
from .labels import Label
from .legends import PriceReader
from .markets import Markets
from .sheets import Place, Sheet, csv_readings
from .unused_cells import left_over, stored_cells
lazy from .xlsx import read_workbook, workbook_sheets

_WORKBOOKS = (".xlsx", ".xlsm")
_SUMMARIES = ("total", "average", "avg", "mean", "min", "max", "floor", "ceiling", "base", "rack")
_ANY_DAY, _ANY_OCCUPANCY = Label(0, None, "days"), Label(0, None, "%")


@dataclass(frozen=True)
class ReadGrid:
    hotel: Hotel
    """The scenario's hotel, with the last selling day and the rate names that the grid implies."""
    time: Bands
    occupancy: Bands
    grid: Grid
    layout: Layout


@dataclass(frozen=True, eq=False)
class _Price:
    sheet: Sheet
    place: Place
    market: int | None
    labels: tuple[Label, Label]
    """The labels of its band of days and of its band of occupancy."""
    written: tuple[Place, Place]
    """The places on the sheet where those two labels are written."""

    @property
    def cell(self) -> Cell:
        return self.sheet.cell(*self.place)


def read_grid(
    path: Path, hotel: Hotel, markets: Sequence[str], *, may_add_day_0: bool = True
) -> ReadGrid:
    names = Markets(markets)
    sheets, blocks = find_blocks(path, hotel, names)
    try:
        found = _Reader(sheets, blocks, hotel, names).read(may_add_day_0)
    except BadInput as error:
        raise BadInput(f"{path}: {error}") from None
    workbook = None
    if path.suffix.lower() in _WORKBOOKS:
        workbook = read_workbook(path)
    layout = replace(found.layout, file_name=one_line(path.name), workbook=workbook)
    return ReadGrid(found.hotel, found.time, found.occupancy, found.grid, layout)


def find_blocks(path: Path, hotel: Hotel, markets: Markets) -> tuple[list[Sheet], list[Block]]:
    kind = path.suffix.lower()
    if kind in (".xls", ".ods", ".numbers"):
        raise BadInput(f"{path}: save it as .xlsx or CSV.")
    if kind in _WORKBOOKS:
        readings = [workbook_sheets(path)]
    else:
        readings = [[sheet] for sheet in csv_readings(path)]
    try:
        for sheets in readings:
            if blocks := [*Finder(sheet, hotel, markets).blocks() for sheet in sheets]:
                return sheets, blocks
    except BadInput as error:
        raise BadInput(f"{path}: {error}") from None
    hidden = [*sheet.hidden for sheets in readings for sheet in sheets]
    raise BadInput(
        f'{path}: no rate grid was found. It needs a header row such as "Occupancy, 0 to 3 days, '
        f'4+ days", over rows such as "0 to 49%, 80, 90".{_left_out(hidden)}'
    )


def _left_out(things: Sequence[str]) -> str:
    return f" Left out: {'; '.join(things)}." if things else ""


class _Reader:
    def __init__(
        self, sheets: list[Sheet], blocks: list[Block], hotel: Hotel, markets: Markets
    ) -> None:
        self._sheets, self._blocks, self._hotel, self._markets = sheets, blocks, hotel, markets
        self._notes: list[str] = []
        self._dropped = [*sheet.hidden for sheet in sheets]
        self._prices = [*self._prices_of(block) for block in blocks]
        self._by_market: dict[int | None, list[_Price]] = defaultdict(list)
        for price in self._prices:
            self._by_market[price.market].append(price)

    def _prices_of(self, block: Block) -> list[_Price]:
        lines, prices = read_lines(block, self._hotel), []
        one_market = len(self._markets.names) == 1
        for entry in block.entries:
            labels, written = [_ANY_DAY, _ANY_OCCUPANCY], [entry.price, entry.price]
            for line, place in entry.bands:
                axis = int(lines[line][place].unit != "days")
                labels[axis], written[axis] = lines[line][place], place
            top = block.entries[0].price[0]
            if not block.keys and not block.market_columns and entry.price[0] > top:
                place = (top, max(block.values[0] - 1, 0))  # nothing tells the rows apart
                raise not_a_band(block.sheet, place, labels[0] is _ANY_DAY)
            market = 0 if one_market else entry.market
            pair, places = (labels[0], labels[1]), (written[0], written[1])
            prices.append(_Price(block.sheet, entry.price, market, pair, places))
        return prices

    def read(self, may_add_day_0: bool) -> ReadGrid:
        self._check_markets()
        coverages = self._cover()
        if may_add_day_0 and any((0, 0) in days.ends.values() for days, _ in coverages.values()):
            self._hotel = replace(self._hotel, last_day=0)
            coverages = self._cover()
            self._notes.append("The day of arrival has its own prices, so it is a selling day.")
        self._notes += [*axis.notes for pair in coverages.values() for axis in pair]
        time, occupancy = (
            bands_of(axis, self._hotel) for axis in zip(*coverages.values(), strict=True)
        )
        spans = {}
        for price in self._prices:
            days, sold = (
                c.spans[label]
                for c, label in zip(coverages[price.market], price.labels, strict=True)
            )
            if days and sold:
                spans[price] = days, sold
            else:
                place = price.written[bool(days)]
                why = (
                    "the hotel is never in it with a room to sell"
                    if days
                    else "it has no selling day"
                )
                label = quoted(price.sheet.cell(*place))
                self._dropped.append(f"the band {label}, as {why}")
        cells = self._read_prices(spans)
        hotel = self._hotel
        names = tuple(self._markets.names)
        axes = Axes(
            hotel.rooms, hotel.days, hotel.prices, names, time, occupancy, (1, 1, 1),
            last_day=hotel.last_day,
        )  # fmt: skip
        grid = self._grid(cells, axes)
        return ReadGrid(hotel, time, occupancy, grid, self._layout(cells, axes))

    def _check_markets(self) -> None:
        """Refuse a file in which a market has two grids or none, or only some prices name one."""
        names, found = self._markets.names, self._by_market
        for prices in found.values():
            sheets = list(dict.fromkeys(price.sheet for price in prices))
            first = {price.labels for price in prices if price.sheet is sheets[0]}
            if again := [p.sheet for p in prices if p.sheet is not sheets[0] and p.labels in first]:
                advice = f", or name each after a market: {', '.join(names)}" if names[1:] else ""
                raise BadInput(
                    f"it has a grid on both {quoted(sheets[0].name)} and {quoted(again[0].name)}. "
                    f"Hide or delete one of those sheets{advice}."
                )
        if None in found and len(found) > 1:
            price = found[None][0]
            raise price.sheet.fault(
                price.place,
                "other prices have a market, and this one has none. Name one above its grid or "
                f"on its sheet's tab ({', '.join(names)}), or hide or delete it.",
            )
        if None in found:
            self._notes.append("It names no market, so every market has the same prices.")
        elif missing := [name for number, name in enumerate(names) if number not in found]:
            raise BadInput(
                f"there are no prices for the market {quoted(missing[0])}. Add them, or take it "
                "out of the scenario's markets." + _left_out(self._dropped)
            )

    def _cover(self) -> dict[int | None, tuple[Coverage, Coverage]]:
        unit = self._prices[0].labels[1].unit
        for price in self._prices:
            if price.labels[1].unit != unit:
                raise price.sheet.fault(price.written[1], "use per cent or rooms, not both.")
        return {
            market: (self._cover_axis(prices, 0), self._cover_axis(prices, 1))
            for market, prices in self._by_market.items()
        }

    def _cover_axis(self, prices: list[_Price], axis: int) -> Coverage:
        """Work out what each label covers, on the axis of days (0) or of occupancy (1)."""
        firsts = {price.labels[axis]: price for price in reversed(prices)}
        labels = {label: p.sheet.address(p.written[axis]) for label, p in reversed(firsts.items())}
        across = prices[0].written[axis][0] != prices[0].place[0]
        strays = [
            (block.sheet, place)
            for block in self._blocks
            for place, runs_across in block.strays
            if runs_across == across and not block.sheet.text(*place).startswith(_SUMMARIES)
        ]
        try:
            coverage = Coverage(labels, prices[0].labels[axis].unit or "%", self._hotel)
        except Gap as gap:
            if not strays:
                raise BadInput(f"{gap}{_left_out(self._dropped)}") from None
        else:
            # Prices under an unknown label may be a band that nothing else would miss.
            starts_late = min(low for low, _ in coverage.ends.values()) > 0
            if not strays or not (coverage.thresholds or starts_late):
                return coverage
        raise not_a_band(*strays[0], in_days=not axis)

    def _read_prices(
        self, spans: dict[_Price, tuple[Span, Span]]
    ) -> dict[_Price, tuple[PriceCell, int]]:
        prices = PriceReader(self._sheets, self._hotel, self._markets, {p.cell for p in spans})
        cells = {}
        for price, (days, sold) in spans.items():
            level, notation, base = prices.read(price.sheet, price.place, price.market)
            cells[price] = PriceCell(*price.place, days, sold, price.market, notation, base), level
        self._hotel = prices.hotel
        self._notes += prices.finish()
        return cells

    def _grid(self, cells: dict[_Price, tuple[PriceCell, int]], axes: Axes) -> Grid:
        """Put each price's level in the cells that it covers. Each cell must get exactly one."""
        prices = list(cells)
        source = np.full(axes.shape, -1, np.int32)
        for number, (cell, _) in enumerate(cells.values()):
            block = source[cell.cells(axes)]
            if (earlier := block.max()) >= 0:
                price, other = prices[number], prices[earlier]
                raise price.sheet.fault(
                    price.place,
                    f"it prices the same days and occupancy as {other.sheet.address(other.place)}. "
                    f"Delete one, or give each its market: {', '.join(axes.markets)}.",
                )
            block[...] = number
        if (source < 0).any():
            time, band, market = np.argwhere(source < 0)[0]
            raise BadInput(
                f"there is no price for {axes.markets[market]}, {axes.occupancy_labels[band]}, "
                f"{axes.time_labels[time]}. Add one.{_left_out(self._dropped)}"
            )
        levels = np.array([level for _, level in cells.values()])[source]
        return Grid(
            axes.time_edges[:-1],
            axes.occupancy_edges[:-1],
            tuple(tuple(map(tuple, time)) for time in levels.tolist()),
        )

    def _layout(self, cells: dict[_Price, tuple[PriceCell, int]], axes: Axes) -> Layout:
        """Keep what an export needs of the sheets, with notes on what was read and left out."""
        sheets = []
        for sheet in self._sheets:
            self._dropped += left_over(sheet)
            own = tuple(cell for price, (cell, _) in cells.items() if price.sheet is sheet)
            if sheet.used:
                sheets.append(SheetLayout(sheet.name, stored_cells(sheet), own))
        days = [axes.time.words(band, band) for band in range(axes.time_bands)]
        sold = [axes.occupancy.words(band, band) for band in range(axes.occupancy_bands)]
        tabs = [quoted(sheet.name) for sheet in sheets if sheet.name and sheet.prices]
        source = f" from {listed(tabs)}" if tabs else ""
        summary = (
            f"Read a {'×'.join(map(str, axes.shape))} grid{source}: "
            f"days {listed(days)}; occupancy {listed(sold)}; {listed(axes.markets)}."
        )
        left_out = _left_out(list(dict.fromkeys(self._dropped))).strip()
        notes = tuple(dict.fromkeys(filter(None, (summary, *self._notes, left_out))))
        first = self._prices[0]
        days_across = first.written[0][0] != first.place[0] or first.written[1][0] == first.place[0]
        return Layout(tuple(sheets), self._sheets[0].separator, days_across, notes)
