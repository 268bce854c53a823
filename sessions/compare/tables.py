"""The tables of a comparison's report."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from ...audit.metrics import DISTANCES, METRICS
from ...audit.result import Metrics, is_misleading
from ...engine.text import plural
from ..report.blocks import Cell, Table
from ..report.figures import COUNT, Unit
from .answer import is_significant
from .result import Comparison, Pair, Spread
from .wording import main_pairs, pair_name, unit_of

REFERENCE = "Label reference"
SHORT_ROWS = 12
MOST_SESSION_ROWS = 200
MOST_PAIRS_WITH_P = 6
"""With more pairs than this, p-values get a table of their own, so that rows fit on one line."""

_EARNINGS = tuple(key for key in METRICS if key not in DISTANCES)
_DIFFERING_EARNINGS = tuple(key for key in _EARNINGS if key not in ("revpar", "benchmark_revpar"))
"""A difference in RevPAR repeats that in the gap, and the benchmark's own RevPAR cannot differ."""
_ONE_DECIMAL = Unit(decimals=1)
_SECONDS = Unit(decimals=1, suffix=" s")
_LEAST_P = 0.001


def _titles(keys: Sequence[str]) -> list[str]:
    return [METRICS[key].title for key in keys]


def _edits(edits_per_patch: float | None) -> Cell:
    return "" if edits_per_patch is None else _ONE_DECIMAL(edits_per_patch)


def overview(comparison: Comparison) -> Table:
    """Give a row for each group, with its means on the primary metrics."""

    def means(spreads: dict[str, Spread | None]) -> list[Cell]:
        return [
            unit_of(comparison, key)(spread.mean.value if (spread := spreads[key]) else None)
            for key in comparison.primary
        ]

    seated = any(group.seats for group in comparison.groups)
    names = {} if comparison.grouped else {s.who: s.name for s in comparison.counted}
    rows: list[list[Cell]] = [
        [
            names.get(group.who, group.who) + (f", {group.failed} failed" if group.failed else ""),
            *([COUNT(len(group.seats)) if group.seats else ""] if seated else []),
            *means(group.metrics),
            COUNT(group.evaluations),
            _edits(group.edits_per_patch),
        ]
        for group in comparison.groups
    ]
    rows.insert(0, [REFERENCE, *[""] * seated, *means(comparison.reference), "", ""])
    return Table(
        ["", *["Seats"] * seated, *_titles(comparison.primary), "Evaluations", "Edits per patch"],
        rows,
        note="A distance, such as composition, is 0 for the benchmark's own prices. The label "
        "reference is a table of the benchmark's answers, which no editor sees.",
        short_rows=SHORT_ROWS,
    )


def _p_value(value: float | None) -> Cell:
    return f"<{_LEAST_P}" if value is not None and value < _LEAST_P else Unit(decimals=3)(value)


def tested_differences(comparison: Comparison) -> Table:
    """Give a row for each pair, with its differences on the primary metrics."""
    pairs = main_pairs(comparison)
    against = {pair.second for pair in pairs}
    with_p = 0 < len(comparison.group_pairs) <= MOST_PAIRS_WITH_P
    one_rival = len(against) == 1 and len(pairs) > 1

    def cells(pair: Pair, key: str) -> list[Cell]:
        figure = unit_of(comparison, key, signed=True)(pair.differences[key])
        marked = replace(figure, strong=is_significant(comparison, pair, key))
        return [marked, _p_value(pair.p_values.get(key))] if with_p else [marked]

    columns = [f"Minus {min(against)}" if one_rival else ""]
    for title in _titles(comparison.primary):
        columns += [title, "p"] if with_p else [title]
    rows = [
        [
            pair.first if one_rival else pair_name(pair),
            *(cell for key in comparison.primary for cell in cells(pair, key)),
        ]
        for pair in pairs
    ]
    note = "Each has its 95% interval on the same guests, and * marks one that leaves out zero."
    if comparison.group_pairs:
        tests = plural(sum(len(pair.p_values) for pair in pairs), "test")
        note = (
            f"* marks a significant difference: p is below 0.05 after Holm's correction for "
            f"{tests}. The 95% intervals are not corrected, so one can leave out zero by luck."
        )
    return Table(columns, rows, note=note, short_rows=SHORT_ROWS)


