"""The backtest as editors and operators may use it, with some weeks kept out of every answer."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import lru_cache
from itertools import product

import numpy as np

from ..arrays import Floats, Mask
from ..model.axes import Table, rectangle
from ..model.money import Money, StepGains, blocks_of
from .backtest import Backtest
from .kernels import BORROWED
from .period import Weeks

SHARED_STAYS = 0.25
"""Two seasons are tried apart if over this share of either's stays also has nights in the other."""
REQUESTS_WORTH_THREADS = 30_000
"""With fewer requests than this, a backtest is mostly Python, which threads cannot share."""
MOST_THREADS = 3
"""Each thread needs memory of its own, in proportion to the reservations."""


class SeenEarnings:
    """Implements `Earnings`. Every figure comes from the weeks that are not held back."""

    def __init__(self, backtest: Backtest, period: str) -> None:
        self.period = period
        self._backtest = backtest
        real = backtest.demand.revenue[:, None]
        self.revenue = float(backtest.period.scaled(real, Weeks.SEEN).sum())
        self._passes = _seasons_to_try_together(backtest)
        self._by_night = lru_cache(256)(self._play)
        self._gains = lru_cache(4096)(self._gain)
        self._step_gains = lru_cache(16)(self._try_each_cell)

    def gain(self, table: Table) -> Money:
        return self._gains(self._checked(table))

    def gains(self, tables: Sequence[Table]) -> list[Money]:
        return self._for_each(self.gain, tables)

    def gain_over(self, table: Table, other: Table) -> Money:
        ours, theirs = (self._by_night(self._checked(each)) for each in (table, other))
        return self._backtest.period.gain(ours - theirs, Weeks.SEEN)

    def step_gains(self, table: Table, steps: int = 1) -> StepGains:
        return self._step_gains(self._checked(table), steps)

    def room_nights(self) -> Floats:
        return self._backtest.room_nights(Weeks.SEEN)

    def _for_each[Answer](
        self, work: Callable[[Table], Answer], tables: Sequence[Table]
    ) -> list[Answer]:
        """Work on several tables, on several cores if the hotel is large enough to gain by it."""
        requests = self._backtest.demand.requests.kind.size
        if requests < REQUESTS_WORTH_THREADS:
            return [work(table) for table in tables]
        with ThreadPoolExecutor(min(os.process_cpu_count() or 1, MOST_THREADS)) as threads:
            return list(threads.map(work, tables))

    def _checked(self, table: Table) -> bytes:
        """The table's cells. A user's editor may pass any array of levels."""
        axes, levels = self._backtest.axes, np.asarray(table)
        if levels.shape != axes.shape or levels.min() < 0 or levels.max() >= axes.levels:
            raise ValueError(f"a table has shape {axes.shape}, and levels 0 to {axes.levels - 1}")
        return levels.astype(np.uint8).tobytes()

    def _play(self, cells: bytes) -> Floats:
        return self._backtest.gain_by_night(self._backtest.axes.table(cells))

    def _gain(self, cells: bytes) -> Money:
        return self._backtest.period.gain(self._by_night(cells), Weeks.SEEN)

    def _by_season(self, table: Table) -> Floats:
        by_night = self._backtest.gain_by_night(table).mean(axis=1, keepdims=True)
        return self._backtest.period.by_season(by_night, Weeks.SEEN)[:, 0]

    def _try_each_cell(self, cells: bytes, steps: int) -> StepGains:
        """One backtest moves the same cell in several seasons, and reads each season's gain."""
        axes = self._backtest.axes
        table, found = axes.table(cells), StepGains(np.zeros(axes.shape), np.zeros(axes.shape))
        before = self._by_season(table)
        times, bands, seasons = blocks_of(axes.time_bands), blocks_of(axes.occupancy_bands), (0, 0)
        for gains, shift in zip(found, (steps, -steps), strict=True):
            shifted = (table.astype(np.int16) + shift).clip(0, axes.levels - 1).astype(np.uint8)
            trials = []
            for time, band, credit in product(times, bands, self._passes):
                block, tried = rectangle((time, band, seasons))[:2], table.copy()
                tried[block] = np.where(credit.any(axis=1), shifted[block], table[block])
                if (tried != table).any():
                    trials.append((tried, block, credit))
            results = self._for_each(self._by_season, [tried for tried, _, _ in trials])
            for (tried, block, credit), after in zip(trials, results, strict=True):
                moved, earned = tried[block] != table[block], credit @ (after - before)
                gains[block] += earned * moved / np.maximum(moved.sum(axis=(0, 1)), 1)
            gains.flags.writeable = False
        return found


def _seasons_to_try_together(backtest: Backtest) -> list[Mask]:
    """Group the seasons, so that those of one group hardly touch each other's money.

    A dearer weekend also changes what the weekdays of the same stays earn, so those two are tried
    apart. Each group is a mask [season that is moved, season whose gain is credited to it].
    """
    requests, period = backtest.demand.requests, backtest.period
    real = requests.kind != BORROWED
    first, last = period.season[requests.first[real]], period.season[requests.end[real] - 1]
    stays = np.zeros((period.seasons, period.seasons))
    np.add.at(stays, (first, last), 1)
    stays += stays.T
    touches = (stays > SHARED_STAYS * stays.sum(axis=1, keepdims=True)) | np.eye(
        len(stays), dtype=bool
    )
    groups: list[Mask] = []
    for season, own in enumerate(touches):
        free = (group for group in groups if not (group & own).any())
        if (group := next(free, None)) is None:
            groups.append(group := np.zeros_like(touches))
        group[season] = own
    return groups
