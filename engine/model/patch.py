"""Patches: rectangular integer shifts, and the validator that every one of them passes."""

import zlib
from collections.abc import Iterator, Sequence
from functools import cache, lru_cache
from typing import overload

import msgspec
import numpy as np
from numpy.typing import NDArray

from .. import limits
from ..errors import PatchError
from .axes import Axes, Box, Table
from .bands import Span

AXIS_NAMES = ("time", "occupancy", "market")
MOST_LISTED = 200
"""A patch of more edits is kept as its net shift per cell."""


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

    def spans(self, axes: Axes) -> Box:
        time, occupancy, market = axes.whole
        return self.time or time, self.occupancy or occupancy, self.market or market


class CellShifts(msgspec.Struct, frozen=True, gc=False, forbid_unknown_fields=True):
    """A long run of edits, in a hundredth of the space. It reads as a sequence of them."""

    shape: tuple[int, int, int]
    packed: bytes
    """zlib of one signed byte per cell, by market, then time, then occupancy."""

    @classmethod
    def between(cls, table: Table, target: NDArray[np.integer]) -> "CellShifts":
        shifts = np.subtract(target, table, dtype=np.int16).astype(np.int8)
        times, occupancies, markets = table.shape
        packed = zlib.compress(shifts.transpose(2, 0, 1).tobytes(), 4)
        return cls((times, occupancies, markets), packed)

    def array(self) -> NDArray[np.int8]:
        """[time band, occupancy band, market]"""
        times, occupancies, markets = self.shape
        try:
            data = zlib.decompressobj().decompress(self.packed, limits.CELLS + 1)
            shifts = np.frombuffer(data, np.int8).reshape(markets, times, occupancies)
        except (zlib.error, ValueError, OverflowError):
            raise PatchError("the patch's packed shifts are damaged.") from None
        return shifts.transpose(1, 2, 0)

    def __len__(self) -> int:
        return len(_runs(self.array()))

    def __iter__(self) -> Iterator[Edit]:
        return iter(self[:])

    @overload
    def __getitem__(self, index: int) -> Edit: ...
    @overload
    def __getitem__(self, index: slice) -> tuple[Edit, ...]: ...
    def __getitem__(self, index: int | slice) -> Edit | tuple[Edit, ...]:
        runs = _runs(self.array())[index]
        return _edits(runs) if isinstance(index, slice) else _edits(runs[None])[0]


class Patch(msgspec.Struct, frozen=True, gc=False, omit_defaults=True, forbid_unknown_fields=True):
    """Edits that apply in order, each stopping at the ends of the ladder."""

    edits: tuple[Edit, ...] | CellShifts
    rationale: str = ""


def check_span(axis: str, span: Span, bands: int) -> None:
    first, last = span
    if first > last:
        raise PatchError(f"{axis} {first}-{last} is reversed: write {last}-{first}.")
    if first < 0 or last >= bands:
        raise PatchError(f"{axis} {first}-{last} is out of range: its bands are 0-{bands - 1}.")


def check_box(box: Box, axes: Axes) -> None:
    for axis, span, bands in zip(AXIS_NAMES, box, axes.shape, strict=True):
        check_span(axis, span, bands)


def check_patch(patch: Patch, axes: Axes) -> None:
    """Refuse a patch that fits no table on these axes."""
    if isinstance(patch.edits, CellShifts):
        if patch.edits.shape != axes.shape:
            raise PatchError("the patch is for a table of another shape.")
        patch.edits.array()
        return
    if not patch.edits:
        raise PatchError("the patch has no edits.")
    if len(patch.edits) > axes.cells:
        raise PatchError(
            f"the patch has {len(patch.edits):,} edits, more than the table's {axes.cells:,} cells."
        )
    times, occupancies, markets = axes.shape
    all_times, all_occupancies, all_markets = axes.whole
    longest = axes.levels - 1
    for edit in patch.edits:  # spelled out, as a search runs this for millions of edits
        t0, t1 = edit.time or all_times
        o0, o1 = edit.occupancy or all_occupancies
        m0, m1 = edit.market or all_markets
        if not (
            0 <= t0 <= t1 < times
            and 0 <= o0 <= o1 < occupancies
            and 0 <= m0 <= m1 < markets
            and 0 < abs(edit.shift) <= longest
        ):
            raise PatchError(f"edit {patch.edits.index(edit) + 1}: {_fault(edit, axes)}")


