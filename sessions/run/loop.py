"""The repair loop. The console, the command line and the Python API all drive this one."""

import threading
from collections.abc import Callable

from ...editors.base import Editor, EditorSpec, Proposal, TokenCapReached
from ...editors.llm.settings import LlmSettings
from ...editors.registry import find_editor
from ...editors.view import Step
from ...engine.errors import NotAllowed, RepairError
from ...engine.validation import argument
from ..session import Session
from ..store.archive import Entry
from ..store.events import Ended, now
from ..store.protocol import check_can_evaluate
from .restart import Restart
from .turns import REASONS, Outcome, Reason, opening_events, outcome_of
lazy from .concurrent import run_until_stopped

type AnyEditor = str | type[Editor] | EditorSpec

MOST_PROBES = 30
"""The most proposals that one step may try in search of a better table."""


class Run:
    """One turn of an editor on a session.

    A turn is either watched, which runs it to its end, or stepped, which makes one proposal at a
    time. Nothing else may write to the session during either.
    """

    def __init__(
        self, session: Session, spec: EditorSpec, *, shuffled: bool = False, stepping: bool = False
    ) -> None:
        """Begin a turn, or continue the last one if it is this editor's and has not ended."""
        self.session, self._spec = session, spec
        with session.writing():
            for event in opening_events(session.state, spec, shuffled=shuffled, stepping=stepping):
                session.record(event)
            assert session.state.turn
            self.turn = turn = session.state.turn
            self._restarts = [Restart(session, spec, turn, n) for n in range(turn.restarts)]
        self._finished: set[int] = set()
        self._capped = False

    @property
    def most_calls(self) -> int:
        """The most calls to a model that the rest of a watched turn could make."""
        return sum(restart.proposals_left for restart in filter(self._wants_more, self._restarts))

    def _wants_more(self, restart: Restart) -> bool:
        return (
            restart.proposals_left > 0
            and restart.number not in self._finished
            and self.session.state.budget_left != 0
        )

    def watch(
        self, stop: threading.Event | None = None, seen: Callable[[Entry], object] | None = None
    ) -> Outcome:
        """Let the editor follow its own rule until it ends or `stop` is set."""
        stop = stop or threading.Event()
        self._finished, self._capped = set(), False
        try:
            if self._spec.service:
                self._ask_service(self._wants_more, stop, seen)
            else:
                self._take_turns(stop, seen)
        finally:
            self.session.sync()
        reason = self._reason()
        if reason in ("budget", "finished", "refusals"):
            self.session.record(Ended(now(), reason))
        return outcome_of(self.session.state, reason)

    def step(self, stop: threading.Event | None = None) -> Entry | None:
        """Evaluate one proposal and leave it for the operator. Return None if there is none."""
        check_can_evaluate(state := self.session.state)
        (restart,) = self._restarts
        steps, self._finished, self._capped = restart.steps, set(), False
        if self._spec.service:
            self._ask_service(
                lambda _: restart.steps == steps and not self._finished, stop or threading.Event()
            )
            if self._capped:
                raise NotAllowed(f"{REASONS['tokens']}. Raise --token-cap to go on.")
        else:
            for _ in range(MOST_PROBES):
                self._submit(restart, restart.ask(), None)
                if restart.steps == steps or restart.just_refused or state.pending is not None:
                    break
                steps = restart.steps  # it was a probe, which nobody is shown
                if state.budget_left == 0 or (stop and stop.is_set()):
                    break
        return state.archive.entries[-1] if restart.steps > steps else None

    def _reason(self) -> Reason:
        if self._capped:
            return "tokens"
        if any(map(self._wants_more, self._restarts)):
            return "paused"
        if any(restart.left > 0 and restart.just_refused for restart in self._restarts):
            return "refusals"
        return "finished" if self._finished else "budget"

    def _submit(
        self, restart: Restart, proposal: Proposal | None, seen: Callable[[Entry], object] | None
    ) -> None:
        if proposal is None:
            self._finished.add(restart.number)
            return
        entry = restart.submit(proposal)
        if seen:
            seen(entry)
        if proposal.fatal:
            raise RepairError(proposal.problem)

    def _take_turns(self, stop: threading.Event, seen: Callable[[Entry], object] | None) -> None:
        """Ask each restart in turn, so that a resumed run picks up in the same place."""
        while active := [restart for restart in self._restarts if self._wants_more(restart)]:
            round_number = min(restart.steps for restart in active)
            for restart in active:
                if stop.is_set():
                    return
                if restart.steps == round_number and self.session.state.budget_left != 0:
                    self._submit(restart, restart.ask(), seen)

    def _ask_service(
        self,
        wants_more: Callable[[Restart], bool],
        stop: threading.Event,
        seen: Callable[[Entry], object] | None = None,
    ) -> None:
        service, state = self._spec.service, self.session.state
        assert service
        self.session.prepare()  # so that a paid reply is saved as it arrives
        past = [entry.exchange for entry in state.archive.entries if entry.exchange]
        asking = 0

        async def work(restart: Restart) -> None:
            nonlocal asking
            # A reply that the session's budget could not evaluate is never asked for.
            while wants_more(restart) and asking != state.budget_left:
                asking += 1
                try:
                    proposal = await service.ask(*restart.question(), insist=not self.turn.budget)
                except TokenCapReached:
                    self._capped = True
                    return
                finally:
                    asking -= 1
                self._submit(restart, proposal, seen)

        connection = service.connect(past, state.usage.token_cap, state.model_settings)
        run_until_stopped(connection, work, self._restarts, stop)


def run(
    session: Session, editor: AnyEditor, *, shuffled: bool = False, llm: LlmSettings | None = None
) -> Outcome:
    """Run an editor for one turn, or finish the turn that it had begun."""
    with argument("the session", session, Session).writing():
        return Run(session, find_editor(editor, llm), shuffled=shuffled).watch()


def step(
    session: Session, editor: AnyEditor, *, shuffled: bool = False, llm: LlmSettings | None = None
) -> Step | None:
    """Evaluate one proposal, for `session.decide` to accept or reject."""
    with argument("the session", session, Session).writing():
        entry = Run(session, find_editor(editor, llm), shuffled=shuffled, stepping=True).step()
        return session.viewer.step(entry) if entry else None
