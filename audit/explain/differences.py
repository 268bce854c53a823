"""Measure how much more one policy earns than another, when both meet the same guests."""

from collections.abc import Sequence

import numpy as np

from ...engine.sim.draws import Stream
from ...engine.sim.episodes import Policy
from ...engine.sim.simulator import Simulator
from ..intervals import of_sums
from ..result import Interval


def differences(
    simulator: Simulator, seed: int, policies: Sequence[Policy], pairs: Sequence[tuple[int, int]]
) -> list[Interval]:
    """For each pair, return the first policy's held-out revenue per room less the second's.

    A pair is two indices into `policies`. Each policy is played once, however many pairs it is in.
    """
    if not pairs:
        return []
    episodes, (sums, squares) = simulator.scenario.episodes.held_out, np.zeros((2, len(pairs)))
    for guests in simulator.guests_in_chunks(seed, Stream.HELD_OUT, range(episodes)):
        revenue = [simulator.play(policy, guests).revenue for policy in policies]
        gaps = np.array([revenue[one] - revenue[other] for one, other in pairs])
        gaps /= simulator.axes.rooms
        sums, squares = sums + gaps.sum(axis=1), squares + (gaps**2).sum(axis=1)
    return [of_sums(*pair, episodes) for pair in zip(sums.tolist(), squares.tolist(), strict=True)]
