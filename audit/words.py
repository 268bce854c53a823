"""An audit's figures as text, the same on every screen and page."""

from .metrics import METRICS, Kind
from .result import Interval, Result, known


def money_decimals(revpar: float) -> int:
    """Money is written with cents, except in a hotel where a room earns thousands."""
    return 2 if revpar < 1000 else 0


def number(key: str, value: float, revpar: float, signed: bool = False) -> str:
    """A metric's value as text. `revpar` is the benchmark's, and sets the decimals for money."""
    sign = "+z" if signed or METRICS[key].signed else "z"
    if METRICS[key].kind is Kind.SHARE:
        return f"{value:{sign}.1%}"
    return f"{value:{sign},.{money_decimals(revpar) if METRICS[key].money else 3}f}"


def with_currency(amount: str, currency: str) -> str:
    """A currency's symbol goes before the digits, as in -€3, and a code after them: -3 EUR."""
    if len(currency) == 1 and not currency.isalpha():
        digits = amount.lstrip("+-±")
        return amount.removesuffix(digits) + currency + digits
    return f"{amount} {currency}".rstrip()


def value_text(key: str, interval: Interval | None, revpar: float, signed: bool = False) -> str:
    return number(key, interval.value, revpar, signed) if interval else "none"


def range_text(key: str, interval: Interval | None, revpar: float, signed: bool = False) -> str:
    if not interval:
        return ""
    low, high = (number(key, end, revpar, signed) for end in (interval.low, interval.high))
    return "" if low == high else f"{low}{' to ' if low[0] in '+-' else '–'}{high}"


def benchmark_revpar(result: Result) -> float:
    return known(result.metrics, "benchmark_revpar").value
