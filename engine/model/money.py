"""Amounts of money that are not known exactly."""

from collections.abc import Sequence
from typing import Annotated, NamedTuple, Protocol

import numpy as np
from msgspec import Meta, Struct

from ..arrays import Floats
from .axes import Table
from .bands import Span, split

MOST_BLOCKS = 10
"""An axis with more bands than this is tried in this many blocks of neighbouring bands."""

type _Finite = Annotated[float, Meta(ge=-1e24, le=1e24)]


class Money(Struct, frozen=True, gc=False, forbid_unknown_fields=True):
    """Money that a change earns, with the range that should hold the truth nine times in ten."""

    value: _Finite
    low: _Finite
    high: _Finite


class StepGains(NamedTuple):
    """What moving each cell alone would earn. Both arrays are shaped like a table."""

    up: Floats
    down: Floats

    def best_cells(self, most: int) -> list[tuple[int, int, int]]:
        """The cells where a step earns, the most first."""
        best = np.maximum(self.up, self.down)
        order = np.argsort(-best, axis=None, kind="stable")[: min(most, int((best > 0).sum()))]
        return list(
            zip(*(axis.tolist() for axis in np.unravel_index(order, best.shape)), strict=True)
        )


class Earnings(Protocol):
    """What any table earns, as an editor may know it: on the weeks that are not held back.

    Every amount is scaled up to all the hotel's nights. Asking costs nothing from the budget.
    """

    @property
    def revenue(self) -> float:
        """The hotel's revenue, as far as the weeks that editors see can tell."""

    @property
    def period(self) -> str:
        """What the amounts cover, in words that follow one, such as "a year"."""

    def gain(self, table: Table) -> Money:
        """What `table` earns over the start table."""

    def gains(self, tables: Sequence[Table]) -> list[Money]:
        """The `gain` of each table. For a large hotel this is quicker than asking one by one."""

    def gain_over(self, table: Table, other: Table) -> Money:
        """What `table` earns over `other`, with the range of that difference."""

    def step_gains(self, table: Table, steps: int = 1) -> StepGains:
        """What each cell of `table` would earn if it alone moved `steps` along the ladder."""

    def room_nights(self) -> Floats:
        """The room-nights that were sold at the posted price in each cell of the table."""


def blocks_of(bands: int) -> tuple[Span, ...]:
    """The runs of bands that are priced as one. On an ordinary grid each band is its own."""
    return split(bands, min(bands, MOST_BLOCKS))
