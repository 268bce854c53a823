"""Sessions that begin from an audit, or that are nothing but one."""

from pathlib import Path

from msgspec.structs import replace

from ..audit.explain.explanation import FIXES, Explanation
from ..engine.errors import BadInput
from ..engine.files.scenarios import Problem
from ..engine.model.patch import patch_between, shift_cells
from ..engine.text import plural
from ..engine.validation import path_argument
from .session import Session
from .setup import Setup, header_for, new_session, seed_for, unused_path
from .store.events import Given
from .store.journal import Journal
from .store.reading import read_header


def explain(session: Session | str | Path, fixes: int = FIXES) -> Explanation:
    """Refused before the audit."""
    return (session if isinstance(session, Session) else Session(session, write=False)).explain(
        fixes
    )


def carry_on(
    audited: str | Path,
    path: str | Path | None = None,
    *,
    fixes: int = 0,
    seed: int | None = None,
    budget: int | None = None,
) -> Session:
    """A new session at the audited table and its first `fixes`, with episodes of its own."""
    from .likeness.simulation import Simulation

    path = unused_path(path)
    earlier = Session(audited, write=False)
    state, axes, old = earlier.state, earlier.axes, read_header(earlier.path)
    edits = [fix.edit for fix in earlier.explain(fixes).fixes]
    if seed == old.seed:
        raise BadInput("that seed's held-out episodes have been seen. Leave --seed out.")
    start, table = state.rules.start, axes.table(shift_cells(state.table.tobytes(), edits, axes))
    problem, budget = (
        Problem(old.scenario, start, old.layout),
        old.budget if budget is None else budget,
    )
    header = replace(
        header_for(problem, seed_for(seed), budget, state.conditions.cell_traffic),
        blind=old.blind,
        max_changes=old.max_changes,
        max_shift=old.max_shift,
        keep=tuple(state.rules.keep),
        informed=True,
    )
    if breach := state.rules.breach(table):
        raise BadInput(f"the audited table cannot be carried on, as {breach}")
    if (table != start).any():
        about = f"The audited table, with {plural(len(edits), 'suggested change')}."
        evaluation = Simulation(header.scenario, header.seed).evaluate(table, header.cell_traffic)
        header = replace(header, carried=Given(0, patch_between(start, table, about), evaluation))
    Journal.create(path, header)
    return Session(path)


def check_grid(
    scenario: str | Path | None,
    start: str | Path,
    path: str | Path | None = None,
    *,
    seed: int | None = None,
) -> Session:
    """A closed session in which the grid is audited as it is."""
    with new_session(
        path, Setup(scenario, seed, start=path_argument("the grid", start))
    ) as session:
        session.audit(0)
    return session
