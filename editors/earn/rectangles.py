"""Guess which rectangles are worth a backtest, by adding up what their cells would earn alone."""

from collections.abc import Sequence

import numpy as np

from ...engine.arrays import Floats, Ints, Mask
from ...engine.model.axes import Table, inversions, rectangle
from ...engine.model.change_rules import Rules
from ...engine.model.money import StepGains, blocks_of

USUAL_MOVE = 0.05
"""A change moves prices in strides of about this share, or of one step on a coarser ladder."""
LARGEST_MOVE = 0.17
"""No change takes a price further than about this share from the start table."""
SIZE_CLASSES = (0.03, 0.1, 0.3)
"""Rectangles are ranked apart by the share of all room-nights that they sell, cut at these."""


def stride_of(prices: Sequence[float], start: Table) -> tuple[int, int]:
    """How many steps of the ladder make one stride, and how many strides a price may move."""
    step = float(np.median(np.gradient(np.log(prices))[start]))
    stride = min(max(round(USUAL_MOVE / step), 1), len(prices) - 1)
    return stride, max(int(LARGEST_MOVE / (stride * step)), 1)


class Guesses:
    """Ranks the ways to set one rectangle a number of strides from the start table."""

    def __init__(
        self, table: Table, gains: StepGains, sold: Floats, rules: Rules, barred: Mask | None
    ) -> None:
        """`gains` are those of one stride from `table`, and `sold` has each cell's room-nights.

        `barred` is as in `Search.next_table`.
        """
        axes = rules.axes
        stride, most = stride_of(axes.prices, rules.start)
        self._rules, self._table, self._gains, self._stride = rules, table, gains, stride
        shifts = np.array([n * stride for n in range(-most, most + 1) if n])
        targets = (rules.base + shifts[:, None, None, None]).clip(0, axes.levels - 1)
        low, high = rules.bounds
        self._allowed = (targets >= low) & (targets <= high)
        if barred is not None:
            self._allowed &= ~(barred[0] & (targets < table)) & ~(barred[1] & (targets > table))
        self._targets = targets.astype(np.uint8)
        self._spans = (
            _runs(blocks_of(axes.time_bands)),
            _runs(blocks_of(axes.occupancy_bands)),
            _runs([(season, season) for season in range(len(axes.markets))]),
        )
        shares = sold / max(sold.sum(), 1)
        for axis, runs in enumerate(self._spans):
            shares = _run_sums(shares, runs, axis)
        self._size_class = np.digitize(shares, SIZE_CLASSES)

    def _worth(self, levels: Table) -> Floats:
        """What each cell would earn alone at these levels, over its level in the table.

        The first stride earns what was measured. Each further stride earns less than the one
        before, by as much as a stride up and a stride down lose together.
        """
        up, down = self._gains
        strides = (levels.astype(np.int16) - self._table) / self._stride
        size, bend = np.abs(strides), np.minimum(up + down, 0)
        return np.asarray(size * np.where(strides > 0, up, down) + bend * size * (size - 1) / 2)

    def best_tables(
        self, base: Table, free: Mask, each: int, most: int | None = None
    ) -> list[Table]:
        """Tables that are `base` with one rectangle of `free` cells set.

        Cells that rise together share the same few guests who were turned away, so a sum flatters
        large moves. This therefore gives the best `each` for every shift and class of size, or
        only the `most` best of those.
        """
        targets, (_, bands, _) = self._targets, self._spans
        worth = self._worth(targets) - self._worth(base)
        forbidden = -1e6 * (np.abs(worth).sum() + 1)
        worth = np.where(self._allowed & free, worth, forbidden)
        # A rectangle's lowest band must not fall below the band under it, nor its highest band
        # rise above the band over it, unless the start table does so already.
        must_rise = ~inversions(self._rules.start)[:, 1:]
        under, over = np.zeros(worth.shape), np.zeros(worth.shape)
        under[:, :, 1:] = forbidden * (must_rise & (targets[:, :, 1:] < base[:, :-1]))
        over[:, :, :-1] = forbidden * (must_rise & (targets[:, :, :-1] > base[:, 1:]))
        sums = _run_sums(worth, bands, 2) + under[:, :, bands[:, 0]] + over[:, :, bands[:, 1]]
        sums = _run_sums(_run_sums(sums, self._spans[0], 1), self._spans[2], 3)
        # Of rectangles that are worth the same, the smallest leaves untested cells alone.
        sizes = np.einsum("i,j,k", *(np.diff(spans)[:, 0] + 1 for spans in self._spans))
        scores = sums - sizes * 1e-5 * max(sums.max(), 0)
        found = []
        for shift, size in np.ndindex(len(targets), len(SIZE_CLASSES) + 1):
            (promising,) = ((self._size_class == size) & (scores[shift] > 0)).ravel().nonzero()
            order = np.argsort(-scores[shift].ravel()[promising], kind="stable")[:each]
            for places in zip(*np.unravel_index(promising[order], sizes.shape), strict=True):
                time, band, season = (tuple(s[n]) for s, n in zip(self._spans, places, strict=True))
                box, tried = rectangle((time, band, season)), base.copy()
                tried[box] = targets[shift][box]
                found.append((-scores[shift][places], tried.tobytes()))
        return [self._rules.axes.table(cells) for _, cells in sorted(found)[:most]]


def _runs(blocks: Sequence[tuple[int, int]]) -> Ints:
    """Every run of neighbouring blocks, as rows of its first and last band."""
    return np.array([(a[0], b[1]) for n, a in enumerate(blocks) for b in blocks[n:]])


def _run_sums(values: Floats, runs: Ints, axis: int) -> Floats:
    """Replace an axis of bands with an axis of runs, each the sum of its bands."""
    bands = np.arange(values.shape[axis])
    inside = (runs[:, :1] <= bands) & (bands <= runs[:, 1:])
    return np.moveaxis(np.tensordot(values, inside * 1.0, (axis, 1)), -1, axis)
