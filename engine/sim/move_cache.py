"""Caches of moves, with which many tables are evaluated quickly on the same episodes.

A *move* is what one day of one episode does to the rooms sold. The draws are fixed, so it depends
only on the levels that are posted. A cache works it out once for every level, and an evaluation
then looks it up. This module lays out the arrays, and `moves.py` has the kernels that use them.
"""

from abc import ABC, abstractmethod

import numpy as np

from ..arrays import Ints
from ..jit import Array
from ..model.axes import Axes, Table
from ..model.report import Counts
from . import moves
from .episodes import Guests
from .kernels import PlayArrays


class MoveCache(ABC):
    """A cache starts empty, so that its size can be asked before `fill` takes the memory."""

    def __init__(self, axes: Axes, arrays: PlayArrays, most_demand: int) -> None:
        self._axes, self._arrays, self._most_demand = axes, arrays, most_demand

    @property
    @abstractmethod
    def _stride(self) -> int:
        """How many states a hotel has in each market, as `moves.py` numbers them."""

    @property
    @abstractmethod
    def bytes_per_episode(self) -> int:
        """About how much memory each cached episode takes."""

    @abstractmethod
    def _work_out(self, guests: Guests) -> None:
        """Work out every move of these episodes, and keep them."""

    @abstractmethod
    def count(self, table: Table, visits: Ints, counts: Counts) -> None:
        """Play a table on the cached episodes, and count the days on which it had rooms to sell.

        They are written to `visits`, which is shaped like the table, and added to `counts`, which
        is shaped [region, level].
        """

    @property
    def usable(self) -> bool:
        """Whether every state has a number of 16 bits, as the kernels require."""
        return self._stride * len(self._axes.markets) <= 2**16

    def fill(self, guests: Guests) -> None:
        """Cache these episodes.

        They are first sorted by their mean market and then by their early demand. Alike episodes
        post the same prices, so as neighbours they read the same lines of the processor's cache.
        """
        days = self._axes.days
        early_demand = guests.draws[: days // 2].sum(axis=(0, 2), dtype=np.uint64)
        mean_market = guests.market.sum(axis=0, dtype=np.int64) * 4 // days  # in quarters
        self._work_out(guests.take(np.lexsort((early_demand, mean_market))))

    def _bands(self, places_per_level: int) -> tuple[Array, ...]:
        """Return a new `MoveBands`, as the plain tuple that kernels take, with all sold out."""
        axes, states = self._axes, len(self._axes.markets) * self._stride
        return tuple(
            moves.MoveBands(
                region_of=axes.region_of,
                time_edges=np.array(axes.time_edges, np.int64),
                occupancy_edges=np.array(axes.occupancy_edges, np.int64),
                offsets=np.full(states, axes.levels * places_per_level, np.uint32),
                tally=np.empty(states, np.uint32),
            )
        )


class TwoHotelMoves(MoveCache):
    """Both hotels' demand, for every day, pair of levels and episode."""

    @property
    def _stride(self) -> int:
        return self._axes.rooms + self._most_demand

    @property
    def _move_type(self) -> np.dtype[np.unsignedinteger]:
        """The narrowest type that holds two demands, so that as many episodes as possible fit."""
        most = self._most_demand
        return np.dtype(np.uint8 if most < 2**4 else np.uint16 if most < 2**8 else np.uint32)

    @property
    def bytes_per_episode(self) -> int:
        return self._axes.days * (self._axes.levels + 1) ** 2 * self._move_type.itemsize

    def _work_out(self, guests: Guests) -> None:
        # The last group is filled up with copies of one episode. They are made to open sold out,
        # so they add no visit.
        real = guests.opening.size
        episodes = real + -real % moves.GROUP
        guests = guests.take(np.arange(episodes).clip(max=real - 1))
        days, side = self._axes.days, self._axes.levels + 1
        demands = np.empty((days, side, side, episodes), self._move_type)
        moves.fill_two_hotel_moves(tuple(self._arrays), guests.market, guests.draws, demands)
        rival = self._arrays.rival_levels.take(np.arange(self._stride), axis=2, mode="clip")
        groups = episodes // moves.GROUP
        offset_type = np.uint16 if side * groups < 2**16 else np.uint32
        drifts = np.diff(guests.market, axis=0, append=guests.market[-1:]).astype(np.int8)
        opening = guests.market[0] * np.uint16(self._stride)
        opening[real:] += self._axes.rooms
        self._arguments = (
            self._bands(side * groups),
            opening,
            drifts,
            rival.reshape(days, -1).astype(offset_type) * groups,
            demands,
            np.empty((2, episodes), np.uint16),
            np.empty(episodes, np.promote_types(demands.dtype, np.uint16)),
        )

    def count(self, table: Table, visits: Ints, counts: Counts) -> None:
        moves.count_two_hotel_moves(table, *self._arguments, visits, counts)


class FixedRivalMoves(MoveCache):
    """Our demand for every day, level and episode, and the cancellations that each day brings."""

    @property
    def _stride(self) -> int:
        return self._axes.rooms + 1

    @property
    def bytes_per_episode(self) -> int:
        mean_cancelled = self._axes.rooms * self._arrays.cancellations[..., 0].max(axis=1)
        spread = 6 * np.sqrt(mean_cancelled) + 4 * (mean_cancelled > 0)
        # Each day has a demand for each level, a state, and a step for each room that can cancel.
        return 2 * int((self._axes.levels + 2 + mean_cancelled + spread).sum())

    def _work_out(self, guests: Guests) -> None:
        axes, (market, draws, opening) = self._axes, guests
        demand = np.empty((axes.days, axes.levels + 1, opening.size), np.uint16)
        moves.fill_fixed_rival_demand(tuple(self._arrays), market, draws, demand)
        chance = (self._arrays.cancellations, axes.rooms, market, draws)
        most_cancelled = np.empty(market.shape, np.int64)
        moves.fill_most_cancelled(*chance, most_cancelled)
        first_step = np.concatenate(([0], most_cancelled.max(axis=1).cumsum()))
        steps = np.full((first_step[-1], opening.size), 2**16 - 1, np.uint16)  # never reached
        moves.fill_cancellation_steps(*chance, most_cancelled, first_step, steps)
        self._arguments = (
            self._bands(opening.size),
            opening,
            market * np.uint16(self._stride),
            demand,
            first_step,
            steps,
            np.empty((2, opening.size), np.uint16),
        )

    def count(self, table: Table, visits: Ints, counts: Counts) -> None:
        moves.count_fixed_rival_moves(table, *self._arguments, visits, counts)
