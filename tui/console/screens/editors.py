"""The dialog that switches editors."""

from textual import on
from textual.app import ComposeResult
from textual.widgets import Input, OptionList

from ....editors.names import REVENUE_SUMMARIES, SUMMARIES
from ....sessions.run.resume import EditorChoice
from ..widgets.start_forms import editor_options
from ..widgets.toggle import Toggle
from .base import Dialog


class EditorDialog(Dialog[EditorChoice]):
    heading = "Switch editor"

    def __init__(self, choice: EditorChoice, goal: str) -> None:
        super().__init__()
        self._editor, self._shuffled = choice
        self._goal = goal

    def content(self) -> ComposeResult:
        offered = REVENUE_SUMMARIES if self._goal == "revenue" else SUMMARIES
        yield OptionList(*editor_options(self._editor, offered), compact=True)
        yield Input(placeholder="or your own: package.module:Class", compact=True)
        placebo = Toggle("Placebo: shuffle the regions that it sees", self._shuffled)
        placebo.display = self._goal == "likeness"
        yield placebo

    def on_mount(self) -> None:
        options = self.query_one(OptionList)
        options.highlighted = options.get_option_index(self._editor)
        self.show_keys(("enter", "Switch"), ("tab", "Next field"), ("close", "Cancel"))

    @on(OptionList.OptionSelected)
    @on(Input.Submitted)
    def _choose(self, event: OptionList.OptionSelected | Input.Submitted) -> None:
        name = event.value.strip() if isinstance(event, Input.Submitted) else event.option.id
        if name:
            self.leave(EditorChoice(name, self.query_one(Toggle).value))
