"""An open session: the one place where patches, decisions and the audit are recorded."""

from collections.abc import Callable, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Literal, Self

from ..audit.result import Result
from ..editors.base import Proposal
from ..editors.view import Step, View
from ..engine.errors import BadInput, RepairError
from ..engine.model.patch import Patch, apply_patch
from ..engine.model.patch_text import read_patch
from ..engine.text import one_line
from .store.archive import Entry, Viewer
from .store.events import Action, Audited, Decided, Event, Locked, Origin, Proposed, now
from .store.journal import Journal
from .store.state import State

if TYPE_CHECKING:
    from .simulation import Simulation

OPERATOR = "operator"

Progress = Callable[[int, int], object]
Observer = Callable[[Event, State], object]
Choice = int | Literal["current"] | None
"""The candidate to audit. None leaves it to the selector."""


class Session:
    """A session file, open for writing unless told otherwise. For one thread at a time."""

    def __init__(
        self, path: str | Path, *, write: bool = True, observe: Observer | None = None
    ) -> None:
        """`observe` is called with each saved event, and the state just after it."""
        self.path = Path(path)
        self._write = write
        self._load(observe)

    def _load(self, observe: Observer | None = None) -> None:
        self._journal = journal = Journal(self.path, write=self._write)
        try:
            self.header = journal.header()
            try:
                state = State(self.header)
            except RepairError as error:
                raise journal.damaged(error) from None
            for event in journal.events():
                try:
                    state.check(event)
                except RepairError as error:
                    raise journal.damaged(error) from None
                state.add(event)
                if observe:
                    observe(event, state)
        except BaseException:
            journal.close()
            raise
        if not self._write:
            journal.close()
        self.state, self.axes, self.viewer = state, state.axes, Viewer(state.archive)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._journal.close()
        self.__dict__.pop("simulation", None)  # its worked-out moves can take hundreds of megabytes

    @cached_property
    def simulation(self) -> "Simulation":
        from .simulation import Simulation

        return Simulation(self.header.scenario, self.header.seed, self.header.cell_traffic)

    def view(self) -> View:
        """What a person or an outside agent may see."""
        state = self.state
        history = self.viewer.history(state.archive.entries)
        return View(self.axes, self.viewer.candidate(state.current), state.budget_left, history)

    def record(self, event: Event) -> None:
        self.state.check(event)
        self._commit(event, sync=True)

    def _commit(self, event: Event, *, sync: bool) -> None:
        try:
            self._journal.append(event, sync=sync)
            self.state.add(event)
        except BaseException:
            # A failed write or Ctrl+C may have left the file ahead of the state. The file rules.
            self._journal.close()
            self._load()
            raise

    def sync(self) -> None:
        self._journal.sync()

    def evaluate(
        self,
        proposal: Proposal,
        parent: int,
        who: str,
        origin: Origin,
        key: tuple[int, int] | tuple[None, None] = (None, None),
        accept_below: float = 0.0,
    ) -> Entry:
        """Validate a patch, spend an evaluation on it, and archive it. `key` is (restart, step)."""
        state, patch = self.state, proposal.patch
        assert patch
        state.check_budget()
        state.check_parent(parent)
        table = apply_patch(state.archive.table(parent), patch, self.axes)
        evaluation = self.simulation.evaluate(table)
        event = Proposed(
            now(),
            state.evaluations + 1,
            parent,
            who,
            origin,
            patch,
            evaluation,
            key[0],
            key[1],
            evaluation.mismatch < accept_below,
            proposal.memo,
            proposal.exchange,
        )
        searching = key[0] is not None and state.turn and state.turn.budget
        self._commit(event, sync=not searching or proposal.exchange is not None)
        entry = state.archive.candidates[-1]
        entry.cells = table.tobytes()
        return entry

    def apply(
        self,
        patch: Patch | str,
        *,
        who: str = OPERATOR,
        origin: Origin = "person",
        if_better: bool = False,
    ) -> Step:
        """Evaluate a patch on the current table and accept it.

        With origin "both" it stands in for the waiting proposal, on that one's parent.
        """
        state = self.state
        state.check_budget()
        parent = state.hand_parent(editing=origin == "both")
        patch = read_patch(patch, state.archive.table(parent), self.axes)
        limit = state.archive.candidates[parent].mismatch if if_better else 3.0
        entry = self.evaluate(Proposal(patch), parent, _name(who), origin, accept_below=limit)
        return self.viewer.step(entry)

    def decide(self, action: Action, candidate: int | None = None, *, who: str = OPERATOR) -> None:
        """Accept or reject the waiting proposal, undo, redo, or jump to `candidate`."""
        state = self.state
        if candidate is None:
            stack = {"undo": state.undo, "redo": state.redo}.get(action, [state.pending or -1])
            candidate = stack[-1] if stack else -1
        self.record(Decided(now(), _name(who), action, candidate))

    def select(self) -> int:
        """The selector's pick."""
        return (
            self.state.lock.selected
            if self.state.lock
            else self.simulation.select(self.state.archive)
        )

    def resolve(self, choice: Choice) -> int | None:
        """Check that `choice` may be audited, and give its id."""
        state = self.state
        candidate = state.current if choice == "current" else choice
        if candidate is not None:
            state.check_candidate(candidate)
            if state.lock and candidate != state.lock.candidate:
                state.check_open()
        return candidate

    def lock(self, choice: Choice = None) -> None:
        candidate = self.resolve(choice)
        if not self.state.lock:
            selected = self.select()
            self.record(Locked(now(), selected if candidate is None else candidate, selected))

    def audit(self, choice: Choice = None, progress: Progress | None = None) -> Result:
        """Lock the session, and only then draw the held-out episodes. Later calls repeat it."""
        self.lock(choice)
        result = self.state.result
        if not result:
            result = self.simulation.audit(self.state.archive, self.state.current, progress)
            self.record(Audited(now(), result))
        return result


def open_or_read(path: Path) -> Session:
    """Open for writing. An audited session takes no more, so it is read if it cannot be written."""
    try:
        return Session(path)
    except BadInput:
        raise
    except RepairError:  # read-only, or open in another program
        session = Session(path, write=False)
        if not session.state.result:
            raise
        return session


def audit_together(
    sessions: Sequence[Session], choice: Choice = None, progress: Progress | None = None
) -> list[Result]:
    """Lock every session before any result exists."""
    for session in sessions:
        session.resolve(choice)
    for session in sessions:
        session.lock(choice)
    return [session.audit(progress=progress) for session in sessions]


def _name(who: str) -> str:
    return one_line(who, 60) or OPERATOR
