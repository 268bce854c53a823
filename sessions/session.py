"""An open session: the one place where patches, decisions and the audit are recorded."""

import hashlib
import threading
from collections.abc import Callable, Iterator, Mapping, MutableMapping, Sequence
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import Literal, Self, get_args

from ..audit.conclusion import Conclusion
from ..audit.explain.explanation import FIXES, MOST_FIXES, Explanation
from ..audit.money import MoneyAudit
from ..audit.money_explanation import MoneyExplanation
from ..audit.progress import Progress
from ..audit.result import Result
from ..editors.base import Proposal
from ..editors.view import Step, View
from ..engine import limits
from ..engine.errors import NotAllowed
from ..engine.model.changes import Change, PricedChange, changes_between, priced_changes
from ..engine.model.money import Earnings
from ..engine.model.patch import MOST_LISTED, CellShifts, Patch
from ..engine.model.patch_text import read_patch
from ..engine.model.rectangle_text import read_boxes
from ..engine.text import one_line
from ..engine.validation import argument, choice, path_argument
from .goal import Judges
from .store import protocol
from .store.archive import Entry
from .store.events import (
    Action,
    Decided,
    Event,
    Header,
    Kept,
    Origin,
    Proposed,
    TrafficShown,
    now,
)
from .store.formats import filled_in, is_current
from .store.journal import Journal
from .store.originals import check_originals
from .store.reading import Observer, reading
from .store.state import Conditions, State
from .viewer import Viewer, derangement
lazy from .likeness.simulation import Simulation
lazy from .revenue.explainer import explain_money

OPERATOR = "operator"
INFORMED = "This session was informed by an earlier audit, so it is no blind test of an editor."

type Choice = int | Literal["current", "selector"] | None
"""The candidate to audit. None takes a table that a person made, and otherwise the selector's."""


