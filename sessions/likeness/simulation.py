"""All that a session simulates. Importing this loads numba, so it is put off until needed."""

from collections.abc import Sequence
from functools import cached_property, lru_cache

from ...audit.explain.explainer import explain_table
from ...audit.explain.explanation import Explanation
from ...audit.measure import audit_tables
from ...audit.result import Result
from ...audit.tally import Progress
from ...editors.projection import project
from ...engine.errors import BadInput
from ...engine.model.axes import Table
from ...engine.model.patch import patch_between
from ...engine.model.report import mismatch
from ...engine.model.scenario import Scenario
from ...engine.sim.draws import Stream
from ...engine.sim.evaluator import Evaluator
from ...engine.sim.simulator import Simulator
from ..store.archive import digest
from ..store.events import Evaluation, Given, Locked, now
from ..store.ranking import finalists, seniority
from ..store.state import State
from .tidy import Traffic, tidied

simulator_for = lru_cache(maxsize=1)(Simulator)


class Simulation:
    """The `Judge` of a likeness session."""

    earnings = None

    def __init__(self, scenario: Scenario, seed: int) -> None:
        self.simulator = simulator_for(scenario)
        self._seed = seed
        self._episodes = scenario.episodes

    @cached_property
    def training(self) -> Evaluator:
        return Evaluator(self.simulator, self._seed, Stream.TRAINING, self._episodes.training)

    def prepare(self) -> None:
        self.training.prepare()

    def check_sales(self) -> None:
        simulator = self.simulator
        for chunk in simulator.chunks(range(self._episodes.training)):
            guests = simulator.guests(self._seed, Stream.TRAINING, chunk)
            sold = simulator.play(simulator.benchmark, guests).sold
            if (sold[1:] > sold[:-1]).any():
                return
        raise BadInput(
            "the benchmark never sells a room, so every table would look perfect. Check "
            "demand.price_sensitivity: it is per unit of price, and may be for another currency."
        )

    def evaluate(self, table: Table, cell_traffic: bool) -> Evaluation:
        counts, traffic = self.training.count(table)
        return Evaluation(
            mismatch=mismatch(counts, self.training.benchmark),
            digest=digest(table.tobytes()),
            counts=counts.ravel().tolist(),
            traffic=traffic.ravel().tolist() if cell_traffic else None,
        )

    def select(self, state: State, *, safe: bool) -> tuple[int, Table]:
        """The best finalist on the selection episodes, and its table. Their scores go nowhere.

        With `safe`, each is judged and given as tidied, and the start table is among them.
        """
        judge = Evaluator(self.simulator, self._seed, Stream.SELECTION, self._episodes.selection)
        archive = state.archive
        # A start table that breaks a limit on prices is followed at once by one that does not.
        start = archive.candidates[int(bool(state.rules.breach(state.rules.start)))]

        def traffic(table: Table) -> Traffic:
            return self.training.count(table)[1] + judge.count(table)[1]

        entries = finalists(archive, state.rules, state.conditions.finalists)
        if safe and not archive.rejected(start.id or 0):
            entries = list(dict.fromkeys((*entries, start)))
        tables = {entry: archive.table(entry.id or 0) for entry in entries or [start]}
        if safe:
            tables = {e: tidied(t, state.rules, traffic, trim=e.watched) for e, t in tables.items()}
        best = min(tables, key=lambda e: (judge.report(tables[e]).mismatch, *seniority(e)))
        return best.id or 0, tables[best]

    def lock(self, state: State, candidate: int | None, *, safe: bool) -> Locked:
        """The event that locks a candidate, or with None the selector's pick."""
        selected, table = self.select(state, safe=safe)
        raw = state.archive.table(selected)
        if candidate is not None or (table == raw).all():
            return Locked(now(), selected if candidate is None else candidate, selected, safe)
        patch = patch_between(raw, table, "No new inversion, and no untested change.")
        made = Given(selected, patch, self.evaluate(table, state.conditions.cell_traffic))
        return Locked(now(), state.last_candidate + 1, state.last_candidate + 1, safe, made)

    def audit(self, state: State, scenario: Scenario, progress: Progress | None = None) -> Result:
        """`scenario` is the session's own, or the same with other regions."""
        return self.audit_alike([state], scenario, progress)[0]

    def audit_alike(
        self, states: Sequence[State], scenario: Scenario, progress: Progress | None = None
    ) -> list[Result]:
        """For sessions of this one's problem and start table. The first sees this one's regions."""
        judge, benchmark, start = self, states[0].archive.benchmark, states[0].archive.table(0)
        if scenario != self.simulator.scenario:
            judge = Simulation(scenario, self._seed)
            benchmark = judge.training.benchmark
        projection = project(start, benchmark, judge.simulator.axes)
        tables = [state.table for state in states]
        return audit_tables(judge.simulator, self._seed, tables, start, projection, progress)

    def explain(self, state: State, fixes: int) -> Explanation:
        return explain_table(self.simulator, self._seed, state.table, state.rules, fixes)
