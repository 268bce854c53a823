"""Give every night to its season, by the dates that the user gave. Nothing here is guessed."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date

import numpy as np

from ..arrays import Floats, Ints, Mask
from ..errors import BadInput
from ..model.season_dates import MONTHS, SeasonDates, dates_in_label, read_dates, season_of_each
from ..model.season_names import find_season, short_names
from ..shell import shell_words
from ..text import listed, plural, quoted
from .choose_seasons import choose_seasons, month_words
from .nights import months_of


@dataclass(frozen=True)
class Seasons:
    dates: list[str]
    """Each season's dates, in words."""
    of_night: Ints
    chosen: bool
    """Whether `fit` chose these dates, because the user brought no seasons."""


class SeasonDatesMissing(BadInput):
    """The user must say which dates some seasons have. A form can be drawn from this."""

    def __init__(self, problem: str, known: dict[str, str], guesses: dict[str, str]) -> None:
        self.problem = problem
        self.known = known
        """The dates of every season by its short name, or an empty string where there are none."""
        self.guesses = guesses
        """Dates that would do for the seasons that need them. The user must check them."""
        self.flags = " ".join(
            f"--season {shell_words(f'{name}={dates}')}" for name, dates in guesses.items()
        )
        super().__init__(f"{problem}\nCheck this guess, and add it to the command: {self.flags}")


def dates_of_seasons(
    names: Sequence[str], labels: Sequence[str], given: Sequence[tuple[str, str]]
) -> list[SeasonDates | None]:
    """`given` holds the pairs of `--season`, which win over a label. Repeats of a name add up."""
    texts: dict[int, list[str]] = {}
    try:
        for name, text in given:
            texts.setdefault(find_season(name, names), []).append(text)
        return [
            read_dates("; ".join(texts[number])) if number in texts else dates_in_label(label)
            for number, label in enumerate(labels)
        ]
    except BadInput as error:
        raise BadInput(f"--season: {error}") from None


def assign_seasons(
    names: Sequence[str],
    dates: Sequence[SeasonDates | None],
    by_price: Sequence[int],
    nights: Ints,
    revenue: Floats,
) -> Seasons:
    """`by_price` lists the seasons from the cheapest up. It and `revenue` only serve a guess."""
    short = short_names(names)
    dated = {number: found for number, found in enumerate(dates) if found}
    undated = [number for number in by_price if number not in dated]
    season = tied = np.full(nights.size, -1)
    if dated:
        numbers = np.array([*dated, -1])
        season, tied = (numbers[each] for each in season_of_each(nights, list(dated.values())))
    if (tied >= 0).any():
        night = int((tied >= 0).argmax())
        raise BadInput(
            f"{quoted(short[season[night]])} and {quoted(short[tied[night]])} are equally long, "
            f"and both have the night of {date.fromordinal(int(nights[night]))}. "
            "Give each its own dates with --season."
        )
    known = {name: found.words if found else "" for name, found in zip(short, dates, strict=True)}
    if long := [name for name, words in known.items() if len(words) > 300]:
        raise BadInput(f"the dates of {quoted(long[0])} take over 300 characters. Join some.")
    if undated:
        guesses = _guess_dates(undated, nights, revenue, season < 0)
        have = "has" if len(undated) == 1 else "have"
        problem = f"the grid does not say which dates {listed([short[n] for n in undated])} {have}."
    elif (season < 0).any():
        guesses = _extend_neighbours(dated, nights, season)
        lost = nights[season < 0]
        problem = f"no season has {_run_words(lost)} ({plural(lost.size, 'open night')})."
    else:
        return Seasons(list(known.values()), season, chosen=False)
    raise SeasonDatesMissing(problem, known, {short[n]: words for n, words in guesses.items()})


def _guess_dates(undated: list[int], nights: Ints, revenue: Floats, free: Mask) -> dict[int, str]:
    """Share the free nights out by what they earned. Other seasons get the busiest weeks."""
    guesses: dict[int, str] = {}
    if free.any():
        count = min(len(undated), np.unique(months_of(nights[free])).size)
        for tried in range(count, 0, -1):
            try:
                words = choose_seasons(nights[free], revenue[free], free[free], tried)[1]
            except BadInput:
                continue
            guesses = dict(zip(undated, words, strict=False))
            break
        guesses = guesses or {undated[0]: _run_words(nights[free])}
    weeks = np.bincount((nights - nights[0]) // 7, revenue).argsort(kind="stable")[::-1]
    rest = [number for number in reversed(undated) if number not in guesses]
    for place, number in enumerate(rest):
        first = int(nights[0] + 7 * weeks[place % weeks.size])
        guesses[number] = _run_words(np.arange(first, first + 7))
    return dict(sorted(guesses.items()))


def _extend_neighbours(
    dated: Mapping[int, SeasonDates], nights: Ints, season: Ints
) -> dict[int, str]:
    """Give each night that has no season to the season of the last night before it that has."""
    placed = np.flatnonzero(season >= 0)
    if not placed.size:
        return {next(iter(dated)): "all year"}
    before = season[placed[(placed.searchsorted(np.arange(nights.size)) - 1).clip(0)]]
    return {
        number: f"{dated[number].words}; {_run_words(nights[(season < 0) & (before == number)])}"
        for number in np.unique(before[season < 0]).tolist()
    }


def _run_words(nights: Ints) -> str:
    """These nights as runs of dates, or as whole months if the runs would be too many."""
    runs = np.split(nights, np.flatnonzero(np.diff(nights) > 1) + 1)
    whole_months = all(
        date.fromordinal(int(run[0])).day == date.fromordinal(int(run[-1]) + 1).day == 1
        for run in runs
    )
    if whole_months or len(runs) > 6:
        return month_words(np.isin(np.arange(12), months_of(nights)))
    ends = ([date.fromordinal(int(night)) for night in run[[0, -1]]] for run in runs)
    return ", ".join(" - ".join(dict.fromkeys(map(_day, pair))) for pair in ends)


def _day(night: date) -> str:
    return f"{night.day} {MONTHS.split()[night.month - 1][:3]}"
