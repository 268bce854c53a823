"""A fit's back-test, drawn for the terminal."""

from dataclasses import dataclass

from rich.columns import Columns
from rich.console import Console, ConsoleOptions, RenderResult
from rich.text import Text

from ...engine.fit.account import Fit
from ...engine.fit.hotel import MarketResult
from ...sessions.export.fit_page import TONES, fit_sections, fit_tables
from .charts import lines_chart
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
        each = min(max(width // min(len(fit.markets), 3) - 7, 12), 46)
        yield Columns(
            [self._chart(market, each, 9 if width < 120 else 13) for market in fit.markets]
        )
        yield from (
            Text.assemble((market.name, "bold"), f": {market.dates}") for market in fit.markets
        )
        for figures in fit_tables(fit):
            yield Text()
            yield from draw_table(figures, width)
        for title, lines in fit_sections(fit):
            yield Text(f"\n{title}", "bold")
            yield hanging(("•", line) for line in lines)

    def _chart(self, market: MarketResult, width: int, height: int) -> Text:
        series = (
            (market.real_curve.mean, "●", "cyan"),
            (market.simulated_curve.mean, "○", "yellow"),
        )
        first, last = self.fit.days + self.fit.last_day, self.fit.last_day
        axis = Text(f"{'':5}{first:<{width - 1}}{last}", "dim")
        title = Text(f"{'':5}{market.name[:width]}", "bold")
        return Text("\n", no_wrap=True).join([title, *lines_chart(series, width, height), axis])