def p_values(comparison: Comparison) -> list[Table]:
    """Give the p-values, unless `tested_differences` had room for them."""
    if len(comparison.group_pairs) <= MOST_PAIRS_WITH_P:
        return []
    rows = [
        [pair_name(pair), *(_p_value(pair.p_values.get(key)) for key in comparison.primary)]
        for pair in comparison.group_pairs
    ]
    return [Table(["", *_titles(comparison.primary)], rows, "p-values, with Holm's correction")]


def _in_two_tables(
    comparison: Comparison, rows: Mapping[str, Metrics], note: str, *, signed: bool = False
) -> list[Table]:
    """Give a row for each name, with its earnings in one table and its distances in another."""
    earnings = _DIFFERING_EARNINGS if signed else _EARNINGS
    tables: list[Table] = []
    for keys in (earnings, DISTANCES):
        units = {key: unit_of(comparison, key, signed=signed) for key in keys}
        cells: list[list[Cell]] = [
            [name, *(unit(metrics[key]) for key, unit in units.items())]
            for name, metrics in rows.items()
        ]
        tables.append(Table(["", *_titles(keys)], cells, note="" if tables else note))
    return tables


def described_differences(comparison: Comparison, pairs: Sequence[Pair]) -> list[Table]:
    """Give each pair's differences on every metric."""
    note = "These describe the results, and test nothing: no interval allows for the others."
    rows = {pair_name(pair): pair.differences for pair in pairs}
    return _in_two_tables(comparison, rows, note, signed=True) if rows else []


def every_metric(comparison: Comparison) -> list[Table]:
    """Give every metric for each group or single session, and for the label reference."""

    def means(spreads: Mapping[str, Spread | None]) -> Metrics:
        return {key: spread.mean if spread else None for key, spread in spreads.items()}

    if comparison.grouped:
        rows = {group.who: means(group.metrics) for group in comparison.groups}
        note = "These are means, with 95% intervals over problems, and over any seats."
    else:
        rows = {audited.name: audited.result.metrics for audited in comparison.counted}
        note = "Each has its 95% interval over the held-out episodes."
    return _in_two_tables(comparison, {REFERENCE: means(comparison.reference)} | rows, note)


def ranks(comparison: Comparison) -> Table:
    """Give the rank of each mean on each metric that has a better and a worse end."""
    by_metric = comparison.ranks
    rows: list[list[Cell]] = [
        [name, *(COUNT(ranked[name]) for ranked in by_metric.values())]
        for name in by_metric["composition"]
    ]
    alike = all(ranked == by_metric["gap"] for ranked in by_metric.values())
    note = (
        f"{'Every metric ranks them alike' if alike else 'The metrics rank them differently'}. "
        "Rank 1 is the best mean, and equal means share a rank. An order can be luck."
    )
    return Table(["", *_titles(list(by_metric))], rows, note=note)


def effort(comparison: Comparison) -> Table:
    """Give what each group played and what that cost."""
    rows: list[list[Cell]] = [
        [
            group.who,
            *map(COUNT, (group.problems, group.sessions, group.failed, group.misleading)),
            _SECONDS(group.active_seconds),
            COUNT(group.tokens),
        ]
        for group in comparison.groups
    ]
    return Table(
        ["", "Problems", "Sessions", "Failed", "Misleading", "Active time", "Tokens"],
        rows,
        note="Active time and tokens are medians over sessions, as evaluations are.",
    )


def sessions(comparison: Comparison) -> Table:
    """Give a row for each session, whether or not it counts."""
    shown = comparison.sessions[:MOST_SESSION_ROWS]
    rows: list[list[Cell]] = []
    for audited in shown:
        result = audited.result
        remarks = (
            result.verdict,
            result.likeness,
            is_misleading(result) and "misleading",
            audited.status,
            audited.left_out and "left out",
            audited.copy_of and "a copy",
        )
        rows.append(
            [
                audited.name,
                audited.who,
                str(audited.seed),
                *(unit_of(comparison, key)(result.metrics[key]) for key in comparison.primary),
                COUNT(audited.evaluations),
                ", ".join(remark for remark in remarks if remark),
            ]
        )
    cut = len(shown) < len(comparison.sessions)
    return Table(
        ["", "Edited by", "Seed", *_titles(comparison.primary), "Evaluations", "Outcome"],
        rows,
        note=f"These are the first {len(shown)}. A .csv export has them all." if cut else "",
    )
