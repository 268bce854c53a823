"""Find rows that repeat a reservation, and tell them from a group's rooms."""

import re
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from ...arrays import Ints, Mask
from ...questions import Choice, Flag, Question, Unanswered
from ...text import plural, quoted
from .columns import Column
from .draft import Draft
from .options import Repeats
from .stays import Doubt
from .vendors import Role, key

REPEATED = "a repeat of another row"
REPEATED_SHEET = "already on an earlier sheet"
_FEW_REPEATS = 0.01
"""Up to this share of the rows, repeats are too few to be worth a question."""
type _Whole = NDArray[np.number | np.bool_]
"""An array with a whole number for each row."""
_ROOM_HEADINGS = ("room", "roomno", "roomname", "unit", "zimmer", "chambre", "habitacion")


def row_groups(*arrays: _Whole) -> Ints:
    """Number the rows so that two have the same number if they agree in each array."""
    return np.unique(_hashes(arrays), return_inverse=True)[1]


def _hashes(arrays: Sequence[_Whole]) -> NDArray[np.uint64]:
    mixed = np.zeros(arrays[0].size, np.uint64)
    for array in arrays:
        mixed ^= np.nan_to_num(array).astype(np.int64).view(np.uint64)
        mixed *= np.uint64(0x9E3779B97F4A7C15)  # It is meant to overflow.
        mixed ^= mixed >> np.uint64(29)
    return mixed


def settle_repeats(draft: Draft, gone: Mask) -> None:
    """Leave out repeated rows if the user has said to, and ask if it matters and they have not.

    A row repeats another if it has the same id, first night and room. So a row for each night of a
    stay, or for each numbered room of a group, is no repeat.
    """
    _drop_repeats_between_sheets(draft)
    ids = draft.column(Role.ID) or _find_ids(draft)
    if ids is None:
        _settle_identical_rows(draft)
        return
    rooms = [c.codes for c in draft.table.columns if _names_a_room(draft, c)]
    groups = row_groups(ids.codes, draft.arrival, gone, *rooms)
    repeats = _all_but_last(groups, draft.keep & ids.filled)
    count, share = int((repeats & ~gone).sum()), draft.share(repeats & ~gone)
    if draft.options.repeats is Repeats.ONCE:
        draft.drop(REPEATED, repeats)
    elif not draft.options.repeats and share > _FEW_REPEATS:
        stayed = draft.keep & ~gone
        raise Unanswered([_ask(ids, count, once=_are_copies(draft, stayed, stayed & ~repeats))])
    elif count:
        draft.notes.append(f"{plural(count, 'row')} with a repeated id count as further rooms.")


def _are_copies(draft: Draft, with_repeats: Mask, without: Mask) -> bool:
    """Guess whether repeats are copies. Only the right reading shows the hotel selling out."""
    if (sells_out := draft.sells_out(without)) != draft.sells_out(with_repeats):
        return sells_out
    # A system that can put several rooms in one row has no need to repeat it for a group.
    return Role.ROOMS in draft.roles or bool(without.sum() < 0.7 * with_repeats.sum())


def _names_a_room(draft: Draft, column: Column) -> bool:
    return column is draft.roles.get(Role.ROOM_LIST) or key(column.heading) in _ROOM_HEADINGS


def _all_but_last(groups: Ints, rows: Mask) -> Mask:
    """Mark each of `rows` that a later one of its group follows. The last is the newest."""
    last = np.full(groups.max() + 1, -1)
    np.maximum.at(last, groups[rows], np.flatnonzero(rows))
    return np.asarray(rows & (last[groups] != np.arange(groups.size)))


def _find_ids(draft: Draft) -> Column | None:
    """Find an unused column of codes, each of which belongs to one booking date."""
    found, days = [], max(np.unique(draft.booked[draft.keep]).size, 30)
    for column in draft.unused_columns():
        if len(column.values) <= 1.5 * days or not column.mostly(
            re.compile(r"[\w#/-]*\d[\w/-]*").fullmatch
        ):
            continue
        rows = draft.keep & column.filled
        values = np.unique(column.codes[rows]).size
        bookings = np.unique(row_groups(column.codes[rows], draft.booked[rows])).size
        if bookings < 1.02 * values:
            found.append((values, column))
    # A number for each row or room has more values than one for each booking, and repeats less.
    return max(found, key=lambda pair: pair[0])[1] if found else None


def _cells(draft: Draft) -> list[_Whole]:
    """List the codes of every column that the file itself has."""
    return [c.codes for c in draft.table.columns if c is not draft.table.sheet_column]


def _drop_repeats_between_sheets(draft: Draft) -> None:
    """A stay over the end of a month may be listed on both months' sheets."""
    if not (sheets := draft.table.sheet_column) or draft.options.repeats is Repeats.ROOMS:
        return
    groups = row_groups(*_cells(draft))
    first_sheet = np.full(groups.max() + 1, len(sheets.values))
    np.minimum.at(first_sheet, groups[draft.keep], sheets.codes[draft.keep])
    draft.drop(REPEATED_SHEET, sheets.codes > first_sheet[groups])


def _settle_identical_rows(draft: Draft) -> None:
    """With no ids, identical rows are a group's rooms, unless nearly every row has a twin."""
    if draft.options.repeats is Repeats.ONCE:
        draft.drop(REPEATED, _all_but_last(row_groups(*_cells(draft)), draft.keep))
        return
    sizes = np.unique(_hashes(_cells(draft))[draft.keep], return_counts=True)[1]
    if not draft.options.repeats and (sizes > 1).sum() > max(50, 0.9 * sizes.size):
        text = (
            "Nearly every row is listed more than once, and each counts as a room. "
            "Pass --repeats once if they are copies, or --repeats rooms if they are not."
        )
        draft.doubts.append(Doubt(text, serious=True))


def _ask(ids: Column, count: int, *, once: bool) -> Question:
    choices = (
        Choice("They are copies of one reservation", Flag("--repeats", Repeats.ONCE)),
        Choice("Each is a room, as in a group", Flag("--repeats", Repeats.ROOMS)),
    )
    text = (
        f"{plural(count, 'row')} repeat the id under {quoted(ids.heading)} and the arrival of "
        "another row. Are they copies, or further rooms?"
    )
    return Question(text, choices, choices[not once].flag)
