"""The two forms of the start screen: a hotel's own files, and the research controls."""

from rich.text import Text
from textual import on
from textual.app import ComposeResult
from textual.containers import Horizontal, Vertical
from textual.widgets import Input, Label, OptionList
from textual.widgets.option_list import Option

from ....editors.names import BUILT_IN, SUMMARIES, default_editor
from ....engine.errors import BadInput
from ....engine.files import names
from ....engine.text import one_line
from ..host import CHECK, Form
from .path_input import PathInput
from .toggle import Toggle

_SOURCES = (*names.EXPORT_KINDS, ".toml")
_GRIDS = (".csv", ".tsv", ".txt", ".xlsx", ".xlsm")


def named_option(name: str, summary: str) -> Option:
    return Option(Text.assemble((f"{one_line(name):<10} ", "bold"), summary), id=name)


def editor_options(extra: str | None = None, offered: dict[str, str] = SUMMARIES) -> list[Option]:
    """The `offered` editors, after `extra` if that is not one of them."""
    first = {extra: BUILT_IN.get(extra, "your own")} if extra and extra not in offered else {}
    return [named_option(name, summary) for name, summary in (first | offered).items()]


class HotelForm(Vertical):
    """It offers the sample hotel first, and then asks for the user's own files."""

    def __init__(self, editor: str | None) -> None:
        super().__init__(id="hotel", classes="pane")
        self.border_title, self._editor = "Improve my hotel's rates", editor
        sample = Text.assemble(("Try a made-up sample hotel", "bold"), ", if you have no files yet")
        self.sample = OptionList(Option(sample), id="sample", compact=True)
        self._export = PathInput(_SOURCES, placeholder="a .csv or .xlsx, or a fitted hotel.toml")
        self._grid = PathInput(_GRIDS, placeholder="a .csv or .xlsx, if you have one")
        self._check = Toggle("Only check my grid, and change nothing")

    def compose(self) -> ComposeResult:
        yield self.sample
        yield Label("Or type the paths of your own files, or drag them here.", id="own")
        yield Horizontal(Label("Reservations"), self._export, classes="field")
        yield Horizontal(Label("Rate grid"), self._grid, classes="field")
        yield self._check

    def take(self, path: str) -> None:
        """Put a path that was dropped on the screen into the first field that is empty."""
        field = self._grid if self._export.value else self._export
        field.value = path
        self.screen.set_focus(self._grid)

    def sample_form(self) -> Form:
        return Form(sample=True, editor=self._editor)

    def form(self) -> Form:
        if not (export := self._export.value.strip()):
            raise BadInput("Give your reservations export too, since the money comes from it.")
        editor = CHECK if self._check.value else self._editor
        return Form(scenario=export, start=self._grid.value.strip(), editor=editor)


class ResearchForm(Horizontal):
    """Any scenario, start grid, budget and editor. As it first stands, it is the paper's hotel."""

    def __init__(self, editor: str | None) -> None:
        super().__init__(id="research", classes="pane")
        self.border_title = "Research controls"
        self._editor_was_named, self._from_grid = bool(editor), False
        self.scenario = PathInput(_SOURCES, names.BUILT_IN, placeholder="paper, blind or a file")
        self._start = PathInput(_GRIDS, placeholder="none, a .csv or .xlsx")
        self._budget = Input(placeholder="no limit", compact=True)
        self._traffic = Toggle("Show cell traffic")
        self._editors = OptionList(*editor_options(editor), id="editors", compact=True)
        self._editors.highlighted = self._editors.get_option_index(editor) if editor else 0

    def compose(self) -> ComposeResult:
        with Vertical(id="fields"):
            yield from (Label("Scenario"), self.scenario)
            yield from (Label("Start from a rate grid"), self._start)
            yield from (Label("Budget of evaluations"), self._budget)
            yield self._traffic
        yield Vertical(Label("Editor"), self._editors, id="choice")

    @on(Input.Changed)
    def _suit_the_grid(self) -> None:
        """Choose the editor and cell traffic that suit a start grid, unless the user has chosen."""
        scenario = self.scenario.value.strip().lower()
        has_grid = scenario == "blind-damaged" or scenario.strip("'\"").endswith(names.EXPORT_KINDS)
        from_grid = has_grid or bool(self._start.value.strip())
        if from_grid == self._from_grid:
            return
        editors = self._editors
        old, new = (
            editors.get_option_index(default_editor(from_grid=flag))
            for flag in (self._from_grid, from_grid)
        )
        if editors.highlighted == old and not self._editor_was_named:
            editors.highlighted = new
        self._from_grid = from_grid
        if from_grid:
            editors.add_option(named_option(CHECK, "is my grid good? Audit it as it is"))
        else:
            editors.remove_option(CHECK)
        self.set_class(from_grid, "check")
        self._traffic.value = from_grid and not scenario.startswith("blind")

    def form(self) -> Form:
        self._suit_the_grid()
        return Form(
            scenario=self.scenario.value.strip(),
            start=self._start.value.strip(),
            budget=self._budget.value.strip(),
            cell_traffic=self._traffic.value,
            editor=self._editors.get_option_at_index(self._editors.highlighted or 0).id,
        )
