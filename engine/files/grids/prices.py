"""Read a price cell as a level: a price, a rate name, or a change from a base rate."""

import re
import unicodedata

from ...currencies import codes_of
from ...errors import BadInput
from ...model.axes import ladder_text, price_label
from ...model.layout import Cell, Notation
from ...model.scenario import Hotel
from ...text import fold, quoted
from ..money import Amount, parse_amount
from .sheets import cell_text

_CODE = re.compile(r"[^\W\d_]{1,8}[ _.-]?\d{1,2}|(?:bar|rate|level|tier)[ _-]?[a-z]|[a-z]")
_CLOSED = re.compile(r"closed?|stop[ -]?(?:sell|sale)|sold out|x|cta|-+")


def name_key(cell: Cell) -> str:
    """Return what rate names are compared by, so that BAR 3, bar3 and BAR-3 are one name."""
    return re.sub(r"(?<=[^\W\d])[ _-](?=\w)", "", cell_text(cell))


def read_amount(cell: Cell, hotel: Hotel) -> Amount | None:
    """Read a cell as money, or return None if it holds something else, such as a rate name."""
    if isinstance(cell, int | float):
        return parse_amount(cell)
    text, own = cell_text(cell), fold(hotel.currency)
    if own and not codes_of(own):
        text = text.replace(own, "", 1)
    amount = parse_amount(text)
    return amount if amount and _can_be_currency(amount.currency, text) else None


def _can_be_currency(letters: str, text: str) -> bool:
    """Tell the letters of a price such as "Nu 1200" from those of a rate name such as "BAR3"."""
    if codes_of(letters) or all(unicodedata.category(letter) == "Sc" for letter in letters):
        return True
    return len(letters.strip(".")) <= 3 and not letters.startswith("bar") and not is_code(text)


def is_code(text: str) -> bool:
    return bool(_CODE.fullmatch(text))


def looks_like_price(cell: Cell, hotel: Hotel) -> bool:
    text = cell_text(cell)
    named = name_key(cell) in map(name_key, hotel.rate_names)
    return bool(text) and bool(named or is_code(text) or read_amount(cell, hotel) or text[0] == "=")


def levels_of(amount: Amount | None, hotel: Hotel) -> list[int]:
    """List the levels of the ladder that a plain price can mean."""
    values = amount.values if amount and not amount.signed and not amount.percent else ()
    return [
        level
        for level, price in enumerate(hotel.prices)
        if any(abs(price - value) <= 1e-12 * price for value in values)
    ]


def read_level(cell: Cell, hotel: Hotel, notation: Notation, base: float | None = None) -> int:
    """Read a cell as a level. If it reads two ways, as 1.250 does, the ladder must allow one."""
    names, amount = [name_key(name) for name in hotel.rate_names], read_amount(cell, hotel)
    if notation == "name":
        return names.index(name_key(cell))
    if not amount:
        raise BadInput(_no_price(cell, hotel))
    levels = _moved(amount, hotel, notation, base) if base else levels_of(amount, hotel)
    if len(levels) > 1:
        prices = " or ".join(price_label(hotel.prices[level]) for level in levels)
        raise BadInput(f"{quoted(cell)} could be {prices}. Write it with two decimals.")
    if levels:
        return levels[0]
    raise BadInput(_off_ladder(cell, amount, hotel, notation, base))


def _off_ladder(
    cell: Cell, amount: Amount, hotel: Hotel, notation: Notation, base: float | None
) -> str:
    """Explain why an amount is no level of the ladder."""
    ladder = ladder_text(hotel.prices)
    if base:
        price = _from_base(min(amount.values), notation, base)
        return (
            f"{quoted(cell)} from a base of {base:g} is {price:.2f}, which is not on the ladder: "
            f"{ladder}. Change the cell, or add that price to hotel.prices."
        )
    if amount.signed or amount.percent:
        return (
            f"{quoted(cell)} is not a price. If it is a change from a base rate, put that above "
            'the grid, as "Base rate" with the price in the next cell.'
        )
    if isinstance(cell, float) and (shown := {round(cell), round(cell, 2)} & set(hotel.prices)):
        return (
            f"it holds {cell:.10g}, which is not on the ladder, even if its format shows it "
            f"rounded to {price_label(min(shown))}. Type the price, or use ROUND."
        )
    return f"{quoted(cell)} is not on the ladder: {ladder}."


def _from_base(value: float, notation: Notation, base: float) -> float:
    if notation == "plus":
        return base + value
    return base * (value / 100 + (notation == "plus %"))


def _moved(amount: Amount, hotel: Hotel, notation: Notation, base: float) -> list[int]:
    """Find the level that a change from the base rate leads to, as a list of one or none.

    Hotels round such prices, so the nearest counts if it is within half a unit of money.
    """
    for value in sorted(amount.values, key=abs):
        price = _from_base(value, notation, base)
        nearest = min(hotel.prices, key=lambda other: abs(other - price))
        if abs(nearest - price) <= min(0.5, 0.01 * nearest) + 1e-9:
            return [hotel.prices.index(nearest)]
    return []


def _no_price(cell: Cell, hotel: Hotel) -> str:
    """Explain why a cell is not a price, and what to put in it."""
    text = cell_text(cell)
    if not text:
        return "it is empty, and needs a price."
    if text.startswith("="):
        return (
            f"the formula {quoted(cell)} was saved without its result. "
            "Open the file in a spreadsheet and save it again, or type the price."
        )
    if _CLOSED.fullmatch(text):
        return (
            f"{quoted(cell)} closes sales, and the model has no such action. "
            f"Give the cell a price, such as the highest, {price_label(hotel.prices[-1])}."
        )
    if any(hotel.rate_names):
        return f"{quoted(cell)} is not a rate name: {', '.join(filter(None, hotel.rate_names))}."
    if is_code(text):
        return (
            f"{quoted(cell)} is a rate name, and nothing says its price. Set hotel.rate_names in "
            "the scenario, one name for each of hotel.prices, or put a legend on the sheet."
        )
    return f"{quoted(cell)} is not a price. The ladder is: {ladder_text(hotel.prices)}."
