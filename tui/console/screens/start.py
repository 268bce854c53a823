"""The first screen: start a session, or reopen one. It imports nothing slow."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, ClassVar

from rich.cells import set_cell_size
from rich.text import Text
from textual import on
from textual.app import ComposeResult
from textual.binding import BindingType
from textual.containers import Horizontal, Vertical
from textual.widgets import Input, Label, OptionList, Static
from textual.widgets.option_list import Option

from ....editors.names import SUMMARIES
from ....engine.errors import RepairError
from ....engine.text import one_line, plain
from ..widgets.key_bar import KeyBar
from ..widgets.toggle import Toggle
from .base import Page, bindings_for

if TYPE_CHECKING:
    from ..opening import Recent

_INTRO = (
    "Repair a hotel's price table until it prices like a hidden benchmark, "
    "seeing only where they differ. Then audit it, once."
)
_GUIDE = """\
1  Step the editor, and accept or reject each patch that it proposes.
2  Write patches of your own: select cells, press + or -, then enter.
3  Audit, to learn what the table earns on guests it has never met.

paper is a hotel of 100 rooms, 30 days and seven prices. blind is the same hotel, \
with demand and a benchmark that nobody has seen. For your own hotel, run: \
repair-console scenario"""


def editor_options(extra: str | None = None) -> list[Option]:
    names = SUMMARIES if not extra or extra in SUMMARIES else {extra: "your own"} | SUMMARIES
    return [
        Option(Text.assemble((f"{one_line(name):<10} ", "bold"), summary), id=name)
        for name, summary in names.items()
    ]


class StartScreen(Page[None]):
    PLACE = "start"
    BINDINGS: ClassVar[list[BindingType]] = bindings_for(PLACE)
    AUTO_FOCUS = "#editors"

    def __init__(self, opening: Path | None) -> None:
        super().__init__(id="_default")
        self._doing = f"Opening {one_line(opening.name)}…" if opening else ""
        self._problem = ""
        self._form = not opening
        self._recent: list[Recent] = []
        self._marked: list[Path] = []
        self._listing = 0

    def compose(self) -> ComposeResult:
        yield Static(Text("Repair Console", "bold"), classes="title")
        yield Static(_INTRO, id="intro")
        if self._form:  # not built for a session that is only passing through
            with Vertical(id="panes"):
                yield from self._panes()
        yield Static(self._status(), id="status")
        yield KeyBar()

    def _panes(self) -> ComposeResult:
        with Horizontal(id="new", classes="pane") as new:
            new.border_title = "New session"
            with Vertical(id="choice"):
                yield Static("Pick an editor, and press enter", classes="heading")
                options = editor_options(self.console.first_editor)
                yield OptionList(*options, id="editors", compact=True)
            with Vertical(id="fields"):
                for name, label, hint in (
                    ("scenario", "Scenario", "paper, blind or a .toml"),
                    ("start", "Start from a rate grid", "none, a .csv or .xlsx"),
                    ("budget", "Budget of evaluations", "no limit"),
                ):
                    yield Label(label)
                    yield Input(placeholder=hint, id=name, compact=True)
                yield Toggle("Show cell traffic")
        yield Static(_GUIDE, id="guide")
        with Vertical(id="old", classes="pane") as old:
            old.border_title = "Recent sessions"
            yield OptionList(Option("Looking…", disabled=True), id="recent", compact=True)

    def on_mount(self) -> None:
        self.redraw()
        if self._form:
            editors, first = self.query_one("#editors", OptionList), self.console.first_editor
            editors.highlighted = editors.get_option_index(first) if first else 0
            self.call_after_refresh(self._list_recent)

    async def on_screen_resume(self) -> None:
        if self._form or self._doing:
            if self._listing:
                self._list_recent()
            return
        self._form = True
        await self.recompose()
        self.on_mount()
        self.query_one("#editors").focus()

    def on_screen_suspend(self) -> None:
        self._listing += bool(self._listing)  # stops the listing under way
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
        from ..app import launch

        self._listing = listing = self._listing + 1

        # One file per job, so that starting a session never waits for the whole list.
        def read(paths: list[Path], found: "list[Recent]") -> None:
            if listing != self._listing:
                return
            if found or not paths:
                self._recent = found
                self._show_recent()
            if paths:
                job = partial(launch().describe, paths[0])
                self.console.later(job, lambda recent: read(paths[1:], [*found, recent]))

        self.console.later(lambda: launch().recent_paths(), lambda paths: read(paths, []))

    def _show_recent(self) -> None:
        options = self.query_one("#recent", OptionList)
        highlighted = options.highlighted or 0
        rows = [
            Text.assemble(
                "● " if recent.path in self._marked else "  ",
                (set_cell_size(one_line(recent.path.stem, 21), 22), "bold"),
                f"{recent.when:<14}{recent.about}",
            )
            for recent in self._recent
        ]
        options.set_options(rows or [Option("None yet.", disabled=True)])
        options.can_focus = bool(rows)
        options.highlighted = min(highlighted, len(rows) - 1) if rows else None

    def _chosen(self) -> Path | None:
        index = self.query_one("#recent", OptionList).highlighted if self._recent else None
        return None if index is None else self._recent[index].path

    @on(Input.Submitted)
    @on(OptionList.OptionSelected, "#editors")
    def _start(self) -> None:
        from ..app import launch

        if self._doing or not self.is_active:
            return
        editors, app = self.query_one("#editors", OptionList), self.console
        editor = editors.get_option_at_index(editors.highlighted or 0).id
        scenario, start, budget = (field.value.strip() for field in self.query(Input))
        scenario = scenario.lower() if scenario.lower() in ("paper", "blind") else scenario
        traffic = self.query_one(Toggle).value
        self._set("Starting…")
        fields = (scenario or "paper", start, budget, traffic, editor, app.settings)
        app.later(lambda: launch().create(*fields), app.sit, self._failed)

    @on(OptionList.OptionSelected, "#recent")
    def _reopen(self) -> None:
        if (path := self._chosen()) and not self._doing and self.is_active:
            self._set(f"Opening {one_line(path.name)}…")
            self.console.reopen(path, self._failed)

    def action_mark(self) -> None:
        if path := self._chosen():
            marked = [other for other in self._marked if other != path]
            self._marked = marked if path in self._marked else [*marked, path]
            self._show_recent()

    def action_replay(self) -> None:
        if path := self._chosen():
            self.console.replay(path)

    def action_compare(self) -> None:
        from ..app import launch

        if len(self._marked) < 2:
            self._set(problem=f"Mark two or more recent sessions with {self.key('mark')} first.")
        elif not self._doing:
            self._set("Comparing…")
            paths = list(self._marked)
            self.console.later(
                lambda: launch().read_comparison(paths),
                lambda found: self.app.push_screen(launch().CompareScreen(found, paths)),
                self._failed,
            )
