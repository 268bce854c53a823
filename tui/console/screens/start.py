"""The first screen, which asks what the user came to do. It imports nothing slow."""

from collections.abc import Callable, Sequence
from enum import IntEnum
from pathlib import Path
from typing import ClassVar

from rich.text import Text
from textual import events, on
from textual.app import ComposeResult
from textual.binding import BindingType
from textual.containers import Vertical
from textual.widget import Widget
from textual.widgets import Input, OptionList, Static

from ....engine.errors import BadInput, RepairError
from ....engine.text import one_line, plain
from ..host import CompareSessions, Form, OpenSession, ReplaySession, StartSession
from ..widgets.key_bar import KeyBar
from ..widgets.recent_list import RecentList
from ..widgets.start_forms import HotelForm, ResearchForm
from .base import WIDE, Page, bindings_for


class Errand(IntEnum):
    """What the user came to do, in the order of the menu."""

    PAPER = 0
    HOTEL = 1
    OPEN = 2


_MENU = (
    ("Try the paper's hotel", "repair a price table from its diagnostics"),
    ("Improve my hotel's rates", "find a few changes that earn more"),
    ("Open a session", "carry on, replay or compare"),
)
_GUIDE = """\
This simulated hotel has 100 rooms, and its prices are all wrong. Repair \
them until they are like a hidden rule's, seeing only where they differ.

1  Ask the editor for a patch, and accept or reject it.
2  Write patches of your own: select cells, press + or -, then enter.
3  Audit once, to learn what the table earns on guests it has never met."""
_HELP = (
    "In a field for a file, the rest of a name shows in grey as you type, and tab or → takes it. "
    "You can also drag a file onto the window.",
    "To improve your rates, give an export of your reservations from your property system, and "
    "your rate grid if you have one. Both stay on this computer.",
    "The research controls choose the scenario, a start grid, a budget and the editor. The "
    "scenario blind is the paper's hotel with demand and a hidden rule that nobody has seen.",
)


