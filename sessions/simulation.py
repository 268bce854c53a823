"""All that a session simulates. Importing this loads numba, so it is put off until needed."""

from functools import cached_property, lru_cache

from ..audit.measure import audit_table
from ..audit.result import Result
from ..audit.tally import Progress
from ..editors.projection import project
from ..engine.errors import BadInput
from ..engine.model.axes import Table
from ..engine.model.report import mismatch
from ..engine.model.scenario import Scenario
from ..engine.sim.draws import Stream
from ..engine.sim.evaluator import Evaluator
from ..engine.sim.simulator import Simulator
from .store.archive import Archive, Entry, digest
from .store.events import Evaluation
from .store.ranking import finalists, seniority

simulator_for = lru_cache(maxsize=1)(Simulator)


class Simulation:
    def __init__(self, scenario: Scenario, seed: int, cell_traffic: bool) -> None:
        self.simulator = simulator_for(scenario)
        self._seed, self._cell_traffic = seed, cell_traffic
        self._episodes = scenario.episodes

    @cached_property
    def training(self) -> Evaluator:
        return Evaluator(self.simulator, self._seed, Stream.TRAINING, self._episodes.training)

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

    def evaluate(self, table: Table) -> Evaluation:
        counts, traffic = self.training.count(table)
        return Evaluation(
            mismatch(counts, self.training.benchmark),
            digest(table.tobytes()),
            counts.ravel().tolist(),
            traffic.ravel().tolist() if self._cell_traffic else None,
        )

    def select(self, archive: Archive) -> int:
        """The best of the finalists on the selection episodes. Their scores go nowhere."""
        judge = Evaluator(self.simulator, self._seed, Stream.SELECTION, self._episodes.selection)

        def score(entry: Entry) -> tuple[float, ...]:
            return judge.report(archive.table(entry.id or 0)).mismatch, *seniority(entry)

        return min(finalists(archive), key=score).id or 0

    def audit(self, archive: Archive, candidate: int, progress: Progress | None = None) -> Result:
        start = archive.table(0)
        projection = project(start, archive.benchmark, archive.axes)
        table = archive.table(candidate)
        return audit_table(self.simulator, self._seed, table, start, projection, progress)
