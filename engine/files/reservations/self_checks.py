"""Check a reading against itself: its dates, its counts and its losses must make sense."""

import numpy as np

from ...arrays import Floats, Mask
from ...errors import BadInput
from ...questions import Choice, Flag, Question, Unanswered
from ...text import plural, quoted
from . import clues
from .draft import Draft
from .guesses import MANY_SAME_DAY, guess_dates
from .options import Fact, column_flag
from .roles import ARRIVAL, BOOKING, LENGTH, ask_for, free_columns
from .stays import Doubt
from .values import NO_DATE
from .vendors import CHANNELS, Role, key

_STAY_DATES = (Role.BOOKED, Role.ARRIVAL, Role.DEPARTURE, Role.LAST_NIGHT)


def check_dates(draft: Draft) -> None:
    """Ask about the dates if many stays end before they begin, or were booked after they ended."""
    dated = draft.arrival != NO_DATE
    if draft.share(dated & (draft.booked > draft.arrival + draft.nights.clip(min=0))) > 0.5:
        _ask_for_other_dates(draft, "Most rows seem to have been booked after the stay.")
    if draft.share(dated & (draft.nights < 0)) > 0.5:
        _ask_for_other_dates(draft, "Most stays seem to end before they begin.")
    if Role.NIGHT not in draft.roles and Role.DEPARTURE in draft.roles:
        _check_departures(draft)


def _ask_for_other_dates(draft: Draft, why: str) -> None:
    others = {role: column for role, column in draft.roles.items() if role not in _STAY_DATES}
    columns = free_columns(draft.table, others, draft.options)
    guessed = guess_dates(columns, others)
    changed = {
        role for role in _STAY_DATES if guessed.get(role) not in (None, draft.roles.get(role))
    }
    needs = [need for need in (BOOKING, ARRIVAL, LENGTH) if not changed.isdisjoint(need.roles)]
    if not needs:
        raise BadInput(f"{why} Name the right columns, with --column booked=NAME and the like.")
    raise Unanswered(ask_for(need, why, columns, guessed) for need in needs)


def _check_departures(draft: Draft) -> None:
    """A column of last nights, read as departures, loses every stay of one night."""
    heading, same_day = draft.roles[Role.DEPARTURE].heading, draft.share(draft.nights == 0)
    stated = draft.roles[Role.NIGHTS].counts if Role.NIGHTS in draft.roles else None
    if stated is None:
        seen = f"{same_day:.0%} of the stays have no nights" if same_day > MANY_SAME_DAY else ""
    else:
        one_short = draft.share(stated == draft.nights + 1) > 0.8
        seen = "every stay is a night shorter than the export says" if one_short else ""
    if seen and Fact.DAY_USE not in draft.options.confirmed:
        choices = (
            Choice("It is the last night", column_flag(Role.LAST_NIGHT, heading)),
            Choice("It is the departure, and some stays are day use", Flag("--confirm", "day-use")),
        )
        text = f"If {quoted(heading)} is the departure, {seen}. Is it the last night?"
        raise Unanswered([Question(text, choices, choices[0].flag)])
    if stated is not None and not seen:
        _compare_nights(draft, stated)


def _compare_nights(draft: Draft, stated: Floats) -> None:
    """A spreadsheet that swaps some days and months leaves stays of the wrong length."""
    agree = (stated == draft.nights) | (stated == draft.nights * draft.rooms) | ~(stated > 0)
    if (share := draft.share(~agree)) > 0.05:
        text = (
            f"In {share:.0%} of the rows, {quoted(draft.roles[Role.NIGHTS].heading)} disagrees "
            "with the dates. If a spreadsheet has saved the file, use the original export."
        )
        draft.doubts.append(Doubt(text, serious=share > 0.15))


def check_room_counts(draft: Draft) -> None:
    """A heading such as "Rooms" or "Zimmer" may stand over room numbers, and not counts."""
    column = draft.roles.get(Role.ROOMS)
    if not column or Role.ROOMS in draft.options.columns or draft.share(draft.rooms <= 2) > 0.5:
        return
    if any(word in key(column.heading) for word in ("of", "count")):
        return
    choices = (
        Choice("It is the room's number", column_flag(Role.ROOM_LIST, column.heading)),
        Choice("It is a count of rooms", column_flag(Role.ROOMS, column.heading)),
    )
    text = f"Most rows have more than 2 under {quoted(column.heading)}. Is it the room's number?"
    raise Unanswered([Question(text, choices, choices[0].flag)])


def doubt_one_channel(draft: Draft) -> None:
    """A sales channel's export has only that channel's guests, so it cannot give the occupancy."""
    if Fact.WHOLE_HOTEL not in draft.options.confirmed and (channel := _only_channel(draft)):
        text = (
            f"This looks like an export from {channel}. One channel's bookings cannot give the "
            "hotel's occupancy, so fit the export of the hotel's own system. If the hotel sells "
            "nowhere else, pass --confirm whole-hotel."
        )
        draft.doubts.append(Doubt(text, serious=True))


def _only_channel(draft: Draft) -> str:
    for column in draft.table.columns:
        if len(column.values) < 200 and clues.CHANNEL_NAME(" ".join(column.texts)):
            names = column.showable(draft.keep)
            alone = len(names) == 1 and draft.share(column.filled) > 0.98
            return names[0] if alone and clues.CHANNEL_NAME(names[0]) else ""
    headings = set(map(key, draft.table.headings))
    found = (name for name, marks in CHANNELS.items() if any(map(headings.issuperset, marks)))
    return next(found, "")


def doubt_losses(draft: Draft, expected: set[str], free: Mask) -> None:
    """Doubt a reading that lost many rows to causes other than the `expected` ones.

    `free` marks the stays whose price is 0.
    """
    faults = {cause: n for cause, n in draft.left_out.items() if n and cause not in expected}
    if draft.table.unread_rows > 0.1 * draft.table.rows:
        faults["on a sheet with other columns"] = draft.table.unread_rows
    lost = sum(faults.values())
    if (share := lost / (lost + int(draft.keep.sum()))) > 0.03:
        cause = max(faults, key=faults.__getitem__)
        text = (
            f"{share:.0%} of the reservations could not be used, so demand is understated. "
            f"The main cause, in {plural(faults[cause], 'row')}: {cause}."
        )
        draft.doubts.append(Doubt(text, serious=share > 0.15))
    if (share := draft.share(free)) > 0.1:
        text = f"{share:.0%} of the stays have a price of 0, so the revenue may be understated."
        draft.doubts.append(Doubt(text, serious=share > 0.3))
    if draft.keep.sum() > 100 and np.quantile((draft.arrival - draft.booked)[draft.keep], 0.9) <= 0:
        text = "Nearly every stay was booked on its day of arrival. Check the column for booked."
        draft.doubts.append(Doubt(text, serious=True))
