"""Audited sessions side by side."""

from functools import partial
from pathlib import Path
from typing import ClassVar

from rich.console import RenderableType
from rich.text import Text
from textual.app import ComposeResult
from textual.binding import BindingType
from textual.containers import VerticalScroll
from textual.widgets import Static

from ....sessions.export.write import export
from ..widgets.document import Document
from ..widgets.key_bar import KeyBar
from .base import Page, bindings_for
from .export import ExportDialog


class CompareScreen(Page[None]):
    PLACE = "compare"
    BINDINGS: ClassVar[list[BindingType]] = bindings_for(PLACE)

    def __init__(self, comparison: RenderableType, paths: list[Path]) -> None:
        super().__init__()
        self._comparison, self._paths = comparison, paths

    def compose(self) -> ComposeResult:
        yield Static(Text("Comparison", "bold"), classes="title")
        yield VerticalScroll(Document(self._comparison), classes="page")
        yield KeyBar()

    def on_mount(self) -> None:
        self.show_keys(("↑↓", "Scroll"), "export", "close", "help", "quit")

    def action_export(self) -> None:
        self.app.push_screen(
            ExportDialog(partial(export, self._paths), "comparison.html", "a row per session")
        )
