"""A session's table as a rate grid, with the cells that changed and those that nothing tested."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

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

    def change_rows(self) -> Iterator[list[object]]:
        """A header, and a row for each cell that changed."""
        axes = self.axes
        names = ["old name", "new name"] if axes.rate_names else []
        yield ["market", "days", "occupancy", "old", "new", "steps", *names, "note"]
        for market, band, time in np.argwhere((self.table != self.start).T).tolist():
            cell = (time, band, market)
            old, new = int(self.start[cell]), int(self.table[cell])
            yield [
                axes.markets[market],
                axes.time_labels[time],
                axes.occupancy_labels[band],
                price_number(axes.prices[old]),
                price_number(axes.prices[new]),
                new - old,
                *([axes.rate_names[old], axes.rate_names[new]] if names else []),
                "no held-out episode tested it" if self.untested[cell] else "",
            ]


def price_number(price: float) -> int | float:
    return int(price) if price == int(price) else price
