"""The editor's view, printed."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from rich import box
from rich.console import Console, ConsoleOptions, RenderResult
from rich.table import Table
from rich.text import Text

from ...editors.view import Step, View
from ...engine.model.axes import Axes
from ...engine.model.patch_text import patch_words
from ...engine.model.rectangle_text import spans_text
from ...engine.model.report import LEGEND, Report, advice
from ...engine.text import one_line
from ...sessions.report import blocks
from ...sessions.report.figures import COUNT
from .charts import histogram
from .figure_table import figure_table
from .heat import legend, table_maps
from .words import change, direction, tidy_patch

RECENT = 5


def step_line(step: Step, axes: Axes) -> Text:
    patch = patch_words(tidy_patch(step, axes), axes)
    if not step.candidate:
        return Text(f"{one_line(step.who, 40)}: {patch}: refused, {one_line(step.refusal)}")
    return Text.assemble(
        (f"#{step.candidate.id} ", "bold"),
        f"{one_line(step.who, 40)}: {patch}  ",
        change(step.parent.report.mismatch, step.candidate.report.mismatch),
        ", kept" if step.kept else ", not kept",
    )


def report_table(report: Report, axes: Axes, before: Report | None = None) -> Table:
    """A row for each region. With `before`, a mismatch that has changed shows both values."""
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, padding=0)
    headings = ("Region", "Your\nprices", "Benchmark\nprices", "What to do")
    for heading in (*headings, "Your days\n(benchmark)", "Its\nmismatch"):
        table.add_column(heading, overflow="fold")
    for number, (region, row) in enumerate(zip(axes.regions, report.rows, strict=True)):
        part = f"{row.part:.3f}"
        earlier = f"{before.rows[number].part:.3f}" if before else part
        table.add_row(
            Text(region.name),
            *histogram(row.mix, axes.levels),
            *histogram(row.benchmark_mix, axes.levels),
            direction(row, wordy=True),
            Text(f"{row.share:3.0%} ({row.benchmark_share:.0%})"),
            Text(part if earlier == part else f"{earlier}→{part}"),
        )
    return table


def _visits(traffic: NDArray[np.int64], market: int, axes: Axes) -> blocks.Table:
    """How often the table was in each cell of one market, with the fullest band on top."""
    days = (axes.days_words((time, time)) for time in range(axes.time_bands))
    rows: list[list[blocks.Cell]] = [
        [axes.occupancy_words((band, band)), *map(COUNT, visits)]
        for band, visits in enumerate(traffic[:, :, market].T.tolist())
    ]
    return blocks.Table([f"Visits, {axes.markets[market]}", *days], rows[::-1])


@dataclass(frozen=True)
class PrintedView:
    """What `show` prints: the table, its regions, the advice and the recent patches."""

    view: View

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        axes, current = self.view.axes, self.view.current
        yield table_maps(current.table, axes, options.max_width)
        yield Text.assemble(("Levels: ", "dim"), legend(axes), "\n")
        if self.view.rules.binding:
            yield Text(f"{one_line(self.view.rules.words, 2000)}\n")
        if (traffic := current.report.traffic) is not None:
            for market in range(len(axes.markets)):
                yield figure_table(_visits(traffic, market, axes), options.max_width)
            yield Text()
        yield report_table(current.report, axes)
        yield Text()
        ranked = [(current.report.rows[n], axes.regions[n]) for n in current.report.worst_first]
        for row, region in [pair for pair in ranked if not pair[0].too_few][:3]:
            where = spans_text(region.spans, axes)
            yield Text.assemble((where or region.name, "bold"), f": {advice(row, axes)}")
        yield Text(f"\n{LEGEND}", "dim")
        if self.view.history:
            yield Text("\nRecent patches", "bold")
            yield from (step_line(step, axes) for step in self.view.history[-RECENT:])
