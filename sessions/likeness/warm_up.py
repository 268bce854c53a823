"""Compile the kernels, or load them from numba's cache, before anyone waits for them."""

from functools import cache

from ...audit.measure import audit_table
from ...engine.files.scenarios import build_scenario
from ...engine.sim.draws import Stream
from ...engine.sim.evaluator import Evaluator
from ...engine.sim.simulator import Simulator

_TOYS: tuple[dict[str, object], ...] = (
    {},
    {"markets": [{"name": "fixed rival", "rival_price": 1}], "benchmark": {"rule": "bid-price"}},
)
"""What a tiny scenario needs in order to use each of the two models of a hotel."""


@cache
def warm_up() -> None:
    """Evaluate and audit a table on two tiny hotels, which runs the usual kernels."""
    for toy in _TOYS:
        hotel = {"hotel": {"rooms": 20, "days": 2, "prices": [1, 2]}, "episodes": {"held_out": 100}}
        simulator = Simulator(build_scenario(hotel | toy))
        table = simulator.axes.constant(0)
        evaluator = Evaluator(simulator, 0, Stream.TRAINING, 100)
        evaluator.prepare()
        evaluator.report(table)
        audit_table(simulator, 0, table, table, table, threads=1)
