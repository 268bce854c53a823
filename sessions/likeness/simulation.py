"""Everything that a likeness session asks of the simulator: evaluations, selection and the audit.

Importing this module loads numba, which is slow, so sessions put that off until they need it.
"""

from collections.abc import Sequence
from functools import cached_property, lru_cache

from ...audit.explain.explainer import explain_table
from ...audit.explain.explanation import Explanation
from ...audit.measure import audit_tables
from ...audit.progress import Progress
from ...audit.result import Result
from ...editors.projection import project
from ...engine.errors import BadInput
from ...engine.model.axes import Table
from ...engine.model.patch import patch_between
from ...engine.model.scenario import Scenario
from ...engine.sim.draws import Stream
from ...engine.sim.evaluator import Evaluator
from ...engine.sim.mismatch import mismatch
from ...engine.sim.simulator import Simulator
from ..store.archive import Entry, digest
from ..store.events import Evaluation, Given, Locked, now
from ..store.ranking import finalists, seniority
from ..store.state import State
from .tidy import Traffic, tidied

simulator_for = lru_cache(maxsize=1)(Simulator)
"""Make a scenario's simulator, or reuse the last one. Sessions on one scenario can share it."""


class Simulation:
    """The `Judge` of a likeness session, which scores tables on one scenario and seed."""

    earnings = None

    def __init__(self, scenario: Scenario, seed: int) -> None:
        self.simulator = simulator_for(scenario)
        self._seed = seed
        self._episodes = scenario.episodes

    @cached_property
    def training(self) -> Evaluator:
        """The evaluator for the training episodes, from which every report to an editor comes."""
        return Evaluator(self.simulator, self._seed, Stream.TRAINING, self._episodes.training)

    def prepare(self) -> None:
        """Do now the slow work that makes later evaluations quick."""
        self.training.prepare()

    def check_sales(self) -> None:
        """Refuse a scenario in which the benchmark sells nothing on any training episode."""
        simulator = self.simulator
        episodes = range(self._episodes.training)
        for guests in simulator.guests_in_chunks(self._seed, Stream.TRAINING, episodes):
            sold = simulator.play(simulator.benchmark, guests).sold
            if (sold[1:] > sold[:-1]).any():
                return
        raise BadInput(
            "the benchmark never sells a room, so every table would look perfect. Check "
            "demand.price_sensitivity: it is per unit of price, and may be for another currency."
        )

    def evaluate(self, table: Table, cell_traffic: bool) -> Evaluation:
        """Score a table on the training episodes.

        With `cell_traffic`, keep its visits by cell too.
        """
        counts, traffic = self.training.count(table)
        return Evaluation(
            mismatch=mismatch(counts, self.training.benchmark),
            digest=digest(table.tobytes()),
            counts=counts.ravel().tolist(),
            traffic=traffic.ravel().tolist() if cell_traffic else None,
        )

    def select(self, state: State, *, safe: bool) -> tuple[int, Table]:
        """Return the number and the table of the finalist that does best on fresh episodes.

        The finalists are the best candidates on the training episodes. Scoring them again on the
        selection episodes guards against one that was merely lucky, and those scores are never
        shown or stored. With `safe`, each finalist is tidied before it is scored (see `tidy.py`),
        and the tidied table is the one returned.
        """
        judge = Evaluator(self.simulator, self._seed, Stream.SELECTION, self._episodes.selection)

        def traffic(table: Table) -> Traffic:
            return self.training.count(table)[1] + judge.count(table)[1]

        tables = {}
        for entry in _contenders(state, with_start=safe):
            table = state.archive.table(entry.id or 0)
            # A rectangle that somebody accepted step by step is kept whole or dropped whole.
            trim = entry.watched
            tables[entry] = tidied(table, state.rules, traffic, trim=trim) if safe else table
        best = min(tables, key=lambda e: (judge.report(tables[e]).mismatch, *seniority(e)))
        return best.id or 0, tables[best]

    def lock(self, state: State, candidate: int | None, *, safe: bool) -> Locked:
        """Return the event that locks `candidate` for the audit, or the selector's choice if None.

        The event records the selector's choice either way. If that choice is the one locked, and
        tidying changed its table, the tidied table becomes a new candidate that costs no
        evaluation.
        """
        selected, table = self.select(state, safe=safe)
        raw = state.archive.table(selected)
        if candidate is not None or (table == raw).all():
            return Locked(now(), selected if candidate is None else candidate, selected, safe)
        patch = patch_between(raw, table, "No new inversion, and no untested change.")
        made = Given(selected, patch, self.evaluate(table, state.conditions.cell_traffic))
        return Locked(now(), state.last_candidate + 1, state.last_candidate + 1, safe, made)

    def audit(self, state: State, scenario: Scenario, progress: Progress | None = None) -> Result:
        """Audit the locked table.

        `scenario` is the session's own, or the same with other regions.
        """
        return self.audit_alike([state], scenario, progress)[0]

    def audit_alike(
        self, states: Sequence[State], scenario: Scenario, progress: Progress | None = None
    ) -> list[Result]:
        """Audit several sessions together, on one play of the benchmark and the baselines.

        They must all have this simulation's problem and the same start table. The first session
        must also have this simulation's regions, because its counts for the benchmark are reused.
        """
        judge, benchmark, start = self, states[0].archive.benchmark, states[0].archive.table(0)
        if scenario != self.simulator.scenario:
            judge = Simulation(scenario, self._seed)
            benchmark = judge.training.benchmark
        projection = project(start, benchmark, judge.simulator.axes)
        tables = [state.table for state in states]
        return audit_tables(judge.simulator, self._seed, tables, start, projection, progress)

    def explain(self, state: State, fixes: int) -> Explanation:
        """Explain the audited table, and suggest up to `fixes` further changes."""
        return explain_table(self.simulator, self._seed, state.table, state.rules, fixes)


def _contenders(state: State, *, with_start: bool) -> list[Entry]:
    """List the finalists. The start table joins them if asked, or stands in if there are none."""
    archive, rules = state.archive, state.rules
    # A start table that breaks a limit on prices is followed at once by one that does not.
    start = archive.candidates[1 if rules.breach(rules.start) else 0]
    entries = finalists(archive, rules, state.conditions.finalists)
    if with_start and start not in entries and not archive.rejected(start.id or 0):
        entries.append(start)
    return entries or [start]
