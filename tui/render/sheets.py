"""Audits and comparisons as tables of text, for Rich and for the HTML report alike."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from rich import box
from rich.table import Table
from rich.text import Text

from ...audit.result import DISTANCES, METRICS, Interval, Result
from ...audit.words import benchmark_revpar, number, range_text, value_text
from ...engine.text import plain

if TYPE_CHECKING:
    from ...sessions.compare import Comparison, Pair

HEADLINE = ("revpar", "gap", "pooled", "composition", "reference_d1")
_PAIRED = ("revpar", "occupancy", "adr", *DISTANCES)


class Sheet(NamedTuple):
    title: str
    columns: Sequence[str]
    rows: Sequence[Sequence[str]]
    """A cell's second line, if it has one, is its interval."""


def draw_sheet(sheet: Sheet, width: int) -> list[Table]:
    """The sheet in as many pieces as `width` needs, each with the first column."""
    lines = [sheet.columns, *sheet.rows]
    widths = [
        min(26, max(len(part) for line in lines for part in line[column].split("\n"))) + 2
        for column in range(len(sheet.columns))
    ]
    pieces: list[list[int]] = [[0]]
    for column in range(1, len(widths)):
        if len(pieces[-1]) > 1 and sum(widths[c] for c in [*pieces[-1], column]) > width + 2:
            pieces.append([0])
        pieces[-1].append(column)
    tables: list[Table] = []
    for piece in pieces:
        table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, padding=(0, 0, 0, 1))
        if not tables and sheet.title:
            table.title, table.title_justify = Text(sheet.title, "bold"), "left"
            table.min_width = min(len(sheet.title), width)
        for column in piece:
            heading = Text(plain(sheet.columns[column]))
            table.add_column(
                heading, justify="right" if column else "left", overflow="fold", max_width=26
            )
        for row in sheet.rows:
            cells = [plain(row[column]).partition("\n") for column in piece]
            table.add_row(*(Text.assemble(a, b, (c, "dim")) for a, b, c in cells))
        tables.append(table)
    return tables


def _cell(key: str, interval: Interval | None, revpar: float, signed: bool = False) -> str:
    texts = (value_text(key, interval, revpar, signed), range_text(key, interval, revpar, signed))
    return "\n".join(texts).strip()


def audit_sheet(result: Result) -> Sheet:
    revpar = benchmark_revpar(result)
    sides = (result.metrics, result.projection, result.start, result.benchmark)
    return Sheet(
        "Every metric, with its 95% interval",
        ("", "Your table", "Projection", "Start table", "Benchmark"),
        [
            [
                metric.title,
                *(_cell(key, side[key], revpar) if key in side else "" for side in sides),
            ]
            for key, metric in METRICS.items()
            if key != "benchmark_revpar"
        ],
    )


def _revpar(comparison: "Comparison") -> float:
    return benchmark_revpar(comparison.sessions[0].result)


def _duration(seconds: float) -> str:
    return f"{seconds:.1f} s" if seconds < 100 else f"{seconds / 60:.0f} min"


def _sessions_sheet(comparison: "Comparison") -> Sheet:
    sessions, revpar = comparison.sessions, _revpar(comparison)
    rows = [
        ["Edited by", *(e.who for e in sessions)],
        ["Seed", *(str(e.seed) for e in sessions)],
        ["Evaluations", *(f"{e.evaluations:,}" for e in sessions)],
        ["Active time", *(_duration(e.active_seconds) for e in sessions)],
        ["Tokens", *(f"{e.tokens:,}" for e in sessions)],
        ["Verdict", *(e.result.verdict for e in sessions)],
        ["Misleading", *("yes" if e.result.misleading_alignment else "no" for e in sessions)],
    ]
    for key, metric in METRICS.items():
        rows.append([metric.title, *(_cell(key, e.result.metrics[key], revpar) for e in sessions)])
    return Sheet("Sessions, with 95% intervals", ["", *(e.name for e in sessions)], rows)


def _pairs_sheet(title: str, pairs: "list[Pair]", revpar: float) -> Sheet:
    return Sheet(
        title,
        ["", *(f"{pair.first}\n− {pair.second}" for pair in pairs)],
        [
            [METRICS[key].title, *(_cell(key, p.differences[key], revpar, True) for p in pairs)]
            for key in _PAIRED
        ],
    )


def _groups_sheet(comparison: "Comparison") -> Sheet:
    groups, revpar = comparison.groups, _revpar(comparison)
    rows = [
        ["Sessions", *(str(group.sessions) for group in groups)],
        ["Evaluations", *(f"{group.evaluations:,.0f}" for group in groups)],
        ["Misleading", *(f"{group.misleading} of {group.sessions}" for group in groups)],
    ]
    for key, metric in METRICS.items():
        spreads = [group.metrics[key] for group in groups]
        rows.append([metric.title, *(_cell(key, s.mean if s else None, revpar) for s in spreads)])
    title = "Editors: means, with 95% intervals over sessions"
    return Sheet(title, ["", *(group.who for group in groups)], rows)


def study_sheet(comparison: "Comparison") -> Sheet:
    revpar, rows = _revpar(comparison), []
    for group in comparison.groups:
        cells = []
        for key in HEADLINE:
            spread = group.metrics[key]
            assert spread
            cells.append(_cell(key, Interval(spread.median, spread.least, spread.most), revpar))
        flagged = f"{group.misleading} of {group.sessions}"
        rows.append([group.who, f"{group.evaluations:,.0f}", *cells, flagged])
    benchmark = comparison.groups[0].metrics["benchmark_revpar"]
    assert benchmark
    return Sheet(
        "Medians over seeds, with the lowest and highest. "
        f"The benchmark's RevPAR is {number('revpar', benchmark.median, revpar)}.",
        ["Editor", "Evals", *(METRICS[key].title for key in HEADLINE), "Misleading"],
        rows,
    )


def comparison_sheets(comparison: "Comparison") -> list[Sheet]:
    """The most general first."""
    revpar, sheets = _revpar(comparison), []
    if comparison.grouped:
        sheets.append(_groups_sheet(comparison))
    if comparison.group_pairs:
        title = "Differences between editors, over the seeds that both faced"
        sheets.append(_pairs_sheet(title, comparison.group_pairs, revpar))
    sheets.append(_sessions_sheet(comparison))
    if comparison.pairs:
        sheets.append(
            _pairs_sheet("Paired differences, on the same guests", comparison.pairs, revpar)
        )
    return sheets


def ranking_lines(comparison: "Comparison") -> list[str]:
    orders: dict[tuple[str, ...], list[str]] = {}
    for key, order in comparison.rankings.items():
        orders.setdefault(tuple(order), []).append(METRICS[key].title)
    if len(orders) == 1:
        (names,) = orders
        return [f"Every metric ranks them alike: {' > '.join(names)}."] if len(names) > 1 else []
    return ["The metrics rank them differently, best first:"] + [
        f"{', '.join(titles)}: {' > '.join(names)}" for names, titles in orders.items()
    ]
