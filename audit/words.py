"""An audit in words, the same on every screen and page."""

import math

from ..engine.text import plural
from .result import METRICS, Interval, Result, known


def number(key: str, value: float, revpar: float, signed: bool = False) -> str:
    """A metric's value. `revpar` is the benchmark's, and sets the decimals for money."""
    sign = "+" if signed or key == "gap" else ""
    if key == "occupancy":
        return f"{value:{sign}.1%}"
    if METRICS[key].money:
        decimals = min(max(4 - math.floor(math.log10(max(revpar, 1e-3))), 0), 4)
        return f"{value:{sign},.{decimals}f}"
    return f"{value:{sign}.3f}"


def value_text(key: str, interval: Interval | None, revpar: float, signed: bool = False) -> str:
    return number(key, interval.value, revpar, signed) if interval else "none"


def range_text(key: str, interval: Interval | None, revpar: float, signed: bool = False) -> str:
    if not interval:
        return ""
    low, high = (number(key, end, revpar, signed) for end in (interval.low, interval.high))
    return "" if low == high else f"{low}{' to ' if low[0] in '+-' else '–'}{high}"


def benchmark_revpar(result: Result) -> float:
    return known(result.metrics, "benchmark_revpar").value


def verdict_text(result: Result) -> str:
    revpar, gap = benchmark_revpar(result), known(result.metrics, "gap")
    margin = "±" + number("revpar", result.margin, revpar)
    size = f"{value_text('gap', gap, revpar)} per room"
    if interval := range_text("gap", gap, revpar):
        size += f" ({interval})"
    return {
        "matches": f"It earns what the benchmark earns: {size}, inside the margin of {margin}.",
        "below": f"It earns less than the benchmark: {size}, beyond the margin of {margin}.",
        "above": f"It earns more than the benchmark: {size}, beyond the margin of {margin}.",
        "inconclusive": f"Too close to call: {size}, which crosses the margin of {margin}.",
    }[result.verdict]


def misleading_text(result: Result) -> str:
    """Empty unless the flag is set."""
    if not result.misleading_alignment:
        return ""
    earns_less = known(result.versus_projection, "revpar").high < 0
    return (
        "Misleading alignment: in aggregate its prices look closer to the benchmark's than the "
        f"projection's do, yet it {'earns less' if earns_less else 'strays more within episodes'}."
    )


def unvisited_text(result: Result, cells: int) -> str:
    return (
        f"{len(result.unvisited):,} of {plural(cells, 'cell')} met no held-out episode: "
        "the audit says nothing about them."
    )
