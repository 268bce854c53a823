"""The compiled loops that fill a cache of moves, and that evaluate a table from it.

`move_cache.py` says what a move is, and makes the arrays. Here a hotel's state is one number:

    state = market × stride + rooms sold

With two hotels, sales are not stopped at the number of rooms. Instead the stride leaves space for
one day's excess, and all those states post the sold-out level, at which demand is 0.

An evaluation reads a small and scattered part of the cache, which the processor cannot predict.
When other programs push those moves out to main memory, waiting for them takes several times as
long as all the arithmetic. An episode usually posts the same levels two days running, so a
look-up also prefetches the same place in tomorrow's moves.
"""

from typing import NamedTuple

import numpy as np
from numpy import uint16, uint32, uint64

from ..jit import Array, in_place_kernel, inlined, kernel
from .intrinsics import bits_of_an_item, prefetch
from .kernels import cancelled, demand_at

GROUP = 4
"""How many episodes of two hotels are looked up together."""


class MoveBands(NamedTuple):
    """The table's bands, and space to work in. The kernels take this as a plain tuple."""

    region_of: Array
    """The region of each cell, shaped [time band, occupancy band, market]."""
    time_edges: Array
    """The day on which each time band starts, and then the number of days."""
    occupancy_edges: Array
    """The rooms sold at which each occupancy band starts, and then the number of rooms."""
    offsets: Array
    """For each [state], where the moves for the level that it posts begin among a day's moves.

    With two hotels this is counted in groups of episodes, and otherwise in episodes.
    """
    tally: Array
    """For each [state], its visits so far in the time band that is being played."""


@in_place_kernel
def _open_band(table: Array, time: int, bands: tuple[Array, ...], places_per_level: int) -> None:
    """Begin a time band: point each state at the moves for its level, and clear the tally."""
    _, _, edges, offsets, tally = bands
    stride = offsets.size // table.shape[2]
    for market in range(table.shape[2]):
        for band in range(table.shape[1]):
            offset, first = table[time, band, market] * places_per_level, market * stride
            for state in range(uint64(first + edges[band]), uint64(first + edges[band + 1])):
                offsets[state] = offset
    for state in range(tally.size):
        tally[state] = 0


@in_place_kernel
def _close_band(
    table: Array, time: int, bands: tuple[Array, ...], visits: Array, counts: Array
) -> None:
    """End a time band: sum the tally into `visits` by cell, and `counts` by [region, level]."""
    region_of, _, edges, offsets, tally = bands
    stride = offsets.size // table.shape[2]
    for market in range(table.shape[2]):
        for band in range(table.shape[1]):
            total, first = 0, market * stride
            for state in range(uint64(first + edges[band]), uint64(first + edges[band + 1])):
                total += tally[state]
            visits[time, band, market] = total
            counts[region_of[time, band, market], table[time, band, market]] += total


@in_place_kernel
def fill_two_hotel_moves(
    arrays: tuple[Array, ...], market: Array, draws: Array, moves: Array
) -> None:
    """Fill `moves`, shaped [day, own level, rival level, episode], with both hotels' demand.

    Our demand is in the low half of each entry's bits, and the rival's is in the high half.
    `arrays` is a `PlayArrays`, and `market` and `draws` are those of `Guests`.
    """
    lookup, first_row = (arrays[0], arrays[1], arrays[2]), arrays[3]
    days, side, half = moves.shape[0], moves.shape[1], _bits_of_one_demand(moves)
    for day in range(days):
        states, drawn, first = market[day], draws[day], first_row[day]
        for own in range(side):
            for rival in range(side):
                our_row, their_row = first + own * side + rival, first + rival * side + own
                found = moves[day, own, rival]
                for episode in range(uint64(found.size)):
                    skipped = np.int64(states[episode]) * (side * side)
                    ours = demand_at(lookup, our_row + skipped, drawn[episode, 0])
                    theirs = demand_at(lookup, their_row + skipped, drawn[episode, 1])
                    found[episode] = ours + (theirs << half)


