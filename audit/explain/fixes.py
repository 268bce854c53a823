"""Find fixes: rectangles of cells whose prices, moved up or down together, would earn more.

The search sees only the training and the selection episodes. The held-out episodes are kept for
measuring the fixes afterwards, so that a fix's reported gain is not flattered by its own search.

There are too many rectangles to play them all. So each cell is first moved alone, each rectangle
is ranked by the sum of its cells' gains, and only the best few are played whole.
"""

from collections.abc import Iterator
from itertools import islice, pairwise

import numpy as np

from ...engine.arrays import Floats, Ints, Mask
from ...engine.model.axes import Table, inversions, rectangle
from ...engine.model.change_rules import Rules
from ...engine.model.patch import Edit, shift_cells
from ...engine.sim.draws import Stream
from ...engine.sim.episodes import Guests, Policy, Trace
from ...engine.sim.simulator import Simulator
from .cells import cells_on

SHIFTS = (1, -1, 2, -2, 4, -4)
"""The numbers of levels by which a fix may move its cells."""
MOST_DAYS = 400_000
"""The search uses at most this many days of training episodes, and as many of selection ones."""
MOST_EDGES = 16
"""An axis with more bands than this is cut into this many parts, which rectangles do not split."""
RANKED = 40
"""For each shift, this many of the best rectangles are checked against the session's rules."""
SIMULATED = 2
"""For each shift, this many of the rectangles that obey the rules are played whole."""
BARRED = -1e12
"""The gain given to a move that is not allowed, so that no rectangle with it can rank."""
SURE = 2.0
"""A fix must gain by at least this many standard errors."""


