"""Kernels that work out the training episodes' chance ahead, and then evaluate by look-ups alone.

A hotel's state is `market * stride + sold`. Sales are not stopped at the number of rooms: `stride`
leaves space for one day's excess, where the level is "sold out".
"""

from typing import NamedTuple

import numpy as np
from numpy import uint16, uint32, uint64

from ..jit import Array, kernel
from .kernels import cancelled, demand_at


class MoveBands(NamedTuple):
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
def fill_moves(model: tuple[Array, ...], market: Array, draws: Array, moves: Array) -> None:
    """Per [day, own level, rival level, episode]: our demand in its low half, and the rival's."""
    lookup, first_row = (model[0], model[1], model[2]), model[3]
    days, side, half = moves.shape[0], moves.shape[1], 4 * moves.itemsize
    for day in range(days):
        for own in range(side):
            for rival in range(side):
                for episode in range(moves.shape[3]):
                    row = first_row[day] + np.int64(market[day, episode]) * side * side
                    ours = demand_at(lookup, row + own * side + rival, draws[day, episode, 0])
                    theirs = demand_at(lookup, row + rival * side + own, draws[day, episode, 1])
                    moves[day, own, rival, episode] = ours + (theirs << half)


@kernel
def count_moves(
    table: Array,
    frame: tuple[Array, ...],
    opening: Array,
    drifts: Array,
    rival_offsets: Array,
    moves: Array,
    states: Array,
    found: Array,
    visits: Array,
    counts: Array,
) -> None:
    """Evaluate a table against a rival: four look-ups and no branch per day of an episode.

    `opening` is the first state by [episode], and `drifts` what the market adds to it by
    [day, episode]. `rival_offsets` is `frame.offsets` for the rival, by [day, state]. `states`, by
    [hotel, episode], and `found`, by [episode], are space to work in.
    """
    _, time_edges, _, offsets, tally = frame
    ours, theirs, half = states[0], states[1], 4 * moves.itemsize
    side, episodes = moves.shape[1], moves.shape[3]
    flat = moves.reshape(moves.shape[0], side * side * episodes)
    for episode in range(episodes):
        ours[episode] = theirs[episode] = opening[episode]
    for time in range(table.shape[0]):
        _open_band(table, time, frame, side * episodes)
        for day in range(time_edges[time], time_edges[time + 1]):
            today, rival, drift = flat[day], rival_offsets[day], drifts[day]
            for episode in range(episodes):
                state = uint64(ours[episode])
                tally[state] += uint32(1)
                row = uint64(offsets[state]) + uint64(rival[uint64(theirs[episode])])
                found[episode] = today[row + uint64(episode)]
            for episode in range(episodes):  # on its own, so that it vectorises
                ours[episode] += uint16(found[episode] & ((1 << half) - 1)) + drift[episode]
                theirs[episode] += uint16(found[episode] >> half) + drift[episode]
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
