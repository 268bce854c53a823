"""A report, drawn for the terminal and the console."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from rich.console import Console, ConsoleOptions, RenderableType, RenderResult
from rich.text import Text

from ...audit.conclusion import Finding
from ...engine.text import plain
from ...sessions.report.blocks import Block, Bullets, Depth, Prose, Report, Section, Table
from ...sessions.report.charts import IntervalChart, LineChart, MixChart
from ...sessions.report.grids import Grids
from .figure_table import figure_table
from .grids import draw_grids
from .plots import draw_intervals, draw_lines, draw_mixes
from .words import finding_line, hanging

WIDEST = 160


@dataclass(frozen=True)
class ReportView:
    """A report under its title. Without `details`, only its short form is drawn."""

    report: Report
    details: bool = False

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        report = self.report
        subtitle = f" · {report.subtitle}" if report.subtitle else ""
        if report.title:
            yield Text.assemble((plain(report.title), "bold"), (plain(subtitle), "dim"))
        yield SectionsView(
            report.shown(Depth.FOLDED if self.details else Depth.SHORT), short=not self.details
        )


@dataclass(frozen=True)
class SectionsView:
    """Some sections, such as those on one tab of the console. `short` cuts their long lists."""

    sections: Sequence[Section]
    short: bool = False

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        width = min(options.max_width, WIDEST)
        for number, section in enumerate(s for s in self.sections if s.blocks):
            if number:
                yield Text()
            if section.title:
                yield Text(plain(section.title), "bold underline")
            for position, block in enumerate(section.blocks):
                if position and not self.short and not isinstance(block, Prose | Finding | Bullets):
                    yield Text()
                yield from draw_block(block, width, short=self.short)


def draw_block(block: Block, width: int, *, short: bool = False) -> Iterator[RenderableType]:
    if not isinstance(block, Finding | Prose | Bullets):
        if block.title:
            yield Text(plain(block.title), "bold")
        if block.note:
            yield Text(plain(block.note), "dim")
    match block:
        case Finding(badge, tone, text):
            yield finding_line(plain(badge), tone, plain(text))
        case Prose(text, "warning"):
            yield Text(f"! {plain(text)}", "yellow")
        case Prose(text, style):
            yield Text(plain(text), "dim" if style == "quiet" else "")
        case Bullets(items, numbered):
            shown = items[: block.short_items] if short else items
            yield hanging(
                (f"{number}." if numbered else "•", plain(item))
                for number, item in enumerate(shown, 1)
            )
            yield from _left_out(len(items) - len(shown))
        case Table():
            rows = block.rows[: block.short_rows] if short else block.rows
            yield figure_table(replace(block, rows=rows), width)
            yield from _left_out(len(block.rows) - len(rows))
        case Grids():
            yield draw_grids(block, width)
        case IntervalChart():
            yield draw_intervals(block, width)
        case LineChart():
            yield draw_lines(block, width)
        case MixChart():
            yield draw_mixes(block, width)


def _left_out(count: int) -> list[Text]:
    return [Text(f"… and {count:,} more, which --details lists.", "dim")] if count else []
