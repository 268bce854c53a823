"""Dialogs that only show text: the help, and a proposal in full."""

from collections.abc import Mapping, Sequence

from rich.console import Group, RenderableType
from rich.table import Table
from rich.text import Text
from textual.app import ComposeResult
from textual.containers import VerticalScroll
from textual.widgets import Static

from ...keys import EVERYWHERE, commands_in, key_label, keys_of
from ...settings import settings_path
from .base import Dialog


class TextScreen(Dialog[None]):
    LARGE = True

    def __init__(self, heading: str, body: RenderableType, id: str | None = None) -> None:
        super().__init__(id=id)
        self.heading, self._body = heading, body

    def content(self) -> ComposeResult:
        yield VerticalScroll(Static(self._body))

    def on_mount(self) -> None:
        self.show_keys(("↑↓", "Scroll"), "close")


def help_screen(place: str, remapped: Mapping[str, str], about: Sequence[str]) -> TextScreen:
    keys = Table.grid(padding=(0, 2))
    for command in commands_in(place) + commands_in(EVERYWHERE):
        shown = " ".join(map(key_label, keys_of(command, remapped)))
        keys.add_row(Text(shown, "bold"), Text(command.help), Text(command.id, "dim"))
    parts: list[RenderableType] = [*(Text(f"{paragraph}\n") for paragraph in about), keys]
    where = f"\nRemap a key by its id, on the right, under [keys] in {settings_path()}"
    return TextScreen("Help", Group(*parts, Text(where, "dim")), id="help")
