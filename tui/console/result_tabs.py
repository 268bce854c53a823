"""What the tabs of the result screen hold. It is worked out on the worker's thread."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from ...sessions.export.revenue_report import priced_repair
from ...sessions.export.session_report import why_of
from ...sessions.report.blocks import Section
from ...sessions.report.likeness import benchmark, fixes, pace, stress
from ...sessions.report.likeness.facts import Why
from ...sessions.report.revenue import fixes as money_fixes
from ...sessions.report.revenue.assumptions import assumptions
from ...sessions.report.revenue.breakdown import by_month, by_season
from ...sessions.report.revenue.cases import by_case
from ...sessions.session import Session

MONEY_MAP, FIXES_TAB = "Money", "Fixes"
TABS = {
    "likeness": ("Conclusion", MONEY_MAP, "Benchmark", "Pace", FIXES_TAB, "Stress"),
    "revenue": ("Answer", "Assumptions", "Seasons", "Months", "Cases", FIXES_TAB),
}
"""The first tab of each goal shows the audit's own report, which needs no explaining."""


@dataclass(frozen=True)
class Explained:
    sections: Mapping[str, Sequence[Section]]
    """The sections of each later tab."""
    fixes: int
    why: Why | None = None
    """A likeness session's explanation, from which the map of money is drawn."""


def explained(session: Session) -> Explained:
    if session.conditions.goal == "revenue":
        found, repair = session.explain_money(), priced_repair(session)
        words = repair.words
        sections = {
            "Assumptions": [assumptions(repair, found)],
            "Seasons": [by_season(found, words)],
            "Months": [by_month(found, words)],
            "Cases": [by_case(found, words)],
            FIXES_TAB: [money_fixes.fixes(found, words)],
        }
        return Explained(sections, len(found.fixes))
    why = why_of(session)
    sections = {
        "Benchmark": [benchmark.benchmark(why)],
        "Pace": [pace.pace(why)],
        FIXES_TAB: [fixes.fixes(why)],
        "Stress": [stress.stress(why)],
    }
    return Explained(sections, len(why.found.fixes), why)
