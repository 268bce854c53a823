"""The first screen: start a session, or reopen one. It imports nothing slow."""

from datetime import datetime
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, ClassVar

from rich.cells import set_cell_size
from rich.text import Text
from textual import on
from textual.app import ComposeResult
from textual.binding import BindingType
from textual.containers import Horizontal, Vertical
from textual.widget import Widget
from textual.widgets import Input, Label, OptionList, Static
from textual.widgets.option_list import Option

from ....editors.names import SUMMARIES, default_editor
from ....engine.errors import RepairError
from ....engine.files.names import EXPORT_KINDS
from ....engine.text import one_line, plain
from ..host import CHECK, CompareSessions, Form, OpenSession, ReplaySession, StartSession
from ..widgets.key_bar import KeyBar
from ..widgets.paging import ChangingList
from ..widgets.toggle import Toggle
from .base import Page, bindings_for

if TYPE_CHECKING:
    from ....sessions.store.recent import RecentSession

_INTRO = (
    "Repair a hotel's price table until it prices like a hidden benchmark, "
    "seeing only where they differ. Then audit it, once."
)
_GUIDE = """\
1  Step the editor, and accept or reject each patch that it proposes.
2  Write patches of your own: select cells, press + or -, then enter.
3  Audit, to learn what the table earns on guests it has never met.

paper is a hotel of 100 rooms, 30 days and seven prices. blind is the same hotel, \
with demand and a benchmark that nobody has seen. For your own hotel, give a reservations export \
as the scenario, and your rate grid to start from."""


def editor_options(extra: str | None = None) -> list[Option]:
    names = SUMMARIES if not extra or extra in SUMMARIES else {extra: "your own"} | SUMMARIES
    return [_option(name, summary) for name, summary in names.items()]


def _option(name: str, summary: str) -> Option:
    return Option(Text.assemble((f"{one_line(name):<10} ", "bold"), summary), id=name)


def _recent_paths() -> list[Path]:
    from ....sessions.store.recent import recent_paths

    return recent_paths()


def _describe_recent(path: Path) -> "RecentSession":
    from ....sessions.store.recent import describe_recent

    return describe_recent(path)


def _when(time: float | None) -> str:
    return f"{datetime.fromtimestamp(time):%d %b %H:%M}" if time else ""


