"""The bar of keys at the foot of a screen."""

from rich.text import Text
from textual import events
from textual.widget import Widget

from ...keys import COMMANDS, EVERYWHERE


class KeyBar(Widget):
    """It shows as many keys as fit, always including the last one. A click presses a key."""

    ALLOW_SELECT = False

    def __init__(self) -> None:
        super().__init__()
        self._keys: list[tuple[str, str, str]] = []
        self._ends: list[tuple[int, str]] = []

    def show(self, keys: list[tuple[str, str, str]]) -> None:
        """Show these keys, each given as its command, its key and its label."""
        if keys != self._keys:
            self._keys = keys
            self.refresh()

    def render(self) -> Text:
        keys = list(self._keys)
        while len(keys) > 1 and sum(len(k) + len(t) + 3 for _, k, t in keys) > self.size.width + 1:
            del keys[-2]
        line, self._ends = Text(no_wrap=True), []
        for command, key, label in keys:
            line.append(f" {key}", f"bold {self.app.theme_variables['text-accent'][:7]}")
            line.append(f" {label} ")
            self._ends.append((line.cell_len, command))
        return line

    async def on_click(self, event: events.Click) -> None:
        command = next((command for end, command in self._ends if event.x < end), "")
        if command in COMMANDS:
            owner = self.app if COMMANDS[command].places == EVERYWHERE else self.screen
            await owner.run_action(command)
