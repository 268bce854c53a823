"""What stands around a grid and says what its cells mean: rate names, base rates, a currency."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from ...currencies import differ, named_in
from ...errors import BadInput
from ...model.axes import ladder_text, price_label
from ...model.layout import Cell, Notation
from ...model.scenario import Hotel
from ...text import listed, one_line, quoted
from ..money import Amount
from .labels import BASE_HEADING
from .markets import Markets
from .prices import is_code, levels_of, name_key, read_amount, read_level
from .sheets import Place, Sheet

_INLINE = re.compile(r"([^=:,;]+?) ?[=:] ?([^=:;]+?)(?:[,;] |;|$)")
_SIDES = ((0, 1), (1, 0), (0, -1), (-1, 0))

type Pair = tuple[str, Amount, Place, Place]
"""A name, its price, the cell of the name and the cell of the price."""


def _pairs(sheet: Sheet, hotel: Hotel, side: Place | None) -> Iterator[Pair]:
    """Yield each unused cell that has a price on the given side of it.

    If `side` is None, look for the price inside the cell instead, as in "BAR1 = 80".
    """
    for place in sheet.unused():
        text = one_line(str(sheet.cell(*place)), 2000)
        beside = (place[0] + side[0], place[1] + side[1]) if side else place
        found = [(text, sheet.cell(*beside))] if side else _INLINE.findall(text)
        for name, price in found:
            amount = None if beside in sheet.used else read_amount(price, hotel)
            if amount and not amount.percent and not amount.signed:
                yield name.strip(" :="), amount, place, beside


def legend_prices(sheets: Sequence[Sheet], hotel: Hotel) -> dict[str, Amount]:
    """Map the `name_key` of each name that has a price after it, or under it, to that price."""
    sides = (*reversed(_SIDES[:2]), None)
    pairs = (*_pairs(sheet, hotel, side) for sheet in sheets for side in sides)
    return {name_key(name): price for name, price, *_ in pairs if not read_amount(name, hotel)}


def _best_legend(
    sheets: Sequence[Sheet], hotel: Hotel, wanted: set[str]
) -> tuple[Sheet, list[Pair]]:
    """Find the list of names and prices that has the most of the `wanted` names."""
    best: tuple[int, Sheet, list[Pair]] = (0, sheets[0], [])
    for sheet in sheets if wanted else ():
        for side in (None, *_SIDES):
            pairs = list(_pairs(sheet, hotel, side))
            hits = [pair for pair in pairs if name_key(pair[0]) in wanted]
            along = 0 if side and side[0] else 1  # a legend's names share a row or a column
            lines = {pair[2][along] for pair in hits}
            if len(hits) > best[0]:
                best = (len(hits), sheet, [pair for pair in pairs if pair[2][along] in lines])
    return best[1:]


def legend_beside(sheets: Sequence[Sheet], hotel: Hotel, used: set[str]) -> list[Amount]:
    """List the prices of the rate names that share a legend with the `used` ones."""
    pairs = _best_legend(sheets, hotel, used)[1]
    coded = all(map(is_code, used))  # Then "Extra bed" is not one of BAR1, BAR2 and so on.
    return [price for name, price, *_ in pairs if is_code(name_key(name)) or not coded]


def read_rate_names(sheets: Sequence[Sheet], hotel: Hotel, wanted: set[str]) -> tuple[str, ...]:
    """Return the hotel's rate names, adding those of the legend that best explains `wanted`."""
    sheet, pairs = _best_legend(sheets, hotel, wanted)
    names = list(hotel.rate_names or [""] * len(hotel.prices))
    for name, amount, place, beside in sorted(pairs, key=lambda p: name_key(p[0]) not in wanted):
        levels, key = levels_of(amount, hotel), name_key(name)
        known = [level for level, other in enumerate(names) if name_key(other) == key]
        if key in wanted and (len(levels) != 1 or known not in ([], levels)):
            ladder = ladder_text(hotel.prices)
            said = f"is {price_label(hotel.prices[known[0]])} elsewhere" if known else ""
            raise sheet.fault(
                beside,
                f"the legend gives {quoted(name)} the price {min(amount.values):g}, but it "
                f"{said or f'must be on the ladder: {ladder}'}.",
            )
        if len(levels) == 1 and not known and not names[levels[0]] and len(name) <= 20:
            names[levels[0]], known = name, levels
        if known == levels:
            sheet.used.update((place, beside))
    _mark_legend_headings(sheet, pairs)
    return tuple(names) if any(names) else ()


def _mark_legend_headings(sheet: Sheet, pairs: list[Pair]) -> None:
    """Record the cells that head a legend's names and prices, so they are not called left out."""
    used = [(place, beside) for _, _, place, beside in pairs if place in sheet.used]
    if used:
        first = min(used)
        up, left = (0, 1) if first[0][0] != first[1][0] else (1, 0)
        sheet.headings.update((row - up, column - left) for row, column in first)


