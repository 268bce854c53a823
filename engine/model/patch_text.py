"""Read and write patches as text, in the JSON form and in the short form that people type.

The typed form names a rectangle and then a move, with semicolons between edits, as in "days 0-3
market weak -1; days 8+ =150". `rectangle_text.py` reads the rectangles.
"""

import json
import re
from collections.abc import Mapping
from itertools import groupby

import msgspec
import numpy as np
from numpy.typing import NDArray

from .. import limits
from ..errors import PatchError
from ..text import fold, one_line, plural, quoted
from ..validation import explain
from .axes import Axes, Table, price_label, rectangle
from .bands import Span
from .patch import (
    CellShifts,
    Edit,
    Patch,
    check_box,
    check_patch,
    edits_between,
    merge_edits,
    shift_cells,
)
from .price_moves import moved_levels, off_the_ladder, other_moves
from .rectangle_text import read_rectangle, spans_text

_STEPS = re.compile(r"(?:(?<!\S)([+-])|(?<=\S)(\+)) ?([\d.]{1,24})$")
"""Matches a move in levels at the end of an edit, such as "+1" or "- 2"."""
_PRICE_MOVE = re.compile(
    r"(?:(?<!\S)([+-])|(?<=\S)(\+)) ?([^\d\s+-]{1,4} ?[\d.,]{1,24}|[\d.,]{1,24} ?[^\d\s+.,-]{1,5})$"
)
"""Matches a move in per cent or in money at the end of an edit, such as "+10%" or "-€5"."""
_FORM = (
    'The form is {"edits": [{"time": [0, 1], "occupancy": [0, 1], "market": [0, 0], "shift": 1}]}.'
)
_ALREADY = "the patch changes nothing: those cells already have that price."


def read_patch(
    text: str | Patch | Mapping[str, object], table: Table, axes: Axes, max_edits: int | None = None
) -> Patch:
    """Read a patch from JSON or typed text, or from Python objects, and check it against the axes.

    `table` is the table to be patched, which is needed to turn a price into shifts. A patch built
    in Python is checked as JSON is, because its constructor checks no types. `max_edits` limits the
    edits as they are written, since setting one price can take many shifts.
    """
    if not isinstance(text, str):
        text = _as_json(text)
    if len(text.encode(errors="replace")) > limits.INPUT_BYTES:
        raise PatchError("the patch is larger than the limit of 1 MB.")
    text = text.strip().strip("`").removeprefix("json").strip()  # Agents fence their JSON.
    read = read_json if text.startswith(("{", "[")) else _read_typed
    patch = read(text, table, axes, max_edits)
    check_patch(patch, axes)
    return patch


def _check_edit_count(count: int, max_edits: int | None, advice: str = "") -> None:
    if max_edits and count > max_edits:
        raise PatchError(
            f"the patch has {count:,} edits, and max_edits allows {max_edits:,} in a patch.{advice}"
        )


def _as_json(patch: object) -> str:
    def from_numpy(value: object) -> object:
        if isinstance(value, np.generic | np.ndarray):
            return value.tolist()
        raise TypeError(type(value).__name__)

    if not isinstance(patch, Patch | Mapping):
        raise PatchError(f"a patch is text, a Patch or a dict, not {quoted(patch)}.")
    try:
        fields = listed_patch(patch) if isinstance(patch, Patch) else dict(patch)
        return json.dumps(msgspec.to_builtins(fields, enc_hook=from_numpy), separators=(",", ":"))
    except (TypeError, ValueError, RecursionError) as error:
        raise PatchError(f"the patch holds what JSON cannot ({one_line(str(error))}).") from None


def listed_patch(patch: Patch) -> Patch:
    """Return the same patch with its edits as a tuple, even if they were packed."""
    return Patch(patch.edits[:], patch.rationale) if isinstance(patch.edits, CellShifts) else patch


