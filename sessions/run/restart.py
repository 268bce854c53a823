"""One restart of an editor. It is rebuilt from the saved steps, and told of each new one."""

from random import Random

from ...editors.base import AnyPatch, EditorSpec, Proposal
from ...editors.view import View
from ...engine.errors import PatchError, RepairError
from ...engine.model.patch import Patch
from ...engine.model.patch_text import read_patch
from ...engine.text import one_line
from ..session import Session
from ..store.archive import Anchor, Entry
from ..store.events import Refused, Turn, now
from ..store.protocol import check_parent
from ..store.ranking import is_better
from ..viewer import Viewer, derangement


def _share(budget: int, restarts: int, restart: int) -> int:
    return budget // restarts + (restart < budget % restarts)


def _refusal_cap(share: int) -> int:
    return 4 + share // 2


def most_proposals(budget: int, restarts: int) -> int:
    """Return the most proposals that a turn can ask for.

    Each restart ends when it has spent its share of the budget, or has had too many refusals.
    """
    shares = [_share(budget, restarts, restart) for restart in range(restarts)]
    return sum(share + _refusal_cap(share) - 1 for share in shares if share)


class Restart:
    def __init__(self, session: Session, spec: EditorSpec, turn: Turn, number: int) -> None:
        self.session, self.turn, self.number = session, turn, number
        self.evaluations = self.refusals = 0
        """How many evaluations and refusals this restart has had in the current turn."""
        self._share = _share(turn.budget or 0, turn.restarts, number)
        self._seed = session.derive_seed(len(session.state.turns), number)
        self._rng = Random()
        order = (
            derangement(len(session.axes.regions), session.derive_seed) if turn.shuffled else None
        )
        self._viewer = Viewer(session.state.archive, order)
        self._editor, self._trusted = spec.make(), spec.built_in
        self._anchor: Anchor | None = None
        self._history: list[Entry] = []
        self._read = 0
        self._catch_up()

    def _catch_up(self) -> None:
        entries, ours = self.session.state.archive.entries, (self.turn.editor, self.turn.shuffled)
        while self._read < len(entries):
            entry = entries[self._read]
            self._read += 1
            if entry.turn is None or (entry.turn.editor, entry.turn.shuffled) != ours:
                self._history.append(entry)
            elif entry.restart == self.number:
                self._learn(entry)

    @property
    def steps(self) -> int:
        return self.evaluations + self.refusals

    @property
    def left(self) -> int:
        return self._share - self.evaluations

    @property
    def proposals_left(self) -> int:
        """The most proposals that this restart may still make while it is watched."""
        refusals_left = _refusal_cap(self._share) - self.refusals
        return self.left + refusals_left - 1 if self.left > 0 and refusals_left > 0 else 0

    @property
    def just_refused(self) -> bool:
        return self.refusals > 0 and self._history[-1].id is None

    def _follow(self, anchor: Anchor) -> None:
        if anchor is not self._anchor:
            self._anchor, self._current = anchor, self._viewer.candidate(anchor.candidate)
            self._editor.follow(self._current)

    def _learn(self, entry: Entry) -> None:
        self._follow(entry.anchor)
        self._history.append(entry)
        if entry.turn is self.turn:
            self.evaluations += entry.id is not None
            self.refusals += entry.id is None
        step = self._viewer.step(entry)
        best = self.session.state.archive.candidates[self._current.id]
        if step.kept and step.candidate and is_better(entry, best):
            self._current = step.candidate
        self._editor.tell(step)

    def question(self) -> tuple[View, Random]:
        """Return what the editor is asked with: its view, and a source of random numbers.

        The numbers depend only on the session, the turn, the restart and the step, so a resumed run
        gets the same ones.
        """
        state = self.session.state
        self._catch_up()
        self._follow(state.position.anchor)
        if state.conditions.cell_traffic and self._current.report.traffic is None:
            self._current = self._viewer.candidate(self._current.id)
        self._rng.seed(self._seed + self.steps)
        left = self.left if self.turn.budget else state.budget_left
        history = self._viewer.history(self._history)
        stepped = not self.turn.budget
        view = View(
            state.axes,
            self._current,
            left,
            history,
            state.rules,
            self.number,
            stepped,
            self.session.earnings(),
        )
        return view, self._rng

    def ask(self) -> Proposal | None:
        answer = self._editor.ask(*self.question())
        return answer if answer is None or isinstance(answer, Proposal) else Proposal(answer)

    def submit(self, proposal: Proposal) -> Entry:
        """Record the proposal as a candidate or as a refusal, and tell the editor."""
        session, who, step = self.session, self.turn.editor, self.steps
        parent, patch, reason = self._current.id, None, proposal.problem
        memo, exchange = proposal.memo, proposal.exchange
        try:
            if proposal.parent is not None:
                check_parent(session.state, proposal.parent)
                parent = proposal.parent
            check_parent(session.state, parent)
        except RepairError as error:
            reason = str(error)
        if not reason:
            try:
                patch = self._read_patch(proposal.patch, parent)
                probe = proposal.probe and not self.turn.budget
                ready = Proposal(patch, parent, memo, exchange=exchange, probe=probe)
                session.evaluate(ready, who, "editor", restart=self.number, step=step)
            except PatchError as error:
                reason = str(error)
        if reason:
            refused = Refused(
                time=now(),
                parent=parent,
                who=who,
                restart=self.number,
                step=step,
                reason=one_line(reason, 2000) or "no reason was given.",
                patch=patch,
                memo=memo,
                exchange=exchange,
            )
            session.record(refused)
        self._catch_up()
        return session.state.archive.entries[-1]

    def _read_patch(self, patch: AnyPatch | None, parent: int) -> Patch:
        """Read a patch against its parent's table, which a price such as "=140" needs."""
        if isinstance(patch, Patch) and self._trusted:
            return patch
        state = self.session.state
        table = state.archive.table(parent)
        return read_patch(patch or "", table, state.axes, state.rules.max_edits)
