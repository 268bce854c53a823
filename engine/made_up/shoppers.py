"""Everyone who asks a made-up hotel for a room in a year, and the loop that sells to them.

This shares no assumption with the backtest on purpose. Each shopper has a highest price of their
own, drawn from a log-normal curve, and wants one of two room types.
"""

from typing import NamedTuple

from ..jit import Array, kernel

NOT_CANCELLED = 1 << 30


class Shoppers(NamedTuple):
    """Arrays are [shopper], in the order of asking, unless they say otherwise.

    Days are counted from the first night on which anybody arrives.
    """

    asked: Array
    arrival: Array
    nights: Array
    rooms: Array
    most: Array
    """The highest price that they would pay for a night. A group pays exactly this."""
    group: Array
    superior: Array
    """1 if they want a superior room, and 0 if they want a standard one."""
    insists: Array
    """Whether they leave if their type has gone, and do not take the other."""
    cancelled: Array
    """The day on which they would cancel, or `NOT_CANCELLED`."""
    by_cancellation: Array
    """The shoppers' numbers, in the order of those days."""
    sellable: Array
    """[night, room type]: the rooms that are not out of order."""


@kernel
def sell(shoppers: Shoppers, prices: Array, season: Array, held: Array, paid: Array) -> None:
    """Offer each shopper the grid's price, and fill `paid` [shopper] with what they agree to.

    `prices` is [days before the night, rooms sold, season], `season` is [night], and `held` is
    [night, room type]. A shopper who books no room pays 0.
    """
    s, leaving = shoppers, 0
    for n in range(s.asked.size):
        while leaving < s.asked.size and s.cancelled[s.by_cancellation[leaving]] <= s.asked[n]:
            gone = s.by_cancellation[leaving]
            leaving += 1
            if paid[gone]:
                stay = slice(s.arrival[gone], s.arrival[gone] + s.nights[gone])
                held[stay, s.superior[gone]] -= s.rooms[gone]
        price, fits, kind = 0.0, True, s.superior[n]
        for night in range(s.arrival[n], s.arrival[n] + s.nights[n]):
            sold = held[night, 0] + held[night, 1]
            fits &= sold + s.rooms[n] <= s.sellable[night, 0] + s.sellable[night, 1]
            fits &= not s.insists[n] or held[night, kind] + s.rooms[n] <= s.sellable[night, kind]
            lead = min(night - s.asked[n], prices.shape[0] - 1)
            price += prices[lead, min(sold, prices.shape[1] - 1), season[night]] / s.nights[n]
        if fits and (s.group[n] or price <= s.most[n]):
            paid[n] = s.most[n] if s.group[n] else price
            held[s.arrival[n] : s.arrival[n] + s.nights[n], kind] += s.rooms[n]
