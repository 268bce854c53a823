"""What every screen has: keys from the table of commands, and a bar that shows them."""

from typing import TYPE_CHECKING, Any, ClassVar, Generic, TypeVar, cast

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Vertical
from textual.screen import ModalScreen, Screen

from ...keys import COMMANDS, commands_in, key_label, keys_of
from ..widgets.key_bar import KeyBar

if TYPE_CHECKING:
    from ..app import RepairConsole

Answer = TypeVar("Answer")


def bindings_for(place: str, priority: bool = False) -> list[BindingType]:
    return [
        Binding(
            command.keys, command.id, command.label, show=False, priority=priority, id=command.id
        )
        for command in commands_in(place)
    ]


class Page(Screen[Answer], Generic[Answer]):
    PLACE: ClassVar[str] = ""
    """Its name in the table of commands."""

    @property
    def console(self) -> "RepairConsole":
        return cast("RepairConsole", self.app)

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

    def redraw(self) -> None:
        """Bring the screen up to date."""

    def leave(self, answer: Any = None) -> None:
        if self.is_active:  # a double press must not close the screen below as well
            self.dismiss(answer)

    def action_close(self) -> None:
        self.leave()


class Dialog(Page[Answer | None], ModalScreen[Answer | None]):
    PLACE = "dialog"
    BINDINGS: ClassVar[list[BindingType]] = [
        *bindings_for(PLACE),
        Binding(COMMANDS["help"].keys, "app.help", show=False, id="help"),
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