def _fault(edit: Edit, axes: Axes) -> str:
    try:
        check_box(edit.spans(axes), axes)
    except PatchError as error:
        return str(error)
    return f"the shift is {edit.shift}: use 1 to {axes.levels - 1} levels, up (+) or down (-)."


@cache
def _translations(levels: int) -> dict[int, bytes]:
    """For each shift, where it takes each level."""
    return {
        shift: bytes(min(max(level + shift, 0), levels - 1) for level in range(256))
        for shift in range(1 - levels, levels)
    }


def shift_cells(cells: bytes, edits: Sequence[Edit] | CellShifts, axes: Axes) -> bytes:
    """Apply checked edits to a table's bytes."""
    if isinstance(edits, CellShifts):
        moved = np.add(axes.table(cells), edits.array(), dtype=np.int16)
        return moved.clip(0, axes.levels - 1).astype(np.uint8).tobytes()
    buffer, translations = bytearray(cells), _translations(axes.levels)
    _, occupancies, markets = axes.shape
    all_times, all_occupancies, all_markets = axes.whole
    for edit in edits:  # spelled out, as in check_patch
        t0, t1 = edit.time or all_times
        o0, o1 = edit.occupancy or all_occupancies
        m0, m1 = edit.market or all_markets
        shifted = translations[edit.shift]
        if t0 == t1 and m0 == m1:
            # One cell or one column is a part of the bytes, at a tenth of the cost of NumPy.
            first = (t0 * occupancies + o0) * markets + m0
            if o0 == o1:
                buffer[first] = shifted[buffer[first]]
            else:
                end = first + (o1 - o0) * markets + 1
                buffer[first:end:markets] = buffer[first:end:markets].translate(shifted)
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
    return _edits(_runs(np.subtract(target, table, dtype=np.int16)))


def patch_between(table: Table, target: NDArray[np.integer], rationale: str) -> Patch:
    """The same as a patch, which is packed if it is long."""
    runs = _runs(np.subtract(target, table, dtype=np.int16))
    listed = len(runs) <= MOST_LISTED
    return Patch(_edits(runs) if listed else CellShifts.between(table, target), rationale)


def _runs(by_cell: NDArray[np.integer]) -> NDArray[np.int64]:
    """[run, (market, time, first occupancy, last occupancy, shift)]"""
    times, occupancies, markets = by_cell.shape
    width = occupancies + 1  # a zero closes each column, so that no run crosses into the next
    shifts = np.zeros(1 + markets * times * width, np.int16)
    shifts[1:].reshape(markets, times, width)[:, :, :-1] = by_cell.transpose(2, 0, 1)
    starts = (shifts[1:] != shifts[:-1]).nonzero()[0]
    amounts = shifts[1:][starts]
    (runs,) = amounts.nonzero()
    column, first = np.divmod(starts[runs], width)
    last = first + starts[runs + 1] - starts[runs] - 1
    return np.array((*np.divmod(column, times), first, last, amounts[runs])).T


def _edits(runs: NDArray[np.int64]) -> tuple[Edit, ...]:
    return tuple(map(_column_edit, *runs.T.tolist()))


@lru_cache(maxsize=1 << 16)
def _column_edit(market: int, time: int, first: int, last: int, shift: int) -> Edit:
    """Shared, since a search makes the same few edits over and over, and keeps them all."""
    return Edit(time=(time, time), occupancy=(first, last), market=(market, market), shift=shift)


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
