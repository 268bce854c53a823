"""Start a session: its scenario, seed and conditions."""

import secrets
from dataclasses import dataclass
from pathlib import Path

import msgspec

from ..editors.base import EditorSpec
from ..engine import limits
from ..engine.errors import BadInput
from ..engine.files.blind import blind_scenario
from ..engine.files.grids.reader import read_table
from ..engine.files.scenarios import load_scenario
from ..engine.version import VERSION
from .run.turns import check_budget, opening_events
from .session import Session
from .store.events import FORMAT, Header, now
from .store.journal import Journal
from .store.paths import check_absent, fresh_path
from .store.state import State


@dataclass(frozen=True)
class Setup:
    scenario: str | Path | None = None
    """`paper` (the default), `blind`, or a TOML file."""
    seed: int | None = None
    budget: int | None = None
    start: str | Path | None = None
    """A rate grid."""
    cell_traffic: bool = False
    like: str | Path | None = None
    """A session whose hidden problem and conditions to copy, in place of all the above."""


def make_header(setup: Setup) -> Header:
    if setup.like is not None:
        if setup != Setup(like=setup.like):
            raise BadInput("--like copies the whole set-up, so it goes with no other set-up flag.")
        with Session(setup.like, write=False) as other:
            return msgspec.structs.replace(other.header, time=now(), version=VERSION)
    seed = secrets.randbits(48) if setup.seed is None else setup.seed
    limits.check_range("the seed", seed, 0, limits.SEED)
    blind = setup.scenario == "blind"
    scenario = blind_scenario(seed) if blind else load_scenario(setup.scenario or "paper")
    axes = scenario.axes()
    if setup.budget is not None:
        check_budget(setup.budget, axes, setup.cell_traffic)
    start = axes.constant(axes.prices.index(scenario.table.start_price))
    if setup.start is not None:
        start = read_table(Path(setup.start), axes)

    from .simulation import Simulation

    simulation = Simulation(scenario, seed, setup.cell_traffic)
    simulation.check_sales()
    evaluation = simulation.evaluate(start)
    return Header(
        now(),
        FORMAT,
        VERSION,
        seed,
        scenario,
        blind,
        setup.budget,
        setup.cell_traffic,
        tuple(tuple(map(tuple, band)) for band in start.tolist()),
        simulation.training.benchmark.ravel().tolist(),
        evaluation,
    )


def new_session(
    path: str | Path | None = None,
    setup: Setup | None = None,
    *,
    editor: EditorSpec | None = None,
    shuffled: bool = False,
) -> Session:
    """Create a session file, by default in the user's data folder, and open it.

    With `editor`, the file begins with that editor's turn, so it can be resumed from any moment.
    """
    path = Path(path) if path else fresh_path()
    check_absent(path)
    header = make_header(setup or Setup())
    events = opening_events(header, State(header), editor, shuffled, False) if editor else []
    Journal.create(path, header, *events)
    return Session(path)
