"""A comparison, drawn for the terminal."""

import textwrap
from collections.abc import Mapping
from dataclasses import dataclass

from rich.columns import Columns
from rich.console import Console, ConsoleOptions, RenderableType, RenderResult
from rich.table import Table
from rich.text import Text

from ...audit.words import benchmark_revpar, value_text
from ...engine.text import one_line
from ...sessions.compare.result import Comparison
from ...sessions.export.comparison_tables import (
    comparison_tables,
    intervals_of,
    quality_words,
    ranking_lines,
    shown_sessions,
)
from ...sessions.store.ranking import Curve
from .charts import MARKERS, SERIES, curves, interval_bar
from .heat import MOST_CELLS, TOO_LARGE, heat_maps
from .tables import draw_table


def _plot(title: str, series: Mapping[str, tuple[Curve, int]], width: int, *about: Text) -> Text:
    key = Text("\n" if len(series) > 3 else "  ").join(
        Text.assemble((MARKERS[n % len(MARKERS)], SERIES[n % len(SERIES)]), f" {name}")
        for n, name in enumerate(series)
    )
    return Text("\n").join(
        [Text(title, "bold"), *about, curves([*series.values()], width, 14), key]
    )


@dataclass(frozen=True)
class ComparisonView:
    comparison: Comparison

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        comparison, width = self.comparison, options.max_width
        axes, shown = comparison.axes, shown_sessions(comparison)
        yield self._bars(width)
        yield Text()
        yield from (Text(line) for line in ranking_lines(comparison))
        yield from (Text(f"! {note}", "yellow") for note in comparison.notes)
        yield Text()
        blocks: list[RenderableType] = [
            piece
            for figures in comparison_tables(comparison)
            for piece in draw_table(figures, width)
        ]
        narrow = 48 if width > 120 else width
        quality = {
            g.who: ([(p.evaluations, p.composition) for p in g.quality], g.quality[-1].evaluations)
            for g in comparison.groups
            if g.quality
        }
        if quality:
            about = Text(textwrap.fill(quality_words(comparison), narrow), "dim")
            blocks.append(_plot("Composition against evaluations", quality, narrow, about))
        searches = {e.name: (e.curve, e.evaluations) for e in shown}
        blocks.append(_plot("Lowest training mismatch so far", searches, narrow))
        yield Columns(blocks, padding=(1, 3))
        if axes.cells > MOST_CELLS:
            yield Text.assemble(("\nAudited tables\n", "bold"), TOO_LARGE)
            return
        for market, name in enumerate(axes.markets):
            yield Text(f"\nAudited tables: {name}", "bold")
            yield heat_maps([(e.name, e.table, market) for e in shown], axes, width)

    def _bars(self, width: int) -> Table:
        comparison = self.comparison
        revpar = benchmark_revpar(comparison.sessions[0].result)
        grid = Table.grid(padding=(0, 1))
        columns = {"RevPAR gap": "gap", "Composition": "composition"}
        each = max(6, min((width - 42) // 2, 50))
        cells: dict[str, list[Text]] = {}
        for key in columns.values():
            intervals = intervals_of(comparison, key)
            low = min(0, *(interval.low for interval in intervals.values()))
            high = max(0, *(interval.high for interval in intervals.values()))
            for name, interval in intervals.items():
                cells.setdefault(name, []).extend(
                    (
                        Text(value_text(key, interval, revpar), "bold", justify="right"),
                        interval_bar(interval, low, high, each, (0, 0)),
                    )
                )
        grid.add_row(Text(), *(t for title in columns for t in (Text(), Text(title, "bold"))))
        for name, row in cells.items():
            grid.add_row(Text(one_line(name, 22)), *row)
        return grid
