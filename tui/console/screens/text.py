"""Dialogs that only show text: the help, and a proposal in full."""

from collections.abc import Mapping
from typing import Any

from rich.console import Group, RenderableType
from rich.table import Table
from rich.text import Text
from textual.app import ComposeResult
from textual.containers import VerticalScroll

from ...keys import EVERYWHERE, commands_in, key_label, keys_of
from ...settings import settings_path
from ..widgets.document import Document
from .base import Dialog, Page


class TextScreen(Dialog[None]):
    LARGE = True

    def __init__(self, heading: str, body: RenderableType, id: str | None = None) -> None:
        super().__init__(id=id)
        self.heading, self._body = heading, body

    def content(self) -> ComposeResult:
        yield VerticalScroll(Document(self._body))

    def on_mount(self) -> None:
        self.show_keys(("↑↓", "Scroll"), "close")


def help_screen(page: Page[Any], remapped: Mapping[str, str], *, can_remap: bool) -> TextScreen:
    """Explain a page and list its keys. With `can_remap`, also say how to change them."""
    keys = Table.grid(padding=(0, 2))
    for command in commands_in(page.PLACE) + commands_in(EVERYWHERE):
        if not page.withholds(command.id):
            shown = " ".join(map(key_label, keys_of(command, remapped)))
            name = command.id if can_remap else ""
            keys.add_row(Text(shown, "bold"), Text(command.help), Text(name, "dim"))
    parts: list[RenderableType] = [*(Text(f"{text}\n") for text in page.help_text()), keys]
    if can_remap:
        where = f"\nRemap a key by its id, on the right, under [keys] in {settings_path()}"
        parts.append(Text(where, "dim"))
    return TextScreen("Help", Group(*parts), id="help")
