"""Rectangles that would earn more, found on the training and selection episodes alone."""

from collections.abc import Iterator
from itertools import islice

import numpy as np
from numpy.typing import NDArray

from ...engine.arrays import Floats, Mask
from ...engine.model.axes import Table, inversions, rectangle
from ...engine.model.change_rules import Rules
from ...engine.model.patch import Edit, shift_cells
from ...engine.sim.draws import Stream
from ...engine.sim.simulator import Guests, Policy, Simulator
from .cells import cells_on, play_day

SHIFTS = (1, -1, 2, -2, 4, -4)
MOST_DAYS = 400_000
"""Of each of the two kinds of episode, in all."""
MOST_EDGES = 16
"""On an axis with more bands, a rectangle ends only at so many places."""
RANKED, SIMULATED = 40, 2
"""For each shift, so many are checked against the rules, and so many of those are played."""
BARRED = -1e12
SURE = 2.0
"""Standard errors by which a fix must gain."""


class FixFinder:
    def __init__(self, simulator: Simulator, seed: int, table: Table, rules: Rules) -> None:
        self._simulator, self._rules, self._axes = simulator, rules, simulator.axes
        counts, most = simulator.scenario.episodes, MOST_DAYS // simulator.axes.days
        self._guests = Guests.joined(
            simulator.guests(seed, stream, range(min(count, most)))
            for stream, count in (
                (Stream.TRAINING, counts.training),
                (Stream.SELECTION, counts.selection),
            )
        )
        self._shifts = [shift for shift in SHIFTS if abs(shift) < self._axes.levels]
        self._gains = np.zeros((len(self._shifts), *self._axes.shape))
        self.table = table

    def fixes(self) -> Iterator[Edit]:
        """Each is on top of those before, and `table` then has it."""
        stale = np.ones(self._axes.shape, np.bool_)
        while True:
            revenue = self._estimate(stale)
            if not (edit := self._best(revenue)):
                if stale.all():
                    return
                stale[:] = True
                continue
            self.table = self._shifted(edit)
            stale[:] = False
            stale[rectangle(edit.spans(self._axes))] = True
            yield edit

    def _shifted(self, edit: Edit) -> Table:
        return self._axes.table(shift_cells(self.table.tobytes(), (edit,), self._axes))

    def _estimate(self, stale: Mask) -> Floats:
        """What moving each stale cell alone would gain. It returns the table's own revenue."""
        simulator, guests, axes = self._simulator, self._guests, self._axes
        policy = simulator.policy(self.table)
        whole, trace = simulator.play(policy, guests), simulator.blank_trace(guests)
        self._gains[:, stale] = 0
        for band, (first, end) in enumerate(
            zip(axes.time_edges, axes.time_edges[1:], strict=False)
        ):
            cells = np.array([cells_on(day, whole, axes) for day in range(first, end)])
            for cell in np.unique(cells[(cells >= 0) & stale.ravel()[cells]]).tolist():
                (episodes,) = (cells == cell).any(axis=0).nonzero()
                rest = float((whole.revenue - trace.revenue)[episodes].sum())
                occupancy, market = divmod(cell % (axes.shape[1] * axes.shape[2]), axes.shape[2])
                level, sold = int(self.table[band, occupancy, market]), axes.rooms_sold[occupancy]
                states = policy.levels[band, market, sold[0] : sold[1] + 1]
                gains = {level: 0.0}
                for number, shift in enumerate(self._shifts):
                    if (moved := min(max(level + shift, 0), axes.levels - 1)) not in gains:
                        states[:] = moved
                        found = simulator.revenue_from(first, policy, guests, trace, episodes)
                        gains[moved] = float(found.sum()) - rest
                    self._gains[number, band, occupancy, market] = gains[moved]
                states[:] = level
            for day in range(first, end):
                play_day(simulator, policy, guests, trace, day)
        return whole.revenue

    def _best(self, revenue: Floats) -> Edit | None:
        best, most = None, 0.0
        for number in range(len(self._shifts)):
            allowed = (e for e in self._ranked(number) if not self._rules.breach(self._shifted(e)))
            for edit in islice(allowed, SIMULATED):
                policy: Policy = self._simulator.policy(self._shifted(edit))
                gains = self._simulator.play(policy, self._guests).revenue - revenue
                if gains.mean() > max(most, SURE * gains.std() / np.sqrt(gains.size)):
                    best, most = edit, float(gains.mean())
        return best

    def _ranked(self, number: int) -> Iterator[Edit]:
        """Every rectangle of one shift, by the sum of its cells' gains."""
        rules, table, shift = self._rules, self.table.astype(np.int64), self._shifts[number]
        moved, (low, high) = (table + shift).clip(0, self._axes.levels - 1), rules.bounds
        gains = self._gains[number] - 1e-6 * np.abs(self._gains).max()  # the smaller of equals
        gains[(moved < low) | (moved > high)] = BARRED
        times, bands, markets = map(_spans, self._axes.shape)
        by_band = _sums(_sums(gains, times, 0), markets, 2)
        totals = _sums(by_band, bands, 1)
        if rules.from_grid:  # no new inversion, across its lower edge or its upper one
            free = (inversions(rules.start) | inversions(self.table))[:, 1:]
            for side, falls in enumerate(
                (moved[:, 1:] < table[:, :-1], table[:, 1:] < moved[:, :-1])
            ):
                edge = np.pad(falls & ~free, ((0, 0), (1 - side, side), (0, 0)))
                counts = _sums(_sums(edge.astype(np.float64), times, 0), markets, 2)
                totals += BARRED * counts[:, bands[:, side]]
        flat = totals.ravel()
        (paying,) = (flat > 0).nonzero()
        for index in paying[np.argsort(-flat[paying], kind="stable")[:RANKED]]:
            t, o, m = np.unravel_index(index, totals.shape)
            time, occupancy, market = (tuple(s.tolist()) for s in (times[t], bands[o], markets[m]))
            yield Edit(time=time, occupancy=occupancy, market=market, shift=shift)


def _spans(bands: int) -> NDArray[np.int64]:
    """[span, (first, last)]"""
    edges = np.unique(np.linspace(0, bands, min(bands, MOST_EDGES) + 1).round().astype(np.int64))
    first, end = np.triu_indices(edges.size, 1)
    return np.column_stack((edges[first], edges[end] - 1))


def _sums(values: Floats, spans: NDArray[np.int64], axis: int) -> Floats:
    bands = np.arange(values.shape[axis])
    inside = (spans[:, :1] <= bands) & (bands <= spans[:, 1:])
    return np.moveaxis(np.tensordot(inside.astype(np.float64), values, (1, axis)), 0, axis)
