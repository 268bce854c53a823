"""A session's state: a fold over its events, and the rules on which event may come next."""

from collections.abc import Sequence

import numpy as np

from ...audit.result import METRICS, Result
from ...engine.errors import BadInput, NotAllowed
from ...engine.model.axes import Table
from ...engine.model.grid import check_levels
from ...engine.model.patch import check_patch
from ...engine.model.scenario import check_scenario
from .archive import Anchor, Archive, Entry, pack
from .events import (
    Audited,
    Cap,
    Decided,
    Ended,
    Evaluation,
    Event,
    Header,
    Locked,
    Proposed,
    Refused,
    Turn,
)

Curve = Sequence[tuple[int, float]]
"""(evaluations, mismatch) at each new lowest mismatch."""

IDLE_SECONDS = 300
"""A longer pause between events counts as this much active time."""


class State:
    def __init__(self, header: Header) -> None:
        check_scenario(header.scenario)
        self.axes = axes = header.scenario.axes()
        self.budget, self._cell_traffic = header.budget, header.cell_traffic
        self._counts = len(axes.regions) * axes.levels
        check_levels("start", header.start, axes.shape, axes)
        self._check_counts(header.benchmark_counts)
        self._check_evaluation(header.evaluation)
        self.anchor = Anchor(0, 0)
        start = Entry(0, 0, "start", "person", header.time, None, self.anchor)
        start.cells = np.array(header.start, np.uint8).tobytes()
        _score(start, header.evaluation)
        benchmark = np.ndarray(
            (len(axes.regions), axes.levels), np.int64, pack(header.benchmark_counts)
        )
        self.archive = Archive(axes, benchmark, start)
        self.current = 0
        self.pending: int | None = None
        """A stepped proposal that awaits the operator."""
        self.undo: list[int] = []
        self.redo: list[int] = []
        self.turn: Turn | None = None
        self.turns: list[Turn] = []
        self.ended: Ended | None = None
        self.deciders: dict[str, None] = {}
        self.token_cap: int | None = None
        self.calls = self.tokens = 0
        self.lock: Locked | None = None
        self.result: Result | None = None
        self.last_time, self.active_seconds = header.time, 0.0
        self.curve = [(0, start.mismatch)]
        """(evaluations, mismatch) at each new lowest mismatch."""

    @property
    def evaluations(self) -> int:
        return len(self.archive.candidates) - 1

    @property
    def refusals(self) -> int:
        return len(self.archive.entries) - self.evaluations

    @property
    def budget_left(self) -> int | None:
        return None if self.budget is None else self.budget - self.evaluations

    @property
    def table(self) -> Table:
        """The current table, which after the lock is the locked one."""
        return self.archive.table(self.current)

    @property
    def mismatch(self) -> float:
        """The current table's, on the training episodes."""
        return self.archive.candidates[self.current].mismatch

    def hand_parent(self, editing: bool) -> int:
        """What a hand patch builds on. One that edits the waiting proposal shares its parent."""
        if editing and self.pending is not None:
            return self.archive.candidates[self.pending].parent
        return self.current

    def check_open(self) -> None:
        if self.lock:
            raise NotAllowed(
                f"the session is locked on candidate {self.lock.candidate} for its audit, "
                "and takes no more changes. Start a new one."
            )

    def check_budget(self) -> None:
        self.check_open()
        if self.budget_left == 0:
            raise NotAllowed(f"the budget of {self.budget:,} evaluations is spent. Audit it next.")

    def check_candidate(self, candidate: int) -> None:
        if not 0 <= candidate <= self.evaluations:
            raise BadInput(f"there is no candidate {candidate}: they run 0 to {self.evaluations}.")

    def check_parent(self, candidate: int) -> None:
        self.check_candidate(candidate)
        if self.archive.rejected(candidate):
            raise NotAllowed(f"candidate {candidate} was rejected, so nothing can build on it.")

    def check(self, event: Event) -> None:
        """Refuse an event that cannot come next."""
        if isinstance(event, Audited):
            self._check_result(event.result)
            return
        self.check_open()
        if isinstance(event, Proposed):
            self.check_budget()
            if event.candidate != self.evaluations + 1:
                raise BadInput(f"candidate {self.evaluations + 1} should come next.")
            self.check_parent(event.parent)
            self._check_restart(event)
            check_patch(event.patch, self.axes)
            self._check_evaluation(event.evaluation)
        elif isinstance(event, Refused):
            self.check_candidate(event.parent)
            self._check_restart(event)
        elif isinstance(event, Decided):
            self._check_decision(event)
        elif isinstance(event, Locked):
            self.check_candidate(event.candidate)
            self.check_candidate(event.selected)

    def _check_restart(self, event: Proposed | Refused) -> None:
        if event.restart is not None and not (
            self.turn and 0 <= event.restart < self.turn.restarts
        ):
            raise BadInput("the proposal belongs to no editor's turn.")

    def _check_counts(self, counts: list[int]) -> None:
        if len(counts) != self._counts or not any(counts):
            raise BadInput("the counts do not fit the scenario's regions and prices.")

    def _check_evaluation(self, evaluation: Evaluation) -> None:
        self._check_counts(evaluation.counts)
        if len(evaluation.traffic or ()) != self.axes.cells * self._cell_traffic:
            raise BadInput("the cell traffic does not fit the session.")

    def _check_decision(self, event: Decided) -> None:
        if event.action == "jump":
            self.check_parent(event.candidate)
        elif event.action in ("accept", "reject"):
            if event.candidate != self.pending:
                raise NotAllowed(f"there is no proposal to {event.action}. Step an editor first.")
        elif [event.candidate] != (self.undo if event.action == "undo" else self.redo)[-1:]:
            raise NotAllowed(f"there is nothing to {event.action}.")

    def _check_result(self, result: Result) -> None:
        if not self.lock or self.result:
            raise NotAllowed("a result comes once, after the lock.")
        tables = (result.metrics, result.start, result.projection, result.versus_projection)
        mixes = [getattr(result.mixes, name) for name in result.mixes.__struct_fields__]
        cells = np.array(result.unvisited, object).reshape(-1, 3)
        if (
            any(set(metrics) != set(METRICS) for metrics in tables)
            or any(not m[key] for m in tables for key in METRICS if key != "adr")
            or any(len(mix) != self.axes.levels for mix in mixes)
            or not ((cells >= 0) & (cells < self.axes.shape)).all()
        ):
            raise BadInput("the result is incomplete, or does not fit the scenario.")

    def add(self, event: Event) -> None:
        """Fold in a checked event."""
        if not self.lock:
            self.active_seconds += min(max(event.time - self.last_time, 0), IDLE_SECONDS)
        self.last_time = event.time
        if isinstance(event, Proposed):
            self._add_candidate(event)
        elif isinstance(event, Refused):
            self._add_entry(None, event).refusal = event.reason
            self.pending = None
        elif isinstance(event, Decided):
            self._decide(event)
        elif isinstance(event, Turn):
            self.turn, self.ended = event, None
            self.turns.append(event)
            self._settle()
        elif isinstance(event, Ended):
            self.ended = event
        elif isinstance(event, Cap):
            self.token_cap = event.tokens
        elif isinstance(event, Locked):
            self.lock, self.current, self.pending = event, event.candidate, None
        else:
            self.result = event.result

    def _add_entry(self, number: int | None, event: Proposed | Refused) -> Entry:
        entry = Entry(
            number,
            event.parent,
            event.who,
            event.origin if isinstance(event, Proposed) else "editor",
            event.time,
            event.patch,
            self.anchor,
            None if event.restart is None else self.turn,
            event.restart or 0,
            event.step or 0,
            event.memo,
            event.exchange,
        )
        self.archive.entries.append(entry)
        if event.exchange:
            self.calls += 1
            self.tokens += event.exchange.tokens
        return entry

    def _add_candidate(self, event: Proposed) -> None:
        archive = self.archive
        entry = self._add_entry(event.candidate, event)
        _score(entry, event.evaluation)
        archive.candidates.append(entry)
        if entry.mismatch < self.curve[-1][1]:
            self.curve.append((event.candidate, entry.mismatch))
        if entry.watched:
            best = archive.candidates[self.current]
            if entry.mismatch <= best.mismatch and entry.digest not in archive.barred:
                if self.current == self.anchor.candidate:
                    if entry.mismatch < best.mismatch:
                        self._move(event.candidate)  # one undo goes back over the whole run
                elif entry.rank < best.rank:
                    self.current = event.candidate
            return
        if event.origin == "both" and self.pending is not None:
            archive.candidates[self.pending].decision = "edited"
        if event.accepted:
            entry.decision = "accepted"
            self._move(event.candidate)
        self._settle()
        if entry.turn:
            self.pending = event.candidate

    def _decide(self, event: Decided) -> None:
        entry = self.archive.candidates[event.candidate]
        self.deciders[event.who] = None
        if event.action == "reject":
            entry.decision = "rejected"
            if entry.digest != self.archive.candidates[self.current].digest:
                self.archive.barred.add(entry.digest)
        elif event.action == "undo":
            self.redo.append(self.current)
            self.current = self.undo.pop()
        elif event.action == "redo":
            self.undo.append(self.current)
            self.current = self.redo.pop()
        else:
            entry.decision = "accepted" if event.action == "accept" else entry.decision
            self._move(event.candidate)
        self._settle()

    def _move(self, candidate: int) -> None:
        self.undo.append(self.current)
        self.redo.clear()
        self.current = candidate

    def _settle(self) -> None:
        """Editors carry on from here. Returning to a rejected table by hand lifts its bar."""
        self.archive.barred.discard(self.archive.candidates[self.current].digest)
        self.anchor = Anchor(self.anchor.serial + 1, self.current)
        self.pending = None


def _score(entry: Entry, evaluation: Evaluation) -> None:
    entry.mismatch, entry.digest = evaluation.mismatch, evaluation.digest
    entry.counts = pack(evaluation.counts)
    if evaluation.traffic:
        entry.traffic = pack(evaluation.traffic)
