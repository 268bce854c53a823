"""A field for a file's path, which completes it as a shell does."""

import asyncio
import os
import re
from collections.abc import Sequence
from itertools import islice
from pathlib import Path

from textual import events
from textual.suggester import Suggester
from textual.widgets import Input

from ....engine.text import plain

_MOST_LOOKED_AT = 5000
"""A folder of more files than this is not read to its end, so that no key waits on it."""
_LAST_NAME = re.compile(rf"[^/{re.escape(os.sep)}]*\Z")


def completed(typed: str, endings: tuple[str, ...], words: Sequence[str] = ()) -> str | None:
    """`typed` made longer, toward a folder, a file with one of the `endings`, or one of `words`.

    If several names fit, it goes as far as they agree, or else to the first of them.
    """
    folder = _LAST_NAME.sub("", typed)
    begun = typed.removeprefix(folder)
    names = [word for word in words if word.startswith(typed)]
    names += _names(folder, begun, endings)
    if not typed or not names or begun in names:
        return None
    shared = names[0]
    while not all(name.startswith(shared) for name in names):
        shared = shared[:-1]
    return folder + (shared if len(shared) > len(begun) else names[0])


def _names(folder: str, begun: str, endings: tuple[str, ...]) -> list[str]:
    """The names in `folder` that start with `begun`. A folder's name ends with a separator."""
    try:
        with os.scandir(Path(folder).expanduser()) as entries:
            return sorted(
                entry.name + os.sep * entry.is_dir()
                for entry in islice(entries, _MOST_LOOKED_AT)
                if entry.name.startswith(begun)
                and (begun or not entry.name.startswith((".", "~$")))
                and (entry.is_dir() or entry.name.lower().endswith(endings))
                and entry.name == plain(entry.name)
            )
    except OSError, RuntimeError, ValueError:
        return []


class _PathSuggester(Suggester):
    def __init__(self, endings: tuple[str, ...], words: Sequence[str]) -> None:
        super().__init__(use_cache=False, case_sensitive=True)
        self._endings, self._words = endings, words

    def complete(self, typed: str) -> str | None:
        return completed(typed, self._endings, self._words)

    async def get_suggestion(self, value: str) -> str | None:
        return await asyncio.to_thread(self.complete, value)


class PathInput(Input):
    """The rest of a name shows in grey. Tab or → takes it, and with none, tab moves on."""

    def __init__(
        self,
        endings: tuple[str, ...],
        words: Sequence[str] = (),
        *,
        value: str = "",
        placeholder: str = "",
        id: str | None = None,
    ) -> None:
        self._paths = _PathSuggester(endings, words)
        super().__init__(value, placeholder, suggester=self._paths, id=id, compact=True)

    def on_key(self, event: events.Key) -> None:
        if event.key == "tab" and (longer := self._paths.complete(self.value)):
            event.stop()
            event.prevent_default()
            self.value, self.cursor_position = longer, len(longer)
