"""The bar of keys at the foot of a screen."""

from rich.cells import cell_len
from rich.segment import Segment
from rich.style import Style
from textual import events

from ...keys import COMMANDS, EVERYWHERE
from .painted import Painted


class KeyBar(Painted):
    """It shows as many keys as fit, always including the last one. A click presses a key."""

    def __init__(self) -> None:
        super().__init__()
        self._keys: list[tuple[str, str, str]] = []
        self._ends: list[tuple[int, str]] = []

    def show(self, keys: list[tuple[str, str, str]]) -> None:
        """Show these keys, each given as its command, its key and its label."""
        if keys != self._keys:
            self._keys = keys
            self.refresh_changed()

    def line_segments(self, y: int) -> list[Segment]:
        keys = list(self._keys)
        while len(keys) > 1 and sum(len(k) + len(t) + 3 for _, k, t in keys) > self.size.width + 1:
            del keys[-2]
        accent = Style.parse(f"bold {self.app.theme_variables['text-accent'][:7]}")
        line, self._ends, end = [], [], 0
        for command, key, label in keys:
            line += [Segment(f" {key}", accent), Segment(f" {label} ")]
            end += cell_len(key + label) + 3
            self._ends.append((end, command))
        return line

    async def on_click(self, event: events.Click) -> None:
        command = next((command for end, command in self._ends if event.x < end), "")
        if command in COMMANDS:
            owner = self.app if COMMANDS[command].places == EVERYWHERE else self.screen
            await owner.run_action(command)
