"""The line where a patch is typed or pasted."""

import re

from textual import events
from textual.widgets import Input

from ....engine.text import plain


class PatchLine(Input):
    def __init__(self) -> None:
        super().__init__(compact=True, select_on_focus=False)

    @property
    def content_width(self) -> int:
        """At least the line's own width, since each change of this lays the whole screen out."""
        return max(super().content_width, self.size.width)

    def paste(self, text: str) -> None:
        """Join pasted lines into one. Each line is an edit, unless the text is JSON."""
        lines = [line for part in re.split(r"[\r\n]", text) if (line := plain(part).strip())]
        is_json = (self.value + "".join(lines[:1])).lstrip().startswith(("{", "`"))
        self.replace((" " if is_json else "; ").join(lines).expandtabs(1), *self.selection)

    def _on_paste(self, event: events.Paste) -> None:
        event.prevent_default()  # which keeps only the first line
        event.stop()
        self.paste(event.text)
