"""Distributions of demand, stored so that drawing from one is a short search among whole numbers.

A distribution is a row of thresholds, one for each demand n from 0 up:

    threshold[n] = ceil(P(demand ≤ n) × 2³²) - 1

The demand for a uniform 32-bit draw is the number of thresholds that the draw exceeds. The same
draw therefore gives a higher demand at a lower price, which keeps comparisons of policies tight.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from .. import limits
from ..arrays import Ints
from . import kernels
from .demand import day_weights
from .hotel_model import HotelModel


class DemandRows(NamedTuple):
    """A row of thresholds for each [kind of day, market, own level, rival level], in that order.

    Days with the same weights on the booking curves are of one kind, and share their rows. The
    sold-out level has rows too, in which demand is always 0.
    """

    starts: NDArray[np.uint32]
    """Where each row begins in `thresholds`, shaped [row]."""
    thresholds: NDArray[np.uint32]
    """All the rows, end to end. A row stops at the number of rooms, or where no draw can reach."""
    guides: NDArray[np.uint16]
    """Where a search in each row may begin. `kernels.fill_guides` describes them."""
    first_row: Ints
    """The first of each day's rows, shaped [day]."""
    most_demand: int
    """The largest demand in any row, in rooms."""


def demand_rows(model: HotelModel) -> DemandRows:
    """Tabulate every distribution that the model can need, or refuse if they would not fit."""
    scenario = model.scenario
    _, one_day_of_each_kind, kind_of_day = np.unique(
        day_weights(scenario), axis=0, return_index=True, return_inverse=True
    )
    by_state = np.pad(model.mean_demand(one_day_of_each_kind), ((0, 0), (0, 0), (0, 1), (0, 0)))
    by_market = np.array([market.lumpiness for market in scenario.markets])[:, None, None]
    means, lumpiness = by_state.ravel(), np.broadcast_to(by_market, by_state.shape).ravel().copy()
    # The chance of a demand beyond this is under 2**-32, so no draw can land there.
    reach = means + 6.5 * np.sqrt(means * lumpiness) + 8 + 25 * (lumpiness - 1) * (means > 0)
    widths = np.minimum(reach, scenario.hotel.rooms).astype(np.int64) + 1
    ends = np.cumsum(widths)
    limits.check_memory(int(ends[-1]) * 4 + means.size * 120, "hotel.prices, hotel.days or markets")
    thresholds = np.empty(ends[-1], np.uint32)
    model.fill_thresholds(means, lumpiness, ends - widths, widths, thresholds)
    thresholds[ends - 1] = 2**32 - 1  # No draw exceeds this, so a search never leaves its row.
    starts = (ends - widths).astype(np.uint32)
    guides = np.empty(starts.size << kernels.GUIDE_BITS, np.uint16)
    kernels.fill_guides(starts, thresholds, guides)
    first_row = kind_of_day.ravel().astype(np.int64) * by_state[0].size
    return DemandRows(starts, thresholds, guides, first_row, int(widths.max()) - 1)
