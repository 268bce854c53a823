"""How one table differs from another, in few rectangles and in the hotel's words."""

from collections.abc import Sequence
from itertools import permutations, zip_longest

import numpy as np
from msgspec import Struct

from ..arrays import Mask
from ..text import listed, plural
from .axes import Axes, Box, Table, rectangle
from .bands import Span
from .money import Money
from .patch import Edit, edits_between, merge_edits

MOST_SEARCHED = 300
"""Nobody reads a list of more rectangles than this, so no time is spent on shortening one."""


class Change(Struct, frozen=True):
    """One rectangle in which a table differs from the start table, and its description."""

    edit: Edit
    text: str


class PricedChange(Change, frozen=True):
    gain: Money | None
    """What this change adds to the table's other changes, or None if they are too many to price."""


def priced_changes(
    start: Table, table: Table, axes: Axes, gains: Sequence[Money]
) -> list[PricedChange]:
    """List the changes with their gains, largest first, as screens and files number them.

    `gains` is in the order of `few_edits`, or is empty if the changes were too many to price.
    """
    pairs = zip_longest(few_edits(start, table, axes), gains)
    priced = [PricedChange(edit, describe_briefly(edit, start, axes), gain) for edit, gain in pairs]
    return sorted(priced, key=lambda change: -change.gain.value if change.gain else 0)


def changes_between(start: Table, table: Table, axes: Axes) -> tuple[Change, ...]:
    return tuple(Change(e, describe(e, start, axes)) for e in few_edits(start, table, axes))


def few_edits(start: Table, table: Table, axes: Axes) -> list[Edit]:
    """Return a short list of edits that turn `start` into `table`, and move no price twice.

    Two ways of covering the changed cells are tried, and the one with fewer edits wins. The rule
    `max_changes` and the selector both use the result, so changing it would break the replay of
    stored sessions.
    """
    edits = merge_edits(edits_between(start, table), axes)
    if len(edits) <= MOST_SEARCHED:
        edits = min(edits, _grown(start, table, axes), key=len)
    return sorted(edits, key=lambda edit: (edit.market, edit.time, edit.occupancy))


def without(edit: Edit, start: Table, table: Table, axes: Axes) -> Table:
    """Return `table` with the rectangle of one edit restored to `start`."""
    box, restored = rectangle(edit.spans(axes)), table.copy()
    restored[box] = start[box]
    return axes.table(restored.tobytes())


def _grown(start: Table, table: Table, axes: Axes) -> tuple[Edit, ...]:
    """Cover the changed cells greedily, growing the largest rectangle from each uncovered cell.

    The largest shifts go first. A rectangle may take in cells that moved less than its shift, or
    not at all, if that is because they reached the end of the ladder.
    """
    before = start.astype(np.int16)
    shifts, uncovered = table - before, start != table
    edits = []
    for shift in sorted(set(shifts[uncovered].tolist()), key=lambda shift: (-abs(shift), shift)):
        fits = (before + shift).clip(0, axes.levels - 1) == table
        while (wanted := uncovered & (shifts == shift)).any():
            allowed = fits & (uncovered | (shifts == 0))
            boxes = _boxes_from(np.argwhere(wanted)[0].tolist(), allowed)
            box = max(boxes, key=lambda box: np.count_nonzero(uncovered[rectangle(box)]))
            uncovered[rectangle(box)] = False
            edits.append(Edit(time=box[0], occupancy=box[1], market=box[2], shift=shift))
    return tuple(edits)


def _boxes_from(cell: list[int], allowed: Mask) -> list[Box]:
    """Grow a rectangle of allowed cells from `cell`, axis by axis, in each of the six orders.

    Most orders lead to the same rectangles, so each is grown and listed only once.
    """
    grown: dict[tuple[Box, int], Box] = {}
    boxes = []
    for order in permutations(range(3)):
        box: Box = ((cell[0], cell[0]), (cell[1], cell[1]), (cell[2], cell[2]))
        for axis in order:
            if (box, axis) not in grown:
                grown[box, axis] = _stretched(box, axis, allowed)
            box = grown[box, axis]
        boxes.append(box)
    return list(dict.fromkeys(boxes))


def _stretched(box: Box, axis: int, allowed: Mask) -> Box:
    """Stretch a rectangle both ways along one axis, as far as all its cells are allowed."""
    spans, (first, last), bands = list(box), box[axis], allowed.shape[axis]
    slices = list(rectangle(box))
    slices[axis] = slice(None)
    in_order = allowed[tuple(slices)].swapaxes(0, axis).tobytes()  # a 0 for each barred cell
    cells_per_band = len(in_order) // bands
    barred_before = in_order.rfind(0, 0, first * cells_per_band)
    barred_after = (in_order + b"\0").find(0, (last + 1) * cells_per_band)
    spans[axis] = (barred_before // cells_per_band + 1, barred_after // cells_per_band - 1)
    return spans[0], spans[1], spans[2]


def place_words(box: Box, axes: Axes) -> str:
    """Name a rectangle, such as "Peak, 0-3 days out". An axis that it covers whole is left out."""
    time, occupancy, market = box
    days = axes.days_words(time)
    parts = (
        _seasons_words(market, axes.short_markets),
        {"0": "on the day of arrival", "1": "1 day out"}.get(days, f"{days} days out"),
        f"{axes.occupancy_words(occupancy)} sold",
    )
    spans = zip(parts, (market, time, occupancy), (axes.whole[n] for n in (2, 0, 1)), strict=True)
    return ", ".join(part for part, span, whole in spans if span != whole) or "everywhere"


def _seasons_words(span: Span, every: tuple[str, ...]) -> str:
    """Name a run of seasons briefly, such as "Low and Mid" or "all but Peak"."""
    names, others = every[span[0] : span[1] + 1], every[: span[0]] + every[span[1] + 1 :]
    if len(names) <= 2:
        return " and ".join(names)
    if len(others) == 1:
        return f"all but {others[0]}"
    return "/".join(names) if len(names) <= 5 else f"{names[0]} to {names[-1]}"


def describe(edit: Edit, start: Table, axes: Axes) -> str:
    """Describe a change with its prices, such as "Peak: up 1 step, 185 → 210, 210 → 235"."""
    box = edit.spans(axes)
    moves = [
        f"{axes.price_words(old)} → {axes.price_words(new)}"
        for old in sorted(set(start[rectangle(box)].tobytes()))
        if (new := min(max(old + edit.shift, 0), axes.levels - 1)) != old
    ]
    return f"{place_words(box, axes)}: {_way(edit)}, {listed(moves, 5)}"


def describe_briefly(edit: Edit, start: Table, axes: Axes) -> str:
    """Describe a change with a range of prices, such as "Peak: up 1 step, 185-235 → 210-265"."""
    box = edit.spans(axes)
    old = start[rectangle(box)].astype(np.int16)
    new = (old + edit.shift).clip(0, axes.levels - 1)
    moved = new != old
    if not moved.any() or old[moved].min() == old[moved].max():
        return describe(edit, start, axes)
    before, after = (
        "-".join(dict.fromkeys(axes.price_labels[n] for n in (levels.min(), levels.max())))
        for levels in (old[moved], new[moved])
    )
    return f"{place_words(box, axes)}: {_way(edit)}, {before} → {after}"


def _way(edit: Edit) -> str:
    return f"{'up' if edit.shift > 0 else 'down'} {plural(abs(edit.shift), 'step')}"