class BaseRates:
    """A sheet's base rates. Each holds for the rows under it, or for the market that it names."""

    def __init__(self, sheet: Sheet, hotel: Hotel, markets: Markets) -> None:
        self._sheet = sheet
        self._found: dict[int | None, list[Pair]] = {}
        for pair in sorted(
            (*_pairs(sheet, hotel, side) for side in (None, (0, 1))),
            key=lambda pair: pair[2],
        ):
            text = pair[0].casefold()
            if BASE_HEADING.search(text) and min(pair[1].values) > 0:
                market = markets.named(BASE_HEADING.sub("", text).strip())
                self._found.setdefault(market, []).append(pair)
        self._prices = hotel.prices

    def at(self, place: Place, market: int | None) -> float | None:
        """Return the base rate for a price cell: the nearest above it, and then to its left."""
        pairs = self._found.get(market) or self._found.get(None)
        if not pairs:
            return None
        above = bisect_left(pairs, place[0] + 1, key=lambda pair: pair[2][0])
        row = pairs[max(above - 1, 0)][2][0]
        level = [pair for pair in pairs if pair[2][0] == row]
        _, amount, *places = ([p for p in level if p[2][1] <= place[1]] or level[:1])[-1]
        self._sheet.used.update(places)
        return min(amount.values, key=lambda value: abs(value - self._prices[0]))


def check_currency(sheet: Sheet, hotel: Hotel, signs: dict[Place, str]) -> None:
    """Refuse a sheet whose prices are in another currency than the hotel's, or in several.

    `signs` holds the sign beside each price that has one. If none has, a title may name one.
    """
    if not signs:
        titles = [
            (row, column) for row, cells in enumerate(sheet.rows) for column in range(len(cells))
        ]
        texts = ((p, cell) for p in titles if isinstance(cell := sheet.cell(*p), str))
        signs = {place: sign for place, text in texts for sign in named_in(text)}
        if not all(differ(sign, hotel.currency) for sign in signs.values()):
            return
    own = hotel.currency or next(iter(signs.values()), "")
    for place, sign in signs.items():
        if differ(sign, own):
            other = "the scenario's" if hotel.currency else "others"
            raise sheet.fault(
                place,
                f"its prices are in {sign.upper()}, and {other} in {own.upper()}. Nothing is "
                "converted: write the grid and hotel.currency in one currency.",
            )


class PriceReader:
    """Reads price cells in the light of the legends and base rates that stand around them.

    It is given the values of all the price cells first, to tell which notation the grid uses.
    """

    def __init__(
        self, sheets: Sequence[Sheet], hotel: Hotel, markets: Markets, cells: set[Cell]
    ) -> None:
        self._amounts = amounts = {cell: read_amount(cell, hotel) for cell in cells}
        self._off_ladder = {cell for cell in cells if not levels_of(amounts[cell], hotel)}
        changes = [
            amount for amount in amounts.values() if amount and (amount.signed or amount.percent)
        ]
        wanted = set() if changes else set(map(name_key, self._off_ladder)) - {""}
        self.hotel = replace(hotel, rate_names=read_rate_names(sheets, hotel, wanted))
        self._from_legend = self.hotel.rate_names != hotel.rate_names
        self._names = {name_key(name) for name in self.hotel.rate_names if name}
        # With no sign anywhere, 80% to 160% are shares of the base, and 0% to 60% are rises.
        sizes = [min(amount.values) for amount in changes]
        unsigned = not any(amount.signed for amount in changes)
        self._shares = unsigned and min(sizes, default=0) >= 50
        self._bases = {s: BaseRates(s, hotel, markets) for s in sheets} if changes else {}
        self._levels: dict[tuple[Cell, float | None], int] = {}
        self._signs: dict[Sheet, dict[Place, str]] = {}

    def read(
        self, sheet: Sheet, place: Place, market: int | None
    ) -> tuple[int, Notation, float | None]:
        """Return a cell's level, how it is written, and any base rate that it is relative to."""
        cell, base = sheet.cell(*place), None
        amount = self._amounts[cell]
        notation: Notation = "price"
        if cell in self._off_ladder:
            if name_key(cell) in self._names:
                notation, amount = "name", None
            elif amount and self._bases and (base := self._bases[sheet].at(place, market)):
                percent: Notation = "times %" if self._shares else "plus %"
                notation = percent if amount.percent else "plus"
        signs = self._signs.setdefault(sheet, {})
        if sign := (amount and amount.currency) or sheet.currencies.get(place):
            signs[place] = sign
        if (cell, base) not in self._levels:
            try:
                self._levels[cell, base] = read_level(cell, self.hotel, notation, base)
            except BadInput as error:
                check_currency(sheet, self.hotel, signs)  # the likelier cause
                raise sheet.fault(place, error) from None
        return self._levels[cell, base], notation, base

    def finish(self) -> list[str]:
        """Check the currency, and say what was understood."""
        for sheet, signs in self._signs.items():
            check_currency(sheet, self.hotel, signs)
        notes = ["Rate names have the prices of the file's legend."] if self._from_legend else []
        if bases := [f"{base:g}" for base in sorted({base for _, base in self._levels if base})]:
            kind = "shares of" if self._shares else "changes from"
            notes.append(f"Cells are {kind} the base rate: {listed(bases)}.")
        return notes
