"""A list whose options change while it is on screen."""

from contextlib import suppress
from typing import Literal

from textual.widgets import OptionList


class ChangingList(OptionList):
    def _move_page(self, direction: Literal[-1, 1]) -> None:
        with suppress(LookupError):  # Textual cannot page options that are not laid out yet
            super()._move_page(direction)
