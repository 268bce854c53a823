"""A comparison, drawn for the terminal and the console."""

from ...sessions.compare.report import comparison_report
from ...sessions.compare.result import Comparison
from .report import ReportView


def ComparisonView(comparison: Comparison) -> ReportView:  # noqa: N802
    return ReportView(comparison_report(comparison), details=True)