class _WrittenEdit(msgspec.Struct, forbid_unknown_fields=True):
    """An edit as JSON gives it, with exactly one of `shift`, `price` and `levels`."""

    time: Span | None = None
    occupancy: Span | None = None
    market: Span | None = None
    shift: int | None = None
    price: float | None = None
    levels: tuple[int, ...] | None = None
    """A row of levels, with one for each time band of the rectangle."""

    @property
    def rectangles(self) -> int:
        """How many edits this counts as. A row counts once for each run of equal levels."""
        return len(list(groupby(self.levels))) if self.levels else 1

    def shifting(self, shift: int) -> Edit:
        return Edit(time=self.time, occupancy=self.occupancy, market=self.market, shift=shift)


class _Written(msgspec.Struct, forbid_unknown_fields=True):
    edits: tuple[_WrittenEdit, ...]
    rationale: str = ""


def read_json(text: str, table: Table, axes: Axes, max_edits: int | None = None) -> Patch:
    """Read a JSON patch. Prices and rows of levels are turned into shifts that do the same."""
    try:
        written = msgspec.json.decode(text.encode(errors="replace"), type=_Written)
    except msgspec.ValidationError as error:
        reason = re.sub(r"^edits\[(\d+)\]\.?", lambda m: f"edit {int(m[1]) + 1} ", explain(error))
        raise PatchError(
            f"{reason.replace(' :', ':').replace('a section', 'an object')} {_FORM}"
        ) from None
    except (msgspec.DecodeError, RecursionError) as error:
        raise PatchError(f"the patch is not valid JSON ({error}).") from None
    for number, edit in enumerate(written.edits, 1):
        if (given := 3 - (edit.shift, edit.price, edit.levels).count(None)) != 1:
            fault = "give only one of shift, price and levels" if given else "shift is missing"
            raise PatchError(f"edit {number}: {fault}. {_FORM}")
    count = sum(edit.rectangles for edit in written.edits)
    rows = " Each run of equal levels in a row counts as one." if count > len(written.edits) else ""
    _check_edit_count(count, max_edits, rows)
    shifts = tuple(edit.shifting(edit.shift) for edit in written.edits if edit.shift is not None)
    if len(shifts) < len(written.edits):
        shifts = _as_shifts(written.edits, table, axes)
    return Patch(shifts, written.rationale)


def _as_shifts(edits: tuple[_WrittenEdit, ...], table: Table, axes: Axes) -> tuple[Edit, ...]:
    """Apply the edits in order to a copy of the table, and return shifts with the same effect."""
    target = table.astype(np.int16)
    for number, edit in enumerate(edits, 1):
        try:
            box = edit.shifting(1).spans(axes)
            check_box(box, axes)
            cells = target[rectangle(box)]
            if edit.shift is not None:
                shift = _read_shift("-" if edit.shift < 0 else "+", str(abs(edit.shift)), axes)
                cells[...] = (cells + shift).clip(0, axes.levels - 1)
            elif edit.price is not None:
                cells[...] = _level_of(price_label(edit.price), axes)
            else:
                cells[...] = _row(edit.levels or (), box[0], axes)[:, None, None]
        except PatchError as error:
            raise PatchError(f"edit {number}: {error}") from None
    if (target == table).all():
        raise PatchError(_ALREADY)
    return merge_edits(edits_between(table, target), axes)


def _row(levels: tuple[int, ...], time: Span, axes: Axes) -> NDArray[np.int64]:
    if len(levels) != (needed := time[1] - time[0] + 1):
        raise PatchError(
            f"time {time[0]}-{time[1]} needs {plural(needed, 'level')}, not {len(levels)}."
        )
    if wrong := [level for level in levels if not 0 <= level < axes.levels]:
        raise PatchError(f"{quoted(wrong[0])} is no level: they run 0-{axes.levels - 1}.")
    return np.array(levels)


def example(axes: Axes) -> str:
    """Return a typed patch that is valid on these axes, to show in a message."""
    return f"{spans_text(axes.regions[-1].spans, axes)} +1".strip()


