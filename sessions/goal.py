"""What differs between a session's two goals. The journal, the rules, undo and replay do not."""

from functools import cached_property
from typing import Protocol

from ..audit.progress import Progress
from ..engine.model.axes import Table
from ..engine.model.money import Earnings
from .store.events import Audited, Evaluation, Header, Locked, now
from .store.state import State
lazy from .likeness.simulation import Simulation
lazy from .revenue.pricing import Pricing, pricing_for


class Judge(Protocol):
    """Scores tables for one goal: `Simulation` for likeness, and `Pricing` for revenue."""

    @property
    def earnings(self) -> Earnings | None:
        """What editors may ask about money, which is nothing in a likeness session."""

    def prepare(self) -> None:
        """Do now the work that would otherwise delay one of the next evaluations."""

    def evaluate(self, table: Table, cell_traffic: bool) -> Evaluation:
        """Score a table on what editors may see."""

    def select(self, state: State, *, safe: bool) -> tuple[int, Table]:
        """The candidate to audit if nobody names one, and its table."""

    def lock(self, state: State, candidate: int | None, *, safe: bool) -> Locked:
        """The event that locks a candidate, or with None the one that `select` gives."""


class Judges:
    """A session's simulation and backtest. Each loads numba, so it is made when first needed."""

    def __init__(self, header: Header) -> None:
        self._header = header

    @cached_property
    def simulation(self) -> Simulation:
        return Simulation(self._header.scenario, self._header.seed)

    @cached_property
    def pricing(self) -> Pricing:
        header = self._header
        assert header.reservations
        return pricing_for(header.reservations, header.scenario.axes(), header.start)

    @property
    def of_goal(self) -> Judge:
        return self.pricing if self._header.goal == "revenue" else self.simulation

    def benchmark_counts(self) -> list[int]:
        """What a header stores of the benchmark, which a revenue session does not have."""
        if self._header.goal == "revenue":
            return []
        return list(self.simulation.training.benchmark.ravel().tolist())

    def audit(self, state: State, progress: Progress | None = None) -> Audited:
        """Measure the locked table. Whatever the goal, reservations give its money."""
        header, result = self._header, None
        if header.goal == "likeness":
            result = self.simulation.audit(state, header.audit_scenario, progress)
        return Audited(
            now(), result, self.pricing.audit(state.table) if header.reservations else None
        )
