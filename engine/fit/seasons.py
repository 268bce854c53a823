"""Give every night to its season, by the dates that the user gave, and ask for any that lack."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date

import numpy as np

from ..arrays import Floats, Ints, Mask
from ..errors import BadInput
from ..model.season_dates import SHORT_MONTHS, SeasonDates, read_dates, season_of_each
from ..model.season_names import find_season, short_names
from ..questions import Flag, Question, Unanswered
from ..text import fold, plural, quoted
from .choose_seasons import choose_seasons, month_words
from .closures import runs_of
from .nights import months_of

LONGEST_DATES = 300
"""A season's dates may take this many characters to write."""
_CHRISTMAS = re.compile(r"christmas|xmas|new year|nye\b|festive|weihnacht|no[eë]l|navidad|natal")


@dataclass(frozen=True)
class Seasons:
    dates: list[str]
    """Each season's dates, in words."""
    of_night: Ints
    chosen: bool
    """Whether `fit` chose these dates, because the user brought no seasons."""


def given_dates(names: Sequence[str], given: Sequence[tuple[str, str]]) -> dict[int, SeasonDates]:
    """Read the pairs of `--season`, by the number of their season. Repeats of a name add up."""
    texts: dict[int, list[str]] = {}
    try:
        for name, text in given:
            texts.setdefault(find_season(name, names), []).append(text)
        return {number: read_dates("; ".join(each)) for number, each in texts.items()}
    except BadInput as error:
        raise BadInput(f"--season: {error}") from None


def assign_seasons(
    names: Sequence[str],
    dates: Sequence[SeasonDates | None],
    by_price: Sequence[int],
    nights: Ints,
    revenue: Floats,
) -> Seasons:
    """Give each night its season. `by_price` lists the seasons from the cheapest up.

    Raises:
        Unanswered: A season has no dates, or a night has no season or two. `by_price` and each
            night's `revenue` serve only to propose answers.
    """
    short = short_names(names)
    dated = {number: found for number, found in enumerate(dates) if found}
    if long := [n for n, found in dated.items() if len(found.words) > LONGEST_DATES]:
        raise BadInput(
            f"the dates of {quoted(short[long[0]])} take over {LONGEST_DATES} characters. "
            "Join some."
        )
    season, tied = _claims(dated, nights)
    if (tied >= 0).any():
        raise Unanswered(_ask_about_tie(short, dated, nights, season, tied))
    if undated := [number for number in by_price if number not in dated]:
        guesses = _guess_dates(undated, short, dated, nights, revenue)
        raise Unanswered(
            _ask(short[n], f"Which dates does the season {quoted(short[n])} have?", guesses[n])
            for n in sorted(guesses)
        )
    if (season < 0).any():
        raise Unanswered(_ask_about_gaps(short, dated, nights, season))
    return Seasons([dated[number].words for number in range(len(names))], season, chosen=False)


def _claims(dated: Mapping[int, SeasonDates], nights: Ints) -> tuple[Ints, Ints]:
    """Return each night's season, and another with as good a claim to it. -1 is none."""
    if not dated:
        return np.full(nights.size, -1), np.full(nights.size, -1)
    numbers = np.array([*dated, -1])
    season, tied = season_of_each(nights, list(dated.values()))
    return numbers[season], numbers[tied]


def _ask(name: str, text: str, guess: str | None) -> Question:
    proposed = Flag("--season", f"{name}={guess}") if guess else None
    return Question(text, (), proposed, Flag("--season", f"{name}=DATES"))


def _ask_about_tie(
    short: Sequence[str], dated: Mapping[int, SeasonDates], nights: Ints, season: Ints, tied: Ints
) -> list[Question]:
    """Only the user can say which of two seasons of equal length has a night that both claim."""
    night = int((tied >= 0).argmax())
    one, other = int(season[night]), int(tied[night])
    text = (
        f"{quoted(short[one])} ({dated[one].words}) and {quoted(short[other])} "
        f"({dated[other].words}) are equally long, and both have the night of "
        f"{date.fromordinal(int(nights[night]))}. Which dates does {quoted(short[other])} have?"
    )
    return [_ask(short[other], text, None)]


def _ask_about_gaps(
    short: Sequence[str], dated: Mapping[int, SeasonDates], nights: Ints, season: Ints
) -> list[Question]:
    """Propose to give each night that has no season to the season of the night before it."""
    placed = np.flatnonzero(season >= 0)
    if placed.size:
        before = season[placed[(placed.searchsorted(np.arange(nights.size)) - 1).clip(0)]]
    else:
        before = np.full(nights.size, next(iter(dated)))
    questions = []
    for number in np.unique(before[season < 0]).tolist():
        lost = nights[(season < 0) & (before == number)]
        text = (
            f"No season has {_run_words(lost)} ({plural(lost.size, 'open night')}). "
            f"If {quoted(short[number])} does, which dates does it have in all?"
        )
        questions.append(_ask(short[number], text, f"{dated[number].words}; {_run_words(lost)}"))
    return questions


def _guess_dates(
    undated: list[int],
    short: Sequence[str],
    dated: Mapping[int, SeasonDates],
    nights: Ints,
    revenue: Floats,
) -> dict[int, str]:
    """Propose dates, for the user to confirm, for the seasons that have none.

    `undated` has those seasons' numbers, the cheapest first, and `short` has every season's name.
    The months that no season has yet are ranked by revenue, and the weakest go to the cheapest
    season. If a season still has no nights after that, it is offered one of the busiest weeks.
    """
    festive = [number for number in undated[1:] if _CHRISTMAS.search(fold(short[number]))][:1]
    guesses = dict.fromkeys(festive, "23 Dec - 2 Jan")
    rest = [number for number in undated if number not in guesses]
    if (free := _claims(dated, nights)[0] < 0).any():
        guesses |= dict(zip(rest, _share_out(nights, revenue, free, len(rest)), strict=False))
    weeks = np.bincount((nights - nights[0]) // 7, revenue).argsort(kind="stable")[::-1]
    for place, number in enumerate(n for n in reversed(rest) if n not in guesses):
        # Seasons that must share a week differ in length, so that the shorter one wins.
        first = int(nights[0] + 7 * weeks[place % weeks.size])
        guesses[number] = _run_words(np.arange(first, first + 7 - place // weeks.size))
    return guesses


def _share_out(nights: Ints, revenue: Floats, free: Mask, most: int) -> list[str]:
    """Divide the `free` nights into at most `most` sets of months, the weakest first."""
    for count in range(min(most, np.unique(months_of(nights[free])).size), 0, -1):
        try:
            return choose_seasons(nights[free], revenue[free], free[free], count)[1]
        except BadInput:
            continue
    return [_run_words(nights[free])]


def _run_words(nights: Ints) -> str:
    """Write nights as runs of dates, or as whole months if the runs would be too many."""
    runs = runs_of(nights)
    whole_months = all(
        date.fromordinal(int(run[0])).day == date.fromordinal(int(run[-1]) + 1).day == 1
        for run in runs
    )
    if whole_months or len(runs) > 6:
        return month_words(np.isin(np.arange(12), months_of(nights)))
    ends = ([date.fromordinal(int(night)) for night in run[[0, -1]]] for run in runs)
    return ", ".join(" - ".join(dict.fromkeys(map(_day, pair))) for pair in ends)


def _day(night: date) -> str:
    return f"{night.day} {SHORT_MONTHS[night.month - 1]}"
