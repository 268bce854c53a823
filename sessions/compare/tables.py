"""The tables of a comparison's report."""

from collections.abc import Sequence
from dataclasses import replace

from ...audit.result import METRICS, is_misleading
from ...engine.text import plural
from ..report.blocks import Cell, Table
from ..report.figures import COUNT, Figure, Unit
from .answer import is_significant
from .result import PAIRED, Comparison, Pair, Spread
from .wording import main_pairs, pair_name, unit_of

REFERENCE = "Label reference"
SHORT_ROWS = 12
MOST_SESSION_ROWS = 200
MOST_PAIRS_WITH_P = 6
"""With more pairs than this, p-values get a table of their own, so that rows fit on one line."""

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
        note="Composition is a distance from the benchmark's prices, so lower is closer. The label "
        "reference copies the benchmark's own answers, which no editor may see.",
        short_rows=SHORT_ROWS,
    )


def _p_value(value: float | None) -> Cell:
    return f"<{_LEAST_P}" if value is not None and value < _LEAST_P else Unit(decimals=3)(value)


def tested_differences(comparison: Comparison) -> Table:
    """Give a row for each pair, with its differences on the primary metrics."""
    pairs = main_pairs(comparison)
    against = {pair.second for pair in pairs}
    with_p = comparison.grouped and len(pairs) <= MOST_PAIRS_WITH_P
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
    if comparison.grouped:
        tests = plural(sum(len(pair.p_values) for pair in pairs), "test")
        note = (
            "Each has its own 95% interval. * marks one that is significant: its p is below 0.05 "
            f"after Holm's correction for {tests}."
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


def described_differences(comparison: Comparison, pairs: Sequence[Pair], title: str) -> Table:
    """Give a column for each pair, with its differences on every metric."""
    rows: list[list[Cell]] = [
        [
            METRICS[key].title,
            *(unit_of(comparison, key, signed=True)(pair.differences[key]) for pair in pairs),
        ]
        for key in PAIRED
    ]
    note = "These describe the results, and test nothing: no interval allows for the others."
    return Table(["", *map(pair_name, pairs)], rows, title, note)


def every_metric(comparison: Comparison) -> Table:
    """Give a column for each group or single session, and one for the label reference."""

    def mean(key: str, spread: Spread | None) -> Figure:
        return unit_of(comparison, key)(spread.mean if spread else None)

    groups, sessions = comparison.groups, comparison.counted
    rows: list[list[Cell]] = []
    for key, metric in METRICS.items():
        if comparison.grouped:
            cells = [mean(key, group.metrics[key]) for group in groups]
        else:
            cells = [unit_of(comparison, key)(audited.result.metrics[key]) for audited in sessions]
        rows.append([metric.title, *cells, mean(key, comparison.reference[key])])
    if not comparison.grouped:
        note = "Each has its 95% interval over the held-out episodes."
        return Table(["", *(audited.name for audited in sessions), REFERENCE], rows, note=note)
    note = "These are means, with 95% intervals over problems, and over seats where there are some."
    return Table(["", *(group.who for group in groups), REFERENCE], rows, note=note)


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
