"""What goes into a run of episodes, which is a policy and the guests, and what comes out of it."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..arrays import Floats, Ints


class Policy(NamedTuple):
    """The level that a hotel posts in each state: `levels[row_of_day[day], market, rooms sold]`."""

    levels: NDArray[np.uint8]
    """Shaped [row, market, rooms + 1]. With every room sold, the level is the sold-out one."""
    row_of_day: Ints
    """Shaped [day]. A table has a row for each time band, and a benchmark one for each day."""


class Guests(NamedTuple):
    """All that is random in a run of episodes.

    It is drawn before any price is set, so that every policy can meet the same guests.
    """

    market: NDArray[np.uint8]
    """The state of the market, shaped [day, episode]."""
    draws: NDArray[np.uint32]
    """Uniform 32-bit numbers, shaped [day, episode, 2].

    The first decides our demand. The second decides the rival's demand, or our cancellations if the
    rival posts a fixed price.
    """
    opening: NDArray[np.uint16]
    """The rooms that are on the books before the first day, shaped [episode]."""

    def take(self, episodes: Ints) -> Guests:
        """Return the guests of these episodes only, in the order given."""
        market, draws = self.market.take(episodes, axis=1), self.draws.take(episodes, axis=1)
        return Guests(market, draws, self.opening[episodes])

    @classmethod
    def joined(cls, chunks: Iterable[Guests]) -> Guests:
        """Put the episodes of several chunks one after another."""
        market, draws, opening = zip(*chunks, strict=True)
        return cls(np.concatenate(market, 1), np.concatenate(draws, 1), np.concatenate(opening))


class Trace(NamedTuple):
    """What happened on each day of a run of episodes."""

    market: NDArray[np.uint8]
    """The state of the market, shaped [day, episode]."""
    sold: NDArray[np.uint16]
    """Our rooms on the books as each day begins and after the last, shaped [days + 1, episode]."""
    level: NDArray[np.uint8]
    """The level that our hotel posted, shaped [day, episode]."""
    rival_sold: NDArray[np.uint16]
    """The rival's rooms on the books, shaped like `sold`. A rival at a fixed price has none."""
    revenue: Floats
    """What our whole hotel earned, in its currency, shaped [episode]."""
