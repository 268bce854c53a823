"""One restart of an editor, rebuilt from the archive and kept in step with it."""

import hashlib
from random import Random

from ...editors.base import EditorSpec, Proposal
from ...editors.view import View
from ...engine.errors import PatchError, RepairError
from ...engine.model.patch import Patch
from ..session import Session
from ..store.archive import Anchor, Entry, Viewer
from ..store.events import Refused, Turn, now


def editor_seed(*key: object) -> int:
    """Chance for editors, derived so that it does not give the session's seed away."""
    return int.from_bytes(hashlib.blake2b(repr(key).encode(), digest_size=16).digest())


def derangement(seed: int, size: int) -> list[int]:
    """A seeded order in which no region keeps its place: one cycle through all of them."""
    cycle = sorted(range(size), key=lambda region: editor_seed(seed, "shuffle", region))
    following = dict(zip(cycle, cycle[1:] + cycle[:1], strict=True))
    return [following[region] for region in range(size)]


def _share(budget: int, restarts: int, restart: int) -> int:
    return budget // restarts + (restart < budget % restarts)


def _refusal_cap(share: int) -> int:
    return 4 + share // 2


def most_proposals(budget: int, restarts: int) -> int:
    """The most that a turn can ask for: a restart ends at its share or at its cap of refusals."""
    shares = [_share(budget, restarts, restart) for restart in range(restarts)]
    return sum(share + _refusal_cap(share) - 1 for share in shares if share)


class Restart:
    def __init__(self, session: Session, spec: EditorSpec, turn: Turn, number: int) -> None:
        self.session, self.turn, self.number = session, turn, number
        self.evaluations = self.refusals = 0
        """In this turn."""
        self._share = _share(turn.budget or 0, turn.restarts, number)
        self._seed = editor_seed(session.header.seed, len(session.state.turns), number)
        self._rng = Random()
        regions = len(session.axes.regions)
        order = derangement(session.header.seed, regions) if turn.shuffled else None
        self._viewer = Viewer(session.state.archive, order)
        self._editor = spec.make()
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
        """At most, while it is watched."""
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
        if step.kept and step.candidate and entry.mismatch < self._current.report.mismatch:
            self._current = step.candidate
        self._editor.tell(step)

    def question(self) -> tuple[View, Random]:
        """The view, and chance that depends only on (session, turn, restart, step)."""
        state = self.session.state
        self._catch_up()
        self._follow(state.anchor)
        self._rng.seed(self._seed + self.steps)
        left = self.left if self.turn.budget else state.budget_left
        history = self._viewer.history(self._history)
        return View(state.axes, self._current, left, history, self.number), self._rng

    def ask(self) -> Proposal | None:
        answer = self._editor.ask(*self.question())
        assert not isinstance(answer, str)  # only users' editors type patches, behind a guard
        return Proposal(answer) if isinstance(answer, Patch) else answer

    def submit(self, proposal: Proposal) -> Entry:
        """Record the proposal as a candidate or as a refusal, and tell the editor."""
        session, who, key = self.session, self.turn.editor, (self.number, self.steps)
        parent = self._current.id if proposal.parent is None else proposal.parent
        patch, reason = proposal.patch, proposal.problem
        try:
            session.state.check_parent(parent)
        except RepairError as error:
            parent, patch, reason = self._current.id, None, str(error)
        if patch:
            try:
                session.evaluate(proposal, parent, who, "editor", key)
            except PatchError as error:
                reason = str(error)
        if reason:
            memo, exchange = proposal.memo, proposal.exchange
            session.record(Refused(now(), parent, who, *key, reason, patch, memo, exchange))
        self._catch_up()
        return session.state.archive.entries[-1]
