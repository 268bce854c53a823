"""Numbers that know their unit and their range, so that every renderer shows them alike."""

from dataclasses import dataclass
from typing import Protocol

from ...audit.words import with_currency


class Ranged(Protocol):
    """Anything that has a value and a range, such as an `Interval`."""

    @property
    def value(self) -> float: ...
    @property
    def low(self) -> float: ...
    @property
    def high(self) -> float: ...


@dataclass(frozen=True)
class Unit:
    """How a kind of number is written.

    `Unit(currency="€", signed=True, digits=2).text(38_712)` is "+€39,000", and
    `Unit(percent=True, decimals=1).text(0.614)` is "61.4%".
    """

    decimals: int = 0
    signed: bool = False
    """Whether a positive number has a plus sign, as a gain or a difference does."""
    percent: bool = False
    """Whether the number is a share, from 0 to 1, that is written as a percentage."""
    currency: str = ""
    suffix: str = ""
    """Text after the number, such as " min"."""
    digits: int | None = None
    """The significant digits to round to, where more would claim a precision that is not there."""

    def rounded(self, value: float) -> float:
        return float(f"{value:.{self.digits}g}") if self.digits else value

    def text(self, value: float) -> str:
        sign, kind = "+" if self.signed else "", "%" if self.percent else "f"
        number = f"{self.rounded(value):{sign}z,.{self.decimals}{kind}}"
        return with_currency(number, self.currency) + self.suffix

    def __call__(self, value: Ranged | float | None) -> Figure:
        """A figure in this unit, with its range if `value` has one."""
        if value is None or isinstance(value, int | float):
            return Figure(value, self)
        return Figure(value.value, self, value.low, value.high)


COUNT = Unit()
SHARE = Unit(percent=True)


@dataclass(frozen=True)
class Figure:
    """A number in a table or a chart. A value of None does not exist, and reads "none"."""

    value: float | None
    unit: Unit = COUNT
    low: float | None = None
    high: float | None = None
    strong: bool = False
    """Whether the figure stands out, as a clear difference does. It is bold, after an asterisk."""

    @property
    def text(self) -> str:
        text = "none" if self.value is None else self.unit.text(self.value)
        return f"* {text}" if self.strong else text

    @property
    def range_text(self) -> str:
        """The range, such as "-€5,000 to +€90,000", or nothing if its ends read alike."""
        if self.low is None or self.high is None:
            return ""
        low, high = self.unit.text(self.low), self.unit.text(self.high)
        return "" if low == high else f"{low} to {high}"

    def __str__(self) -> str:
        return f"{self.text} ({self.range_text})" if self.range_text else self.text
