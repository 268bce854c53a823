"""The export dialog."""

from pathlib import Path

from rich.text import Text
from textual.app import ComposeResult
from textual.widgets import Input, Static

from ....engine.errors import RepairError
from ....engine.text import plain
from ....sessions.export.write import export
from ....sessions.store.paths import typed_path
from .base import Dialog


class ExportDialog(Dialog[None]):
    heading = "Export"

    def __init__(self, sessions: list[Path], suggestion: str) -> None:
        super().__init__()
        self._sessions, self._suggestion = sessions, plain(suggestion)
        self._writing = False

    @classmethod
    def of(cls, session: Path) -> "ExportDialog":
        return cls([session], f"{session.stem}.xlsx")

    def content(self) -> ComposeResult:
        flat = "the rate grid" if len(self._sessions) == 1 else "a row per session"
        yield Static(f"\n.xlsx and .csv give {flat}, .html a report, and .json the data.\n")
        yield Input(self._suggestion, compact=True)
        yield Static(classes="problem")

    def on_mount(self) -> None:
        self.show_keys(("enter", "Save"), ("close", "Cancel"))

    def on_input_submitted(self, event: Input.Submitted) -> None:
        target, app = typed_path(event.value), self.console

        def done(_: None) -> None:
            app.notify(plain(f"Wrote {target.absolute()}"), markup=False)
            self.leave()

        def failed(error: RepairError) -> None:
            self._writing = False
            if self.is_active:
                self.query_one(".problem", Static).update(Text(plain(str(error))))
            else:
                app.complain(error)

        if not self._writing:
            self._writing = True
            app.later(lambda: export(self._sessions, target), done, failed, precious=True)
