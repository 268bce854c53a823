"""What the workbench does to a session. Only the worker's thread calls its methods."""

import threading
import time
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from ...audit.progress import Progress
from ...editors.base import EditorSpec
from ...editors.registry import find_editor
from ...engine.model.axes import Box
from ...engine.model.changes import Change, PricedChange
from ...engine.model.rectangle_text import spans_text
from ...sessions.effects import Effect, drop, effects
from ...sessions.export.session_report import audit_report
from ...sessions.export.write import default_name, export
from ...sessions.follow_up import carry_on
from ...sessions.report.blocks import Report
from ...sessions.run.interruptible import Interruptible, Sidecar
from ...sessions.run.loop import Run
from ...sessions.run.resume import EditorChoice, editor_to_offer
from ...sessions.run.turns import Outcome
from ...sessions.session import Choice, Session
from ...sessions.store.archive import Entry
from ...sessions.store.events import Action, Origin
from ..settings import Settings
from .result_tabs import Explained, explained
from .snapshot import Snapshot

SNAPSHOT_SECONDS = 0.1
"""The least time between two snapshots of a search at full speed."""


class Controller:
    """Acts on a session for the workbench. Any thread may set its events `stop` and `fast`."""

    def __init__(self, session: Session, settings: Settings, editor: str | None) -> None:
        self._session, self._settings = session, settings
        self.first_editor = editor_to_offer(session, editor)
        self.first_snapshot = Snapshot.of(session)
        self.earnings = session.earnings()
        """In a revenue session it prices any table, and any thread may ask it."""
        self.stop, self.fast = threading.Event(), threading.Event()
        self._job_stop = self.stop
        self._sidecar = Sidecar(lambda: self._job_stop.is_set() or self.stop.is_set())
        self._run: Run | None = None
        self.export_name = default_name(session)
        self.report = Report("", [])
        """What the audit found. It is made on the worker's thread, when `audit` is called."""

    @property
    def path(self) -> Path:
        return self._session.path

    def snapshot(self) -> Snapshot:
        return Snapshot.of(self._session)

    def find(self, editor: str, stop: threading.Event) -> EditorSpec:
        """Find an editor by name. A user's is imported on a thread that is left if it hangs."""
        self._job_stop = stop
        if ":" not in editor:
            return find_editor(editor, self._settings.llm)
        spec = self._sidecar.call(lambda: find_editor(editor))
        return replace(spec, make=lambda: Interruptible(spec.make, self._sidecar))

    def _turn(self, choice: EditorChoice, stop: threading.Event, *, stepping: bool) -> Run:
        """Return the editor's run. The last one is reused if possible, as a new one is slow."""
        run, state = self._run, self._session.state
        self._run, self._job_stop = None, stop  # until it has gone well: one that raised is remade
        if (
            run
            and run.turn is state.turn
            and not state.ended
            and (run.turn.editor, run.turn.shuffled) == choice
            and stepping == (run.turn.budget is None)
        ):
            return run
        spec = self.find(choice.editor, stop)
        return Run(self._session, spec, shuffled=choice.shuffled, stepping=stepping)

    def step(self, choice: EditorChoice, stop: threading.Event) -> Entry | None:
        run = self._turn(choice, stop, stepping=True)
        entry = run.step(stop)
        self._run = run
        return entry

    def watch(
        self,
        choice: EditorChoice,
        stop: threading.Event,
        *,
        show: Callable[[Snapshot], object],
        warn: Callable[[int], object],
    ) -> Outcome:
        """Let an editor run. Before a model's first call, `warn` is told the most it may make."""
        due = 0.0

        def seen(entry: Entry) -> None:
            nonlocal due
            paced = not self.fast.is_set() and not entry.exchange
            if paced or entry.exchange or time.monotonic() >= due:
                show(self.snapshot())
                due = time.monotonic() + SNAPSHOT_SECONDS
            if paced:
                stop.wait(1 / self._settings.pace)

        run = self._turn(choice, stop, stepping=False)
        if run.turn.endpoint:
            warn(run.most_calls)
        outcome = run.watch(stop, seen)
        self._run = run
        return outcome

    def apply(self, text: str, origin: Origin) -> None:
        self._session.apply(text, who=self._settings.name, origin=origin)

    def decide(self, action: Action, candidate: int | None) -> None:
        self._session.decide(action, candidate, who=self._settings.name)

    def select(self) -> int:
        return self._session.select()

    def effects(self) -> list[Effect]:
        return effects(self._session)

    def drop(self, change: Change) -> None:
        drop(self._session, change, who=self._settings.name)

    def keep(self, cells: Box, keep: bool) -> None:
        text = spans_text(cells, self._session.axes) or "days 0+"
        self._session.keep(text, keep, who=self._settings.name)

    def show_traffic(self) -> None:
        self._session.show_traffic(who=self._settings.name)

    def lock(self, choice: Choice) -> None:
        self._session.lock(choice)

    def priced_changes(self) -> list[PricedChange]:
        return self._session.priced_changes()

    def audit(self, progress: Progress) -> None:
        self._session.audit(progress=progress)
        self.report = audit_report(self._session)

    def explain(self) -> Explained:
        return explained(self._session)

    def carry_on(self, fixes: int) -> Path:
        with carry_on(self.saved_path(), fixes=fixes) as session:
            return session.path

    def export(self, target: Path) -> list[str]:
        return export(self._session, target)

    def saved_path(self) -> Path:
        self._session.secure()
        return self._session.path

    def close(self) -> None:
        self._sidecar.close()
        self._session.close()
