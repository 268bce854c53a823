"""Kernels that work out the training episodes' chance ahead, and then evaluate by look-ups alone.

A hotel's state is `market * stride + sold`. Sales are not stopped at the number of rooms: `stride`
leaves space for one day's excess, where the level is "sold out".
"""

from typing import NamedTuple

import numpy as np
from numpy import uint16, uint32, uint64

from .jit import Array, kernel
from .kernels import cancelled, demand_at


class Frame(NamedTuple):
    """The table's bands, and space to work in. The kernels take it as a plain tuple."""

    region_of: Array
    """[time band, occupancy band, market]"""
    time_edges: Array
    occupancy_edges: Array
    offsets: Array
    """[state]: where the entries for its level begin in a day's moves."""
    tally: Array
    """[state]: its visits in the time band under way."""


@kernel
def _open_band(table: Array, time: int, frame: tuple[Array, ...], pitch: int) -> None:
    _, _, edges, offsets, tally = frame
    stride = offsets.size // table.shape[2]
    for market in range(table.shape[2]):
        for band in range(table.shape[1]):
            offset, first = table[time, band, market] * pitch, market * stride
            for state in range(uint64(first + edges[band]), uint64(first + edges[band + 1])):
                offsets[state] = offset
    for state in range(tally.size):
        tally[state] = 0


@kernel
def _close_band(
    table: Array, time: int, frame: tuple[Array, ...], visits: Array, counts: Array
) -> None:
    region_of, _, edges, offsets, tally = frame
    stride = offsets.size // table.shape[2]
    for market in range(table.shape[2]):
        for band in range(table.shape[1]):
            total, first = 0, market * stride
            for state in range(uint64(first + edges[band]), uint64(first + edges[band + 1])):
                total += tally[state]
            visits[time, band, market] = total
            counts[region_of[time, band, market], table[time, band, market]] += total


@kernel
def fill_moves(
    model: tuple[Array, ...], market: Array, draws: Array, stride: int, moves: Array
) -> None:
    """Both hotels' changes of state, packed, per [day, own level, rival level, episode]."""
    lookup, first_row = (model[0], model[1], model[2]), model[3]
    days, side = moves.shape[0], moves.shape[1]
    for day in range(days):
        tomorrow = market[day + 1] if day + 1 < days else market[day]
        for own in range(side):
            for rival in range(side):
                for episode in range(moves.shape[3]):
                    state = np.int64(market[day, episode])
                    row = first_row[day] + state * side * side
                    ours = demand_at(lookup, row + own * side + rival, draws[day, episode, 0])
                    theirs = demand_at(lookup, row + rival * side + own, draws[day, episode, 1])
                    drift = (tomorrow[episode] - state) * stride
                    moves[day, own, rival, episode] = ours + drift + ((theirs + drift) << 16)


@kernel
def count_moves(
    table: Array,
    frame: tuple[Array, ...],
    opening: Array,
    rival_offset: Array,
    moves: Array,
    work: Array,
    visits: Array,
    counts: Array,
) -> None:
    """Evaluate a table against a rival: four look-ups and no branch per day of an episode.

    `opening` packs both hotels' states into 16 bits each, by [episode]. `rival_offset` is
    `frame.offsets` for the rival, by [day, state]. `work` is scratch space by [2, episode].
    """
    _, time_edges, _, offsets, tally = frame
    state, address = work[0], work[1]
    side, episodes = moves.shape[1], moves.shape[3]
    flat = moves.reshape(moves.shape[0], side * side * episodes)
    for episode in range(episodes):
        state[episode] = opening[episode]
    for time in range(table.shape[0]):
        _open_band(table, time, frame, side * episodes)
        for day in range(time_edges[time], time_edges[time + 1]):
            today, rival = flat[day], rival_offset[day]
            for episode in range(episodes):
                now = state[episode]
                own = uint64(now & uint32(0xFFFF))
                tally[own] += uint32(1)
                row = uint64(offsets[own]) + uint64(rival[uint64(now >> uint32(16))])
                address[episode] = row + uint64(episode)
            for episode in range(episodes):  # on its own, so that its cache misses overlap
                state[episode] += today[address[episode]]
        _close_band(table, time, frame, visits, counts)


@kernel
def fill_solo_demand(model: tuple[Array, ...], market: Array, draws: Array, demand: Array) -> None:
    """Per [day, level, episode]."""
    lookup, first_row = (model[0], model[1], model[2]), model[3]
    days, side, episodes = demand.shape
    for day in range(days):
        for level in range(side):
            for episode in range(episodes):
                row = first_row[day] + market[day, episode] * side + level
                demand[day, level, episode] = demand_at(lookup, row, draws[day, episode, 0])


@kernel
def fill_most_cancelled(
    cancellations: Array, rooms: int, market: Array, draws: Array, most: Array
) -> None:
    """What a full hotel would lose, per [day, episode]."""
    for day in range(market.shape[0]):
        for episode in range(market.shape[1]):
            state = market[day, episode]
            chance, log_stay = cancellations[day, state, 0], cancellations[day, state, 1]
            most[day, episode] = cancelled(rooms, chance, log_stay, draws[day, episode, 1])


@kernel
def fill_steps(
    cancellations: Array,
    rooms: int,
    market: Array,
    draws: Array,
    most: Array,
    first_step: Array,
    steps: Array,
) -> None:
    """`steps[first_step[day] + n, episode]`: the fewest rooms sold at which over `n` cancel."""
    for day in range(market.shape[0]):
        for episode in range(market.shape[1]):
            state, low = market[day, episode], 0
            chance, log_stay = cancellations[day, state, 0], cancellations[day, state, 1]
            for count in range(most[day, episode]):
                high = rooms
                while high - low > 1:
                    middle = (low + high) // 2
                    if cancelled(middle, chance, log_stay, draws[day, episode, 1]) > count:
                        high = middle
                    else:
                        low = middle
                steps[first_step[day] + count, episode] = high


@kernel
def count_solo_moves(
    table: Array,
    frame: tuple[Array, ...],
    opening: Array,
    bases: Array,
    demand: Array,
    first_step: Array,
    steps: Array,
    work: Array,
    visits: Array,
    counts: Array,
) -> None:
    """Evaluate a table against a fixed price. Cancellations are comparisons, which vectorise.

    `opening` is rooms sold by [episode], and `bases` is `market * stride` by [day, episode].
    `work` is scratch space by [2, episode].
    """
    _, time_edges, edges, offsets, tally = frame
    sold, after, rooms = work[0], work[1], uint16(edges[-1])
    days, side, episodes = demand.shape
    flat = demand.reshape(days, side * episodes)
    for episode in range(episodes):
        sold[episode] = opening[episode]
    for time in range(table.shape[0]):
        _open_band(table, time, frame, episodes)
        for day in range(time_edges[time], time_edges[time + 1]):
            today, base = flat[day], bases[day]
            for episode in range(episodes):
                state = uint64(base[episode]) + uint64(sold[episode])
                tally[state] += uint32(1)
                after[episode] = today[uint64(offsets[state]) + uint64(episode)]
            for episode in range(episodes):
                after[episode] = min(uint16(after[episode] + sold[episode]), rooms)
            for step in range(first_step[day], first_step[day + 1]):
                row = steps[step]
                for episode in range(episodes):
                    after[episode] -= uint16(sold[episode] >= row[episode])
            sold, after = after, sold
        _close_band(table, time, frame, visits, counts)