class FixFinder:
    """Finds one fix after another. `table` is the table with all the fixes found so far."""

    def __init__(self, simulator: Simulator, seed: int, table: Table, rules: Rules) -> None:
        self._simulator, self._rules, self._axes = simulator, rules, simulator.axes
        counts, most = simulator.scenario.episodes, MOST_DAYS // simulator.axes.days
        training = simulator.guests(seed, Stream.TRAINING, range(min(counts.training, most)))
        selection = simulator.guests(seed, Stream.SELECTION, range(min(counts.selection, most)))
        self._guests = Guests.joined((training, selection))
        self._shifts = [shift for shift in SHIFTS if abs(shift) < self._axes.levels]
        self._gains = np.zeros((len(self._shifts), *self._axes.shape))
        """The revenue that moving one cell alone adds, by [shift, time, occupancy, market]."""
        self.table = table

    def fixes(self) -> Iterator[Edit]:
        """Yield fixes, each on top of those before it, until no rectangle surely earns more.

        After a fix, only its own cells are estimated again. If that finds nothing, all are.
        """
        stale = np.ones(self._axes.shape, np.bool_)
        while True:
            revenue = self._estimate_gains(stale)
            if edit := self._best_fix(revenue):
                self.table = self._shifted(edit)
                stale[:] = False
                stale[rectangle(edit.spans(self._axes))] = True
                yield edit
            elif stale.all():
                return
            else:
                stale[:] = True

    def _shifted(self, edit: Edit) -> Table:
        return self._axes.table(shift_cells(self.table.tobytes(), (edit,), self._axes))

    def _estimate_gains(self, stale: Mask) -> Floats:
        """Update the gains of the stale cells, and return the table's revenue in each episode."""
        simulator, guests, axes = self._simulator, self._guests, self._axes
        policy = simulator.policy(self.table)
        whole, so_far = simulator.play(policy, guests), simulator.blank_trace(guests)
        self._gains[:, stale] = 0
        for first_day, end in pairwise(axes.time_edges):
            cells = np.array([cells_on(day, whole, axes) for day in range(first_day, end)])
            still_to_earn = whole.revenue - so_far.revenue
            for cell in np.unique(cells[(cells >= 0) & stale.ravel()[cells]]).tolist():
                (episodes,) = (cells == cell).any(axis=0).nonzero()
                unmoved = float(still_to_earn[episodes].sum())
                self._estimate_cell(cell, policy, so_far, episodes, unmoved)
            for day in range(first_day, end):
                simulator.play_day(policy, guests, so_far, day)
        return whole.revenue

    def _estimate_cell(
        self, cell: int, policy: Policy, so_far: Trace, episodes: Ints, unmoved: float
    ) -> None:
        """Try each shift on one cell, replaying only the `episodes` that visit it.

        They are replayed from the start of the cell's time band, which `so_far` has reached.
        `unmoved` is what they earn from then on with the cell as it is. `policy` is changed for
        each try, and then restored.
        """
        axes = self._axes
        time, occupancy, market = map(int, np.unravel_index(cell, axes.shape))
        level, (fewest, most) = int(self.table[time, occupancy, market]), axes.rooms_sold[occupancy]
        first_day, states = axes.time_edges[time], policy.levels[time, market, fewest : most + 1]
        gain_at = {level: 0.0}
        for number, shift in enumerate(self._shifts):
            moved = min(max(level + shift, 0), axes.levels - 1)
            if moved not in gain_at:
                states[:] = moved
                found = self._simulator.revenue_from(
                    first_day, policy, self._guests, so_far, episodes
                )
                gain_at[moved] = float(found.sum()) - unmoved
            self._gains[number, time, occupancy, market] = gain_at[moved]
        states[:] = level

    def _best_fix(self, revenue: Floats) -> Edit | None:
        """Play the most promising rectangles whole, and return the one that surely adds most.

        `revenue` is what the table earns in each episode without a further fix.
        """
        best, most = None, 0.0
        for shift, by_cell in zip(self._shifts, self._gains, strict=True):
            ranked = self._ranked(shift, by_cell)
            allowed = (edit for edit in ranked if not self._rules.breach(self._shifted(edit)))
            for edit in islice(allowed, SIMULATED):
                policy = self._simulator.policy(self._shifted(edit))
                gains = self._simulator.play(policy, self._guests).revenue - revenue
                if gains.mean() > max(most, SURE * gains.std() / np.sqrt(gains.size)):
                    best, most = edit, float(gains.mean())
        return best

    def _ranked(self, shift: int, by_cell: Floats) -> Iterator[Edit]:
        """Yield the rectangles whose cells' gains from this shift add up to most, best first."""
        moved = (self.table.astype(np.int64) + shift).clip(0, self._axes.levels - 1)
        low, high = self._rules.bounds
        # Each cell costs a trifle, so that the smaller of two equally good rectangles wins.
        gains = by_cell - 1e-6 * np.abs(self._gains).max()
        gains[(moved < low) | (moved > high)] = BARRED
        times, bands, markets = map(_spans, self._axes.shape)
        totals = _sums(_sums(_sums(gains, times, 0), markets, 2), bands, 1)
        if self._rules.from_grid:
            for side, falls in enumerate(self._new_inversions_at_edges(moved)):
                counts = _sums(_sums(falls.astype(np.float64), times, 0), markets, 2)
                totals += BARRED * counts[:, bands[:, side]]
        flat = totals.ravel()
        (paying,) = (flat > 0).nonzero()
        for index in paying[np.argsort(-flat[paying], kind="stable")[:RANKED]]:
            t, o, m = np.unravel_index(index, totals.shape)
            time, occupancy, market = (tuple(s.tolist()) for s in (times[t], bands[o], markets[m]))
            yield Edit(time=time, occupancy=occupancy, market=market, shift=shift)

    def _new_inversions_at_edges(self, moved: Ints) -> tuple[Mask, Mask]:
        """Mark the cells at which a rectangle may not begin, and may not end, along occupancy.

        `moved` is the table with every cell shifted. A cell is marked if moving it, but not its
        neighbour outside the rectangle, would make the price newly fall as the hotel fills.
        """
        table = self.table
        forbidden = ~(inversions(self._rules.start) | inversions(table))[:, 1:]
        below_emptier = forbidden & (moved[:, 1:] < table[:, :-1])
        above_fuller = forbidden & (table[:, 1:] < moved[:, :-1])
        return (
            np.pad(below_emptier, ((0, 0), (1, 0), (0, 0))),
            np.pad(above_fuller, ((0, 0), (0, 1), (0, 0))),
        )


def _spans(bands: int) -> Ints:
    """List the runs of bands that a rectangle may cover on an axis, as [span, (first, last)]."""
    edges = np.unique(np.linspace(0, bands, min(bands, MOST_EDGES) + 1).round().astype(np.int64))
    first, end = np.triu_indices(edges.size, 1)
    return np.column_stack((edges[first], edges[end] - 1))


def _sums(values: Floats, spans: Ints, axis: int) -> Floats:
    """Sum `values` over each span of one axis. That axis then has an entry for each span."""
    bands = np.arange(values.shape[axis])
    inside = (spans[:, :1] <= bands) & (bands <= spans[:, 1:])
    return np.moveaxis(np.tensordot(inside.astype(np.float64), values, (1, axis)), 0, axis)