@inlined
def _bits_of_one_demand(moves: Array) -> int:
    return int(bits_of_an_item(moves) // 2)


@inlined
def _look_up_day(
    today: Array,
    tomorrow: Array,
    rival: Array,
    bands: tuple[Array, ...],
    states: Array,
    found: Array,
) -> None:
    """Tally each episode's state, and copy its move from `today` to `found`.

    What limits this loop is how many reads and writes a processor can start at once. So it takes
    the episodes in groups, and reads a group's four states of 16 bits as one word of 64. It writes
    their four moves as one word too, unless they are too wide for that. The offsets of both hotels
    count whole groups, so that finding a move takes only additions.
    """
    _, _, _, offsets, tally = bands
    ours, theirs = states[0].view(np.uint64), states[1].view(np.uint64)
    found_words, narrow = found.view(np.uint64), _bits_of_one_demand(today) <= 8
    for group in range(uint64(ours.size)):
        our_word, their_word, found_word, place = ours[group], theirs[group], uint64(0), uint64(0)
        for member in range(uint64(GROUP)):
            shift = uint64(16) * member
            state, rival_state = uint16(our_word >> shift), uint16(their_word >> shift)
            tally[state] += uint32(1)
            group_place = uint64(offsets[state]) + uint64(rival[rival_state]) + group
            place = uint64(GROUP) * group_place + member
            if narrow:
                found_word |= uint64(today[place]) << shift
            else:
                found[uint64(GROUP) * group + member] = today[place]
        if narrow:
            found_words[group] = found_word
        prefetch(tomorrow, place)


@in_place_kernel
def count_two_hotel_moves(
    table: Array,
    bands: tuple[Array, ...],
    opening: Array,
    drifts: Array,
    rival_offsets: Array,
    moves: Array,
    states: Array,
    found: Array,
    visits: Array,
    counts: Array,
) -> None:
    """Evaluate a table against a rival with a policy, with no draw and no branch.

    For each of the two hotels, on each day of each episode,

        state += its demand in moves[day, our level, rival's level, episode]
                 + stride × drifts[day, episode]

    `opening` is the first state of each [episode], and `drifts` is how many markets the day moves
    up or down. The episodes make whole groups of `GROUP`. `rival_offsets`, shaped [day, state], is
    the rival's level times the number of groups. `states`, shaped [2, episode], and `found`, shaped
    [episode], are space to work in. `MoveCache.count` describes `visits` and `counts`.
    """
    _, time_edges, _, offsets, _ = bands
    stride = offsets.size // table.shape[2]
    ours, theirs, half = states[0], states[1], _bits_of_one_demand(moves)
    days, side, _, episodes = moves.shape
    flat = moves.reshape(days, side * side * episodes)
    for episode in range(episodes):
        ours[episode] = theirs[episode] = opening[episode]
    for time in range(table.shape[0]):
        _open_band(table, time, bands, side * episodes // GROUP)
        for day in range(time_edges[time], time_edges[time + 1]):
            tomorrow, drift = flat[min(day + 1, days - 1)], drifts[day]
            _look_up_day(flat[day], tomorrow, rival_offsets[day], bands, states, found)
            for episode in range(episodes):  # This loop is separate so that it can be vectorised.
                move, drifted = found[episode], stride * drift[episode]
                ours[episode] += (move & ((1 << half) - 1)) + drifted
                theirs[episode] += (move >> half) + drifted
        _close_band(table, time, bands, visits, counts)


@kernel
def fill_fixed_rival_demand(
    arrays: tuple[Array, ...], market: Array, draws: Array, demand: Array
) -> None:
    """Work out the rooms that guests would ask for at each of our prices, if the rival's is fixed.

    `demand` is filled in, and is shaped [day, level, episode]. A level is a price's place on the
    ladder. `arrays` is a `PlayArrays`, and `market` and `draws` are those of `Guests`.
    """
    lookup, first_row = (arrays[0], arrays[1], arrays[2]), arrays[3]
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
    """Fill `most`, shaped [day, episode], with the rooms that would cancel in a full hotel."""
    for day in range(market.shape[0]):
        for episode in range(market.shape[1]):
            state = market[day, episode]
            chance, log_stay = cancellations[day, state, 0], cancellations[day, state, 1]
            most[day, episode] = cancelled(rooms, chance, log_stay, draws[day, episode, 1])


@kernel
def fill_cancellation_steps(
    cancellations: Array,
    rooms: int,
    market: Array,
    draws: Array,
    most: Array,
    first_step: Array,
    steps: Array,
) -> None:
    """Find the numbers of rooms sold at which each further room cancels.

    For a given draw, more rooms on the books never mean fewer cancellations. So a bisection finds
    `steps[first_step[day] + n, episode]`, the fewest rooms sold at which more than n cancel. `most`
    is the result of `fill_most_cancelled`, and `first_step` is shaped [days + 1].
    """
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


@in_place_kernel
def count_fixed_rival_moves(
    table: Array,
    bands: tuple[Array, ...],
    opening: Array,
    empty_states: Array,
    demand: Array,
    first_step: Array,
    steps: Array,
    work: Array,
    visits: Array,
    counts: Array,
) -> None:
    """Evaluate a table against a rival at a fixed price, with no draw and no branch.

        sold tomorrow = min(sold + demand[day, level, episode], rooms) - the day's steps ≤ sold

    The last term counts the cancellations by comparisons, which can be vectorised. `opening` is the
    rooms sold as each [episode] begins. `empty_states` is market × stride, shaped [day, episode],
    and `work`, shaped [2, episode], is space to work in. `MoveCache.count` describes `visits` and
    `counts`.
    """
    _, time_edges, edges, offsets, tally = bands
    sold, after, rooms = work[0], work[1], uint16(edges[-1])
    days, side, episodes = demand.shape
    flat = demand.reshape(days, side * episodes)
    for episode in range(episodes):
        sold[episode] = opening[episode]
    for time in range(table.shape[0]):
        _open_band(table, time, bands, episodes)
        for day in range(time_edges[time], time_edges[time + 1]):
            today, tomorrow = flat[day], flat[min(day + 1, days - 1)]
            empty_state = empty_states[day]
            for episode in range(episodes):
                state = uint64(empty_state[episode]) + uint64(sold[episode])
                tally[state] += uint32(1)
                place = uint64(offsets[state]) + uint64(episode)
                after[episode] = today[place]
                prefetch(tomorrow, place)
            for episode in range(episodes):
                after[episode] = min(uint16(after[episode] + sold[episode]), rooms)
            for step in range(first_step[day], first_step[day + 1]):
                row = steps[step]
                for episode in range(episodes):
                    after[episode] -= uint16(sold[episode] >= row[episode])
            sold, after = after, sold
        _close_band(table, time, bands, visits, counts)
