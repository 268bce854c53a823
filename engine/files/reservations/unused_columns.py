"""Look at the columns that a reading did not use, and ask about any that could change it.

Without a status or a date of cancellation, cancellations count as stays. Without a column of hotels
or of currencies, several are pooled. Without a count of rooms, a group counts as one, and without
the night of each row, a stay counts once for each of its nights. Each is told mainly by its values,
so that it is noticed in any language.
"""

import re
from functools import cached_property
from itertools import combinations

import numpy as np

from ...arrays import Floats, Ints, Mask
from ...currencies import codes_of, differ
from ...questions import Choice, Flag, Question
from ...text import listed, quoted
from . import clues
from .columns import FEW_VALUES, Column
from .draft import Draft
from .guesses import growth
from .options import column_flag
from .repeats import row_groups
from .values import NO_DATE
from .vendors import NO, STATUSES, YES, Role, Status, key

_MOST_HOTELS = 200


def ask_about_unused(draft: Draft, gone: Mask, rates: Floats) -> list[Question]:
    """Ask about at most one column of each kind.

    `gone` marks the rows that are read as cancelled, and `rates` has each row's nightly price.
    """
    evidence, columns, questions = _Evidence(draft, gone, rates), draft.unused_columns(), []
    for find in (_cancellation_date, _status, _night, _room_count, _room_list, _currency):
        if found := find(evidence, columns):
            columns.remove(found[0])
            questions.append(found[1])
    # A hotel is told by how its rows behave, which is clear only once they are read rightly.
    if not questions and (found := _hotel(evidence, columns)):
        questions.append(found[1])
    return questions


class _Evidence:
    """What is known of the rows, against which an unused column is judged."""

    def __init__(self, draft: Draft, gone: Mask, rates: Floats) -> None:
        self.draft, self.gone, self.rates = draft, gone, rates
        self.knows_cancellations = draft.share(gone) > 0.03
        """Whether enough rows are read as cancelled that they cannot all be no-shows."""
        self._shares: dict[Column, dict[str, float]] = {}

    @cached_property
    def same_stays(self) -> Ints:
        """A number for each row, shared by rows with the same booking date and nights."""
        return row_groups(self.draft.booked, self.draft.arrival, self.draft.nights)

    def shares(self, column: Column) -> dict[str, float]:
        """Return each text's share of the rows, or nothing if the column has very many."""
        if len(column.values) > _MOST_HOTELS:
            return {}
        if column not in self._shares:
            counts, rows = column.tally(self.draft.keep), int(np.count_nonzero(self.draft.keep))
            self._shares[column] = {text: count / rows for text, count in counts.items()}
        return self._shares[column]


type _Found = tuple[Column, Question] | None


def _ask(column: Column, role: Role, seen: str, meaning: str, *, likely: bool = True) -> _Found:
    use = Choice("Yes", column_flag(role, column.heading))
    ignore = Choice("No", Flag("--ignore", column.heading))
    text = f"The column {quoted(column.heading)} is not used, but {seen}. Is it {meaning}?"
    return column, Question(text, (use, ignore), (use if likely else ignore).flag)


def _is_harmless(column: Column, texts: list[str]) -> bool:
    """Tell whether the heading or the values are those of a meal plan, a room type or the like."""
    familiar = sum(map(clues.HARMLESS_VALUE, texts))
    return clues.HARMLESS_HEADING(column.heading) or 2 * familiar >= len(texts)


def _cancellation_date(evidence: _Evidence, columns: list[Column]) -> _Found:
    """Find dates that only some rows have, and that lie between the booking and the stay."""
    draft = evidence.draft
    if evidence.knows_cancellations:
        return None
    for column in sorted(columns, key=lambda column: not clues.CANCELLATION(column.heading)):
        if not column.holds_dates:
            continue
        days = draft.days_in(column)
        dated = draft.share(days != NO_DATE)
        in_time = (days >= draft.booked) & (days <= draft.arrival + draft.nights)
        between, missed = draft.share(in_time), draft.share(in_time & ~evidence.gone)
        if missed > 0.005 and dated < 0.75 and between > 0.8 * dated:
            seen = f"{dated:.0%} of the rows have a date in it, between booking and departure"
            likely = clues.CANCELLATION(column.heading) or not clues.HARMLESS_HEADING(
                column.heading
            )
            return _ask(column, Role.CANCELLED, seen, "the date of cancellation", likely=likely)
    return None


