"""The HTML report of a comparison."""

from ..compare.report import comparison_report
from ..compare.result import Comparison
from ..report.html import html_page


def comparison_page(comparison: Comparison) -> bytes:
    return html_page(comparison_report(comparison))
