"""How a start grid was laid out, so that the repaired one can go out the same way."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

from ..errors import BadInput
from .axes import Axes
from .bands import Span

type Cell = str | int | float | None
type Index = Annotated[int, Meta(ge=0)]
type Notation = Literal["price", "name", "plus %", "times %", "plus"]
"""A price is written as itself, by its rate name, or as a change to or a share of a base rate."""


class PriceCell(Struct, frozen=True, array_like=True, gc=False):
    """A cell of the grid that holds a price, and what that price covers."""

    row: Index
    column: Index
    days: Span
    """The first and last selling days that it prices, counted from the first day of sales."""
    sold: Span
    """The fewest and most rooms sold that it prices."""
    market: Index | None
    """The market that it prices, or None if it prices every market alike."""
    notation: Notation
    base: Annotated[float, Meta(ge=1e-12, le=1e12)] | None
    """The base rate, if the price is written as a change to it or a share of it."""

    def cells(self, axes: Axes) -> tuple[slice, ...]:
        """Return the index of the table's cells that this price covers."""
        time, sold = axes.time_band, axes.occupancy_band
        return (
            slice(time[self.days[0]], time[self.days[1]] + 1),
            slice(sold[self.sold[0]], sold[self.sold[1]] + 1),
            slice(None) if self.market is None else slice(self.market, self.market + 1),
        )


class SheetLayout(Struct, frozen=True, forbid_unknown_fields=True):
    """A sheet that holds prices or a legend. The one sheet of a CSV has an empty name."""

    name: str
    cells: tuple[tuple[Cell, ...], ...]
    prices: tuple[PriceCell, ...]


class Layout(Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    sheets: Annotated[tuple[SheetLayout, ...], Meta(min_length=1)]
    separator: Literal[",", ";", "\t", "|"]
    days_across: bool
    notes: tuple[str, ...]
    """What the reader understood, and then each thing that it assumed or left out."""
    file_name: str = ""
    """The name of the grid's file, without its folder. Earlier releases did not keep it."""
    workbook: bytes | None = None
    """The whole file, if it was a workbook, so that a session can give that same workbook back."""

    def check(self, axes: Axes) -> None:
        """Refuse a layout that points outside its sheets or its hotel, as a damaged one might."""
        for sheet in self.sheets:
            for cell in sheet.prices:
                if not (
                    cell.row < len(sheet.cells)
                    and cell.column < len(sheet.cells[cell.row])
                    and 0 <= cell.days[0] <= cell.days[1] < axes.days
                    and 0 <= cell.sold[0] <= cell.sold[1] < axes.rooms
                    and (cell.market or 0) < len(axes.markets)
                    and (cell.base or cell.notation in ("price", "name"))
                ):
                    raise BadInput("layout does not fit the scenario.")
