"""An audit as tables of text, for the terminal and the exports alike."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from ...audit.result import METRICS, Interval, Result
from ...audit.words import benchmark_revpar, number, range_text, value_text


class TextTable(NamedTuple):
    title: str
    columns: Sequence[str]
    rows: Sequence[Sequence[str]]
    """A cell's second line, if it has one, is its interval."""


def interval_cell(key: str, interval: Interval | None, revpar: float, signed: bool = False) -> str:
    texts = (value_text(key, interval, revpar, signed), range_text(key, interval, revpar, signed))
    return "\n".join(texts).strip()


def figure_cells(figures: Mapping[str, float | None]) -> list[str]:
    """A market's RevPAR, occupancy, ADR and share of nights sold out."""
    kinds = {"revpar": "revpar", "occupancy": "occupancy", "adr": "adr", "sold_out": "occupancy"}
    scale = figures["revpar"] or 0
    return [
        "none" if (value := figures[key]) is None else number(kind, value, scale)
        for key, kind in kinds.items()
    ]


def metrics_table(result: Result) -> TextTable:
    revpar = benchmark_revpar(result)
    sides = (result.metrics, result.projection, result.start, result.reference or {})
    rows = [
        [
            metric.title,
            *(interval_cell(key, side[key], revpar) if key in side else "" for side in sides),
        ]
        for key, metric in METRICS.items()
        if key != "benchmark_revpar"
    ]
    own = (f"{METRICS[k].title} {value_text(k, i, revpar)}" for k, i in result.benchmark.items())
    return TextTable(
        f"Every metric with its 95% interval, on {result.episodes:,} held-out episodes. "
        f"The benchmark has {', '.join(own)}.",
        ("", "This table", "Projection", "Start table", "Reference"),
        rows,
    )
