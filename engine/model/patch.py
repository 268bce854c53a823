"""Patches, which are the only way to change a table, and the checks that every patch passes.

A patch is a list of edits, and an edit moves a rectangle of cells up or down the ladder of prices.
`Edit(time=(0, 2), shift=-1)` lowers every price in the first three time bands by one level.
"""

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
"""`patch_between` stores a patch of more edits than this as `CellShifts`."""


class Edit(
    msgspec.Struct,
    frozen=True,
    kw_only=True,
    gc=False,
    omit_defaults=True,
    forbid_unknown_fields=True,
):
    """Moves a rectangle by `shift` levels. A span is band numbers, or None for the whole axis."""

    time: Span | None = None
    occupancy: Span | None = None
    market: Span | None = None
    shift: int

    def spans(self, axes: Axes) -> Box:
        """Return the edit's rectangle, with any whole axis spelled out."""
        time, occupancy, market = axes.whole
        return self.time or time, self.occupancy or occupancy, self.market or market


class CellShifts(msgspec.Struct, frozen=True, gc=False, forbid_unknown_fields=True):
    """A long list of edits, stored as each cell's net shift in about a hundredth of the space.

    It can be indexed and iterated as if it were the tuple of edits that `edits_between` gives.
    """

    shape: tuple[int, int, int]
    packed: bytes
    """One signed byte for each cell, by market, then time, then occupancy, compressed by zlib."""

    @classmethod
    def between(cls, table: Table, target: NDArray[np.integer]) -> CellShifts:
        shifts = np.subtract(target, table, dtype=np.int16).astype(np.int8)
        times, occupancies, markets = table.shape
        # Setting up zlib's usual large buffers would take longer than packing a table. Looking
        # only for runs is quicker than its usual search, and packs shifts as well.
        packer = zlib.compressobj(4, wbits=9, memLevel=3, strategy=zlib.Z_RLE)
        packed = packer.compress(shifts.transpose(2, 0, 1).tobytes()) + packer.flush()
        return cls((times, occupancies, markets), packed)

    @lru_cache(maxsize=1)  # noqa: B019 (a patch is unpacked to be checked, and again to be applied)
    def array(self) -> NDArray[np.int8]:
        """Unpack the shifts, shaped [time band, occupancy band, market]."""
        times, occupancies, markets = self.shape
        try:
            data = zlib.decompressobj().decompress(self.packed, limits.CELLS + 1)
            shifts = np.frombuffer(data, np.int8).reshape(markets, times, occupancies)
        except zlib.error, ValueError, OverflowError:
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
    """Edits that apply in order. A price that would leave the ladder stops at its end."""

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
    """Refuse a patch that no table on these axes could take, whatever its prices."""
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
    # This avoids `Edit.spans` and `check_box`, because a search checks millions of edits.
    for edit in patch.edits:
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
    """Say what is wrong with an edit that `check_patch` has refused."""
    try:
        check_box(edit.spans(axes), axes)
    except PatchError as error:
        return str(error)
    return f"the shift is {edit.shift}: use 1 to {axes.levels - 1} levels, up (+) or down (-)."


@cache
def _translations(levels: int) -> dict[int, bytes]:
    """For each shift, return the table for `bytes.translate` that applies it to levels."""
    return {
        shift: bytes(min(max(level + shift, 0), levels - 1) for level in range(256))
        for shift in range(1 - levels, levels)
    }


def shift_cells(cells: bytes, edits: Sequence[Edit] | CellShifts, axes: Axes) -> bytes:
    """Apply edits to a table's bytes. The edits must already have been checked."""
    if isinstance(edits, CellShifts):
        moved = np.add(axes.table(cells), edits.array(), dtype=np.int16)
        return np.arange(axes.levels, dtype=np.uint8).take(moved, mode="clip").tobytes()
    buffer, translations = bytearray(cells), _translations(axes.levels)
    _, occupancies, markets = axes.shape
    all_times, all_occupancies, all_markets = axes.whole
    for edit in edits:  # For speed, this too avoids `Edit.spans`.
        t0, t1 = edit.time or all_times
        o0, o1 = edit.occupancy or all_occupancies
        m0, m1 = edit.market or all_markets
        shifted = translations[edit.shift]
        if t0 == t1 and m0 == m1:
            # A cell or a column is a slice of the bytes, which costs a tenth of using NumPy.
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
    """Return the patched table, or raise `PatchError` with the reason for refusing the patch."""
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
    """Return edits that turn `table` into `target`, one for each run of `_runs`."""
    return _edits(_runs(np.subtract(target, table, dtype=np.int16)))


def patch_between(table: Table, target: NDArray[np.integer], rationale: str) -> Patch:
    """Return a patch that turns `table` into `target`. It is packed if it has many edits."""
    runs = _runs(np.subtract(target, table, dtype=np.int16))
    listed = len(runs) <= MOST_LISTED
    return Patch(_edits(runs) if listed else CellShifts.between(table, target), rationale)


def _runs(by_cell: NDArray[np.integer]) -> NDArray[np.int64]:
    """Find each run of cells along the occupancy axis that have the same shift, other than 0.

    `by_cell` is shaped like a table. The result has a row for each run, which holds its market, its
    time band, its first and last occupancy bands, and its shift.
    """
    times, occupancies, markets = by_cell.shape
    width = occupancies + 1  # A zero ends each column, so that no run crosses into the next.
    shifts = np.zeros(1 + markets * times * width, np.int16)
    shifts[1:].reshape(markets, times, width)[:, :, :-1] = by_cell.transpose(2, 0, 1)
    starts = (shifts[1:] != shifts[:-1]).nonzero()[0]
    amounts = shifts[1:][starts]
    (runs,) = amounts.nonzero()
    column, first = np.divmod(starts[runs], width)
    last = first + starts[runs + 1] - starts[runs] - 1
    return np.array((*np.divmod(column, times), first, last, amounts[runs])).T


def _edits(runs: NDArray[np.int64]) -> tuple[Edit, ...]:
    return tuple(map(_column_edit, *runs.T.tolist(), strict=True))


@lru_cache(maxsize=1 << 16)
def _column_edit(market: int, time: int, first: int, last: int, shift: int) -> Edit:
    """Make an edit, or reuse an equal one.

    A search makes the same few often, and keeps them all.
    """
    return Edit(time=(time, time), occupancy=(first, last), market=(market, market), shift=shift)


def merge_edits(edits: tuple[Edit, ...], axes: Axes) -> tuple[Edit, ...]:
    """Join the neighbouring edits of `edits_between` into fewer, for a person to read."""
    boxes = [(*edit.spans(axes), edit.shift) for edit in edits]
    by_time = _joined_along_first_axis(boxes)
    by_market = _joined_along_first_axis([(m, o, t, shift) for t, o, m, shift in by_time])
    boxes = [(t, o, m, shift) for m, o, t, shift in by_market]
    boxes.sort(key=lambda box: (box[2], box[0], box[1]))
    return tuple(Edit(time=t, occupancy=o, market=m, shift=shift) for t, o, m, shift in boxes)


type _ShiftedBox = tuple[Span, Span, Span, int]


def _joined_along_first_axis(boxes: list[_ShiftedBox]) -> list[_ShiftedBox]:
    """Join boxes that touch along their first axis, and agree on the other two and on the shift."""
    joined: list[_ShiftedBox] = []
    for box in sorted(boxes, key=lambda box: (box[1:], box[0])):
        (first, last), rest = box[0], box[1:]
        if joined and joined[-1][1:] == rest and joined[-1][0][1] == first - 1:
            first = joined.pop()[0][0]
        joined.append(((first, last), *rest))
    return joined
