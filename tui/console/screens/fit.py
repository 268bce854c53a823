"""Fit a reservations export, answer its questions, look at what was read, and go on to repair."""

import shlex
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from itertools import count
from pathlib import Path
from typing import ClassVar

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import BindingType
from textual.containers import Horizontal, VerticalScroll
from textual.widgets import Button, Input, Label, Static

from ....engine.errors import BadInput, RepairError
from ....engine.model.season_names import seasons_starting
from ....engine.questions import Flag, Unanswered
from ....engine.text import one_line, plain
from ....sessions.store.paths import typed_path
from ...fit_flags import Parser, add_fit_flags, run_fit
from ..host import Form, StartSession
from ..widgets.document import Document
from ..widgets.key_bar import KeyBar
from .base import Page, bindings_for
from .fit_form import Answered, QuestionForm
lazy from ...render.fit import FitView

_HELP = (
    "This reads your reservations, and shows rooms, occupancy and revenue for you to check against "
    "your own system. If something is missing or in doubt, it asks first. It writes the hotel's "
    "files to a new folder here. Enter then starts a repair of your grid, or if you gave none, of "
    "the grid that your past prices imply.",
    "To fit again, type any of these on the line at the bottom:",
)


def _parser() -> Parser:
    parser = Parser("repair-console fit", usage="", add_help=False, allow_abbrev=False, color=False)
    folder = "an earlier fit's folder, to use its answers again"
    parser.add_argument("--out", type=typed_path, metavar="DIR", help=folder)
    add_fit_flags(parser)
    return parser


def _words(line: str) -> list[str]:
    """Split a line as a shell would, but keep the backslashes of a Windows path."""
    lexer = shlex.shlex(line, posix=True)
    lexer.whitespace_split, lexer.commenters, lexer.escape = True, "", ""
    try:
        return list(lexer)
    except ValueError as error:
        raise BadInput(f"the options cannot be read: {error}.") from None


def _with_answers(line: str, answers: list[Flag]) -> str:
    """Add answers to a line of options. A season's new dates take the place of its old ones."""
    seasons = [flag.value.rpartition("=")[0] for flag in answers if flag.name == "--season"]
    words: list[str] = []
    for word in _words(line):
        if words[-1:] == ["--season"] and seasons_starting(word.partition("=")[0], seasons):
            words.pop()
        else:
            words.append(word)
    return shlex.join([*words, *(word for flag in answers for word in flag.words())])


class FitScreen(Page[None]):
    PLACE = "fit"
    BINDINGS: ClassVar[list[BindingType]] = bindings_for(PLACE)
    AUTO_FOCUS = "VerticalScroll"

    def __init__(self, form: Form) -> None:
        """`form.scenario` is the path of the export, and `form.start` that of any grid."""
        super().__init__()
        self._form, self._export = form, typed_path(form.scenario)
        stem = self._export.name.partition(".")[0]
        folders = (Path(f"{stem}-fit{'' if n == 1 else f'-{n}'}") for n in count(1))
        self._folder = next(folder for folder in folders if not folder.exists())
        self._ready: Form | None = None
        """What to start a repair with, once there is a fit."""
        self._busy = False
        self._questions: QuestionForm | None = None
        self._title, self._problem = Static(classes="title"), Static(classes="problem")
        self._body = Document()
        self._page = VerticalScroll(self._body, classes="page")
        self._flags = Input(placeholder="tab, then options such as --rooms 120", compact=True)

    def compose(self) -> ComposeResult:
        yield self._title
        yield self._problem
        yield self._page
        yield Horizontal(Label("›"), self._flags, id="entry")
        yield KeyBar()

    def on_mount(self) -> None:
        self._fit("")

    def on_input_submitted(self) -> None:
        self._fit(self._flags.value)

    def on_answered(self, answered: Answered) -> None:
        try:
            self._fit(_with_answers(self._flags.value, answered.flags), from_form=True)
        except BadInput as error:
            self._complain(error, from_form=False)

    def help_text(self) -> Sequence[str]:
        return [*_HELP, _parser().format_help().partition("options:")[2].strip("\n")]

    def on_descendant_focus(self) -> None:
        self.redraw()

    def redraw(self) -> None:
        if self._flags.has_focus:
            self.show_keys(("enter", "Fit again"), ("tab", "Back"), "close", ("f1", "Help"))
        elif self._questions:
            on_button = isinstance(self.focused, Button)
            doing = "Fit" if on_button else "Next" if isinstance(self.focused, Input) else "Change"
            self.show_keys(("enter", doing), ("tab", "Next"), "close", ("f1", "Help"))
        else:
            repair = ["repair"] if self._ready else []
            self.show_keys(*repair, ("↑↓", "Scroll"), ("tab", "Options"), "close", "help")

    def _say(self, doing: str) -> None:
        about = f" · {one_line(self._export.name, 30)} · {plain(doing)}"
        self._title.update(Text.assemble(("Fit", "bold"), about))
        self.redraw()

    def _fit(self, line: str, *, from_form: bool = False) -> None:
        """Fit on the worker's thread with a line of options, and show whatever comes of it."""
        host = self.console

        def if_open(show: Callable[[], None]) -> None:
            if self in host.screen_stack:
                show()

        def progress(what: str, done: int, _: int | None) -> None:
            host.call_later(if_open, partial(self._say, f"{done:,} {what}…"))

        def done(view: FitView) -> None:
            if_open(partial(self._show_fit, view, line))

        def failed(error: RepairError) -> None:
            if isinstance(error, Unanswered):
                if_open(partial(self._ask, error, line))
            else:
                if_open(partial(self._complain, error, from_form=from_form))

        if not self._busy:
            self._busy, self._ready = True, None
            self._say("reading…")
            host.later(partial(self._work, line, progress), done, failed)

    def _work(self, line: str, progress: Callable[[str, int, int | None], None]) -> FitView:
        args = _parser().parse_args(_words(line))
        args.grid = args.grid or (typed_path(self._form.start) if self._form.start else None)
        if not args.out:  # The folder is this screen's own, and the line shows every answer.
            args.force = args.forget = True
        return FitView(
            run_fit(self._export, args.out or self._folder, args, progress), details=True
        )

    def _clear(self, line: str) -> None:
        """Make way for a new result, which the options in `line` gave."""
        self._busy, self._flags.value = False, line
        self._problem.update("")
        self._problem.display = False
        self._body.show("")
        if self._questions:
            self._questions.remove()
            self._questions = None
        self._page.scroll_home(animate=False)

    def _show_fit(self, view: FitView, line: str) -> None:
        self._clear(line)
        scenario = view.fit.files["scenario"]
        self._ready = replace(self._form, scenario=scenario, start="")
        self._body.display = self._page.can_focus = True
        self._body.show(view)
        self.set_focus(self._page)
        self._say(f"saved in {Path(scenario).parent}")

    def _ask(self, doubt: Unanswered, line: str) -> None:
        self._clear(line)
        self._body.display = self._page.can_focus = False
        self._questions = QuestionForm(doubt.questions)
        self._page.mount(self._questions)
        self._say("not fitted yet")

    def _complain(self, error: RepairError, *, from_form: bool) -> None:
        """Show an error. If it came of the form, the form stays as it is, to be corrected."""
        if not from_form:
            self._clear(self._flags.value)
            self.set_focus(self._flags)
        self._busy, self._problem.display = False, True
        self._problem.update(Text(plain(str(error)), "bold"))
        self._say("not fitted")

    def action_repair(self) -> None:
        if self._ready:
            self.post_message(StartSession(self._ready, self.console.complain))
            self._ready = None
