"""Rate grids as a block of a report."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ...engine.arrays import Mask
from ...engine.model.axes import Axes, Table

HOW_TO_READ = "Rows are rooms sold, and columns are days before arrival."

type GridCell = tuple[int, int, int]
"""A cell of a table, as its time band, occupancy band and market."""


@dataclass(frozen=True, eq=False)
class GridPanel:
    """One market of a table. Every array here has the shape of the whole table."""

    title: str
    table: Table
    market: int
    caption: str = ""
    """Text under the title, such as the season's dates."""
    before: Table | None = None
    """Cells whose price differs from this table's are marked as higher or lower."""
    faint: Mask | None = None
    """Cells to draw faintly, such as those that nothing tested."""
    money: NDArray[np.float64] | None = None
    """What each cell wins or loses. If it is given, it colours the cells in place of the price."""
    tip: Callable[[GridCell], str] | None = None
    """What to say of a cell when a pointer rests on it."""


@dataclass(frozen=True, eq=False)
class Grids:
    """Grids side by side, with rooms sold in the rows and days before arrival in the columns."""

    axes: Axes
    panels: Sequence[GridPanel]
    title: str = ""
    note: str = ""
    old_prices: bool = False
    """Whether a changed cell shows its price from `before` as well as its new one."""


def before_and_after(
    axes: Axes,
    before: Table,
    after: Table,
    dates: Sequence[str] = (),
    *,
    faint: Mask | None = None,
    note: str = "",
) -> Grids:
    """A grid for each market, in which each changed cell shows its old and its new price."""
    captions = dates or [""] * len(axes.markets)
    panels = [
        GridPanel(name, after, market, "" if caption == name else caption, before, faint)
        for market, (name, caption) in enumerate(zip(axes.markets, captions, strict=True))
    ]
    return Grids(axes, panels, note=note, old_prices=True)


def money_shades(money: NDArray[np.float64]) -> NDArray[np.int64]:
    """A shade for each cell, from -3 for the largest losses to 3 for the largest wins."""
    sizes = np.abs(money) / (np.abs(money).max() or 1)
    return np.asarray(np.sign(money) * np.digitize(sizes, (0.01, 0.1, 0.4)), np.int64)
