"""A session's table as a rate grid, with the cells that changed and those that nothing tested."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ...engine.arrays import Mask
from ...engine.files.grids.own_sheets import CHANGE_COLUMNS
from ...engine.model.axes import Axes, Table, rectangle
from ...engine.model.changes import Change
from ..report.grids import GridCell
lazy from ..session import Session


@dataclass(frozen=True)
class RateGrid:
    axes: Axes
    table: Table
    start: Table
    untested: Mask
    """The cells that no held-out episode met. It marks none before the audit, which is secret."""
    changes: Sequence[Change] = ()
    """The changes from the user's own grid, in the order in which every report numbers them."""

    @classmethod
    def of(cls, session: Session) -> RateGrid:
        state = session.state
        untested = np.zeros(session.axes.shape, np.bool_)
        unvisited = state.result.unvisited if state.result else ()
        untested[tuple(np.array(unvisited, np.int64).reshape(-1, 3).T)] = True
        changes: Sequence[Change] = session.changes() if session.conditions.from_grid else ()
        if state.money or session.conditions.goal == "revenue":
            changes = session.priced_changes()
        return cls(session.axes, state.table, state.archive.table(0), untested, changes)

    def change_rows(
        self,
        where: Mapping[GridCell, str] | None = None,
        remarks: Mapping[GridCell, str] | None = None,
    ) -> Iterator[list[object]]:
        """A header, and a row for each cell that changed or has a remark.

        `where` gives each cell's address in a workbook.
        """
        axes, remarks = self.axes, remarks or {}
        listed, numbers = self.table != self.start, self._change_numbers()
        for cell in remarks:
            listed[cell] = True
        columns = ["old name", "new name"] if axes.rate_names else []
        columns += ["change"] * bool(self.changes) + ["cell"] * (where is not None)
        yield [*CHANGE_COLUMNS, *columns, "note"]
        for market, band, time in np.argwhere(listed.T).tolist():
            cell = (time, band, market)
            old, new = int(self.start[cell]), int(self.table[cell])
            row: list[object] = [axes.markets[market], axes.time_labels[time]]
            row += [axes.occupancy_labels[band], price_number(axes.prices[old])]
            row += [price_number(axes.prices[new]), new - old]
            row += [axes.rate_names[old], axes.rate_names[new]] if axes.rate_names else []
            row += [int(numbers[cell]) if old != new else None] if self.changes else []
            row += [] if where is None else [where.get(cell, "")]
            untested = "No held-out episode tested it." if self.untested[cell] else ""
            yield [*row, f"{remarks.get(cell, '')} {untested}".strip()]

    def _change_numbers(self) -> NDArray[np.int64]:
        """For each cell, the number of the change that moved its price, counted from 1."""
        numbers, before = np.zeros(self.axes.shape, np.int64), self.start.astype(np.int16)
        for number, change in enumerate(self.changes, 1):
            box = rectangle(change.edit.spans(self.axes))
            moved = (before[box] + change.edit.shift).clip(0, self.axes.levels - 1) != before[box]
            numbers[box][moved] = number
        return numbers


def price_number(price: float) -> int | float:
    """A whole price as an integer, so that it is not written with a decimal point."""
    return int(price) if price == int(price) else price
