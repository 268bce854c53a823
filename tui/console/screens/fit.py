"""Fit a reservations export, look at the back-test, and go on to repair."""

import shlex
from collections.abc import Sequence
from dataclasses import replace
from itertools import count
from pathlib import Path
from typing import ClassVar

from rich.console import RenderableType
from rich.text import Text
from textual.app import ComposeResult
from textual.binding import BindingType
from textual.containers import Horizontal, VerticalScroll
from textual.widgets import Input, Label, Static

from ....engine.errors import BadInput, RepairError
from ....engine.text import one_line, plain
from ....sessions.store.paths import typed_path
from ...fit_flags import Parser, add_fit_flags, run_fit
from ..host import Form, StartSession
from ..widgets.key_bar import KeyBar
from .base import Page, bindings_for

_HELP = (
    "This fits a scenario to your reservations, and tests it on weeks that it was not fitted to. "
    "It writes hotel.toml, history.csv and fit.html to a new folder here. Enter starts a repair of "
    "your grid, or with none, of the grid that your past prices imply.",
    "To fit again, type any of these on the line at the bottom:",
)


def _parser() -> Parser:
    parser = Parser(prog="repair-console fit", add_help=False, usage="", allow_abbrev=False)
    add_fit_flags(parser)
    return parser


class FitScreen(Page[None]):
    PLACE = "fit"
    BINDINGS: ClassVar[list[BindingType]] = bindings_for(PLACE)
    AUTO_FOCUS = "VerticalScroll"

    def __init__(self, form: Form) -> None:
        """The form's scenario is the export."""
        super().__init__()
        self._form, self._export = form, typed_path(form.scenario)
        stem = self._export.name.partition(".")[0]
        folders = (Path(f"{stem}-fit{'' if n == 1 else f'-{n}'}") for n in count(1))
        self._folder = next(folder for folder in folders if not folder.exists())
        self._ready: Form | None = None
        self._busy = False
        self._title, self._body = Static(classes="title"), Static()
        self._flags = Input(placeholder="tab, then options such as --rooms 120", compact=True)

    def compose(self) -> ComposeResult:
        yield self._title
        yield VerticalScroll(self._body, classes="page")
        yield Horizontal(Label("›"), self._flags, id="entry")
        yield KeyBar()

    def on_mount(self) -> None:
        self.on_input_submitted()

    def help_text(self) -> Sequence[str]:
        return [*_HELP, _parser().format_help().partition("options:")[2].strip("\n")]

    def on_descendant_focus(self) -> None:
        self.redraw()

    def redraw(self) -> None:
        if self._flags.has_focus:
            self.show_keys(("enter", "Fit again"), ("tab", "Back"), "close", ("f1", "Help"))
        else:
            repair = ["repair"] if self._ready else []
            self.show_keys(*repair, ("↑↓", "Scroll"), ("tab", "Options"), "close", "help")

    def _show(self, doing: str, body: RenderableType | None = None) -> None:
        about = f" · {one_line(self._export.name, 30)} · {plain(doing)}"
        self._title.update(Text.assemble(("Fit", "bold"), about))
        if body is not None:
            self._busy = False
            self._body.update(body)
        self.redraw()

    def on_input_submitted(self) -> None:
        host, flags = self.console, self._flags.value

        def progress(what: str, done: int, _: int | None) -> None:
            host.call_later(show, f"{done:,} {what}…")

        def show(doing: str, body: RenderableType | None = None) -> None:
            if self in host.screen_stack:
                self._show(doing, body)

        def work() -> tuple[Form, RenderableType]:
            from ...render.fit import FitView

            try:
                args = _parser().parse_args(shlex.split(flags))
            except ValueError as error:
                raise BadInput(f"the options cannot be read: {error}.") from None
            args.grid = args.grid or (typed_path(self._form.start) if self._form.start else None)
            args.force = True  # the folder is this screen's own
            found = run_fit(self._export, self._folder, args, progress)
            start = str(args.grid or found.files["history"])
            return replace(self._form, scenario=found.files["scenario"], start=start), FitView(
                found
            )

        def done(fitted: tuple[Form, RenderableType]) -> None:
            self._ready = fitted[0]
            show(f"saved in {self._folder}", fitted[1])
            self.set_focus(self.query(VerticalScroll).first() if self.is_attached else None)

        def failed(error: RepairError) -> None:
            show("not fitted", Text.assemble((plain(str(error)), "bold red")))
            self.set_focus(self._flags)

        if not self._busy:
            self._busy, self._ready = True, None
            self._show("reading…")
            host.later(work, done, failed)

    def action_repair(self) -> None:
        if self._ready:
            self.post_message(StartSession(self._ready, self.console.complain))
            self._ready = None
