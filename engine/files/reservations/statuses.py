"""Tell which reservations stayed, which were cancelled and when, and which were never made."""

import numpy as np
from numpy.typing import NDArray

from ...arrays import Ints, Mask
from ...questions import Choice, Flag, Question, Unanswered
from ...text import one_line, plural, quoted
from . import clues
from .columns import FEW_VALUES, Column
from .draft import Draft
from .options import column_flag
from .values import NO_DATE
from .vendors import NO, STATUSES, YES, Role, Status, key

UNCONFIRMED = "never confirmed"
UNDATED = "cancelled, with no date"
_UNKNOWN, _BLANK = "unknown", "blank"
_LABELS = {
    Status.STAYED: "They stayed",
    Status.CANCELLED: "They cancelled",
    Status.NO_SHOW: "They did not show",
    Status.IGNORE: "They never booked",
}


def read_statuses(draft: Draft) -> NDArray[np.str_]:
    """Return each row's `Status`, and leave out the rows that were never reservations."""
    statuses = np.full(draft.keep.size, Status.STAYED.value)
    if column := draft.column(Role.STATUS):
        statuses = _from_status_column(draft, column)
    elif codes := draft.column(Role.STATUS_CODE):  # Most of its codes are kinds of guarantee.
        known = _known_statuses(draft, codes)
        statuses = codes.spread([known.get(key(t), Status.STAYED) for t in codes.texts], np.str_)
    if not draft.share(statuses == Status.CANCELLED):
        statuses = np.where(_has_cancellation_date(draft), Status.CANCELLED.value, statuses)
    draft.drop(UNCONFIRMED, statuses == Status.IGNORE)
    return statuses


def read_cancellations(draft: Draft, statuses: NDArray[np.str_]) -> Ints:
    """Return each row's date of cancellation, or NO_DATE. Undated cancellations are left out."""
    gone = statuses == Status.CANCELLED
    when = _cancellation_dates(draft, gone)
    undated = gone & (when == NO_DATE)
    if 2 * draft.share(undated) > draft.share(gone):
        draft.notes.append(
            "Most cancellations have no date, so those bookings are left out as if never made. "
            "The real books ran higher than shown."
        )
    draft.drop(UNDATED, undated)
    cancelled = np.where(gone, np.minimum(when, draft.arrival), NO_DATE)
    return np.where(statuses == Status.NO_SHOW, draft.arrival, cancelled)


def _has_cancellation_date(draft: Draft) -> Mask:
    days = draft.days(Role.CANCELLED)
    dated = np.zeros(draft.keep.size, np.bool_) if days is None else days != NO_DATE
    # A date on nearly every row is a deadline for cancelling, and not a cancellation.
    return dated & (draft.share(dated) < 0.9)


def _cancellation_dates(draft: Draft, gone: Mask) -> Ints:
    """A column that has a date on the cancelled rows, and on no others, needs no known heading."""
    if Role.CANCELLED not in draft.roles and Role.STATUS_DATE not in draft.roles:
        for column in draft.unused_columns():
            if column.holds_dates and draft.share(column.filled != gone) < 0.2 * draft.share(gone):
                draft.roles[Role.CANCELLED] = column
                break
    days = draft.days(Role.CANCELLED if Role.CANCELLED in draft.roles else Role.STATUS_DATE)
    return np.full(draft.keep.size, NO_DATE) if days is None else days


def _known_statuses(draft: Draft, column: Column) -> dict[str, Status]:
    given = {key(name): status for name, status in draft.options.statuses.items()}
    return STATUSES | _yes_and_no(draft, column) | given


def _yes_and_no(draft: Draft, column: Column) -> dict[str, Status]:
    """Read yes, or 1, as cancelled only where that is plain. Some systems write 1 for confirmed."""
    only_those = {key(text) for text in column.tally(draft.keep)} <= YES | NO
    rare = draft.share(column.rows_where(lambda text: key(text) in YES)) < 0.5
    if not clues.CANCELLATION(column.heading) and not (only_those and rare):
        return {}
    blank = {"": Status.STAYED} if only_those else {}
    return dict.fromkeys(YES, Status.CANCELLED) | dict.fromkeys(NO, Status.STAYED) | blank


def _from_status_column(draft: Draft, column: Column) -> NDArray[np.str_]:
    known = _known_statuses(draft, column)
    names = [known.get(key(text), _UNKNOWN if text else _BLANK) for text in column.texts]
    statuses = column.spread(names, np.str_)
    if (unknown := draft.keep & (statuses == _UNKNOWN)).any():
        raise Unanswered(_ask_for_statuses(draft, column, unknown, statuses))
    if draft.share(statuses == _BLANK) > 0.5 and not draft.share(statuses == Status.STAYED):
        draft.notes.append(f"Rows with nothing under {quoted(column.heading)} count as stays.")
        return np.where(statuses == _BLANK, Status.STAYED.value, statuses)
    draft.drop("no status", statuses == _BLANK)
    return statuses


def _ask_for_statuses(
    draft: Draft, column: Column, unknown: Mask, statuses: NDArray[np.str_]
) -> list[Question]:
    counts = column.tally(unknown)
    if len(counts) > FEW_VALUES:
        ignore = Flag("--ignore", column.heading)
        others = [c for c in draft.unused_columns() if len(c.values) <= FEW_VALUES + 1]
        choices = [Choice(c.heading, column_flag(Role.STATUS, c.heading)) for c in others]
        text = (
            f"The column {quoted(column.heading)} has {len(counts):,} unknown values, too many for "
            "statuses. Which column has the status?"
        )
        form = column_flag(Role.STATUS, "NAME")
        return [Question(text, (*choices, Choice("None of them", ignore)), ignore, form)]
    guesses = _guess_statuses(draft, column, list(counts), statuses)
    return [
        Question(
            f"What does {quoted(text)} mean under {quoted(column.heading)} "
            f"({plural(count, 'row')}): stayed, cancelled, no-show or ignore?",
            tuple(Choice(label, _flag(text, status)) for status, label in _LABELS.items()),
            _flag(text, guesses[text]),
            _flag(text, "KIND"),
        )
        for text, count in counts.items()
    ]


def _flag(text: str, kind: str) -> Flag:
    return Flag("--status", f"{one_line(text)}={kind}")


def _guess_statuses(
    draft: Draft, column: Column, texts: list[str], statuses: NDArray[np.str_]
) -> dict[str, Status]:
    """Guess each unknown status from its word and its rows. `texts` has the commonest first."""
    dated = _has_cancellation_date(draft)
    guesses = dict.fromkeys(texts, Status.STAYED)
    for text in texts:
        rows = column.rows_where(text.__eq__)
        if clues.CANCELLATION(text) or draft.share(rows & dated) > 0.5 * draft.share(rows):
            guesses[text] = Status.CANCELLED
    if Status.CANCELLED not in guesses.values() and not draft.share(statuses == Status.CANCELLED):
        # Nearly every hotel has cancellations, and fewer of them than stays.
        stays_known = draft.share((statuses == Status.STAYED) | (statuses == _BLANK)) > 0.4
        guesses |= dict.fromkeys(texts[:1] if stays_known else texts[1:2], Status.CANCELLED)
    return guesses