def _read_typed(text: str, table: Table, axes: Axes, max_edits: int | None) -> Patch:
    """Read a typed patch. Remarks on how its moves were understood become its rationale."""
    parts = [part for line in re.split(r"[;\r\n]", text) if (part := fold(line))]
    if not parts:
        raise PatchError(f"the patch is empty. Try: {example(axes)}")
    _check_edit_count(len(parts), max_edits)
    edits: list[Edit] = []
    cells, remarks = table.tobytes(), []
    for number, part in enumerate(parts, 1):
        try:
            own, remark = _read_typed_edit(part, axes.table(cells), axes)
        except PatchError as error:
            raise PatchError(f"edit {number}: {error}" if len(parts) > 1 else error) from None
        cells = shift_cells(cells, own, axes)
        edits += own
        remarks.append(remark)
        if len(edits) > axes.cells or number > axes.cells:
            raise PatchError(f"the patch has more edits than the table's {axes.cells:,} cells.")
    if not edits:
        raise PatchError(_ALREADY)
    return Patch(tuple(edits), " ".join(list(filter(None, dict.fromkeys(remarks)))[:4]))


def _read_typed_edit(text: str, table: Table, axes: Axes) -> tuple[tuple[Edit, ...], str]:
    """Return the shifts that one typed edit comes to, and any remark for its writer."""
    where, equals, price = text.rpartition("=")
    steps, move = _STEPS.search(text), _PRICE_MOVE.search(text)
    if equals and (not steps or axes.level_named(price) is not None):
        target = table.copy()
        target[rectangle(_edit(where, 1, axes).spans(axes))] = _level_of(price, axes)
        return merge_edits(edits_between(table, target), axes), ""
    if steps:
        shift = _read_shift(steps[1] or steps[2], steps[3], axes)
        edit = _edit(text[: steps.start()], shift, axes)
        return (edit,), off_the_ladder(table[rectangle(edit.spans(axes))], shift, axes)
    if move:
        cells, target = rectangle(_edit(text[: move.start()], 1, axes).spans(axes)), table.copy()
        target[cells], remark = moved_levels(table[cells], move[1] or move[2], move[3], axes)
        return merge_edits(edits_between(table, target), axes), remark
    raise PatchError(f"end with a shift (+1, -2, +10%) or a price (=PRICE), as in: {example(axes)}")


def _edit(where: str, shift: int, axes: Axes) -> Edit:
    time, occupancy, market = read_rectangle(where.strip(), axes)
    return Edit(time=time, occupancy=occupancy, market=market, shift=shift)


def _read_shift(sign: str, amount: str, axes: Axes) -> int:
    if not amount.isdecimal() or not 0 < int(amount) < axes.levels:
        raise PatchError(
            f"the shift is {sign}{amount}, which means steps: use a whole number from 1 to "
            f"{axes.levels - 1}, or =PRICE. {other_moves(sign + amount, axes)}"
        )
    return int(sign + amount)


def _level_of(price: str, axes: Axes) -> int:
    """Return the level of a price or a rate name, or refuse one that is not on the ladder."""
    number = axes.without_currency(price)
    level = axes.level_named(price)
    if re.fullmatch(r"\d{1,24}\.?\d*", number) and float(number) in axes.prices:
        level = axes.prices.index(float(number))
    if level is None:
        ladder = ", ".join(map(axes.price_words, range(axes.levels)))
        names = "" if axes.rate_names or number[:1].isdigit() else " It has no hotel.rate_names."
        raise PatchError(f"{quoted(price.strip())} is not on the ladder: {ladder}.{names}")
    return level


def patch_text(patch: Patch, axes: Axes, most: int | None = None) -> str:
    """Write a patch in the typed form, which reads back the same unless `most` cuts it short."""
    shown = patch.edits[:most]
    text = "; ".join(f"{spans_text(e.spans(axes), axes)} {e.shift:+d}".strip() for e in shown)
    rest = len(patch.edits) - len(shown)
    return f"{text}; and {rest:,} more" if rest else text


def patch_words(patch: Patch | None, axes: Axes, most: int | None = 3) -> str:
    """Describe any patch briefly for a list, even one that is missing or was refused."""
    if not patch:
        return "no patch"
    try:
        check_patch(Patch(patch.edits[:most]), axes)
    except PatchError:  # A refused patch may name bands that do not exist.
        return plural(len(patch.edits), "edit")
    return patch_text(patch, axes, most)
