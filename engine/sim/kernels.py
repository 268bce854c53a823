"""The numba kernels. `simulator.py` wraps them and documents the arrays.

They write into arrays that the caller made, which keeps compilation short. Indices are unsigned
in the hot loops, which spares numba's test for negative ones.
"""

from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy import uint32, uint64
from numpy.typing import NDArray

from .jit import kernel

Array: TypeAlias = NDArray[Any]

GUIDE_BITS = 5
"""A row's guide has an entry for each value of a draw's top bits: where its search may begin."""


@kernel
def fill_guides(starts: Array, thresholds: Array, guides: Array) -> None:
    for row in range(starts.size):
        demand = 0
        for bucket in range(1 << GUIDE_BITS):
            while thresholds[starts[row] + demand] < bucket << (32 - GUIDE_BITS):
                demand += 1
            guides[(row << GUIDE_BITS) + bucket] = demand


@kernel
def unpack(words: Array, markets: int, drift: float, market: Array, draws: Array) -> None:
    """Turn raw words into each day's market and the two hotels' draws."""
    for episode in range(words.shape[0]):
        state = 0
        for day in range(words.shape[1]):
            u = (words[episode, day, 0] >> uint64(32)) / 4294967296.0
            if day == 0:
                state = int(u * markets)
            elif u < drift / 2:
                state += state < markets - 1
            elif u < drift:
                state -= state > 0
            market[day, episode] = state
            draws[day, episode, 0] = words[episode, day, 1] >> uint64(32)
            draws[day, episode, 1] = words[episode, day, 2] >> uint64(32)


@kernel
def _demand(lookup: tuple[Array, Array, Array], row: Any, draw: Any) -> Any:
    starts, thresholds, guides = lookup
    row = uint64(row)
    start = uint64(starts[row])
    at = start + uint64(guides[(row << uint64(GUIDE_BITS)) + uint64(draw >> (32 - GUIDE_BITS))])
    at += uint64(thresholds[at] < draw)  # the likely step, taken without a branch
    while thresholds[at] < draw:
        at += uint64(1)
    return uint32(at - start)


@kernel
def play(
    lookup: tuple[Array, Array, Array],
    first_row: Array,
    rooms: int,
    closed: int,
    policy_day: Array,
    policy: Array,
    rival_policy: Array,
    market: Array,
    draws: Array,
    sold: Array,
    rival_sold: Array,
    level: Array,
) -> None:
    """Sell every episode day by day, and trace our rooms sold and levels."""
    side = closed + 1
    for day in range(market.shape[0]):
        ours, theirs = policy[policy_day[day]], rival_policy[day]
        for episode in range(market.shape[1]):
            state = market[day, episode]
            own, rival = ours[state, sold[day, episode]], theirs[state, rival_sold[episode]]
            row = first_row[day] + state * side * side
            own_total = sold[day, episode] + _demand(
                lookup, row + own * side + rival, draws[day, episode, 0]
            )
            rival_total = rival_sold[episode] + _demand(
                lookup, row + rival * side + own, draws[day, episode, 1]
            )
            level[day, episode] = own
            sold[day + 1, episode] = own_total if own_total < rooms else rooms
            rival_sold[episode] = rival_total if rival_total < rooms else rooms


@kernel
def count_visits(
    time_band: Array, occupancy_band: Array, market: Array, sold: Array, level: Array, visits: Array
) -> None:
    """Add a trace's open days to `visits[time band, occupancy band, market, level]`."""
    for day in range(market.shape[0]):
        band = visits[time_band[day]]
        for episode in range(market.shape[1]):
            if sold[day, episode] < occupancy_band.size:
                occupancy = occupancy_band[sold[day, episode]]
                band[occupancy, market[day, episode], level[day, episode]] += 1


@kernel
def fill_moves(
    lookup: tuple[Array, Array, Array],
    first_row: Array,
    market: Array,
    draws: Array,
    stride: int,
    moves: Array,
) -> None:
    """Work out each episode's change of state for every [day, own level, rival level]."""
    days, side = moves.shape[0], moves.shape[1]
    for day in range(days):
        tomorrow = market[day + 1] if day + 1 < days else market[day]
        for own in range(side):
            for rival in range(side):
                for episode in range(moves.shape[3]):
                    state = np.int64(market[day, episode])
                    row = first_row[day] + state * side * side
                    ours = _demand(lookup, row + own * side + rival, draws[day, episode, 0])
                    theirs = _demand(lookup, row + rival * side + own, draws[day, episode, 1])
                    drift = (tomorrow[episode] - state) * stride
                    moves[day, own, rival, episode] = ours + drift + ((theirs + drift) << 16)


class Moves(NamedTuple):
    """What `count_moves` needs besides the table, in the order of its arguments."""

    region_of: Array
    """[time band, occupancy band, market]"""
    time_edges: Array
    occupancy_edges: Array
    opening: Array
    """[episode]: the packed state on the first day."""
    rival_offset: Array
    """[day, rival's state]: where its level's entries begin in that day's changes."""
    changes: Array
    """[day, own level, rival level, episode]: what to add to the packed state."""
    by_state: Array
    """[2, own state]: scratch space."""
    by_episode: Array
    """[2, episode]: scratch space."""


@kernel
def count_moves(
    table: Array,
    region_of: Array,
    time_edges: Array,
    occupancy_edges: Array,
    opening: Array,
    rival_offset: Array,
    moves: Array,
    by_state: Array,
    by_episode: Array,
    visits: Array,
    counts: Array,
) -> None:
    """Evaluate a table on worked-out moves: four look-ups and no branch per day of an episode.

    A state packs each hotel's `market * stride + sold` into 16 bits. Sales are not stopped at the
    number of rooms: `stride` leaves space for one day's excess, where the level is "sold out".
    """
    own_offset, tally, state, address = by_state[0], by_state[1], by_episode[0], by_episode[1]
    side, episodes = moves.shape[1], moves.shape[3]
    markets = table.shape[2]
    stride = own_offset.size // markets
    flat = moves.reshape(moves.shape[0], side * side * episodes)
    for episode in range(episodes):
        state[episode] = opening[episode]
    for at in range(own_offset.size):
        own_offset[at] = (side - 1) * side * episodes
    for time in range(table.shape[0]):
        for market in range(markets):
            for band in range(table.shape[1]):
                offset = table[time, band, market] * side * episodes
                for sold in range(occupancy_edges[band], occupancy_edges[band + 1]):
                    own_offset[uint64(market * stride + sold)] = offset
        for at in range(tally.size):
            tally[at] = 0
        for day in range(time_edges[time], time_edges[time + 1]):
            today, rival = flat[day], rival_offset[day]
            for episode in range(episodes):
                now = state[episode]
                own = uint64(now & uint32(0xFFFF))
                tally[own] += uint32(1)
                row = uint64(own_offset[own]) + uint64(rival[uint64(now >> uint32(16))])
                address[episode] = row + uint64(episode)
            for episode in range(episodes):  # on its own, so that its cache misses overlap
                state[episode] += today[address[episode]]
        for market in range(markets):
            for band in range(table.shape[1]):
                total = 0
                for sold in range(occupancy_edges[band], occupancy_edges[band + 1]):
                    total += tally[uint64(market * stride + sold)]
                visits[time, band, market] = total
                counts[region_of[time, band, market], table[time, band, market]] += total
