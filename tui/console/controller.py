"""What the workbench does to a session. Its methods run on the worker's thread."""

import threading
from collections.abc import Callable
from dataclasses import dataclass, field

from ...editors.llm.settings import LlmSettings
from ...editors.registry import find_editor
from ...sessions.run.loop import Run
from ...sessions.run.turns import Outcome
from ...sessions.session import Session
from ...sessions.store.archive import Entry
from ...sessions.store.events import Origin


@dataclass
class Controller:
    session: Session
    editor: str
    llm: LlmSettings
    operator: str
    pace: float
    shuffled: bool = False
    fast: bool = False
    latest: Entry | None = None
    """The last proposal, once it is whole. The screen reads this while an editor runs."""
    audited_share: float = 0.0
    stop: threading.Event = field(default_factory=threading.Event)
    _run: Run | None = None

    def __post_init__(self) -> None:
        entries = self.session.state.archive.entries
        self.latest = entries[-1] if entries else None

    def _turn(self, editor: str, shuffled: bool, stepping: bool) -> Run:
        """The run in hand if it still fits, since a new one reads the whole archive."""
        run, state = self._run, self.session.state
        if not (
            run
            and run.turn is state.turn
            and not state.ended
            and (run.turn.editor, run.turn.shuffled) == (editor, shuffled)
            and stepping == (run.turn.budget is None)
        ):
            spec = find_editor(editor, self.llm)
            run = Run(self.session, spec, shuffled=shuffled, stepping=stepping)
        self._run = None  # until it has gone well: an editor that raised is made anew
        return run

    def step(self, editor: str, shuffled: bool, stop: threading.Event) -> Entry | None:
        run = self._turn(editor, shuffled, stepping=True)
        entry = run.step(stop)
        self._run, self.latest = run, entry or self.latest
        return entry

    def watch(
        self, editor: str, shuffled: bool, stop: threading.Event, warn: Callable[[int], object]
    ) -> Outcome:
        """`warn` is told the most calls that a model can make, before the first."""

        def seen(entry: Entry) -> None:
            self.latest = entry
            if not self.fast and not entry.exchange:
                stop.wait(1 / self.pace)

        run = self._turn(editor, shuffled, stepping=False)
        if run.turn.endpoint:
            warn(run.most_calls)
        outcome = run.watch(stop, seen)
        self._run = run
        return outcome

    def apply(self, text: str, origin: Origin) -> None:
        self.session.apply(text, who=self.operator, origin=origin)
        self.latest = self.session.state.archive.entries[-1]

    def audit(self) -> None:
        def note(done: int, total: int) -> None:
            self.audited_share = done / total

        self.session.audit(progress=note)
