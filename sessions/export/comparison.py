"""Export a comparison of audited sessions, in the format that a file's ending asks for."""

from itertools import chain
from pathlib import Path

from ...engine import limits
from ...engine.errors import BadInput
from ...engine.validation import choice
from ..compare.build import compare, ready_to_report
from ..compare.charts import FIGURES
from ..compare.report import comparison_report
from ..compare.result import Comparison, as_document
from ..report.html import html_page
from ..report.svg import svg_file
from .csv_file import csv_bytes
from .documents import dumps
from .rows import EPISODE_COLUMNS, episode_csv, episode_rows
lazy from .workbook import rows_workbook


def shows_differences(kind: str, figure: str | None) -> bool:
    """Say whether a comparison in this format depends on which arm is the baseline."""
    name = figure and choice("the figure", figure, FIGURES)
    return kind != ".csv" and name in (None, "differences")


def comparison_file(
    paths: list[Path],
    kind: str,
    *,
    episodes: bool,
    figure: str | None,
    baseline: str | None,
    count_unplayed: bool,
) -> tuple[bytes, list[str]]:
    """Give the file's bytes, and those notes on the comparison that the file does not hold.

    `kind` is the file's ending, such as ".html".
    """
    name = choice("the figure", figure, FIGURES) if figure else None
    # Pairs and curves play episodes again, so they are worked out only if they will be shown.
    comparison = compare(
        paths,
        paired=kind in (".json", ".svg") and name in (None, "differences") and not episodes,
        curves=kind in (".json", ".svg", ".html") and name in (None, "quality") and not episodes,
        baseline=baseline,
        count_unplayed=count_unplayed,
    )
    if episodes:
        return _episodes(comparison, kind), comparison.notes
    if kind == ".json":
        return dumps(as_document(comparison)).encode(), []
    if kind == ".html":
        return html_page(comparison_report(ready_to_report(comparison))), []
    if kind == ".svg":
        return _figure(comparison, name), comparison.notes
    records = comparison.rows()
    rows: list[list[object]] = [list(records[0]), *(list(record.values()) for record in records)]
    if kind == ".csv":
        return csv_bytes(rows), comparison.notes
    return rows_workbook(rows, comparison_report(ready_to_report(comparison))), comparison.notes


def _figure(comparison: Comparison, name: str | None) -> bytes:
    """Draw the figure of this name, or without a name all of them, one above another."""
    makers = [FIGURES[name]] if name else FIGURES.values()
    if not (charts := [*make(comparison) for make in makers]):
        raise BadInput("there are no differences to draw: no two of these faced the same problem.")
    return svg_file(charts)


def _episodes(comparison: Comparison, kind: str) -> bytes:
    count = sum(audited.result.episodes for audited in comparison.counted)
    if count > (most := limits.EPISODE_ROWS // (1 if kind == ".csv" else 10)):
        cure = "Export fewer sessions at a time" + ("" if kind == ".csv" else ", or to .csv")
        raise BadInput(f"that is {count:,} rows, and the limit for {kind} is {most:,}. {cure}.")
    if kind == ".csv":
        return episode_csv(comparison)
    rows = episode_rows(comparison)
    if kind == ".json":
        return dumps([dict(zip(EPISODE_COLUMNS, row, strict=True)) for row in rows]).encode()
    return rows_workbook(chain([EPISODE_COLUMNS], rows))
