"""Start a session: its scenario, seed and conditions."""

import secrets
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import msgspec
import numpy as np

from ..editors.base import EditorSpec
from ..editors.names import GOALS, goal_of_editor
from ..engine import limits
from ..engine.errors import BadInput
from ..engine.files.fitted_hotel import aims_at_revenue
from ..engine.files.names import BLIND
from ..engine.files.scenarios import Problem, load_problem
from ..engine.model.axes import Axes, Box, Table, rectangle
from ..engine.model.changes import few_edits, place_words
from ..engine.model.patch import MOST_LISTED, Patch, patch_between
from ..engine.model.price_limits import PriceLimits, read_limits
from ..engine.model.rectangle_text import read_boxes
from ..engine.validation import argument, choice, path_argument
from ..engine.version import VERSION
from .goal import Judges
from .likeness.hidden import hidden_problem
from .run.turns import check_budget, opening_events
from .session import Session
from .store.events import Evaluation, Given, Goal, Header, now
from .store.formats import FORMAT
from .store.journal import Journal
from .store.originals import originals_for_copy
from .store.paths import check_absent, fresh_path
from .store.reading import read_header
from .store.state import State

type Limits = float | str | Sequence[float | str]


@dataclass(frozen=True)
class Setup:
    scenario: str | Path | None = None
    """The name of a built-in scenario, or the path of a TOML file. The default is `paper`."""
    seed: int | None = None
    budget: int | None = None
    start: str | Path | None = None
    """The path of a rate grid to start from."""
    cell_traffic: bool = False
    like: str | Path | None = None
    """A session whose hidden problem and conditions to copy, in place of every other field."""
    max_changes: int | None = None
    max_shift: int | None = None
    keep: str | Sequence[str] = ()
    """Cells that must not move, typed as in a patch."""
    goal: Goal | None = None
    """By default it is `revenue` for a hotel with reservations and no approved grid."""
    max_price: Limits = ()
    """The highest price, such as 235, or a season's, such as "Peak=235". A list gives several."""
    min_price: Limits = ()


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


def _limits(flag: str, given: Limits, axes: Axes) -> tuple[float | None, ...]:
    try:
        texts = given if isinstance(given, list | tuple) else [given]
        return read_limits([str(text) for text in texts], axes)
    except BadInput as error:
        raise BadInput(f"{flag}: {error}") from None


def usual_goal(scenario: str | Path | None, like: str | Path | None = None) -> Goal:
    """The goal that a session has on this scenario, or as a copy of `like`, by default."""
    if like is not None:
        return read_header(path_argument("like", like)).goal
    return "revenue" if aims_at_revenue(scenario or "paper") else "likeness"


def _goal(setup: Setup, editor: str | None, problem: Problem) -> Goal:
    """The goal that was asked for, or that the editor needs, or else the hotel's usual one."""
    needed = goal_of_editor(editor) if editor else None
    goal = needed if setup.goal is None else choice("the goal", setup.goal, GOALS)
    if needed and goal != needed:
        raise BadInput(f"the editor {editor} works only toward the {needed} goal. Drop --goal.")
    if goal == "revenue" and not problem.reservations:
        raise BadInput(
            "the revenue goal needs the hotel's reservations, and this scenario has none. "
            "Fit your export first: repair-console fit EXPORT --grid GRID --out DIR"
        )
    if not goal:
        return usual_goal(setup.scenario)
    return "revenue" if goal == "revenue" else "likeness"


def make_header(setup: Setup, editor: str | None = None) -> Header:
    """`editor` is the name of the one that will work on the session, which may settle its goal."""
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
    if source in BLIND:
        problem = hidden_problem(str(source), seed, grid)
    else:
        problem = load_problem(source, grid, with_reservations=True)
    axes, goal = problem.scenario.axes(), _goal(setup, editor, problem)
    keep = _kept(setup.keep, axes)
    price_limits = PriceLimits(
        _limits("--min-price", setup.min_price, axes), _limits("--max-price", setup.max_price, axes)
    )
    price_limits.check(axes)
    header = msgspec.structs.replace(
        header_for(problem, seed, setup.budget, setup.cell_traffic, goal),
        blind=source in BLIND,
        max_changes=max_changes,
        max_shift=max_shift,
        keep=keep + _seasons_with_no_nights(problem),
        price_limits=price_limits or None,
    )
    return _within_limits(header, keep) if price_limits else header


