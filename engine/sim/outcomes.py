"""What a policy achieves in each market, over sampled episodes."""

from functools import reduce
from typing import NamedTuple

import numpy as np

from ..arrays import Floats
from .draws import Stream
from .simulator import Policy, Simulator, Trace


class Outcomes(NamedTuple):
    """Sums by the market that an episode starts in. They add up over runs of episodes."""

    episodes: Floats
    revenue: Floats
    full: Floats
    books: Floats
    """[market, day], with one more day for the end."""
    days: Floats
    """[market, level]: selling days."""

    @classmethod
    def of(cls, trace: Trace, simulator: Simulator) -> "Outcomes":
        axes = simulator.axes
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

    def plus(self, other: "Outcomes") -> "Outcomes":
        return Outcomes(*(ours + theirs for ours, theirs in zip(self, other, strict=True)))

    def pooled(self) -> "Outcomes":
        """As if there were one market."""
        return Outcomes(*(sums.sum(axis=0, keepdims=True) for sums in self))

    def figures(self, market: int, rooms: int) -> dict[str, float | None]:
        """None where the market had no episode, or sold no room."""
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
    chunks = (simulator.guests(seed, stream, chunk) for chunk in simulator.chunks(range(episodes)))
    return reduce(
        Outcomes.plus, (Outcomes.of(simulator.play(policy, g), simulator) for g in chunks)
    )
