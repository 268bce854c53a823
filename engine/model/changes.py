"""How one table differs from another, in few rectangles and in the hotel's words."""

from collections.abc import Iterator, Sequence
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
"""Of more rectangles than this nobody reads the list, so no time is spent on shortening it."""


class Change(Struct, frozen=True):
    edit: Edit
    text: str


class PricedChange(Change, frozen=True):
    gain: Money | None
    """What it adds to the table's other changes. It is None in a list too long to price."""


def priced_changes(
    start: Table, table: Table, axes: Axes, gains: Sequence[Money]
) -> list[PricedChange]:
    """The changes, largest first. Their places in this list are their numbers everywhere.

    `gains` is in the order of `few_edits`, or is empty if the changes were too many to price.
    """
    pairs = zip_longest(few_edits(start, table, axes), gains)
    priced = [PricedChange(edit, describe_briefly(edit, start, axes), gain) for edit, gain in pairs]
    return sorted(priced, key=lambda change: -change.gain.value if change.gain else 0)


def changes_between(start: Table, table: Table, axes: Axes) -> tuple[Change, ...]:
    return tuple(Change(e, describe(e, start, axes)) for e in few_edits(start, table, axes))


def few_edits(start: Table, table: Table, axes: Axes) -> list[Edit]:
    """They turn `start` into `table`, and no cell's price is moved by two of them.

    Replays count on these, through `max_changes` and the selector, so they are part of the format.
    """
    edits = merge_edits(edits_between(start, table), axes)
    if len(edits) <= MOST_SEARCHED:
        edits = min(edits, _grown(start, table, axes), key=len)
    return sorted(edits, key=lambda edit: (edit.market, edit.time, edit.occupancy))


def without(edit: Edit, start: Table, table: Table, axes: Axes) -> Table:
    """`table` with one of its changes taken back."""
    box, restored = rectangle(edit.spans(axes)), table.copy()
    restored[box] = start[box]
    return axes.table(restored.tobytes())


def _grown(start: Table, table: Table, axes: Axes) -> tuple[Edit, ...]:
    """Greedy. A rectangle may take in cells that its shift would push off the ladder's end."""
    before = start.astype(np.int16)
    shifts, left = table - before, start != table
    edits = []
    for shift in sorted(set(shifts[left].tolist()), key=lambda shift: (-abs(shift), shift)):
        fits = (before + shift).clip(0, axes.levels - 1) == table
        while (wanted := left & (shifts == shift)).any():
            allowed = fits & (left | (shifts == 0))
            boxes = _boxes_from(np.argwhere(wanted)[0].tolist(), allowed)
            box = max(boxes, key=lambda box: int(left[rectangle(box)].sum()))
            left[rectangle(box)] = False
            edits.append(Edit(time=box[0], occupancy=box[1], market=box[2], shift=shift))
    return tuple(edits)


def _boxes_from(cell: list[int], allowed: Mask) -> Iterator[Box]:
    """The rectangles that `cell` grows into, along each axis in turn, in every order."""
    for order in permutations(range(3)):
        spans = [(index, index) for index in cell]
        for axis in order:
            spans[axis] = (0, allowed.shape[axis] - 1)
            others = tuple(other for other in range(3) if other != axis)
            block = allowed[rectangle((spans[0], spans[1], spans[2]))]
            walls = [-1, *np.flatnonzero(~block.all(others)).tolist(), allowed.shape[axis]]
            spans[axis] = (
                max(wall for wall in walls if wall < cell[axis]) + 1,
                min(wall for wall in walls if wall > cell[axis]) - 1,
            )
        yield spans[0], spans[1], spans[2]


def place_words(box: Box, axes: Axes) -> str:
    """A rectangle in a phrase. An axis that it covers whole is left out."""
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
    names, others = every[span[0] : span[1] + 1], every[: span[0]] + every[span[1] + 1 :]
    if len(names) <= 2:
        return " and ".join(names)
    if len(others) == 1:
        return f"all but {others[0]}"
    return "/".join(names) if len(names) <= 5 else f"{names[0]} to {names[-1]}"


def describe(edit: Edit, start: Table, axes: Axes) -> str:
    box = edit.spans(axes)
    moves = [
        f"{axes.price_words(old)} → {axes.price_words(new)}"
        for old in sorted(set(start[rectangle(box)].tobytes()))
        if (new := min(max(old + edit.shift, 0), axes.levels - 1)) != old
    ]
    return f"{place_words(box, axes)}: {_way(edit)}, {listed(moves, 5)}"


def describe_briefly(edit: Edit, start: Table, axes: Axes) -> str:
    """Such as "Peak, 0-3 days out: up 1 step, 185-235 → 210-265", which fits beside its money."""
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