def _seasons_with_no_nights(problem: Problem) -> tuple[Box, ...]:
    """Nothing can price a change to these, so they are kept as they are."""
    axes = problem.scenario.axes()
    nights = (
        problem.reservations.summary(len(axes.markets)).season_nights
        if problem.reservations
        else ()
    )
    return tuple(
        (axes.whole[0], axes.whole[1], (n, n)) for n, count in enumerate(nights) if not count
    )


def _within_limits(header: Header, keep: tuple[Box, ...]) -> Header:
    """Begin at the start table with every price brought within its limits."""
    rules = State(header).rules
    moved = rules.base != rules.start
    if clash := [box for box in keep if moved[rectangle(box)].any()]:
        place = place_words(clash[0], rules.axes)
        raise BadInput(f"--keep holds prices that break --max-price or --min-price ({place}).")
    if breach := rules.breach(rules.base):
        raise BadInput(f"bringing the grid within its price limits breaks another rule: {breach}")
    return carrying(header, rules.base, "These prices were outside the limits that you set.")


def carrying(header: Header, table: Table, reason: str) -> Header:
    """A header whose session begins at `table`, which costs no evaluation."""
    axes = header.scenario.axes()
    start = axes.table(np.array(header.start, np.uint8).tobytes())
    if (table == start).all():
        return header
    edits = few_edits(start, table, axes)
    short = len(edits) <= MOST_LISTED
    patch = Patch(tuple(edits), reason) if short else patch_between(start, table, reason)
    evaluation = Judges(header).of_goal.evaluate(table, header.cell_traffic)
    return msgspec.structs.replace(header, carried=Given(0, patch, evaluation))


def seed_for(given: int | None) -> int:
    seed = secrets.randbits(48) if given is None else argument("the seed", given, int)
    limits.check_range("the seed", seed, 0, limits.SEED)
    return seed


def header_for(
    problem: Problem, seed: int, budget: int | None, cell_traffic: bool, goal: Goal = "likeness"
) -> Header:
    cell_traffic = argument("cell_traffic", cell_traffic, bool) and goal == "likeness"
    if budget is not None:
        budget = argument("the budget", budget, int)
        check_budget(budget, problem.scenario.axes(), cell_traffic)
    if goal == "likeness":
        problem.check_simulable()
    header = Header(
        time=now(),
        format=FORMAT,
        version=VERSION,
        seed=seed,
        scenario=problem.scenario,
        blind=False,
        budget=budget,
        cell_traffic=cell_traffic,
        start=tuple(tuple(map(tuple, band)) for band in problem.start.tolist()),
        benchmark_counts=[],
        evaluation=Evaluation(digest=""),  # these two are measured below
        layout=problem.layout,
        goal=goal,
        reservations=problem.reservations,
    )
    judges = Judges(header)
    if goal == "likeness":
        judges.simulation.check_sales()
    evaluation = judges.of_goal.evaluate(problem.start, cell_traffic)
    return msgspec.structs.replace(
        header, benchmark_counts=judges.benchmark_counts(), evaluation=evaluation
    )


def unused_path(given: str | Path | None) -> Path:
    """Choose a new session's path, and check that it is free. The default is in the data folder."""
    path = path_argument("the session", given) if given else fresh_path()
    check_absent(path)
    return path


def new_session(
    path: str | Path | None = None,
    setup: Setup | None = None,
    *,
    editor: EditorSpec | None = None,
    shuffled: bool = False,
    first_editor: str | None = None,
) -> Session:
    """Create a session file, by default in the user's data folder, and open it.

    With `editor`, the file begins with that editor's turn, so it can be resumed from any moment.
    `first_editor` only names the editor that the operator will be offered, which may need a goal.
    """
    path = unused_path(path)
    header = make_header(
        Setup() if setup is None else argument("the set-up", setup, Setup),
        editor.name if editor else first_editor,
    )
    events = opening_events(State(header), editor, shuffled=shuffled) if editor else []
    Journal.create(path, header, *events)
    return Session(path)
