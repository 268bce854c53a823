"""The console. It paints before it imports NumPy or numba, and keeps slow work on the worker."""

import threading
import traceback
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from typing import ClassVar

from rich.terminal_theme import TerminalTheme
from rich.text import Text
from textual import events
from textual.app import SystemCommand
from textual.binding import BindingType
from textual.screen import Screen

from ...engine.errors import RepairError
from ...engine.files.names import EXPORT_KINDS
from ...engine.text import plain
from ..keys import EVERYWHERE, commands_in
from ..settings import Settings
from .host import (
    CompareSessions,
    Host,
    LeaveSession,
    OpenSession,
    ReplaySession,
    StartSession,
)
from .screens.base import Page, bindings_for, textual_keys
from .screens.start import StartScreen
from .screens.text import help_screen
lazy from ...sessions.likeness.warm_up import warm_up
lazy from . import opening
lazy from .controller import Controller
lazy from .screens.fit import FitScreen
lazy from .screens.palette import Palette
lazy from .workbench.workbench import Workbench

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


class RepairConsole(Host):
    """The console's app. It imports `opening`, its heavy half, only on the worker's thread."""

    TITLE = "Repair Console"
    CSS_PATH = "console.tcss"
    BINDINGS: ClassVar[list[BindingType]] = bindings_for(EVERYWHERE)
    CAN_REMAP: ClassVar[bool] = True
    """Whether the help says how to change the keys, which a person in a trial cannot do."""

    def __init__(
        self,
        settings: Settings,
        path: Path | None = None,
        editor: str | None = None,
    ) -> None:
        super().__init__(settings, editor)
        self._path = path
        self.theme = _THEMES[settings.theme]
        self.ansi_theme_dark = _DARK_COLOURS
        self.animation_level = "none"
        self.controller: Controller | None = None
        self.failure: RepairError | None = None
        """Why the session named on the command line could not be opened."""
        self._warming: threading.Thread | None = None

    def get_default_screen(self) -> Screen[None]:
        self._start = StartScreen(opening=self._path)
        return self._start

    def on_mount(self) -> None:
        self.set_keymap({name: textual_keys(keys) for name, keys in self.settings.keys.items()})
        self.call_after_refresh(self._begin)

    def _begin(self) -> None:
        if self._path:
            self.on_open_session(OpenSession(self._path, self._give_up))
        self.later(lambda: opening, self._warm_up)  # Using the name is what imports the module.

    def _give_up(self, error: RepairError) -> None:
        self.failure = error
        self.exit(return_code=error.status)

    def _warm_up(self, _: object) -> None:
        """Load the kernels on a thread of their own, so that no decision has to wait for them."""

        def work() -> None:
            try:
                warm_up()
            finally:
                self.call_later(self._warmed)

        self._warming = threading.Thread(target=work, daemon=True)
        self._warming.start()

    def _warmed(self) -> None:
        self.warm = True
        for screen in self.screen_stack:
            if isinstance(screen, Page) and screen.is_mounted:
                screen.redraw()

    def on_start_session(self, request: StartSession) -> None:
        def create() -> Controller:
            return opening.create(request.form, self.settings)

        if request.form.scenario.strip("'\"").lower().endswith(EXPORT_KINDS):
            self.push_screen(FitScreen(request.form))
        else:
            self.later(create, self._show_workbench, request.failed)

    def on_open_session(self, request: OpenSession) -> None:
        def reopen() -> Controller:
            return opening.reopen(request.path, self.first_editor, self.settings)

        self.later(reopen, self._show_workbench, request.failed)

    def _show_workbench(self, controller: Controller) -> None:
        self._close_session()
        self.controller = controller
        self.push_screen(Workbench(controller))

    def on_replay_session(self, request: ReplaySession) -> None:
        def read() -> Callable[[], Screen[None]]:
            return opening.replay_screen(request.find())

        self.later(read, partial(self._show_over, self.screen))

    def on_compare_sessions(self, request: CompareSessions) -> None:
        def read() -> Callable[[], Screen[None]]:
            return opening.compare_screen(request.paths)

        self.later(read, partial(self._show_over, self.screen), request.failed)

    def _show_over(self, asker: Screen[object], make: Callable[[], Screen[None]]) -> None:
        if self.screen is asker:  # or else the operator has moved on
            self.push_screen(make())

    async def on_leave_session(self, _: LeaveSession) -> None:
        await self._start.show_form()
        self._close_session()

    def _close_session(self) -> None:
        if controller := self.controller:
            controller.stop.set()
            self.controller = None
            self.later(controller.close)
        while len(self.screen_stack) > 1:
            self.pop_screen()

    def wind_down(self, patience: float = 0.3) -> bool:
        """Save what is unsaved. Return False if a thread is still at work that can be dropped."""
        if self.controller:
            self.controller.stop.set()
            self.later(self.controller.close)
        self.worker.finish(patience)
        return not self.worker.busy and not (self._warming and self._warming.is_alive())

    async def on_key(self, event: events.Key) -> None:
        """Ctrl+C quits from any screen. A priority binding would overtake the keys before it."""
        if event.key == "ctrl+c":
            event.prevent_default()
            await self.action_quit()

    def ask_to_quit(self, status: int) -> None:
        """Have the console quit. Unlike `exit`, this is safe to call from a signal handler."""
        if self._loop is None:
            raise SystemExit(status)
        self._loop.call_soon_threadsafe(partial(self.exit, return_code=status))

    async def action_quit(self) -> None:
        if self.controller:
            self.controller.stop.set()
        self.call_after_refresh(self.exit)  # after the messages of earlier keys

    def action_theme(self) -> None:
        self.theme = _THEMES["light" if self.current_theme.dark else "dark"]

    def action_palette(self) -> None:
        self.action_command_palette()

    def action_command_palette(self) -> None:
        if not isinstance(self.screen, Palette):
            self.push_screen(Palette(id="--command-palette"))

    def action_help(self) -> None:
        if isinstance(self.screen, Page) and self.screen.id != "help":
            self.push_screen(help_screen(self.screen, self.settings.keys, can_remap=self.CAN_REMAP))

    def get_system_commands(self, screen: Screen[object]) -> Iterable[SystemCommand]:
        place = screen.PLACE if isinstance(screen, Page) else ""
        for owner, where in ((screen, place), (self, EVERYWHERE)):
            for command in commands_in(where):
                if command.id != "palette" and owner.check_action(command.id, ()):
                    action = partial(owner.run_action, command.id)
                    yield SystemCommand(command.label, command.help, action)

    def _fatal_error(self) -> None:
        """Report a crash without the local variables that Textual prints, which may hold a key."""
        self.panic(Text(plain(traceback.format_exc())))
