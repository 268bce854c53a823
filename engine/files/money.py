"""The one parser of money, for rate grids and reservation exports alike."""

import re
import unicodedata
from typing import NamedTuple

_CURRENCY = r"(?:[^\d\s.,+\-%()]{1,5}(?:\.[^\d\s.,+\-%()]{1,2})?\.?)?"
"""A sign or a code, such as €, EUR, Rs. or د.إ."""
_AMOUNT = re.compile(
    rf"(?P<sign>[+-]?)(?P<before>{_CURRENCY})(?P<late_sign>[+-]?)"
    rf"(?P<digits>\d[\d.,]{{0,30}}?)(?:[.,]-)?(?P<percent>%?)(?P<after>{_CURRENCY})"
)
_PLAIN = re.compile(r"\d{1,15}(?:\.\d\d?)?")
_EXPONENT = re.compile(r"-?\d(?:[.,]\d{1,15})?[eE][+-]?\d{1,2}")
_NUMBERS = {
    point: re.compile(
        rf"(?:\d+|[1-9]\d{{0,2}}(?:[{group}]\d{{2,3}})*[{group}]\d{{3}})(?:[{point}]\d+)?"
    )
    for point, group in (".,", ",.")
}
"""For each decimal mark, a number whose thousands may be grouped by the other mark."""
_EVENED_OUT = str.maketrans("‐‑‒–—−", "------", " \t'’\u200e\u200f")
_MISREAD_POUND = "ł"
"""What "£" can become when it is the only special character in a file that is not Unicode."""


class Amount(NamedTuple):
    """An amount as it was written. "1.250" is 1.25 with a decimal point, and 1250 with a comma."""

    with_point: float | None
    """Its value if the decimal mark is a point, or None if it cannot be read that way."""
    with_comma: float | None
    signed: bool = False
    percent: bool = False
    currency: str = ""
    """Whatever letters or signs stand beside the number. They may be no known currency."""

    @property
    def values(self) -> frozenset[float]:
        """The one or two values that it can have."""
        return frozenset(each for each in (self.with_point, self.with_comma) if each is not None)


def parse_amount(cell: object) -> Amount | None:
    """Read a cell such as 120, "€1,200.50", "1 200,50 Kč", "80,-", "(40)" or "+10%"."""
    if isinstance(cell, int | float):
        return Amount(float(cell), float(cell), signed=cell < 0)
    text = str(cell)
    if _PLAIN.fullmatch(text):  # Most cells of a large export take this short way.
        return Amount(float(text), None if "." in text else float(text))
    text = unicodedata.normalize("NFKC", text).strip().translate(_EVENED_OUT)
    if _EXPONENT.fullmatch(text):
        value = float(text.replace(",", "."))
        return Amount(value, value, signed=value < 0)
    if text.startswith("(") and text.endswith(")"):  # This is how accountants write a loss.
        text = f"-{text[1:-1]}"
    match = _AMOUNT.fullmatch(text)
    if not match or (match["sign"] and match["late_sign"]):
        return None
    sign, digits = match["sign"] + match["late_sign"], match["digits"]
    with_point, with_comma = (
        float(sign + digits.replace(group, "").replace(point, "."))
        if _NUMBERS[point].fullmatch(digits)
        else None
        for point, group in (".,", ",.")
    )
    if with_point is None and with_comma is None:
        return None
    currency = match["before"] + match["after"]
    currency = "£" if currency.lower() == _MISREAD_POUND else currency
    return Amount(with_point, with_comma, bool(sign), bool(match["percent"]), currency)
