"""Recognise a market's name in a cell, a title or a sheet's tab."""

import re
from collections.abc import Sequence

from ...text import fold

_FILLER = re.compile(
    r"\b(?:seasons?|markets?|demand|rates?|prices?|grid|for|20\d\d)\b|\(.*\)|[\W_]"
)


class Markets:
    def __init__(self, names: Sequence[str]) -> None:
        self.names = names
        cores = [_FILLER.sub("", fold(name)) for name in names]
        self._cores = {core: n for n, core in enumerate(cores) if core and cores.count(core) == 1}
        self._exact = {fold(name): number for number, name in enumerate(names)}

    def named(self, text: str) -> int | None:
        """The market that folded text is the name of: "Low season 2027" is "low"."""
        return self._exact.get(text, self._cores.get(_FILLER.sub("", text)))

    def in_column(self, text: str) -> int | None:
        """The same, for a cell in a column that is known to hold markets."""
        return self.named(text)

    def titled(self, text: str) -> int | None:
        """The same, or the one market that a longer title calls a season."""
        if (named := self.named(text)) is not None:
            return named
        found = [
            number
            for name, number in self._exact.items()
            if re.search(rf"\b{re.escape(name)}[ -](?:season|market)\b", text)
        ]
        return found[0] if len(found) == 1 else None
