"""Read an export's reservations, or gather every question about it to be asked at once."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ...arrays import Floats, Mask
from ...errors import BadInput
from ...questions import Choice, Flag, Question, Unanswered
from ...text import listed, quoted
from . import self_checks
from .draft import NOT_CHOSEN, Draft
from .options import Fact, ReservationOptions
from .prices import Prices
from .repeats import REPEATED, REPEATED_SHEET, settle_repeats
from .statuses import UNCONFIRMED, UNDATED, read_cancellations, read_statuses
from .stays import Stays
from .table import Table, read_table
from .unused_columns import ask_about_unused
from .values import NO_DATE
from .vendors import FIXED_SEGMENT, PSEUDO_ROOM, Role, Status, key

MOST_NIGHTS = 365
MOST_ROOMS = 5000
LONGEST_FREE_STAY = 20
"""A longer stay at no price is taken for an account that the hotel keeps open, with no guest."""
_MOST_ROUNDS = 30
_NO_NIGHTS = "no nights"
_PSEUDO = "a pseudo room, such as PM"
_HOUSE_ACCOUNT = f"free for over {LONGEST_FREE_STAY} nights, like a house account"
_EXPECTED = {
    *("blank", "a repeat of the header", NOT_CHOSEN, UNCONFIRMED, UNDATED),
    *(REPEATED, REPEATED_SHEET, _PSEUDO, _HOUSE_ACCOUNT),
}
"""Rows that are left out for these causes are no sign of a wrong reading."""


class Reading(NamedTuple):
    """What came of reading an export."""

    stays: Stays | None
    """If there are questions, these rest on their guessed answers, and are only for asking more.

    They are None if some question has no likely answer.
    """
    questions: list[Question]
    headings: list[str]
    options: ReservationOptions
    """The options that were given, after those earlier answers that still apply."""


class Remembered(NamedTuple):
    """The answers that were given about an earlier export, and that export's headings."""

    flags: Sequence[Flag] = ()
    headings: Sequence[str] = ()


def read_export(
    path: Path,
    flags: Sequence[Flag] = (),
    remembered: Remembered = Remembered(),  # noqa: B008 (it cannot be changed)
    progress: Callable[[int], object] = lambda _: None,
) -> Reading:
    """Read an export with the user's `flags`, and with the answers `remembered` from another.

    One answer often leads to the next question: once the status column is known, its words may not
    be. So each question's likeliest answer is tried at once, until no new question comes up. The
    user is then asked everything together, and the proposed answers are known to work.
    """
    named = ReservationOptions().answered((*remembered.flags, *flags)).columns.values()
    try:
        table = read_table(path, named, progress)
        options = ReservationOptions().answered((*_applicable(remembered, flags, table), *flags))
        stays, questions = _read_with_guesses(table, options)
    except BadInput as error:
        raise BadInput(f"{path}: {error}") from None
    return Reading(stays, questions, table.headings, options)


def _applicable(remembered: Remembered, given: Sequence[Flag], table: Table) -> list[Flag]:
    """Keep the earlier answers that are about columns of this export, and are not given anew."""
    before = set(map(key, remembered.headings))
    if len(before & set(map(key, table.headings))) < 0.75 * len(before):
        return []  # This export comes from another system.
    chosen_anew = {key(flag.value.partition("=")[0]) for flag in given if flag.name == "--where"}

    def applies(flag: Flag) -> bool:
        name, _, value = flag.value.partition("=")
        if flag.name == "--where":
            exists = key(name) == Role.CURRENCY or table.find(name)
            return bool(exists) and key(name) not in chosen_anew
        heading = {"--column": value, "--ignore": flag.value}.get(flag.name)
        return heading is None or bool(table.find(heading))

    return list(filter(applies, remembered.flags))


def _read_with_guesses(
    table: Table, options: ReservationOptions
) -> tuple[Stays | None, list[Question]]:
    asked: list[Question] = []
    for _ in range(_MOST_ROUNDS):
        try:
            return _read(Draft(table, options)), asked
        except Unanswered as doubt:
            new = [question for question in doubt.questions if question not in asked]
        except BadInput:
            if not asked:
                raise
            break  # The fault may lie with a guess, so the user answers first.
        asked += new
        if not new or not all(question.guess for question in new):
            break
        options = options.answered(question.guess for question in new if question.guess)
    return None, asked


