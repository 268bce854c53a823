"""An audit, drawn for the terminal."""

from dataclasses import dataclass

from rich.columns import Columns
from rich.console import Console, ConsoleOptions, RenderResult
from rich.table import Table
from rich.text import Text

from ...audit.conclusion import Conclusion
from ...audit.result import DISTANCES, METRICS, Interval, known
from ...audit.words import benchmark_revpar, number, range_text, value_text
from ...engine.model.axes import Axes
from ...engine.text import plural
from ...sessions.export.tables import metrics_table
from ...sessions.summary import change_lines
from .charts import histogram, interval_bar
from .heat import MOST_CELLS, TOO_LARGE, table_maps
from .tables import draw_table
from .words import finding_line, hanging

MOST_CHANGES = 8


def gap_scale(gaps: list[Interval], margin: float) -> tuple[float, float]:
    return min(-2 * margin, *(g.low for g in gaps)), max(2 * margin, *(g.high for g in gaps))


def price_mixes(mixes: dict[str, tuple[float, ...]], axes: Axes, width: int, height: int) -> Text:
    """Histograms on one scale, side by side if they fit, with the prices under them."""
    each = max(map(len, axes.price_labels)) + 1
    across = len(mixes) if (axes.levels * each + 3) * len(mixes) <= width + 3 else 1
    each = max(1, min(max(each, 5), 7, (width + 3 - 3 * across) // across // axes.levels))
    labels = axes.price_labels
    if each <= max(map(len, labels)):
        labels = tuple(map(str, range(axes.levels)))
    top = max(max(mix) for mix in mixes.values()) or 1
    span = each * axes.levels
    charts = [
        [
            Text(title.ljust(span), "bold"),
            *histogram([share / top for share in mix], span, height),
            Text("".join(label.ljust(each)[:each] for label in labels)),
            Text("".join(f"{share:.0%}".ljust(each)[:each] for share in mix if each > 3), "dim"),
        ]
        for title, mix in mixes.items()
    ]
    if across == 1:
        return Text("\n", no_wrap=True).join(line for chart in charts for line in chart)
    return Text("\n", no_wrap=True).join(Text("   ").join(row) for row in zip(*charts, strict=True))


@dataclass(frozen=True)
class ResultView:
    conclusion: Conclusion

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        conclusion, width = self.conclusion, min(options.max_width, 160)
        result, axes = conclusion.result, conclusion.axes
        yield from (finding_line(*finding) for finding in conclusion.findings)
        if conclusion.note:
            yield Text(conclusion.note, "dim")
        yield Text()
        if conclusion.from_grid and (changes := conclusion.changes):
            yield Text(f"{plural(len(changes), 'change')} from your grid", "bold")
            yield hanging(line.split(" ", 1) for line in change_lines(changes, MOST_CHANGES))
            yield Text()
        yield self._bars(width)
        yield Text()
        mixes = {"Your price mix": result.mixes.table, "The benchmark's": result.mixes.benchmark}
        yield price_mixes(mixes, axes, width, 3 if width < 120 else 5)
        yield Text()
        maps, start = TOO_LARGE, conclusion.start if conclusion.from_grid else None
        if axes.cells <= MOST_CELLS:
            maps = table_maps(conclusion.table, axes, width, start)
        table = Text("\n").join([Text("The audited table", "bold"), maps])
        yield Columns([*draw_table(metrics_table(result), width), table], padding=(1, 3))
        yield Text(conclusion.untested, "dim")

    def _bars(self, width: int) -> Table:
        result = self.conclusion.result
        revpar = benchmark_revpar(result)
        grid = Table.grid(padding=(0, 1))
        for justify in ("left", "right", "left", "left"):
            grid.add_column(justify=justify, no_wrap=True)
        bar_width = max(10, min(width - 46, 70))
        sides = {"This table": result.metrics, "Projection": result.projection}
        start = {"Your grid" if self.conclusion.from_grid else "Start table": result.start}
        scaled = sides | start if self.conclusion.from_grid else sides
        scale = gap_scale([known(side, "gap") for side in scaled.values()], result.margin)
        margin = f"░ is the margin, ±{number('revpar', result.margin, revpar)}"
        grid.add_row(Text("RevPAR gap", "bold"), Text(), Text(margin, "dim"))
        for name, side in (sides | start).items():
            gap = known(side, "gap")
            grid.add_row(
                Text(f"  {name}"),
                Text(value_text("gap", gap, revpar), "bold"),
                interval_bar(gap, *scale, bar_width, (-result.margin, result.margin)),
                Text(range_text("gap", gap, revpar), "dim"),
            )
        grid.add_row(Text("Distances", "bold"), Text(), Text("from 0; ○ is the projection", "dim"))
        top = max(known(side, key).high for side in sides.values() for key in DISTANCES) or 1
        for key in DISTANCES:
            ours = known(result.metrics, key)
            bar = interval_bar(ours, 0, top, bar_width)
            at = round(known(result.projection, key).value / top * (bar_width - 1))
            if bar.plain[at : at + 1] != "●":
                bar = Text.assemble(bar[:at], "○", bar[at + 1 :])
            grid.add_row(
                Text(f"  {METRICS[key].title}"),
                Text(value_text(key, ours, revpar), "bold"),
                bar,
                Text(range_text(key, ours, revpar), "dim"),
            )
        return grid
