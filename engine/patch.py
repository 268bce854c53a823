"""Patches: rectangular integer shifts, and the validator that every one of them passes."""

from functools import cache

import msgspec
import numpy as np
from numpy.typing import NDArray

from .axes import Axes, Span, Table
from .errors import PatchError


class Edit(
    msgspec.Struct,
    frozen=True,
    kw_only=True,
    gc=False,
    omit_defaults=True,
    forbid_unknown_fields=True,
):
    """Move a rectangle along the ladder. Spans are band numbers; None is the whole axis."""

    time: Span | None = None
    occupancy: Span | None = None
    market: Span | None = None
    shift: int

    def spans(self, axes: Axes) -> tuple[Span, Span, Span]:
        times, occupancies, markets = axes.shape
        return (
            self.time or (0, times - 1),
            self.occupancy or (0, occupancies - 1),
            self.market or (0, markets - 1),
        )


class Patch(msgspec.Struct, frozen=True, gc=False, omit_defaults=True, forbid_unknown_fields=True):
    """Edits that apply in order, each stopping at the ends of the ladder."""

    edits: tuple[Edit, ...]
    rationale: str = ""


def check_span(axis: str, span: Span, bands: int) -> None:
    first, last = span
    if first > last:
        raise PatchError(f"{axis} {first}-{last} is reversed: write {last}-{first}.")
    if first < 0 or last >= bands:
        raise PatchError(f"{axis} {first}-{last} is out of range: its bands are 0-{bands - 1}.")


def check_patch(patch: Patch, axes: Axes) -> None:
    """Refuse a patch that fits no table on these axes."""
    if not patch.edits:
        raise PatchError("the patch has no edits.")
    if len(patch.edits) > axes.cells:
        raise PatchError(
            f"the patch has {len(patch.edits):,} edits, more than the table's {axes.cells:,} cells."
        )
    times, occupancies, markets = axes.shape
    longest = axes.levels - 1
    for number, edit in enumerate(patch.edits, 1):
        (t0, t1), (o0, o1), (m0, m1) = spans = edit.spans(axes)
        if (
            0 <= t0 <= t1 < times
            and 0 <= o0 <= o1 < occupancies
            and 0 <= m0 <= m1 < markets
            and 0 < abs(edit.shift) <= longest
        ):
            continue
        try:
            for axis, span, bands in zip(Edit.__struct_fields__, spans, axes.shape, strict=False):
                check_span(axis, span, bands)
            raise PatchError(
                f"the shift is {edit.shift}: use 1 to {longest} levels, up (+) or down (-)."
            )
        except PatchError as error:
            raise PatchError(f"edit {number}: {error}") from None


@cache
def _shifted(shift: int, levels: int) -> bytes:
    """A translation of each level to where `shift` takes it."""
    return bytes(min(max(level + shift, 0), levels - 1) for level in range(256))


def shift_cells(cells: bytes, edits: tuple[Edit, ...], axes: Axes) -> bytes:
    """Apply checked edits to a table's bytes."""
    buffer = bytearray(cells)
    _, occupancies, markets = axes.shape
    for edit in edits:
        (t0, t1), (o0, o1), (m0, m1) = edit.spans(axes)
        shifted = _shifted(edit.shift, axes.levels)
        if t0 == t1 and m0 == m1:
            # One column is a slice of the bytes, at a tenth of the cost of a call to NumPy.
            base = t0 * occupancies * markets + m0
            column = slice(base + o0 * markets, base + o1 * markets + 1, markets)
            buffer[column] = buffer[column].translate(shifted)
        else:
            block = np.ndarray(axes.shape, np.uint8, buffer)[t0 : t1 + 1, o0 : o1 + 1, m0 : m1 + 1]
            block[...] = np.ndarray(block.shape, np.uint8, block.tobytes().translate(shifted))
    return bytes(buffer)


def apply_patch(table: Table, patch: Patch, axes: Axes) -> Table:
    """The patched table. Raises PatchError with the reason if the patch is refused."""
    check_patch(patch, axes)
    before = table.tobytes()
    after = shift_cells(before, patch.edits, axes)
    if after == before:
        raise PatchError(
            "the patch changes nothing: its edits cancel out, "
            "or its cells are already at the end of the ladder."
        )
    return axes.table(after)


def edits_between(table: Table, target: NDArray[np.integer]) -> tuple[Edit, ...]:
    """Edits that turn `table` into `target`: one per run of equal shifts along occupancy."""
    times, occupancies, markets = table.shape
    width = occupancies + 1  # a zero closes each column, so that no run crosses into the next
    shifts = np.zeros(1 + markets * times * width, np.int16)
    columns = shifts[1:].reshape(markets, times, width)[:, :, :-1].transpose(1, 2, 0)
    np.subtract(target, table, out=columns, dtype=np.int16)
    starts = (shifts[1:] != shifts[:-1]).nonzero()[0]
    bounds = starts.tolist()
    edits = []
    for start, end, shift in zip(bounds, bounds[1:], shifts[1:][starts].tolist(), strict=False):
        if shift:
            column, first = divmod(start, width)
            market, time = divmod(column, times)
            edits.append(
                Edit(
                    time=(time, time),
                    occupancy=(first, first + end - start - 1),
                    market=(market, market),
                    shift=shift,
                )
            )
    return tuple(edits)


def merge_edits(edits: tuple[Edit, ...], axes: Axes) -> tuple[Edit, ...]:
    """The result of `edits_between` in fewer edits, for a person to read."""
    boxes = [(*edit.spans(axes), edit.shift) for edit in edits]
    for _ in range(2):  # along time, then along market: each pass swaps the two
        merged: list[tuple[Span, Span, Span, int]] = []
        for along, rows, across, shift in sorted(boxes, key=lambda box: (box[1:], box[0])):
            if merged and merged[-1][2] == (merged[-1][2][0], along[0] - 1):
                last = merged[-1]
                if (last[0], last[1], last[3]) == (across, rows, shift):
                    along = (merged.pop()[2][0], along[1])
            merged.append((across, rows, along, shift))
        boxes = merged
    boxes.sort(key=lambda box: (box[2], box[0], box[1]))
    return tuple(Edit(time=t, occupancy=o, market=m, shift=shift) for t, o, m, shift in boxes)
