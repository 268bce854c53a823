"""A session's table as a rate grid, with the cells that changed and those that nothing tested."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ...engine.files.grids.labels import survives_spreadsheets
from ...engine.model.axes import Axes, Table
from ..session import Session


@dataclass(frozen=True)
class RateGrid:
    axes: Axes
    table: Table
    start: Table
    untested: NDArray[np.bool_]
    """All false before the audit, when which cells are visited is not for an editor to know."""

    @classmethod
    def of(cls, session: Session) -> "RateGrid":
        state = session.state
        table, start = state.table, state.archive.table(0)
        return cls.marked(
            session.axes, table, start, state.result.unvisited if state.result else ()
        )

    @classmethod
    def marked(
        cls, axes: Axes, table: Table, start: Table, unvisited: tuple[tuple[int, int, int], ...]
    ) -> "RateGrid":
        untested = np.zeros(axes.shape, np.bool_)
        untested[tuple(np.array(unvisited, np.int64).reshape(-1, 3).T)] = True
        return cls(axes, table, start, untested)

    def cells(self, market: int, band: int) -> Iterator[tuple[int, int, bool]]:
        """A row's (level, start level, untested), by time band."""
        arrays = (self.table, self.start, self.untested)
        return zip(*(array[:, band, market].tolist() for array in arrays), strict=True)

    def rows(self, *, for_csv: bool = False) -> Iterator[list[object]]:
        axes = self.axes
        prices = [int(price) if price == int(price) else price for price in axes.prices]
        yield ["market", "occupancy", *axes.time_labels]
        for market, name in enumerate(axes.markets):
            guard = "'" if for_csv and not survives_spreadsheets(name) else ""
            for band, label in enumerate(axes.occupancy_labels):
                levels = self.table[:, band, market].tolist()
                yield [guard + name, label, *(prices[level] for level in levels)]
