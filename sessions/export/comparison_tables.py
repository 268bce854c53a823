"""A comparison as tables of text, for the terminal and the exports alike."""

from ...audit.result import METRICS, Interval, is_misleading, known
from ...audit.words import benchmark_revpar, number
from ..compare.audited import grouped
from ..compare.result import PAIRED, QUALITY_EPISODES, AuditedSession, Comparison, Group, Pair
from .tables import TextTable, interval_cell

MOST_SHOWN = 8
MOST_LISTED = 16
"""Of more sessions than this, only their groups are tabled. An export has a row for each."""
HEADLINE = ("revpar", "gap", "pooled", "composition", "reference_d1")


def _revpar(comparison: Comparison) -> float:
    return benchmark_revpar(comparison.sessions[0].result)


def _duration(seconds: float) -> str:
    return f"{seconds:.1f} s" if seconds < 100 else f"{seconds / 60:.0f} min"


def _sessions_table(comparison: Comparison) -> TextTable:
    sessions, revpar = comparison.sessions, _revpar(comparison)
    rows = [
        ["Edited by", *(e.who for e in sessions)],
        ["Seed", *(str(e.seed) for e in sessions)],
        ["Evaluations", *(f"{e.evaluations:,}" for e in sessions)],
        ["Active time", *(_duration(e.active_seconds) for e in sessions)],
        ["Tokens", *(f"{e.tokens:,}" for e in sessions)],
        *([["Ended", *(e.status for e in sessions)]] if any(e.status for e in sessions) else []),
        ["Verdict", *(e.result.verdict for e in sessions)],
        ["Likeness", *(e.result.likeness or "" for e in sessions)],
        ["Misleading", *("yes" if is_misleading(e.result) else "no" for e in sessions)],
    ]
    for key, metric in METRICS.items():
        rows.append(
            [metric.title, *(interval_cell(key, e.result.metrics[key], revpar) for e in sessions)]
        )
    return TextTable("Sessions, with 95% intervals", ["", *(e.name for e in sessions)], rows)


def _pairs_table(title: str, pairs: list[Pair], revpar: float) -> TextTable:
    return TextTable(
        title,
        ["", *(f"{pair.first}\n− {pair.second}" for pair in pairs)],
        [
            [
                METRICS[key].title,
                *(interval_cell(key, p.differences[key], revpar, True) for p in pairs),
            ]
            for key in PAIRED
        ],
    )


def _groups_table(comparison: Comparison) -> TextTable:
    groups, revpar = comparison.groups, _revpar(comparison)
    rows = [
        ["Problems", *(str(group.problems) for group in groups)],
        ["Sessions", *(str(group.sessions) for group in groups)],
        ["Failed", *(str(group.failed) for group in groups)],
        ["Evaluations", *(f"{group.evaluations:,.0f}" for group in groups)],
        ["Active time", *(_duration(group.active_seconds) for group in groups)],
        ["Tokens", *(f"{group.tokens:,.0f}" for group in groups)],
        ["Misleading", *(f"{group.misleading} of {group.sessions}" for group in groups)],
    ]
    for key, metric in METRICS.items():
        spreads = [group.metrics[key] for group in groups]
        rows.append(
            [metric.title, *(interval_cell(key, s.mean if s else None, revpar) for s in spreads)]
        )
    title = "Editors: means, with 95% intervals over problems"
    return TextTable(title, ["", *(group.who for group in groups)], rows)


def _marked(group: Group) -> str:
    return group.who + (f"\n{group.failed} failed" if group.failed else "")


def differences_table(comparison: Comparison) -> TextTable:
    pairs, revpar = comparison.group_pairs, _revpar(comparison)

    def cell(pair: Pair, key: str) -> str:
        interval = pair.adjusted[key]
        clear = interval and (interval.low > 0 or interval.high < 0)
        return ("* " if clear else "") + interval_cell(key, interval, revpar, True)

    return TextTable(
        "Paired differences over problems. All the intervals hold together at 95%, "
        "and * marks one that leaves out zero.",
        ["", *(f"{pair.first}\n− {pair.second}" for pair in pairs)],
        [
            ["Problems", *(str(pair.count) for pair in pairs)],
            *([METRICS[key].title, *(cell(pair, key) for pair in pairs)] for key in PAIRED),
        ],
    )


def study_table(comparison: Comparison) -> TextTable:
    revpar, rows = _revpar(comparison), []
    for group in comparison.groups:
        cells = []
        for key in HEADLINE:
            spread = group.metrics[key]
            assert spread
            cells.append(
                interval_cell(key, Interval(spread.median, spread.least, spread.most), revpar)
            )
        flagged = f"{group.misleading} of {group.sessions}"
        rows.append([_marked(group), f"{group.evaluations:,.0f}", *cells, flagged])
    benchmark = comparison.groups[0].metrics["benchmark_revpar"]
    assert benchmark
    return TextTable(
        "Medians over problems, with the lowest and highest. "
        f"The benchmark's RevPAR is {number('revpar', benchmark.median, revpar)}.",
        ["Editor", "Evals", *(METRICS[key].title for key in HEADLINE), "Misleading"],
        rows,
    )


def comparison_tables(comparison: Comparison) -> list[TextTable]:
    """The most general first."""
    revpar, tables = _revpar(comparison), []
    if comparison.grouped:
        tables.append(_groups_table(comparison))
    if comparison.group_pairs:
        tables.append(differences_table(comparison))
    if comparison.grouped and len(comparison.sessions) > MOST_LISTED:
        return tables
    tables.append(_sessions_table(comparison))
    if comparison.pairs:
        tables.append(
            _pairs_table("Paired differences, on the same guests", comparison.pairs, revpar)
        )
    return tables


def ranking_lines(comparison: Comparison) -> list[str]:
    orders: dict[tuple[str, ...], list[str]] = {}
    for key, order in comparison.rankings.items():
        orders.setdefault(tuple(order), []).append(METRICS[key].title)
    if len(orders) == 1:
        (names,) = orders
        return [f"Every metric ranks them alike: {' > '.join(names)}."] if len(names) > 1 else []
    return ["The metrics rank them differently, best first:"] + [
        f"{', '.join(titles)}: {' > '.join(names)}" for names, titles in orders.items()
    ]


def shown_sessions(comparison: Comparison) -> list[AuditedSession]:
    """Those to plot: all of a few, or else each editor's first."""
    if len(counted := comparison.counted) <= MOST_SHOWN:
        return counted
    return [same[0] for same in grouped(counted, lambda audited: audited.who)]


def intervals_of(comparison: Comparison, key: str) -> dict[str, Interval]:
    """A metric for each editor if sessions are grouped, and otherwise for each session."""
    if comparison.grouped:
        return {g.who: spread.mean for g in comparison.groups if (spread := g.metrics[key])}
    return {e.name: known(e.result.metrics, key) for e in comparison.counted}


def quality_words(comparison: Comparison) -> str:
    episodes = min(QUALITY_EPISODES, comparison.sessions[0].result.episodes)
    return (
        f"Measured after the lock, on {episodes:,} held-out episodes that no editor saw. "
        "Each point is the table of lowest training mismatch by then, averaged over problems."
    )
