"""A rate grid: levels on bands of its own, which need not be the table's."""

from itertools import pairwise

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from ..errors import BadInput
from .axes import Axes, Table


class Grid(Struct, frozen=True, forbid_unknown_fields=True):
    first_days: tuple[int, ...]
    """The selling day on which each time band starts, counted from 0."""
    first_sold: tuple[int, ...]
    """The rooms sold at which each occupancy band starts."""
    levels: tuple[tuple[tuple[int, ...], ...], ...]
    """The level in each cell, by [time band][occupancy band][market]."""

    @classmethod
    def of(cls, table: Table, axes: Axes) -> Grid:
        """Return the grid that has a table's own bands and levels."""
        levels = tuple(tuple(map(tuple, band)) for band in table.tolist())
        return cls(axes.time_edges[:-1], axes.occupancy_edges[:-1], levels)

    def check(self, axes: Axes) -> None:
        """Refuse a stored grid that does not fit the hotel's days, rooms, markets and prices."""
        for starts, size in ((self.first_days, axes.days), (self.first_sold, axes.rooms)):
            if starts[:1] != (0,) or any(a >= b for a, b in pairwise((*starts, size))):
                raise BadInput("benchmark.grid: its bands do not cover the hotel.")
        check_levels(
            "benchmark.grid",
            self.levels,
            (len(self.first_days), len(self.first_sold), len(axes.markets)),
            axes,
        )

    def by_state(self, axes: Axes) -> NDArray[np.uint8]:
        """Return the level for each state of the hotel, shaped [day, rooms sold, market]."""
        days = np.diff((*self.first_days, axes.days))
        rooms = np.diff((*self.first_sold, axes.rooms))
        return np.array(self.levels, np.uint8).repeat(days, axis=0).repeat(rooms, axis=1)

    def table(self, axes: Axes) -> Table:
        """Put the same prices on the table's bands, or refuse if a cell would need two prices."""
        by_state = self.by_state(axes)
        table = by_state[list(axes.time_edges[:-1])][:, list(axes.occupancy_edges[:-1])]
        differs = by_state != table[axes.time_band][:, axes.occupancy_band]
        if differs.any():
            day, sold, market = np.unravel_index(differs.argmax(), differs.shape)
            time, occupancy = axes.time_band[day], axes.occupancy_band[sold]
            raise BadInput(
                f"the grid changes price inside the table's cell {axes.markets[market]}, "
                f"{axes.occupancy_labels[occupancy]}, {axes.time_labels[time]}. Remove time_bands "
                "and occupancy_bands from the scenario, and the table takes the grid's bands."
            )
        return axes.table(table.tobytes())


def check_levels(
    key: str, levels: tuple[tuple[tuple[int, ...], ...], ...], shape: tuple[int, ...], axes: Axes
) -> None:
    """Refuse stored levels that have the wrong shape or are off the ladder."""
    rows = [*band for band in levels]
    found = ({len(levels)}, {len(band) for band in levels}, {len(row) for row in rows})
    if found != tuple({size} for size in shape) or not all(
        0 <= level < axes.levels for row in rows for level in row
    ):
        raise BadInput(f"{key} does not fit the scenario's bands and prices.")
