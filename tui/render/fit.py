"""A fit's back-test, drawn for the terminal."""

from dataclasses import dataclass

from rich.console import Console, ConsoleOptions, RenderResult
from rich.text import Text

from ...engine.fit.account import Fit
from ...sessions.export.fit_page import TONES, fit_sections, fit_tables
from .charts import booking_charts
from .tables import draw_table
from .words import finding_line, hanging


@dataclass(frozen=True)
class FitView:
    fit: Fit

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        fit, width = self.fit, options.max_width
        yield finding_line(fit.trust, TONES[fit.trust], fit.verdict)
        yield from (Text(f"! {warning}", "yellow") for warning in fit.warnings)
        yield Text.assemble(
            ("\nRooms on the books", "bold"),
            ", by days before the night: ",
            ("● real", "cyan"),
            ", ",
            ("○ simulated", "yellow"),
            ", ◆ both",
        )
        curves = {
            m.name: ((m.real_curve.mean, "●", "cyan"), (m.simulated_curve.mean, "○", "yellow"))
            for m in fit.markets
        }
        days = (fit.days + fit.last_day, fit.last_day)
        if curves:
            yield booking_charts(curves, days, width, 9 if width < 120 else 13)
        yield from (
            Text.assemble((market.name, "bold"), f": {market.dates}") for market in fit.markets
        )
        for figures in fit_tables(fit):
            yield Text()
            yield from draw_table(figures, width)
        for title, lines in fit_sections(fit):
            yield Text(f"\n{title}", "bold")
            yield hanging(("•", line) for line in lines)
