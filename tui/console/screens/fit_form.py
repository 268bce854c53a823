"""The questions of a fit as a form: a choice or a line to type in for each, and one button."""

from collections.abc import Sequence
from dataclasses import dataclass

from rich.text import Text
from textual import on
from textual.app import ComposeResult
from textual.containers import Vertical
from textual.message import Message
from textual.widgets import Button, Input, Select, Static

from ....engine.questions import Flag, Question
from ....engine.text import plain, plural

type _Field = Select[Flag] | Input


@dataclass
class Answered(Message):
    flags: list[Flag]


def _field(question: Question) -> _Field:
    """Make the field for a question, filled in with the likeliest answer if there is one."""
    if question.choices and (question.guess or not _needs_typing(question)):
        options = [(Text(plain(choice.label)), choice.flag) for choice in question.choices]
        if question.guess and question.guess in [flag for _, flag in options]:
            return Select(options, value=question.guess, allow_blank=False, compact=True)
        return Select(options, prompt="Choose one", compact=True)
    guess = question.guess.value.rpartition("=")[2] if question.guess else ""
    return Input(plain(guess), placeholder="Type the answer", compact=True)


def _needs_typing(question: Question) -> bool:
    """Tell whether the values to choose from were too many to list."""
    return bool(question.form and question.form.name == "--where")


class QuestionForm(Vertical):
    DEFAULT_CSS = """
    QuestionForm { height: auto; }
    QuestionForm > .question { margin-top: 1; }
    QuestionForm > Select, QuestionForm > Input { margin-left: 3; width: 1fr; max-width: 76; }
    QuestionForm > Select:focus > SelectCurrent, QuestionForm > Input:focus {
        background: $primary 50%; text-style: bold;
    }
    QuestionForm Select.-textual-compact > SelectOverlay { border: round $accent !important; }
    QuestionForm > Button { margin: 1 0; }
    """

    def __init__(self, questions: Sequence[Question]) -> None:
        super().__init__()
        self._questions = questions
        self._fields = list(map(_field, questions))

    def compose(self) -> ComposeResult:
        count = plural(len(self._questions), "question")
        yield Static(f"Please answer {count}. The likeliest answers are filled in: check them.")
        for number, (question, field) in enumerate(zip(self._questions, self._fields, strict=True)):
            yield Static(Text(f"{number + 1}. {plain(question.text)}", "bold"), classes="question")
            yield field
        button = Button("Fit with these answers", variant="primary", compact=True)
        button.active_effect_duration = 0  # While it looks pressed, a button ignores `enter`.
        yield button

    def on_mount(self) -> None:
        self._fields[0].focus(scroll_visible=False)

    @on(Input.Submitted)
    def _go_on(self, event: Input.Submitted) -> None:
        event.stop()
        self.screen.focus_next()

    @on(Button.Pressed)
    def _submit(self) -> None:
        flags = []
        for question, field in zip(self._questions, self._fields, strict=True):
            if isinstance(field, Input):
                flag = question.typed(field.value.strip()) if field.value.strip() else None
            else:
                flag = field.selection
            if flag is None:
                self.notify("This question still needs an answer.", severity="warning")
                field.focus()
                return
            flags.append(flag)
        self.post_message(Answered(flags))
