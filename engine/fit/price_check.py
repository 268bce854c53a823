"""How closely the prices that guests paid follow the grid, season by season."""

import numpy as np
from msgspec import Struct

from ..arrays import Floats
from ..model.axes import Axes
from ..text import listed
from .history import occupancy_bands
from .nights import Books

FEWEST_ROOM_NIGHTS = 30
LEAST_SPREAD = 0.04
"""A grid whose prices varied by less than this share cannot show whether guests' followed."""
LEAST_SLOPE = 0.25
"""Where the grid was 10% higher, guests must have paid at least a quarter of that more."""
CLOSE_SLOPE = 0.7
"""From this slope up, what guests paid is said to follow the grid closely."""
USUAL_SHARES = (0.6, 1.6)
"""Tax, room types and discounts can put what guests pay this far from the grid's price."""
SEASONS_APART = 1.25
"""One season's share may be this many times the others', or this many times less."""


class PriceCheck(Struct, frozen=True, kw_only=True):
    """One season's stays at the posted price. Groups and contracts are left out."""

    room_nights: int
    grid_price: float
    """The mean of the grid's prices at the moments when those rooms were booked."""
    paid: float
    """The mean price that they paid."""
    slope: float | None
    """The per cent more that guests paid where the grid was 1% higher, if it varied enough."""

    @property
    def paid_share(self) -> float:
        return self.paid / self.grid_price


def check_prices(books: Books, prices: Floats, axes: Axes) -> PriceCheck | None:
    """`prices` is the season's grid [time band, occupancy band]. None if too little was sold."""
    sold = (books.stayed > 0) & (books.paid > 0)
    rooms, posted = books.stayed[sold], prices[axes.time_band, occupancy_bands(books, axes)][sold]
    if rooms.sum() < FEWEST_ROOM_NIGHTS:
        return None
    paid = books.paid[sold] / rooms
    (spread, together), _ = np.cov(np.log(posted), np.log(paid), aweights=rooms, ddof=0)
    return PriceCheck(
        room_nights=int(rooms.sum()),
        grid_price=float(np.average(posted, weights=rooms)),
        paid=float(np.average(paid, weights=rooms)),
        slope=float(together / spread) if spread >= LEAST_SPREAD**2 else None,
    )


def not_in_force(checks: dict[str, PriceCheck]) -> str:
    """A warning if the grid seems not to have set the prices, and otherwise an empty string."""
    if not checks:
        return ""
    shares = [check.paid_share for check in checks.values()]
    usual = float(np.median(np.repeat(shares, [check.room_nights for check in checks.values()])))
    signs = []
    if not USUAL_SHARES[0] <= usual <= USUAL_SHARES[1]:
        signs.append(f"guests paid about {usual:.0%} of its prices")
    odd = [
        f"{check.paid_share:.0%} in {name}"
        for name, check in checks.items()
        if not 1 / SEASONS_APART <= check.paid_share / usual <= SEASONS_APART
    ]
    if odd:
        signs.append(f"guests usually paid {usual:.0%} of its price, but {listed(odd, 6)}")
    slopes = {name: check.slope for name, check in checks.items() if check.slope is not None}
    if flat := [name for name, slope in slopes.items() if slope < LEAST_SLOPE]:
        signs.append(f"guests paid no more where it is higher ({listed(flat, 6)})")
    if not signs:
        return ""
    return (
        f"Your grid seems not to have been in force: {'; '.join(signs)}. "
        "The gains hold only if your prices would follow the changes."
    )