class Session:
    """An open session file. It is open for writing, unless `write` is false.

    It never hands out the scenario or the simulator, so an editor that holds a session cannot learn
    the benchmark. Threads may share it, and then take turns.
    """

    def __init__(
        self,
        path: str | Path,
        *,
        write: bool = True,
        observe: Observer | None = None,
        for_study: bool = False,
    ) -> None:
        """Open the session at `path`.

        `observe` is called with each saved event, and with the state just after it. A trial's
        session can be audited only if `for_study` is set. The trial sets it once all the other
        sessions of that problem are locked.
        """
        self._for_study = for_study
        self._path = path_argument("the session", path)
        self._turnstile = threading.RLock()
        self._journal: Journal | None = None
        self._why_not = "was opened for reading only"
        self._whole_result: Result | None = None
        self._explained: dict[int, Explanation] = {}
        self._money_explained: dict[int, MoneyExplanation] = {}
        if not write:
            with reading(self._path) as reader:
                self._adopt(*reader.fold(observe))
            return
        self._journal = journal = Journal(self._path)
        try:
            self._adopt(*journal.load(observe))
        except BaseException:
            journal.close()
            raise

    def _adopt(self, header: Header, state: State) -> None:
        self._header, self.state, self.axes = header, state, state.axes
        order = derangement(len(self.axes.regions), self.derive_seed) if header.shuffled else None
        self.viewer = Viewer(state.archive, order)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @property
    def path(self) -> Path:
        """The session's file. It changes if something else replaces or deletes the open file."""
        return self._journal.path if self._journal else self._path

    @property
    def conditions(self) -> Conditions:
        return self.state.conditions

    @property
    def seed(self) -> int | None:
        """The session's seed, which is withheld as None until the audit."""
        return self._header.seed if self.state.audited else None

    def close(self) -> None:
        with self._turnstile:
            self.__dict__.pop("_judges", None)  # they can hold hundreds of megabytes
            if journal := self._journal:
                try:
                    journal.secure()
                finally:
                    self._path, self._journal, self._why_not = journal.path, None, "is closed"
                    journal.close()

    def view(self) -> View:
        """Return all that a person or an outside agent may see of the session."""
        with self._turnstile:
            state, viewer = self.state, self.viewer
            history = viewer.history(state.archive.entries)
            current = viewer.candidate(state.current)
            left, earnings = state.budget_left, self.earnings()
            return View(self.axes, current, left, history, state.rules, earnings=earnings)

    def earnings(self) -> Earnings | None:
        """In a revenue session, what any table earns on the weeks that editors see."""
        return self._judges.pricing.earnings if self.conditions.goal == "revenue" else None

    def changes(self) -> tuple[Change, ...]:
        """Return the changes from the start table to the current one, as few rectangles."""
        with self._turnstile:
            return changes_between(self.state.archive.table(0), self.state.table, self.axes)

    def apply(
        self,
        patch: Patch | str | Mapping[str, object],
        *,
        who: str = OPERATOR,
        origin: Origin = "person",
        if_better: bool = False,
    ) -> Step:
        """Evaluate a patch on the current table, and accept it.

        With `if_better`, it is accepted only if it improves the score. The origin "both" means that
        a person edited the waiting proposal. The patch then takes that proposal's place, and is
        applied to its parent.
        """
        who, origin = operator_name(who), choice("origin", origin, get_args(Origin.__value__))
        always = not argument("if_better", if_better, bool)
        with self.writing():
            protocol.check_can_evaluate(self.state)
            if origin == "both" and self.state.pending is None:
                origin = "person"  # the proposal that it began as is no longer waiting
            parent = self.state.position.hand_parent(editing=origin == "both")
            table = self.state.archive.table(parent)
            read = read_patch(patch, table, self.axes, self.state.rules.max_edits)
            before = self.state.archive.candidates[parent].loss
            entry = self.evaluate(
                Proposal(read, parent), who, origin, accept=lambda after: always or after < before
            )
            return self.viewer.step(entry)

    def decide(self, action: Action, candidate: int | None = None, *, who: str = OPERATOR) -> None:
        """Accept or reject the waiting proposal, undo, redo, or jump to `candidate`."""
        action = choice("the action", action, get_args(Action.__value__))
        with self.writing():
            protocol.check_open(self.state)
            position = self.state.position
            if candidate is None and action != "jump":
                stacks = {"undo": position.undo, "redo": position.redo}
                candidate = (stacks.get(action) or [position.pending or 0])[-1]
            number = argument("the candidate", candidate, int)
            self.record(Decided(now(), operator_name(who), action, number))

    def keep(self, cells: str, keep: bool = True, *, who: str = OPERATOR) -> None:
        """Hold some cells at the start table's prices, or free them if `keep` is false.

        `cells` is typed as in a patch, such as "peak days 0-3".
        """
        boxes = read_boxes(argument("cells", cells, str), self.axes)
        keep = argument("keep", keep, bool)
        with self.writing():
            events = [Kept(now(), operator_name(who), box, keep) for box in boxes]
            for event in events:
                protocol.check_event(self.state, event)
            for event in events:
                self.record(event)

    def show_traffic(self, *, who: str = OPERATOR) -> None:
        """Switch cell traffic on, for every editor and for the rest of the session."""
        with self.writing():
            state = self.state
            protocol.check_open(state)
            earlier = {
                number: self._judges.of_goal.evaluate(state.archive.table(number), True).traffic
                or []
                for number in (0, state.current, state.pending or 0)
            }
            self.record(TrafficShown(now(), operator_name(who), earlier))

    def select(self) -> int:
        """Return the id of the selector's pick. With a start grid, the lock may yet tidy it."""
        with self._turnstile:
            if lock := self.state.lock:
                return lock.selected
            return self._judges.of_goal.select(self.state, safe=self.conditions.from_grid)[0]

    def lock(self, choice: Choice = None, together: Sequence[Session] = ()) -> None:
        """Fix the table to audit. `together` lists sessions that are about to be locked too."""
        with self._turnstile:
            candidate = self.check_can_lock(choice, together)
            if not self.state.lock:
                safe = self.conditions.from_grid
                self.record(self._judges.of_goal.lock(self.state, candidate, safe=safe))

    def audit(self, choice: Choice = None, progress: Progress | None = None) -> Result | MoneyAudit:
        """Lock the session, and only then look at what was held out. Later calls repeat it.

        A likeness session gives its `Result`, and a revenue session its `MoneyAudit`.
        """
        with self._turnstile:
            self.lock(choice)
            if not self.state.audited:
                self.record(self._judges.audit(self.state, progress))
            money = self.state.money
            return money if money and not self.state.result else self.result(progress)

    def result(self, progress: Progress | None = None) -> Result:
        """An audited likeness session's result.

        One from an earlier release keeps its values, and gains here the metrics that it lacks.
        """
        with self._turnstile:
            if not (stored := self.state.result):
                raise NotAllowed(f"{self.path} is not an audited session with the likeness goal.")
            if is_current(stored):
                return stored
            if not self._whole_result:
                scenario = self._header.audit_scenario
                fresh = self._judges.simulation.audit(self.state, scenario, progress)
                self._whole_result = filled_in(stored, fresh)
            return self._whole_result

    def priced_changes(self) -> list[PricedChange]:
        """The changes with their money, largest first. It needs reservations.

        Before the audit the money is from the weeks that editors see, and after it from all.
        """
        with self._turnstile:
            state = self.state
            if state.money:
                gains = state.money.change_gains
            elif state.conditions.goal == "revenue":
                gains = self._judges.pricing.seen_gains(state.table)
            else:
                raise NotAllowed("changes have no money before the audit of a likeness session.")
            return priced_changes(state.rules.start, state.table, self.axes, gains)

    def conclusion(self, *, as_stored: bool = False) -> Conclusion | None:
        """Return the audit's verdict on how much the table prices and earns like the benchmark.

        It is None before the audit, and for a revenue session, which has no benchmark. A result
        from an earlier release lacks some figures, so the audit is simulated again to get them.
        Pass `as_stored` to skip that, and use only what the file holds.
        """
        state = self.state
        if not state.result:
            return None
        result = state.result if as_stored else self.result()
        scenario = self._header.scenario
        return Conclusion(
            result=result,
            axes=self.axes,
            start=state.archive.table(0),
            table=state.table,
            from_grid=self.conditions.from_grid,
            nights=sum(scenario.nights),
            note=one_line(f"{INFORMED if self.conditions.informed else ''} {scenario.note}", 1200),
        )

    def explain(self, fixes: int = FIXES) -> Explanation:
        """Where a likeness session's money went, and what would earn more. It stores nothing."""
        with self._turnstile:
            fixes = self._check_can_explain(fixes)
            if not self.state.result:
                raise NotAllowed("a revenue session is explained by explain_money.")
            if fixes not in self._explained:
                self._explained[fixes] = self._judges.simulation.explain(self.state, fixes)
            return self._explained[fixes]

    def explain_money(self, fixes: int = FIXES) -> MoneyExplanation:
        """The backtest's gain by season, month, change and case, and what would earn more."""
        with self._turnstile:
            fixes = self._check_can_explain(fixes)
            if not self.state.money:
                raise NotAllowed(f"{self.path} has no reservations, so it has no backtest.")
            if fixes not in self._money_explained:
                pricing, rules, table = self._judges.pricing, self.state.rules, self.state.table
                self._money_explained[fixes] = explain_money(pricing, rules, table, fixes)
            return self._money_explained[fixes]

    def _check_can_explain(self, fixes: int) -> int:
        limits.check_range("--fixes", fixes := argument("fixes", fixes, int), 0, MOST_FIXES)
        if not self.state.audited:
            raise NotAllowed(
                f"{self.path} is not audited, and nothing is explained before that. "
                "Audit it first: repair-console audit FILE"
            )
        return fixes

    def check_can_lock(self, choice: Choice, together: Sequence[Session]) -> int | None:
        """Check that `choice` may be audited. Return its id, or None to let the selector pick."""
        state = self.state
        if not state.audited:
            self._writer()
            if self._header.study and not self._for_study:
                raise NotAllowed(
                    f"{self.path} is part of a trial, which is audited whole, by its manifest: "
                    "repair-console audit DIR"
                )
        if not state.lock:
            check_originals(self.path, self._header, (other._header for other in together))
        if choice is None and state.chosen_by_hand and not (state.lock or self._header.study):
            choice = "current"
        if choice is None or (isinstance(choice, str) and choice == "selector"):
            return None
        named = isinstance(choice, str) and choice == "current"
        candidate = state.current if named else argument("the candidate", choice, int)
        protocol.check_candidate(state, candidate)
        if state.lock and candidate != state.lock.candidate:
            protocol.check_open(state)
        if state.rules.price_limits and (
            breach := state.rules.breach(state.archive.table(candidate))
        ):
            raise NotAllowed(f"table #{candidate} breaks a rule: {breach}")
        return candidate

    # The rest is for the repair loop, which calls it inside `writing`.

    @contextmanager
    def writing(self) -> Iterator[None]:
        """Keep other threads out of the session, and refuse one that cannot be written."""
        with self._turnstile:
            self._writer()
            yield

    def _writer(self) -> Journal:
        if not self._journal:
            raise NotAllowed(f"{self.path} {self._why_not}. Open it again to change it.")
        return self._journal

    @cached_property
    def _judges(self) -> Judges:
        return Judges(self._header)

    def share_simulation(self, shared: MutableMapping[object, Simulation]) -> None:
        """Use one simulation for all sessions of this problem.

        They must then stay on one thread.
        """
        key = (self._header.scenario, self._header.seed)
        self._judges.simulation = shared[key] = shared.get(key) or self._judges.simulation

    def prepare(self) -> None:
        """Do now the work that would otherwise delay one of the next evaluations."""
        self._judges.of_goal.prepare()

    def derive_seed(self, *key: object) -> int:
        """Return a seed for an editor, derived so that it does not give the session's own away."""
        text = repr((self._header.seed, *key))
        return int.from_bytes(hashlib.blake2b(text.encode(), digest_size=16).digest())

    def evaluate(
        self,
        proposal: Proposal,
        who: str,
        origin: Origin,
        *,
        restart: int | None = None,
        step: int | None = None,
        accept: Callable[[float], bool] | None = None,
    ) -> Entry:
        """Validate a patch, spend an evaluation on it, and save the new candidate.

        `accept` is called with the candidate's score, and says whether it becomes the current
        table.
        """
        state, patch, parent = self.state, proposal.patch, proposal.parent
        assert isinstance(patch, Patch) and parent is not None
        protocol.check_can_evaluate(state)
        table = protocol.patched(state, parent, patch)
        if isinstance(patch.edits, tuple) and len(patch.edits) > MOST_LISTED:
            patch = Patch(CellShifts.between(state.archive.table(parent), table), patch.rationale)
        evaluation = self._judges.of_goal.evaluate(table, state.conditions.cell_traffic)
        before = state.archive.candidates[parent].loss
        event = Proposed(
            time=now(),
            candidate=state.last_candidate + 1,
            parent=parent,
            who=who,
            origin=origin,
            patch=patch,
            evaluation=evaluation,
            restart=restart,
            step=step,
            accepted=accept is not None and accept(evaluation.loss),
            memo=proposal.memo,
            exchange=proposal.exchange,
            probe=proposal.probe and evaluation.loss >= before,
        )
        searching = restart is not None and state.turn and state.turn.budget
        self._commit(event, sync=not searching or proposal.exchange is not None)
        state.archive.remember(event.candidate, table)
        return state.archive.candidates[-1]

    def record(self, event: Event) -> None:
        protocol.check_event(self.state, event)
        self._commit(event, sync=True)

    def _commit(self, event: Event, *, sync: bool) -> None:
        journal = self._writer()
        line = journal.prepare(event, checked=not sync)
        try:
            journal.append(line, sync=sync)
            self.state.add(event)
        except BaseException:
            # A failed write or Ctrl+C may have left the file ahead of the state. The file rules.
            self._adopt(*journal.load())
            raise

    def sync(self) -> None:
        self._writer().sync()

    def secure(self) -> None:
        """Make sure that `path` holds the work, before something else reads it there."""
        with self._turnstile:
            if self._journal:
                self._journal.secure()


def header_of(session: Session) -> Header:
    """The session's first line. It holds the seed and the scenario, so keep it from editors."""
    return session._header


def operator_name(who: str) -> str:
    return one_line(argument("who", who, str), 60) or OPERATOR
