"""The console. It paints before it imports NumPy or numba, and keeps slow work on the worker."""

import threading
import traceback
from collections.abc import Callable, Iterable
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING, Any, ClassVar, TypeVar

from rich.terminal_theme import TerminalTheme
from rich.text import Text
from textual import events
from textual.app import App, SystemCommand
from textual.binding import BindingType
from textual.screen import Screen

from ...engine.errors import RepairError
from ...engine.text import plain
from ..keys import EVERYWHERE, commands_in
from ..settings import Settings
from .screens.base import Page, bindings_for
from .screens.start import StartScreen
from .screens.text import help_screen
from .worker import Worker

if TYPE_CHECKING:
    from .controller import Controller

Value = TypeVar("Value")

_THEMES = {"dark": "textual-dark", "light": "textual-light"}
# Textual's own red is too dark to read once NO_COLOR has turned it grey.
_DARK_COLOURS = TerminalTheme(
    (18, 18, 18),
    (224, 224, 224),
    [
        (26, 26, 26),
        (255, 128, 128),
        (126, 211, 133),
        (240, 190, 90),
        (130, 170, 255),
        (215, 150, 240),
        (88, 209, 235),
        (200, 200, 200),
    ],
)


def launch() -> Any:
    """The heavy half of the console. Call it first from the worker's thread."""
    module: ModuleType = import_module(".opening", __package__)
    return module


class RepairConsole(App[None]):
    TITLE = "Repair Console"
    CSS_PATH = "console.tcss"
    HORIZONTAL_BREAKPOINTS = [(0, "-narrow"), (110, "-wide")]  # noqa: RUF012
    BINDINGS: ClassVar[list[BindingType]] = bindings_for(EVERYWHERE)

    def __init__(
        self, settings: Settings, path: Path | None = None, editor: str | None = None
    ) -> None:
        super().__init__()
        self.settings, self._path, self.first_editor = settings, path, editor
        self.theme = _THEMES[settings.theme]
        self.ansi_theme_dark = _DARK_COLOURS
        self.animation_level = "none"
        self.worker = Worker(self.call_later)
        self.controller: Controller | None = None
        self.warm = False
        self.failure: RepairError | None = None
        """Why the session named on the command line could not be opened."""
        self._warming: threading.Thread | None = None

    def get_default_screen(self) -> Screen[None]:
        return StartScreen(opening=self._path)

    def on_mount(self) -> None:
        self.set_keymap(self.settings.keys)
        self.call_after_refresh(self._begin)

    def _begin(self) -> None:
        if self._path:
            self.reopen(self._path, self._give_up)
        self.later(launch, self._warm_up)

    def _give_up(self, error: RepairError) -> None:
        self.failure = error
        self.exit(return_code=error.status)

    def _warm_up(self, _: object) -> None:
        """On its own thread, so that decisions, which need no kernel, never queue behind it."""

        def work() -> None:
            try:
                import_module("...sessions.warm_up", __package__).warm_up()
            finally:
                self.call_later(self._warmed)

        self._warming = threading.Thread(target=work, daemon=True)
        self._warming.start()

    def _warmed(self) -> None:
        self.warm = True
        for screen in self.screen_stack:
            if isinstance(screen, Page):
                screen.redraw()

    def later(
        self,
        job: Callable[[], Value],
        done: Callable[[Value], object],
        failed: Callable[[RepairError], object] | None = None,
        *,
        precious: bool = False,
    ) -> None:
        """Do `job` on the worker's thread, then call `done` or `failed` on this one."""

        def sort_out(error: Exception) -> None:
            if not isinstance(error, RepairError):
                raise error
            (failed or self.complain)(error)

        self.worker.submit(job, done, sort_out, precious=precious)

    def complain(self, error: RepairError) -> None:
        self.notify(plain(str(error)), severity="error", markup=False, timeout=8)

    def reopen(self, path: Path, failed: Callable[[RepairError], object]) -> None:
        self.later(
            lambda: launch().reopen(path, self.first_editor, self.settings), self.sit, failed
        )

    def sit(self, controller: "Controller") -> None:
        self.controller = controller
        self.push_screen(launch().Workbench(controller))

    def leave_session(self) -> None:
        if controller := self.controller:
            controller.stop.set()
            self.controller = None
            self.later(controller.session.close, lambda _: None)
        while len(self.screen_stack) > 1:
            self.pop_screen()

    def replay(self, path: Path) -> None:
        def show(recording: object) -> None:
            if not isinstance(self.screen, launch().ReplayScreen):
                self.push_screen(launch().ReplayScreen(recording))

        self.later(lambda: launch().read_recording(path), show)

    def wind_down(self, patience: float = 0.3) -> bool:
        """Save what is unsaved. False if some thread is still at work that can be dropped."""
        if self.controller:
            self.controller.stop.set()
            self.later(self.controller.session.close, lambda _: None)
        self.worker.finish(patience)
        return not self.worker.busy and not (self._warming and self._warming.is_alive())

    async def on_key(self, event: events.Key) -> None:
        """Ctrl+C quits from any screen. A priority binding would overtake the keys before it."""
        if event.key == "ctrl+c":
            event.prevent_default()
            await self.action_quit()

    async def action_quit(self) -> None:
        if self.controller:
            self.controller.stop.set()
        self.call_after_refresh(self.exit)  # after the messages of earlier keys

    def action_theme(self) -> None:
        self.theme = _THEMES["light" if self.current_theme.dark else "dark"]

    def action_palette(self) -> None:
        self.action_command_palette()

    def action_help(self) -> None:
        if isinstance(self.screen, Page) and self.screen.id != "help":
            self.push_screen(help_screen(self.screen.PLACE, self.settings.keys))

    def get_system_commands(self, screen: Screen[Any]) -> Iterable[SystemCommand]:
        place = screen.PLACE if isinstance(screen, Page) else ""
        for owner, where in ((screen, place), (self, EVERYWHERE)):
            for command in commands_in(where):
                if command.id != "palette" and owner.check_action(command.id, ()):
                    action = getattr(owner, f"action_{command.id}")
                    yield SystemCommand(command.label, command.help, action)

    def _fatal_error(self) -> None:
        """Textual's own crash report prints local variables, and those may hold a key."""
        self.panic(Text(plain(traceback.format_exc())))
