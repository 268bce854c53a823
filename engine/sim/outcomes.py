"""What a policy achieves in each market, over sampled episodes."""

from functools import reduce
from typing import NamedTuple

import numpy as np

from ..arrays import Floats
from ..model.axes import Axes
from .draws import Stream
from .episodes import Policy, Trace
from .simulator import Simulator


class Outcomes(NamedTuple):
    """Sums over episodes, kept apart by the market in which each episode began."""

    episodes: Floats
    """The number of episodes, shaped [market]."""
    revenue: Floats
    """The whole hotel's revenue, shaped [market]."""
    full: Floats
    """The number of episodes that ended with every room sold, shaped [market]."""
    books: Floats
    """The rooms on the books as each day began and after the last, shaped [market, days + 1]."""
    days: Floats
    """The days on which each level was posted with rooms to sell, shaped [market, level]."""

    @classmethod
    def of(cls, trace: Trace, axes: Axes) -> Outcomes:
        began = np.eye(len(axes.markets))[trace.market[0]].T
        bins = trace.market[0].astype(np.int64) * (axes.levels + 1) + trace.level
        days = np.bincount(bins.ravel(), minlength=len(began) * (axes.levels + 1))
        return cls(
            episodes=began.sum(axis=1),
            revenue=began @ trace.revenue,
            full=began @ (trace.sold[-1] == axes.rooms),
            books=began @ trace.sold.T,
            days=days.reshape(len(began), -1)[:, :-1].astype(np.float64),
        )

    def plus(self, other: Outcomes) -> Outcomes:
        return Outcomes(*(ours + theirs for ours, theirs in zip(self, other, strict=True)))

    def pooled(self) -> Outcomes:
        """Add the markets together, as if there were only one."""
        return Outcomes(*(sums.sum(axis=0, keepdims=True) for sums in self))

    def figures(self, market: int, rooms: int) -> dict[str, float | None]:
        """Return one market's revenue per room, occupancy, mean rate, and share of nights sold out.

        A figure is None if the market had no episode. The mean rate is also None if it sold no
        room.
        """
        episodes, sold = float(self.episodes[market]), float(self.books[market, -1])
        revenue = float(self.revenue[market])
        return {
            "revpar": revenue / episodes / rooms if episodes else None,
            "occupancy": sold / episodes / rooms if episodes else None,
            "adr": revenue / sold if sold else None,
            "sold_out": float(self.full[market]) / episodes if episodes else None,
        }


def outcomes(
    simulator: Simulator, policy: Policy, seed: int, stream: Stream, episodes: int
) -> Outcomes:
    """Play a policy on the first `episodes` episodes of a stream, and sum up what it achieved."""
    chunks = simulator.guests_in_chunks(seed, stream, range(episodes))
    traces = (simulator.play(policy, guests) for guests in chunks)
    return reduce(Outcomes.plus, (Outcomes.of(trace, simulator.axes) for trace in traces))
