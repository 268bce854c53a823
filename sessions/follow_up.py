"""What follows an audit: explain it, start again from it, or audit a grid as it is."""

from pathlib import Path

from msgspec.structs import replace

from ..audit.explain.explanation import FIXES, Explanation
from ..audit.money_explanation import MoneyExplanation
from ..engine.errors import BadInput
from ..engine.files.fitted_hotel import remembers_grid
from ..engine.files.scenarios import Problem
from ..engine.model.patch import shift_cells
from ..engine.text import plural
from ..engine.validation import path_argument
from .session import Session, header_of
from .setup import Setup, carrying, header_for, new_session, seed_for, unused_path
from .store.events import Goal
from .store.journal import Journal


def explain(session: Session | str | Path, fixes: int = FIXES) -> Explanation | MoneyExplanation:
    """Explain an audit in the terms of the session's goal. It is refused before the audit."""
    session = session if isinstance(session, Session) else Session(session, write=False)
    revenue = session.conditions.goal == "revenue"
    return session.explain_money(fixes) if revenue else session.explain(fixes)


def carry_on(
    audited: str | Path,
    path: str | Path | None = None,
    *,
    fixes: int = 0,
    seed: int | None = None,
    budget: int | None = None,
) -> Session:
    """Start a new session from an audited table, with its first `fixes` applied.

    A likeness session gets a new seed, so that its held-out episodes have not been seen.
    """
    path = unused_path(path)
    earlier = Session(audited, write=False)
    state, axes, old = earlier.state, earlier.axes, header_of(earlier)
    edits = [fix.edit for fix in explain(earlier, fixes).fixes]
    if seed == old.seed and old.goal == "likeness":
        raise BadInput("that seed's held-out episodes have been seen. Leave --seed out.")
    start, table = state.rules.start, axes.table(shift_cells(state.table.tobytes(), edits, axes))
    problem, budget = (
        Problem(old.scenario, start, old.layout, reservations=old.reservations),
        old.budget if budget is None else budget,
    )
    header = replace(
        header_for(problem, seed_for(seed), budget, state.conditions.cell_traffic, old.goal),
        blind=old.blind,
        max_changes=old.max_changes,
        max_shift=old.max_shift,
        keep=tuple(state.rules.keep),
        price_limits=old.price_limits,
        informed=True,
    )
    if breach := state.rules.breach(table):
        raise BadInput(f"the audited table cannot be carried on, as {breach}")
    about = f"The audited table, with {plural(len(edits), 'suggested change')}."
    Journal.create(path, carrying(header, table, about))
    return Session(path)


def check_grid(
    scenario: str | Path | None,
    start: str | Path | None = None,
    path: str | Path | None = None,
    *,
    seed: int | None = None,
    goal: Goal | None = None,
) -> Session:
    """A closed session in which the grid is audited as it is. A fitted hotel has its own grid."""
    grid = None if start is None else path_argument("the grid", start)
    if not grid and not (scenario and remembers_grid(scenario)):
        raise BadInput("there is no grid to check. Name yours with --start GRID.")
    with new_session(path, Setup(scenario, seed, start=grid, goal=goal)) as session:
        session.audit(0)
    return session
