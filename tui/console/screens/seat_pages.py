"""The pages that a participant meets before the table: a wait, the briefing and the task."""

from collections.abc import Sequence
from typing import ClassVar

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import BindingType
from textual.containers import VerticalScroll
from textual.widgets import Button, Static

from ....engine.text import plain
from ..widgets.key_bar import KeyBar
from .base import WIDE, Page, bindings_for


class WaitingPage(Page[None]):
    """It lies under every other screen of a seat, and offers nothing but to quit."""

    def compose(self) -> ComposeResult:
        yield Static(Text("Repair Console", "bold"), classes="title")
        yield Static(Text("\nOpening your seat…", "italic"), classes="page")
        yield KeyBar()

    def on_mount(self) -> None:
        self.show_keys("quit")


class ReadingPage(Page[None]):
    """Some paragraphs to read, and one button to go on. The only other way out is to quit."""

    PLACE = "briefing"
    BINDINGS: ClassVar[list[BindingType]] = bindings_for(PLACE, priority=True)
    AUTO_FOCUS = "VerticalScroll"
    HORIZONTAL_BREAKPOINTS = WIDE
    DEFAULT_CSS = """
    ReadingPage VerticalScroll { height: 1fr; padding: 1 2 0 2; }
    ReadingPage VerticalScroll Static { max-width: 100; }
    ReadingPage.-wide VerticalScroll { height: auto; max-height: 70%; }
    ReadingPage Button { margin: 1 2; padding: 0 2; }
    """

    def __init__(self, heading: str, paragraphs: Sequence[str], answer: str) -> None:
        super().__init__()
        self._heading, self._paragraphs, self._answer = heading, paragraphs, answer

    def compose(self) -> ComposeResult:
        yield Static(Text(self._heading, "bold"), classes="title")
        yield VerticalScroll(Static(Text(plain("\n\n".join(self._paragraphs)))))
        button = Button(self._answer, "primary", compact=True)
        button.can_focus = False  # the arrow keys stay with the text
        yield button
        yield KeyBar()

    def on_mount(self) -> None:
        self.show_keys(("proceed", self._answer), ("↑↓", "Scroll"), "quit")

    def on_button_pressed(self) -> None:
        self.leave()

    def action_proceed(self) -> None:
        self.leave()
