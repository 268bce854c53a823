"""A report, drawn for the terminal and the console."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from rich.console import Console, ConsoleOptions, Group, RenderableType, RenderResult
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
    most_lines: int | None = None
    """The short form cuts its lists further, until it takes no more lines than this."""

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        report = self.report
        subtitle = f" · {report.subtitle}" if report.subtitle else ""
        title = Text.assemble((plain(report.title), "bold"), (plain(subtitle), "dim"))
        sections = report.shown(Depth.FOLDED if self.details else Depth.SHORT)
        while True:
            whole = Group(
                *([title] if report.title else []), SectionsView(sections, not self.details)
            )
            if self.details or not self.most_lines or _longest_list(sections) <= 1:
                break
            if len(console.render_lines(whole, options)) <= self.most_lines:
                break
            sections = _with_lists_cut(sections, _longest_list(sections) - 1)
        yield whole


def _short_length(block: Block) -> int:
    """How many items the short form lists, if the block is one that may be cut."""
    if isinstance(block, Table):
        return block.short_rows or 0
    return (block.short_items or 0) if isinstance(block, Bullets) else 0


def _longest_list(sections: Sequence[Section]) -> int:
    return max((_short_length(b) for section in sections for b in section.blocks), default=0)


def _with_lists_cut(sections: Sequence[Section], most: int) -> list[Section]:
    def cut(block: Block) -> Block:
        if _short_length(block) > most and isinstance(block, Table):
            return replace(block, short_rows=most)
        if _short_length(block) > most and isinstance(block, Bullets):
            return replace(block, short_items=most)
        return block

    return [replace(section, blocks=list(map(cut, section.blocks))) for section in sections]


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
