"""Seasons by name: what to call one where there is little room, and which one a user means."""

import re
from collections.abc import Sequence

from ..errors import BadInput, suggest
from ..text import fold, quoted


def without_brackets(label: str) -> str:
    """Turn "Peak (Jul-Aug)" into "Peak"."""
    return " ".join(re.sub(r"\(.*\)", " ", label).split()) or label


def short_names(names: Sequence[str]) -> tuple[str, ...]:
    """Each name without its brackets, as long as that still tells it from the others."""
    short = [without_brackets(name) for name in names]
    folded = [fold(name) for name in short]
    return tuple(
        brief if folded.count(key) == 1 else name
        for name, brief, key in zip(names, short, folded, strict=True)
    )


def seasons_starting(text: str, names: Sequence[str]) -> list[int]:
    """The seasons that `text` could mean: the one with that name, or all that start so."""
    wanted = fold(text)
    for spellings in (names, short_names(names)):
        if same := [n for n, name in enumerate(spellings) if fold(name) == wanted]:
            return same
    return [n for n, name in enumerate(names) if wanted and fold(name).startswith(wanted)]


def find_season(text: str, names: Sequence[str]) -> int:
    """A season answers to any start of its name that no other shares, in any letter case."""
    found = seasons_starting(text, names)
    if not found:
        raise BadInput(f"unknown season {quoted(text)}. {suggest(text, short_names(names))}")
    if len(found) > 1:
        which = " or ".join(names[number] for number in found)
        raise BadInput(f"the season {quoted(text)} could be {which}. Write more of its name.")
    return found[0]