def _status(evidence: _Evidence, columns: list[Column]) -> _Found:
    """Find the column that looks most like a status."""
    scores = {column: _status_score(evidence, column) for column in columns}
    best = max(scores, key=scores.__getitem__, default=None)
    if best is None or not scores[best]:
        return None
    values = listed(list(map(quoted, best.showable(evidence.draft.keep))), 5)
    seen = f"it looks like a status{f' ({values})' if values else ''}"
    return _ask(best, Role.STATUS, seen, "the status")


def _status_score(evidence: _Evidence, column: Column) -> float:
    """Score how much a column looks like a status. 0 means not at all."""
    draft, shares = evidence.draft, evidence.shares(column)
    if not 1 <= len(shares) <= 2 * FEW_VALUES or column.holds_dates:
        return 0
    texts = list(shares)
    if draft.share(_says_cancelled(column, texts) & ~evidence.gone) > 0.01:
        return 5
    settled = evidence.knows_cancellations or max(shares.values()) > 0.995
    if settled or clues.HARMLESS_HEADING(column.heading):
        return 0
    if Role.STATUS in draft.roles and draft.share(evidence.gone):
        return 0
    if any(map(clues.CANCELLATION, texts)):
        return 4
    if clues.CANCELLATION(column.heading) or clues.STATUS(column.heading):
        return 3
    # With no word to go by, a status is a few values of which one is much the commonest.
    commonest = max(*shares.values(), 1 - sum(shares.values()))
    if (
        _counts_things(column, texts)
        or _is_harmless(column, texts)
        or len(texts) > 6
        or not 0.55 < commonest < 0.98
    ):
        return 0
    return 0 if Role.STATUS in draft.roles or clues.HOTEL(column.heading) else commonest


def _counts_things(column: Column, texts: list[str]) -> bool:
    """Tell counts, such as 0, 1 and 2 children, from a flag of 0 or 1 and codes such as 3 and 9."""
    if not column.holds_counts or set(texts) <= {"0", "1"}:
        return False
    return {"1", "2"} <= set(texts) or len(texts) > 4


def _says_cancelled(column: Column, texts: list[str]) -> Mask:
    """Mark the rows with a known word for a cancellation, or with yes under such a heading."""
    words = {name for name, kind in STATUSES.items() if kind in (Status.CANCELLED, Status.NO_SHOW)}
    flag = clues.CANCELLATION(column.heading) and not clues.HARMLESS_HEADING(column.heading)
    if flag and set(map(key, texts)) <= YES | NO:
        words |= YES
    return column.rows_where(lambda text: key(text) in words)


def _night(evidence: _Evidence, columns: list[Column]) -> _Found:
    """Find dates that go through the nights of each stay, as in a file with a row for each."""
    draft = evidence.draft
    for column in columns if Role.NIGHT not in draft.roles else ():
        if column.holds_dates:
            since_arrival = draft.days_in(column) - draft.arrival
            during = draft.share((since_arrival >= 0) & (since_arrival < draft.nights))
            if during > 0.97 and draft.share(since_arrival > 0) > 0.1:
                seen = "its dates are the nights of each stay"
                return _ask(column, Role.NIGHT, seen, "the one night that each row is for")
    return None


def _currency(evidence: _Evidence, columns: list[Column]) -> _Found:
    if Role.CURRENCY in evidence.draft.roles:
        return None
    for column in columns:
        signs = list(evidence.shares(column))
        if all(map(codes_of, signs)) and any(differ(signs[0], sign) for sign in signs):
            return _ask(column, Role.CURRENCY, "it names several currencies", "that of the price")
    return None


def _room_list(evidence: _Evidence, columns: list[Column]) -> _Found:
    """Find lists, such as "101, 102", with whose length the nightly price grows in step."""
    draft = evidence.draft
    if Role.ROOMS in draft.roles or draft.share(draft.rooms > 1):
        return None
    for column in columns:
        if not column.has_lists:
            continue
        if (growth(evidence.rates, column.list_lengths, draft.arrival) or 0) > 0.75:
            seen = "the price rises in step with the length of its lists"
            return _ask(column, Role.ROOM_LIST, seen, "a list of each reservation's rooms")
    return None


def _room_count(evidence: _Evidence, columns: list[Column]) -> _Found:
    """Find whole numbers that are mostly 1, and with which the nightly price grows in step."""
    draft = evidence.draft
    if Role.ROOMS in draft.roles or draft.share(draft.rooms > 1):
        return None
    for column in columns:
        if not column.holds_counts or clues.HARMLESS_HEADING(column.heading):
            continue
        counts = column.counts
        ones, more = draft.share(counts == 1), draft.share(counts > 1)
        if (
            ones < 0.5
            or not more
            or ones + more < 0.7
            or draft.share(counts == draft.nights) > 0.98
        ):
            continue
        slope = growth(evidence.rates, counts, draft.arrival)
        in_step = slope is not None and slope > 0.75
        # A price for each room says nothing of their number. But far more guests come in pairs
        # than book two rooms, so a column of nearly all ones is not a count of guests.
        by_shape = ones > 0.8
        if in_step or by_shape or clues.ROOM_COUNT(column.heading):
            seen = "the price rises in step with it" if in_step else "it holds counts, mostly of 1"
            return _ask(column, Role.ROOMS, seen, "the number of rooms")
    return None


