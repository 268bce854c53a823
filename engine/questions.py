"""Questions that only the user can answer, as data.

The command line prints them as one message, and the console draws them as a form. Every answer is
a flag of the command that asked, so both interfaces go on in the same way.
"""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from .errors import BadInput
from .shell import shell_words
from .text import listed


class Flag(NamedTuple):
    """A flag and its value, such as `Flag("--column", "arrival=Check-in")`."""

    name: str
    value: str

    def words(self) -> list[str]:
        """Return the flag as a command's arguments, such as ["--rooms", "120"].

        A value that starts with a dash would be read as another flag, so it is joined on with "=".
        """
        return [f"{self.name}={self.value}"] if self.value.startswith("-") else list(self)

    def __str__(self) -> str:
        return shell_words(*self.words())


class Choice(NamedTuple):
    """One possible answer: what it means in the user's words, and the flag that gives it."""

    label: str
    flag: Flag


class Question(NamedTuple):
    """Something that is missing or in doubt."""

    text: str
    """Whole sentences that say what was seen, and ask."""
    choices: tuple[Choice, ...] = ()
    """The answers to pick from. There are none if the answer has to be typed."""
    guess: Flag | None = None
    """The likeliest answer. It is proposed to the user, and never acted on unasked."""
    form: Flag | None = None
    """The shape of any answer, such as `--season Peak=DATES`, if the choices are many or none.

    A typed answer takes the place of whatever follows the last equals sign.
    """

    def typed(self, answer: str) -> Flag:
        """Return the flag that gives `answer`, for a question that has a `form`."""
        assert self.form
        name, equals, _ = self.form.value.rpartition("=")
        return Flag(self.form.name, f"{name}{equals}{answer}")

    def advice(self) -> list[str]:
        """Say how to answer on the command line, with a line for each way."""
        if not self.form:
            return [f"{choice.label}: {choice.flag}" for choice in self.choices]
        return [f"Probably {self.guess}" if self.guess else f"Answer with {self.form}"]


class Unanswered(BadInput):
    """The work cannot go on until the user has answered `questions`."""

    def __init__(
        self,
        questions: Iterable[Question],
        *,
        subject: str = "",
        columns: Sequence[str] = (),
        command: str = "",
    ) -> None:
        """Build one message out of all the questions.

        `subject` is the name of the file that they are about, and `columns` are its headings, which
        the message lists. `command` is what the user typed. The message ends with that command and
        the likely answers.
        """
        self.questions, self.subject, self.columns = tuple(questions), subject, tuple(columns)
        super().__init__(self._message(command))

    def _message(self, command: str) -> str:
        count = "1 question" if len(self.questions) == 1 else f"{len(self.questions)} questions"
        lines = [f"{self.subject or 'it'} cannot be fitted until you answer {count}."]
        for number, question in enumerate(self.questions, 1):
            lines += [f"{number}. {question.text}", *(f"   {way}" for way in question.advice())]
        if self.columns:
            lines.append(f"Its columns are: {listed(self.columns, 80)}.")
        flags = (question.guess or question.form for question in self.questions)
        if all(question.guess for question in self.questions):
            lines.append("These are the likeliest answers. Check them, and then try:")
        else:
            lines.append("Fill in the words in capitals, check the rest, and then try:")
        lines.append(" ".join([command, *(str(flag) for flag in flags if flag)]).strip())
        return "\n".join(lines)
