"""A comparison as a report, which the terminal, the console, HTML and the workbook all draw."""

from ...engine.text import plural
from ..report.blocks import Block, Bullets, Depth, Prose, Report, Section
from . import charts, tables
from .answer import answer
from .result import Comparison
from .wording import main_pairs

SHORT_NOTES = 10

METHOD = (
    "Seats and problems are both treated as samples, in a crossed random-effects model. Each "
    "difference has the quasi-F test, with Satterthwaite's degrees of freedom. Between two arms of "
    "one player each, such as two editors, that is the paired t-test over problems."
)


def comparison_report(comparison: Comparison) -> Report:
    counted = comparison.counted
    problems = plural(len({audited.seed for audited in counted}), "problem")
    tokens = sum(audited.tokens for audited in counted)
    notes = Bullets(comparison.notes, short_items=SHORT_NOTES)
    differences = [tables.tested_differences(comparison)] if main_pairs(comparison) else []
    means = "Means" if comparison.grouped else "Results"
    return Report(
        f"{plural(len(counted), 'session')} on {comparison.scenario}",
        [
            Section("", answer(comparison), Depth.SHORT),
            Section(means, [tables.overview(comparison)], Depth.SHORT),
            Section("Paired differences", differences, Depth.SHORT),
            Section("Notes", [notes] if comparison.notes else [], Depth.SHORT),
            *_details(comparison),
        ],
        subtitle=f"{problems}, {tokens:,} tokens" if tokens else problems,
    )


def _details(comparison: Comparison) -> list[Section]:
    differences = tables.described_differences(comparison, main_pairs(comparison))
    tests: list[Block] = [Prose(METHOD), *tables.p_values(comparison)]
    progress = [*charts.quality(comparison), *charts.search(comparison)]
    prices: list[Block] = [charts.price_mixes(comparison), *charts.audited_tables(comparison)]
    ranks = [tables.ranks(comparison)] if len(comparison.groups) > 1 else []
    return [
        Section("The tests", tests if comparison.group_pairs else []),
        Section("The results, drawn", charts.results(comparison), sheet=None),
        Section("The differences, drawn", charts.differences(comparison), sheet=None),
        Section("Every metric", tables.every_metric(comparison), sheet="Details"),
        Section("Ranks", ranks, sheet="Details"),
        Section("Effort", [tables.effort(comparison)], sheet="Details"),
        Section("Progress", progress, sheet=None),
        Section("Differences in every metric", differences, Depth.FOLDED, sheet="Details"),
        Section("Sessions", [tables.sessions(comparison)], Depth.FOLDED, sheet=None),
        Section("Audited tables", prices, Depth.FOLDED, sheet=None),
    ]