class StartScreen(Page[None]):
    PLACE = "start"
    BINDINGS: ClassVar[list[BindingType]] = bindings_for(PLACE)
    AUTO_FOCUS = "#menu"
    HORIZONTAL_BREAKPOINTS = WIDE

    def __init__(self, opening: Path | None) -> None:
        """With `opening`, a session only passes through, and the menu is built when it is left."""
        super().__init__(id="_default")
        self._doing = f"Opening {one_line(opening.name)}…" if opening else ""
        self._problem = ""
        self._has_menu = not opening

    def compose(self) -> ComposeResult:
        yield Static(Text("Repair Console", "bold"), classes="title")
        if self._has_menu:
            yield self._panes()
        yield Static(self._status(), id="status")
        yield KeyBar()

    def _panes(self) -> Vertical:
        choices = (Text.assemble((f" {name:<27}", "bold"), about) for name, about in _MENU)
        self._menu = OptionList(*choices, id="menu", compact=True)
        self._guide = Static(_GUIDE, id="guide", classes="pane")
        self._guide.border_title = "The paper's hotel"
        editor = self.console.first_editor
        self._research, self._hotel = ResearchForm(editor), HotelForm(editor)
        self._research.display = self._hotel.display = False
        self._recent = RecentList()
        old = Vertical(self._recent, id="old", classes="pane")
        old.border_title = "Recent sessions"
        question = Static("What would you like to do?", classes="heading")
        panes = (self._guide, self._research, self._hotel, old)
        return Vertical(question, self._menu, *panes, id="panes")

    def on_mount(self) -> None:
        self.redraw()

    async def show_form(self) -> None:
        """Build the menu, if it was left out because a session only passed through."""
        if not self._has_menu:
            panes, self._has_menu = self._panes(), True
            await self.mount(panes, after=".title")

    def on_screen_resume(self) -> None:
        if self._has_menu:
            self.call_after_refresh(self._recent.list_again, self.console)

    def on_screen_suspend(self) -> None:
        if self._has_menu:
            self._recent.stop_listing()
        self._set(doing="")

    def help_text(self) -> Sequence[str]:
        return _HELP

    def _status(self) -> Text:
        if self._problem:
            return Text.assemble((plain(self._problem), "bold red"))
        waiting = "" if self.console.warm else "⟳ Preparing the simulator…"
        return Text(f"{self._doing} {waiting}".strip(), "italic")

    def _set(self, doing: str = "", problem: str = "") -> None:
        self._doing, self._problem = doing, problem
        self.redraw()

    def _failed(self, error: RepairError) -> None:
        self._set(problem=str(error))

    @property
    def _errand(self) -> Errand:
        return Errand(self._menu.highlighted or 0)

    def redraw(self) -> None:
        for status in self.query("#status").results(Static):
            status.update(self._status())
            self.show_keys(*self._keys(), "help", "quit")

    def _keys(self) -> Sequence[str | tuple[str, str]]:
        if not self._has_menu:
            return ()
        if self.focused is self._recent:
            return ("enter", "Open"), "mark", "compare", "replay", ("esc", "Back")
        if self.focused not in (self._menu, None):
            return ("enter", "Start"), ("tab", "Next field"), ("esc", "Back")
        if self._errand is Errand.PAPER:
            return ("↑↓", "Choose"), ("enter", "Start"), ("tab", "Research controls")
        return ("↑↓", "Choose"), ("enter", "Go on")

    def on_descendant_focus(self) -> None:
        self.redraw()

    def _show_pane(self, shown: Widget | None) -> None:
        for pane in (self._guide, self._research, self._hotel):
            pane.display = pane is shown
        self._set(self._doing)

    @on(OptionList.OptionHighlighted, "#menu")
    def _follow_the_menu(self) -> None:
        self._show_pane((self._guide, self._hotel, None)[self._errand])

    def _step_in(self) -> None:
        """Move from the menu to the controls of the highlighted choice."""
        if self._errand is Errand.PAPER:
            self._show_pane(self._research)
            self.set_focus(self._research.scenario)
        elif self._errand is Errand.HOTEL:
            self.set_focus(self._hotel.sample)
        elif self._recent.can_focus:
            self.set_focus(self._recent)

    def on_key(self, event: events.Key) -> None:
        if not self._has_menu:
            return
        if event.key == "escape":
            self.set_focus(self._menu)
            self._follow_the_menu()
        elif event.key == "tab" and self.focused is self._menu:
            event.stop()
            self._step_in()
        elif event.key in ("up", "down") and self._in_a_field:
            event.stop()
            (self.focus_next if event.key == "down" else self.focus_previous)()

    @property
    def _in_a_field(self) -> bool:
        """Whether the focus is on one line of a form, and not in a list with arrows of its own."""
        return self.focused is self._hotel.sample or not isinstance(self.focused, OptionList)

    def on_paste(self, event: events.Paste) -> None:
        """A file that is dragged onto the window, while no field has the focus, is the hotel's."""
        if self._has_menu and (path := event.text.strip()):
            self._menu.highlighted = Errand.HOTEL
            self._follow_the_menu()
            self._hotel.take(plain(path.splitlines()[0]))

    @on(OptionList.OptionSelected, "#menu")
    def _choose(self) -> None:
        if self._errand is Errand.PAPER:
            self._start(lambda: Form(editor=self.console.first_editor))
        else:
            self._step_in()

    @on(OptionList.OptionSelected, "#sample")
    def _start_sample(self) -> None:
        self._start(self._hotel.sample_form, "Making the sample hotel, and looking for a change…")

    @on(Input.Submitted)
    @on(OptionList.OptionSelected, "#editors")
    def _submit(self) -> None:
        self._start((self._hotel if self._hotel.display else self._research).form)

    def _start(self, read_form: Callable[[], Form], doing: str = "Starting…") -> None:
        if self._doing or not self.is_active:
            return
        try:
            request = StartSession(read_form(), self._failed)
        except BadInput as error:
            self._failed(error)
        else:
            self._set(doing)
            self.post_message(request)

    @on(OptionList.OptionSelected, "#recent")
    def _reopen(self) -> None:
        if (path := self._recent.chosen) and not self._doing and self.is_active:
            self._set(f"Opening {one_line(path.name)}…")
            self.post_message(OpenSession(path, self._failed))

    def action_mark(self) -> None:
        if self._has_menu:
            self._recent.toggle_mark()

    def action_replay(self) -> None:
        if self._has_menu and (path := self._recent.chosen):
            self.post_message(ReplaySession(lambda: path))

    def action_compare(self) -> None:
        if not self._has_menu:
            return
        if len(self._recent.marked) < 2:
            self._set(problem=f"Mark two or more recent sessions with {self.key('mark')} first.")
        elif not self._doing:
            self._set("Comparing…")
            self.post_message(CompareSessions(list(self._recent.marked), self._failed))
