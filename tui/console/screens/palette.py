"""The command palette."""

from contextlib import suppress

from textual.command import CommandPalette


class Palette(CommandPalette):
    def _action_command_list(self, action: str) -> None:
        with suppress(LookupError):  # Textual cannot page a list that is still empty
            super()._action_command_list(action)
