"""What a rate grid says of its hotel, for when there is no scenario yet to read it against."""

import math
import re
from dataclasses import dataclass
from pathlib import Path

from ...currencies import named_in
from ...errors import BadInput
from ...model.scenario import Hotel
from ...text import fold, one_line
from ..money import Amount
from .axis_detection import read_lines
from .blocks import Block
from .labels import MARKET_HEADING, OCCUPANCY_HEADING
from .legends import BaseRates, legend_beside, legend_prices
from .markets import Markets
from .prices import name_key, read_amount
from .reader import find_blocks
from .sheets import Sheet


@dataclass(frozen=True)
class Survey:
    prices: tuple[float, ...]
    markets: tuple[str, ...]
    """The seasons' labels, in the file's order. It is empty if the grid names none."""
    nearest: int
    furthest: int
    """The lowest and the highest number of days that a label names."""
    open_ended: bool
    """Whether the furthest band of days has no end, as "31+" has none."""
    currency: str
    """The one currency that its prices or titles state, or an empty string."""


class _AnyMarkets(Markets):
    """Takes whatever stands in a column of markets for one."""

    def __init__(self) -> None:
        super().__init__([])

    def in_column(self, text: str) -> int | None:
        return 0 if text else None


def survey_grid(path: Path, hotel: Hotel) -> Survey:
    """Survey a grid. `hotel.prices` need only be of the right size, to settle what 1.250 means."""
    sheets, blocks = find_blocks(path, hotel, _AnyMarkets())
    try:
        labels = [
            label
            for block in blocks
            for line in read_lines(block, hotel).values()
            for label in line.values()
            if label.unit == "days"
        ]
    except BadInput as error:
        raise BadInput(f"{path}: {error}") from None
    markets = _market_names(blocks)
    ends = [end for label in labels for end in (label.low, label.high) if end is not None]
    top = max(ends, default=0)
    closed = any(label.high == top and (label.countdown or not label.lone) for label in labels)
    from_zero = not labels or any(label.low is None or label.lone for label in labels)
    return Survey(
        _ladder(sheets, blocks, hotel, Markets(markets)),
        markets,
        0 if from_zero else int(min(ends)),
        int(top),
        not closed or any(label.high is None and label.low == top for label in labels),
        _currency(blocks, hotel),
    )


def _currency(blocks: list[Block], hotel: Hotel) -> str:
    """Read the currency from the signs beside the prices, or else from the sheets' titles."""
    signs = set()
    for block in blocks:
        for entry in block.entries:
            amount = read_amount(block.sheet.cell(*entry.price), hotel)
            signs.add((amount and amount.currency) or block.sheet.currencies.get(entry.price, ""))
    if not any(signs):
        cells = (*row for block in blocks for row in block.sheet.rows)
        signs = {*named_in(cell) for cell in cells if isinstance(cell, str)}
    signs.discard("")
    return signs.pop() if len(signs) == 1 else ""


def _ladder(
    sheets: list[Sheet], blocks: list[Block], hotel: Hotel, markets: Markets
) -> tuple[float, ...]:
    """Collect the grid's prices, and those of the rate names in its legend that no cell uses."""
    legend, prices, names = legend_prices(sheets, hotel), set(), set()
    for block in blocks:
        bases = BaseRates(block.sheet, hotel, markets)
        for entry in block.entries:
            cell = block.sheet.cell(*entry.price)
            names |= {name_key(cell)} & legend.keys()
            if amount := legend.get(name_key(cell)) or read_amount(cell, hotel):
                relative = amount.signed or amount.percent
                base = bases.at(entry.price, None) if relative else None
                prices.add(_price(amount, hotel, base or 0))
    if prices := {price for price in prices if price > 0}:
        others = (_price(amount, hotel, 0) for amount in legend_beside(sheets, hotel, names))
        prices |= {price for price in others if min(prices) / 2 <= price <= 2 * max(prices)}
    return tuple(sorted(prices))


def _price(amount: Amount, hotel: Hotel, base: float) -> float:
    """Work out a price. If it reads two ways, take the one nearer to the hotel's usual price."""
    value = min(amount.values, key=lambda v: abs(math.log(abs(v) / hotel.prices[0] or 1)))
    if amount.percent:
        return round(base * (value / 100 + (amount.signed or value < 50)), 2)
    return round(base + value, 2) if amount.signed else value


def _market_names(blocks: list[Block]) -> tuple[str, ...]:
    """From a column, or else from the title, corner or tab that each of several grids has."""
    names = [
        block.sheet.cell(row, column)
        for block in blocks
        for row in range(block.header + 1, block.entries[-1].price[0] + 1)
        for column in block.market_columns
    ]
    if not any(names) and len({block.sheet for block in blocks}) == len(blocks) > 1:
        names = [block.sheet.name for block in blocks]
    elif not any(names) and len(blocks) > 1:
        for block in blocks:
            sheet, column = block.sheet, block.keys[0].columns[0] if block.keys else 0
            corner = sheet.text(block.header, column)
            named = MARKET_HEADING.search(corner) and not OCCUPANCY_HEADING.search(corner)
            rows = (row for row in range(block.header - (not named), -1, -1) if sheet.filled(row))
            row = next(rows, block.header)
            names.append(sheet.cell(row, sheet.filled(row)[0]))
    texts = (one_line(re.sub(r"^'", "", str(name)), 400) for name in names if fold(name))
    return tuple({fold(text): text for text in texts}.values())
