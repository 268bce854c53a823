"""The export dialog."""

from collections.abc import Callable
from pathlib import Path

from rich.text import Text
from textual.app import ComposeResult
from textual.widgets import Input, Static

from ....engine.errors import RepairError
from ....engine.text import plain
from ....sessions.store.paths import typed_path
from ..widgets.path_input import PathInput
from .base import Dialog


class ExportDialog(Dialog[None]):
    heading = "Export"

    def __init__(self, write: Callable[[Path], list[str]], suggestion: str, flat: str) -> None:
        """`write` runs on the worker's thread. `flat` names what an .xlsx or .csv would hold."""
        super().__init__()
        self._write, self._suggestion, self._flat = write, plain(suggestion), flat
        self._writing = False

    def content(self) -> ComposeResult:
        yield Static(f"\n.xlsx and .csv give {self._flat}, .html a report, and .json the data.\n")
        yield PathInput((), value=self._suggestion)
        yield Static(classes="problem")

    def on_mount(self) -> None:
        self.show_keys(("enter", "Save"), ("close", "Cancel"))

    def on_input_submitted(self, event: Input.Submitted) -> None:
        target, app = typed_path(event.value), self.console

        def done(notes: list[str]) -> None:
            app.notify(
                plain("\n".join([f"Wrote {target.absolute()}", *notes[:1]]).removesuffix(":")),
                markup=False,
            )
            self.leave()

        def failed(error: RepairError) -> None:
            self._writing = False
            if self.is_active:
                self.query_one(".problem", Static).update(Text(plain(str(error))))
            else:
                app.complain(error)

        if not self._writing:
            self._writing = True
            app.later(lambda: self._write(target), done, failed, saves=f"the export to {target}")
