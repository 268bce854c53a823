"""What every screen has: keys from the table of commands, and a bar that shows them."""

from collections.abc import Sequence
from typing import ClassVar, cast

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Vertical
from textual.keys import _character_to_key
from textual.screen import ModalScreen, Screen

from ...keys import COMMANDS, commands_in, key_label, keys_of, split_key
from ..host import Host
from ..widgets.key_bar import KeyBar

WIDE = [(110, "-wide")]
"""The breakpoint of a screen that has a wide layout. Crossing it paints the whole screen again."""

_KEYPAD = {"+": "add", "-": "subtract"}


def textual_keys(keys: str) -> str:
    """Spell keys as Textual reports them.

    It sorts the modifiers, names punctuation in words, and has other names for the keypad's keys.
    """
    names = []
    for key in keys.split(","):
        held, last = split_key(key)
        for name in filter(
            None, (_character_to_key(last) if len(last) == 1 else last, _KEYPAD.get(last))
        ):
            names.append("+".join([*sorted(held), name]))
    return ",".join(names)


def bindings_for(place: str, priority: bool = False) -> list[BindingType]:
    return [
        Binding(
            textual_keys(command.keys),
            command.id,
            command.label,
            show=False,
            priority=priority,
            id=command.id,
        )
        for command in commands_in(place)
    ]


class Page[Answer](Screen[Answer]):
    PLACE: ClassVar[str] = ""
    """The name of this screen in the table of commands."""

    @property
    def console(self) -> Host:
        return cast(Host, self.app)

    @property
    def roomy(self) -> bool:
        """Whether the window can show a proposal together with the table and the regions."""
        return self.app.size.width >= 50 and self.app.size.height >= 16

    def key(self, command: str) -> str:
        return key_label(keys_of(COMMANDS[command], self.console.settings.keys)[0])

    def show_keys(self, *commands: str | tuple[str, str]) -> None:
        """Commands by id, or as (id, label). An id that is no command is shown as the key."""
        pairs = [(c, COMMANDS[c].label) if isinstance(c, str) else c for c in commands]
        self.query_one(KeyBar).show(
            [(name, self.key(name) if name in COMMANDS else name, label) for name, label in pairs]
        )

    def help_text(self) -> Sequence[str]:
        """Paragraphs on what this screen shows, for the help."""
        return ()

    def withholds(self, command: str) -> bool:
        """Whether one of this screen's commands can never work here, so the help leaves it out."""
        return False

    def redraw(self) -> None:
        """Bring the screen up to date."""

    def leave(self, answer: Answer | None = None) -> None:
        if self.is_active:  # a double press must not close the screen below as well
            self.dismiss(answer)

    def action_close(self) -> None:
        self.leave()


class Dialog[Answer](Page[Answer | None], ModalScreen[Answer | None]):
    PLACE = "dialog"
    BINDINGS: ClassVar[list[BindingType]] = [
        *bindings_for(PLACE),
        Binding(textual_keys(COMMANDS["help"].keys), "app.help", show=False, id="help"),
    ]
    LARGE: ClassVar[bool] = False
    heading = ""

    def compose(self) -> ComposeResult:
        with Vertical(id="box", classes="large" if self.LARGE else "") as box:
            box.border_title = Text(self.heading, "bold")
            yield from self.content()
            yield KeyBar()

    def content(self) -> ComposeResult:
        raise NotImplementedError
