"""What reservations cannot tell, and the eight cases that the backtest plays to cover it."""

import math
from typing import NamedTuple


class Case(NamedTuple):
    sensitivity: float
    """The factor on the elasticity at which the past level of prices would have been the best."""
    late: float
    """The elasticity of a guest who books on the day, over that of one who books far ahead."""
    unsellable: float
    """A night whose books peaked within this share of the hotel's rooms was full at that peak."""
    choosy: float
    """The share of guests who are lost on a nearly full night, as their room type has gone."""
    odds: float
    """The guests who look and do not book at the usual price, for each one who books."""


CASES = (
    Case(sensitivity=0.78, late=0.85, unsellable=0.06, choosy=0.30, odds=2),
    Case(sensitivity=0.87, late=0.55, unsellable=0.10, choosy=0.40, odds=3),
    Case(sensitivity=0.93, late=0.70, unsellable=0.02, choosy=0.20, odds=2),
    Case(sensitivity=0.98, late=1.00, unsellable=0.08, choosy=0.20, odds=3),
    Case(sensitivity=1.02, late=0.62, unsellable=0.06, choosy=0.05, odds=3),
    Case(sensitivity=1.08, late=0.92, unsellable=0.03, choosy=0.55, odds=2),
    Case(sensitivity=1.15, late=0.77, unsellable=0.10, choosy=0.35, odds=2),
    Case(sensitivity=1.28, late=0.70, unsellable=0.04, choosy=0.30, odds=3),
)
"""Each assumption takes values across its plausible range, mixed so that no two go together."""

TIGHT = 0.2
"""Room types begin to sell out when less than this share of the hotel is free."""
LATE_DAYS = 20
"""A guest who books this many days ahead has lost about two thirds of a late guest's ways."""
ELASTICITIES = (1.0, 3.0)
"""The least and the most that a season's elasticity can be, before a case's own factor."""


def roughness(rooms: int) -> float:
    """How far off a gain may be, as a share of it, for reasons that no case covers.

    No hotel's guests behave quite as ours do, which is worth about 15%. The backtest also sells
    fractions of rooms, which matters in a very small hotel, where one room is a large part.
    """
    return math.hypot(0.15, min(4.5 / rooms, 0.4))