def _read(draft: Draft) -> Stays:
    """Read the rows, or raise `Unanswered` with the first questions that come up."""
    self_checks.check_dates(draft)
    self_checks.check_room_counts(draft)
    _drop_impossible_stays(draft)
    hotel = _only_hotel(draft)
    prices = Prices(draft)
    statuses = read_statuses(draft)
    gone = (statuses == Status.CANCELLED) | (statuses == Status.NO_SHOW)
    _drop_pseudo_rooms(draft, prices.rates(), gone)
    draft.require_rows()
    if questions := ask_about_unused(draft, gone, prices.rates()):
        raise Unanswered(questions)
    prices.check_role(~gone)
    settle_repeats(draft, gone)
    cancelled = read_cancellations(draft, statuses)
    prices.drop_faulty(~gone)
    rates = np.nan_to_num(prices.rates()).round(2)
    free = (rates == 0) & ~gone
    fixed = _in_fixed_segments(draft) | free
    self_checks.doubt_one_channel(draft)
    self_checks.doubt_losses(draft, _expected_causes(draft), free)
    keep = draft.keep
    return Stays(
        booked=draft.booked[keep],
        arrival=draft.arrival[keep],
        nights=draft.nights[keep].astype(np.int64),
        rooms=draft.rooms[keep].astype(np.int64),
        rate=rates[keep],
        cancelled=cancelled[keep],
        fixed=fixed[keep],
        rows=draft.table.rows,
        left_out={cause: count for cause, count in draft.left_out.items() if count},
        columns=draft.used,
        hotel=hotel,
        currency=prices.currency,
        notes=draft.notes,
        unread=draft.table.unread,
        doubts=draft.doubts,
    )


def _drop_impossible_stays(draft: Draft) -> None:
    arrival, booked, nights, rooms = draft.arrival, draft.booked, draft.nights, draft.rooms
    draft.drop("no readable date of arrival", arrival == NO_DATE)
    draft.drop("no readable date booked", booked == NO_DATE)
    draft.drop(_NO_NIGHTS, nights == 0)
    draft.drop("no readable length of stay", ~(nights >= 1))
    draft.drop(f"over {MOST_NIGHTS} nights", nights > MOST_NIGHTS)
    draft.drop("a date booked after the stay", booked > arrival + nights)
    draft.drop("no rooms, or too many", ~((rooms >= 1) & (rooms <= MOST_ROOMS)))


def _expected_causes(draft: Draft) -> set[str]:
    """Some day use is ordinary, but more than a tenth of the rows has to be confirmed."""
    usual = draft.left_out[_NO_NIGHTS] < 0.1 * draft.keep.sum()
    day_use = usual or Fact.DAY_USE in draft.options.confirmed
    return _EXPECTED | {_NO_NIGHTS} if day_use else _EXPECTED


def _drop_pseudo_rooms(draft: Draft, rates: Floats, gone: Mask) -> None:
    if types := draft.roles.get(Role.ROOM_TYPE):
        pseudo = types.rows_where(lambda text: PSEUDO_ROOM.search(key(text)))
        # A real type of room can have the same letters, but its guests pay.
        if draft.share(pseudo & (rates > 0)) <= 0.5 * draft.share(pseudo):
            draft.drop(_PSEUDO, pseudo)
    accounts = draft.keep & ~gone & (rates == 0) & (draft.nights > LONGEST_FREE_STAY)
    if draft.nights[accounts].sum() > 0.01 * draft.nights[draft.keep].sum():  # A few are guests.
        draft.drop(_HOUSE_ACCOUNT, accounts)


def _only_hotel(draft: Draft) -> str:
    """Return the name in the column of hotels, and ask if there are several."""
    if not (column := draft.column(Role.HOTEL)):
        return ""
    count = len(set(map(key, column.tally(draft.keep))))
    if count > 1 and column not in draft.filters:
        one = Choice("All rows are one hotel's", Flag("--ignore", column.heading))
        text = f"The column {quoted(column.heading)} names {count:,} hotels."
        raise Unanswered([draft.ask_to_choose(column, text, one)])
    names = column.showable(draft.keep)
    return " and ".join(names if count > 1 else names[:1])


def _in_fixed_segments(draft: Draft) -> Mask:
    """Mark the groups and contracts, whose prices are not the posted ones."""
    if not (column := draft.column(Role.SEGMENT)):
        draft.notes.append("No segments were found, so every guest heeds the posted price.")
        return np.zeros(draft.keep.size, np.bool_)
    names = sorted(name for name in column.showable(draft.keep) if FIXED_SEGMENT.search(key(name)))
    if names:
        shown = listed(list(map(quoted, names)))
        draft.notes.append(f"These segments ignore the posted price: {shown}.")
    return column.rows_where(lambda text: FIXED_SEGMENT.search(key(text)))