class StartScreen(Page[None]):
    PLACE = "start"
    BINDINGS: ClassVar[list[BindingType]] = bindings_for(PLACE)
    AUTO_FOCUS = "#editors"

    def __init__(self, opening: Path | None) -> None:
        super().__init__(id="_default")
        self._doing = f"Opening {one_line(opening.name)}…" if opening else ""
        self._problem = ""
        self._form = not opening
        self._recent: list[RecentSession] = []
        self._marked: list[Path] = []
        self._listing = 0
        self._from_grid = False

    def compose(self) -> ComposeResult:
        yield Static(Text("Repair Console", "bold"), classes="title")
        yield Static(_INTRO, id="intro")
        if self._form:  # not built for a session that is only passing through
            yield self._panes()
        yield Static(self._status(), id="status")
        yield KeyBar()

    def _panes(self) -> Vertical:
        fields: list[Widget] = []
        for name, label, hint in (
            ("scenario", "Scenario or reservations", "paper, .toml or .csv"),
            ("start", "Start from a rate grid", "none, a .csv or .xlsx"),
            ("budget", "Budget of evaluations", "no limit"),
        ):
            fields += [Label(label), Input(placeholder=hint, id=name, compact=True)]
        first = self.console.first_editor
        editors = OptionList(*editor_options(first), id="editors", compact=True)
        editors.highlighted = editors.get_option_index(first) if first else 0
        choice = Static("Pick an editor, and press enter", classes="heading")
        new = Horizontal(
            Vertical(choice, editors, id="choice"),
            Vertical(*fields, Toggle("Show cell traffic"), id="fields"),
            id="new",
            classes="pane",
        )
        recent = ChangingList(Option("Looking…", disabled=True), id="recent", compact=True)
        recent.can_focus = False
        old = Vertical(recent, id="old", classes="pane")
        new.border_title, old.border_title = "New session", "Recent sessions"
        return Vertical(new, Static(_GUIDE, id="guide"), old, id="panes")

    def on_mount(self) -> None:
        self.redraw()

    async def show_form(self) -> None:
        """Before coming back to a screen that a session only passed through."""
        if not self._form:
            self._form = True
            await self.mount(self._panes(), after="#intro")

    def on_screen_resume(self) -> None:
        if self._form:
            self.call_after_refresh(self._list_recent)

    def on_screen_suspend(self) -> None:
        self._listing += 1  # stops the listing under way
        self._set(doing="")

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

    def redraw(self) -> None:
        for status in self.query("#status").results(Static):
            status.update(self._status())
            if self.focused and self.focused.id == "recent":
                self.show_keys(("enter", "Open"), "mark", "compare", "replay", "help", "quit")
            else:
                self.show_keys(("enter", "Start"), ("tab", "Next field"), "help", "quit")

    def on_descendant_focus(self) -> None:
        self.redraw()

    def _list_recent(self) -> None:
        self._listing = listing = self._listing + 1

        # One file per job, so that starting a session never waits for the whole list.
        def read(paths: list[Path], found: "list[RecentSession]") -> None:
            if listing != self._listing:
                return
            if found or not paths:
                self._recent = found
                self._show_recent()
            if paths:
                job = partial(_describe_recent, paths[0])
                self.console.later(job, lambda recent: read(paths[1:], [*found, recent]))

        self.console.later(_recent_paths, lambda paths: read(paths, []))

    def _show_recent(self) -> None:
        options = self.query_one("#recent", OptionList)
        highlighted = options.highlighted or 0
        rows = [
            Text.assemble(
                "● " if recent.path in self._marked else "  ",
                (set_cell_size(one_line(recent.path.stem, 21), 22), "bold"),
                f"{_when(recent.time):<14}{recent.about}",
            )
            for recent in self._recent
        ]
        options.set_options(rows or [Option("None yet.", disabled=True)])
        options.can_focus = bool(rows)
        options.highlighted = min(highlighted, len(rows) - 1) if rows else None

    def _chosen(self) -> Path | None:
        index = self.query_one("#recent", OptionList).highlighted if self._recent else None
        return None if index is None else self._recent[index].path

    @on(Input.Changed)
    def _suit_the_grid(self) -> None:
        """The editor and cell traffic follow, until the user has chosen otherwise."""
        scenario, start, _ = (field.value.strip().lower() for field in self.query(Input))
        from_grid = bool(start) or scenario == "blind-damaged" or scenario.endswith(EXPORT_KINDS)
        if from_grid == self._from_grid:
            return
        editors = self.query_one("#editors", OptionList)
        old, new = (
            editors.get_option_index(default_editor(from_grid=g))
            for g in (self._from_grid, from_grid)
        )
        if editors.highlighted == old and not self.console.first_editor:
            editors.highlighted = new
        self._from_grid = from_grid
        if from_grid:
            editors.add_option(_option(CHECK, "is my grid good? Audit it as it is"))
        else:
            editors.remove_option(CHECK)
        self.query_one("#new").set_class(from_grid, "check")
        self.query_one(Toggle).value = from_grid and not scenario.startswith("blind")

    @on(Input.Submitted)
    @on(OptionList.OptionSelected, "#editors")
    def _start(self) -> None:
        if self._doing or not self.is_active:
            return
        self._suit_the_grid()
        editors = self.query_one("#editors", OptionList)
        scenario, start, budget = (field.value.strip() for field in self.query(Input))
        form = Form(
            scenario=scenario,
            start=start,
            budget=budget,
            cell_traffic=self.query_one(Toggle).value,
            editor=editors.get_option_at_index(editors.highlighted or 0).id,
        )
        self._set("Starting…")
        self.post_message(StartSession(form, self._failed))

    @on(OptionList.OptionSelected, "#recent")
    def _reopen(self) -> None:
        if (path := self._chosen()) and not self._doing and self.is_active:
            self._set(f"Opening {one_line(path.name)}…")
            self.post_message(OpenSession(path, self._failed))

    def action_mark(self) -> None:
        if path := self._chosen():
            marked = [other for other in self._marked if other != path]
            self._marked = marked if path in self._marked else [*marked, path]
            self._show_recent()

    def action_replay(self) -> None:
        if path := self._chosen():
            self.post_message(ReplaySession(lambda: path))

    def action_compare(self) -> None:
        if len(self._marked) < 2:
            self._set(problem=f"Mark two or more recent sessions with {self.key('mark')} first.")
        elif not self._doing:
            self._set("Comparing…")
            self.post_message(CompareSessions(list(self._marked), self._failed))
