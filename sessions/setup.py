"""Start a session: its scenario, seed and conditions."""

import secrets
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import msgspec

from ..editors.base import EditorSpec
from ..engine import limits
from ..engine.errors import BadInput
from ..engine.files.names import BLIND
from ..engine.files.scenarios import Problem, load_problem
from ..engine.model.axes import Axes, Box
from ..engine.model.rectangle_text import read_boxes
from ..engine.validation import argument, path_argument
from ..engine.version import VERSION
from .likeness.hidden import hidden_problem
from .run.turns import check_budget, opening_events
from .session import Session
from .store.events import Header, now
from .store.formats import FORMAT
from .store.journal import Journal
from .store.originals import originals_for_copy
from .store.paths import check_absent, fresh_path
from .store.reading import read_header
from .store.state import State


@dataclass(frozen=True)
class Setup:
    scenario: str | Path | None = None
    """`paper` (the default), one of the blind ones, or a TOML file."""
    seed: int | None = None
    budget: int | None = None
    start: str | Path | None = None
    """A rate grid."""
    cell_traffic: bool = False
    like: str | Path | None = None
    """A session whose hidden problem and conditions to copy, in place of every other field."""
    max_changes: int | None = None
    max_shift: int | None = None
    keep: str | Sequence[str] = ()
    """Cells that must not move, typed as in a patch."""


def _limit(name: str, value: int | None, most: int) -> int | None:
    if value is not None:
        limits.check_range(name, value := argument(name, value, int), 1, most)
    return value


def _kept(keep: str | Sequence[str], axes: Axes) -> tuple[Box, ...]:
    texts = keep if isinstance(keep, list | tuple) else [keep]
    try:
        return tuple(box for text in texts for box in read_boxes(argument("it", text, str), axes))
    except BadInput as error:
        raise BadInput(f"--keep: {error}") from None


def make_header(setup: Setup) -> Header:
    if setup.like is not None:
        if setup != Setup(like=setup.like):
            raise BadInput("--like copies the whole set-up, so it goes with no other set-up flag.")
        other = read_header(path := path_argument("like", setup.like))
        return msgspec.structs.replace(
            other,
            time=max(now(), other.time + 0.001),  # its time tells it from its original
            format=FORMAT,
            version=VERSION,
            originals=originals_for_copy(path, other),
            study=None,
            shuffled=False,
            minutes=None,
        )
    seed = seed_for(setup.seed)
    grid = None if setup.start is None else path_argument("the start grid", setup.start)
    source = setup.scenario or "paper"
    path_argument("the scenario", source)
    max_changes = _limit("--max-changes", setup.max_changes, limits.CELLS)
    max_shift = _limit("--max-shift", setup.max_shift, limits.PRICES)
    problem = (
        hidden_problem(str(source), seed, grid) if source in BLIND else load_problem(source, grid)
    )
    keep = _kept(setup.keep, problem.scenario.axes())
    header = header_for(problem, seed, setup.budget, setup.cell_traffic)
    return msgspec.structs.replace(
        header, blind=source in BLIND, max_changes=max_changes, max_shift=max_shift, keep=keep
    )


def seed_for(given: int | None) -> int:
    seed = secrets.randbits(48) if given is None else argument("the seed", given, int)
    limits.check_range("the seed", seed, 0, limits.SEED)
    return seed


def header_for(problem: Problem, seed: int, budget: int | None, cell_traffic: bool) -> Header:
    cell_traffic = argument("cell_traffic", cell_traffic, bool)
    if budget is not None:
        budget = argument("the budget", budget, int)
        check_budget(budget, problem.scenario.axes(), cell_traffic)

    from .likeness.simulation import Simulation

    simulation = Simulation(problem.scenario, seed)
    simulation.check_sales()
    return Header(
        time=now(),
        format=FORMAT,
        version=VERSION,
        seed=seed,
        scenario=problem.scenario,
        blind=False,
        budget=budget,
        cell_traffic=cell_traffic,
        start=tuple(tuple(map(tuple, band)) for band in problem.start.tolist()),
        benchmark_counts=simulation.training.benchmark.ravel().tolist(),
        evaluation=simulation.evaluate(problem.start, cell_traffic),
        layout=problem.layout,
    )


def unused_path(given: str | Path | None) -> Path:
    """For a new session: by default in the user's data folder."""
    path = path_argument("the session", given) if given else fresh_path()
    check_absent(path)
    return path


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
    path = unused_path(path)
    header = make_header(Setup() if setup is None else argument("the set-up", setup, Setup))
    events = opening_events(State(header), editor, shuffled=shuffled) if editor else []
    Journal.create(path, header, *events)
    return Session(path)
