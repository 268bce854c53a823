"""A report, its sections, and the blocks of text and figures that they are made of.

    gain = Unit(currency="€", signed=True, digits=2)
    changes = Table(("Change", "A year"), [("Peak: up 1 step", gain(interval))])
    report = Report("Harbour Hotel", [Section("The changes", [changes], Depth.SHORT)])

Text in a block is only ever text. Each renderer makes it safe for its own medium.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property
from typing import Literal

from ...audit.conclusion import Finding
from .charts import IntervalChart, LineChart, MixChart
from .figures import Figure
from .grids import Grids

type Cell = str | Figure


@dataclass(frozen=True)
class Prose:
    """A paragraph."""

    text: str
    style: Literal["plain", "quiet", "warning"] = "plain"


@dataclass(frozen=True)
class Bullets:
    """A list, with a dot or a number before each item."""

    items: Sequence[str]
    numbered: bool = False
    short_items: int | None = None
    """The most items that the short form prints. It then says how many it left out."""


@dataclass(frozen=True)
class Table:
    """Rows of text and figures. The first column names the row."""

    columns: Sequence[str]
    rows: Sequence[Sequence[Cell]]
    title: str = ""
    note: str = ""
    short_rows: int | None = None
    """The most rows that the short form prints. It then says how many it left out."""

    @cached_property
    def numeric(self) -> list[bool]:
        """For each column, whether it holds a figure, and so is aligned to the right."""
        return [
            any(isinstance(row[column], Figure) for row in self.rows)
            for column in range(len(self.columns))
        ]

    @cached_property
    def ranged(self) -> list[bool]:
        """For each column, whether any of its figures has a range."""
        return [
            any(isinstance(cell := row[column], Figure) and cell.range_text for row in self.rows)
            for column in range(len(self.columns))
        ]


type Block = Finding | Prose | Bullets | Table | Grids | IntervalChart | LineChart | MixChart


class Depth(IntEnum):
    """How far a reader must look to find a section."""

    SHORT = 0
    """A command prints it by default."""
    DETAILS = 1
    """A command prints it under `--details`. The console, HTML and the workbook always show it."""
    FOLDED = 2
    """It is like DETAILS, but HTML keeps it folded until the reader opens it."""


@dataclass(frozen=True)
class Section:
    """Blocks under a title, which may be empty. A section with no blocks is not shown."""

    title: str
    blocks: Sequence[Block]
    depth: Depth = Depth.DETAILS
    sheet: str | None = "About"
    """The sheet of a workbook that holds its text and tables, or None to leave it out."""
    new_page: bool = False
    """Whether it starts a new page when the HTML is printed."""


@dataclass(frozen=True)
class Report:
    title: str
    sections: Sequence[Section]
    subtitle: str = ""
    """A line under the title, such as the period and the currency."""

    def shown(self, deepest: Depth = Depth.FOLDED) -> list[Section]:
        return [s for s in self.sections if s.blocks and s.depth <= deepest]
