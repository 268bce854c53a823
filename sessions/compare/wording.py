"""The units and names that every part of a comparison's report shares."""

from collections.abc import Sequence

from msgspec.structs import replace

from ...audit.metrics import METRICS
from ...audit.result import Interval, known
from ...audit.words import benchmark_revpar
from ..report.figures import Unit
from ..report.likeness.units import metric_unit
from .audited import grouped
from .result import AuditedSession, Comparison, Pair

MOST_DRAWN = 8


def unit_of(comparison: Comparison, key: str, *, signed: bool = False) -> Unit:
    revpar = benchmark_revpar(comparison.sessions[0].result)
    return metric_unit(key, revpar, comparison.axes.currency, signed)


def in_sentence(key: str) -> str:
    """Give a metric's title as it is written in the middle of a sentence."""
    title = METRICS[key].title
    return title if key in ("revpar", "gap", "adr") else title[0].lower() + title[1:]


def joined(names: Sequence[str], word: str = "and") -> str:
    """Join names as in "a, b and c". A long list ends in a count of the rest."""
    if len(names) > 8:
        names = [*names[:7], f"{len(names) - 7} others"]
    return f"{', '.join(names[:-1])} {word} {names[-1]}" if names[1:] else "".join(names)


def pair_name(pair: Pair) -> str:
    return f"{pair.first} − {pair.second}"


def main_pairs(comparison: Comparison) -> list[Pair]:
    """Give the pairs that the answer rests on: those of groups, or else of single sessions."""
    if not comparison.of_single_tables:
        return comparison.group_pairs
    names = {s.name: s.who if comparison.grouped else s.name for s in comparison.counted}
    return [replace(p, first=names[p.first], second=names[p.second]) for p in comparison.pairs]


def means_of(comparison: Comparison, key: str) -> dict[str, Interval]:
    """Give a metric that always has a value, for each group or else for each single session."""
    if comparison.grouped:
        return {g.who: spread.mean for g in comparison.groups if (spread := g.metrics[key])}
    return {s.name: known(s.result.metrics, key) for s in comparison.counted}


def drawn_sessions(comparison: Comparison) -> list[AuditedSession]:
    """Choose the sessions to draw: all of them if they are few, and else each group's first."""
    if len(counted := comparison.counted) <= MOST_DRAWN:
        return counted
    return [same[0] for same in grouped(counted, lambda audited: audited.who)]
