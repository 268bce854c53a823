"""A fit's report, drawn for the terminal."""

from dataclasses import dataclass

from rich.console import Console, ConsoleOptions, RenderResult

from ...engine.fit.account import Fit
from ...sessions.export.fit_report import fit_report
from .report import ReportView

SHORT_LINES = 25
"""The short form takes at most so many lines, which leaves five of thirty for the next command."""


@dataclass(frozen=True)
class FitView:
    fit: Fit
    details: bool = False

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        """Without `details`, list as many warnings, notes and seasons as there is room for."""
        fit = self.fit
        items = min(len(fit.reading_warnings) + len(fit.notes) + len(fit.seasons), SHORT_LINES)
        view = ReportView(fit_report(fit, items), self.details)
        while not self.details and items and len(console.render_lines(view, options)) > SHORT_LINES:
            items -= 1
            view = ReportView(fit_report(fit, items))
        yield view