def _hotel(evidence: _Evidence, columns: list[Column]) -> _Found:
    """Find a column whose values divide the rows into what look like separate hotels."""
    draft = evidence.draft
    for column in columns:
        shares = evidence.shares(column)
        if len(shares) < 2 or sum(shares.values()) < 0.95 or column.holds_dates:
            continue
        if seen := _sign_of_hotels(evidence, column, shares):
            text = f"The column {quoted(column.heading)} may tell hotels apart, as {seen}."
            one = Choice("All rows are one hotel's", Flag("--ignore", column.heading))
            return column, draft.ask_to_choose(column, text, one)
    return None


def _sign_of_hotels(evidence: _Evidence, column: Column, shares: dict[str, float]) -> str:
    """Say what makes the column's values look like hotels, or return an empty string."""
    draft, texts = evidence.draft, list(shares)
    if column is draft.table.sheet_column:
        return "its sheets cover the same dates" if _sheets_overlap(evidence, column) else ""
    if clues.HARMLESS_HEADING(column.heading):
        return ""
    if clues.HOTEL(column.heading):
        return "its heading suggests"
    if sum(map(clues.HOTEL, texts)) > len(texts) / 2:
        return "its values are like hotels' names"
    balanced = len(texts) <= FEW_VALUES and shares[texts[1]] >= 0.08
    if Role.HOTEL in draft.roles or not balanced or _is_harmless(column, texts):
        return ""
    parts = [draft.keep & column.rows_where(text.__eq__) for text in texts[:2]]
    seen = _sign_in_the_rows(evidence, column, texts, parts)
    return seen if seen and _overlap(draft.arrival, *parts) >= 0.5 else ""


def _sign_in_the_rows(
    evidence: _Evidence, column: Column, texts: list[str], parts: list[Mask]
) -> str:
    """Judge a column that no word explains. `parts` marks the rows of its two commonest values."""
    draft = evidence.draft
    if np.count_nonzero(np.diff(column.codes[draft.keep])) < 2 * len(texts):
        return "the file lists its values one after another, each over the same dates"
    stays = evidence.same_stays
    if np.isin(stays[parts[1]], stays[parts[0]]).mean() > 0.95 > _twins(stays[parts[0]]):
        return "its values have the same stays"
    if all(re.fullmatch(r"[A-Z]{1,5}[-_ ]?\d{1,5}|\d{4,}", text) for text in texts):
        return "its values are like hotels' codes"
    if all(draft.sells_out(part & ~evidence.gone) for part in parts):
        return "each of its values sells out on its own"
    if column.holds_counts or len(texts) > 4:
        return ""
    paid = [evidence.rates[part & (evidence.rates > 0)] for part in parts]
    if (
        all(rates.size for rates in paid)
        and not 0.8 < np.median(paid[0]) / np.median(paid[1]) < 1.25
    ):
        return "each of its values has its own level of prices"
    return ""


def _twins(groups: Ints) -> float:
    """Return the share of rows that are like another, which is high in a large hotel."""
    return float((np.bincount(groups)[groups] > 1).mean())


def _overlap(days: Ints, one: Mask, other: Mask) -> float:
    """Return how far two parts of the rows fall in the same weeks, from 0 for never to 1."""
    if not one.any() or not other.any():
        return 0
    weeks = (days - days[one | other].min()) // 7
    size = int(weeks[one | other].max()) + 1
    shares = [np.bincount(weeks[part], minlength=size) / part.sum() for part in (one, other)]
    return float(max(shares[0][shares[1] > 0.002].sum(), shares[1][shares[0] > 0.002].sum()))


def _sheets_overlap(evidence: _Evidence, column: Column) -> bool:
    """Sheets go on from each other if they differ in their dates, or one has the cancellations."""
    draft = evidence.draft
    stayed = draft.keep & ~evidence.gone
    sizes = np.bincount(column.codes[stayed], minlength=len(column.values))
    largest = [stayed & (column.codes == code) for code in np.argsort(-sizes)[:FEW_VALUES]]
    return any(
        min(_overlap(days, *pair) for days in (draft.arrival, draft.booked)) > 0.75
        for pair in combinations(largest, 2)
    )
