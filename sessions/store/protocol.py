"""The rules of a session: which event may come next, and which changes a table may take."""

import numpy as np
from msgspec.structs import astuple

from ...audit.result import Result
from ...engine.errors import BadInput, NotAllowed
from ...engine.model.axes import Axes, Table
from ...engine.model.grid import check_levels
from ...engine.model.patch import Patch, apply_patch, check_patch
from ...engine.model.scenario import check_scenario
from .events import Audited, Decided, Evaluation, Event, Header, Locked, Proposed, Refused
from .formats import is_complete
from .state import State


def patched(state: State, parent: int, patch: Patch) -> Table:
    """The validator. Every change passes here, whoever proposed it, and again in a replay."""
    check_parent(state, parent)
    return apply_patch(state.archive.table(parent), patch, state.axes)


def check_open(state: State) -> None:
    if state.lock:
        raise NotAllowed(
            f"the session is locked on candidate {state.lock.candidate} for its audit, "
            "and takes no more changes. Start a new one."
        )


def check_can_evaluate(state: State) -> None:
    check_open(state)
    if state.budget_left == 0:
        raise NotAllowed(f"the budget of {state.budget:,} evaluations is spent. Audit it next.")


def check_candidate(state: State, candidate: int) -> None:
    if not 0 <= candidate <= state.evaluations:
        raise BadInput(f"there is no candidate {candidate}: they run 0 to {state.evaluations}.")


def check_parent(state: State, candidate: int) -> None:
    check_candidate(state, candidate)
    if state.archive.rejected(candidate):
        raise NotAllowed(f"candidate {candidate} was rejected, so nothing can build on it.")


def check_header(header: Header) -> None:
    check_scenario(header.scenario)
    axes = header.scenario.axes()
    check_levels("start", header.start, axes.shape, axes)
    _check_counts(header.benchmark_counts, axes)
    _check_evaluation(header.evaluation, axes, header.cell_traffic)
    if header.layout:
        header.layout.check(axes)


def check_event(state: State, event: Event) -> None:
    """Refuse an event that cannot come next."""
    if isinstance(event, Audited):
        _check_result(state, event.result)
        return
    check_open(state)
    if isinstance(event, Proposed):
        check_can_evaluate(state)
        if event.candidate != state.evaluations + 1:
            raise BadInput(f"candidate {state.evaluations + 1} should come next.")
        check_parent(state, event.parent)
        _check_restart(state, event)
        check_patch(event.patch, state.axes)
        _check_evaluation(event.evaluation, state.axes, state.conditions.cell_traffic)
    elif isinstance(event, Refused):
        check_candidate(state, event.parent)
        _check_restart(state, event)
    elif isinstance(event, Decided):
        _check_decision(state, event)
    elif isinstance(event, Locked):
        check_candidate(state, event.candidate)
        check_candidate(state, event.selected)


def _check_restart(state: State, event: Proposed | Refused) -> None:
    turn = state.turn
    if event.restart is not None and not (turn and 0 <= event.restart < turn.restarts):
        raise BadInput("the proposal belongs to no editor's turn.")


def _check_counts(counts: list[int], axes: Axes) -> None:
    if len(counts) != len(axes.regions) * axes.levels or not any(counts):
        raise BadInput("the counts do not fit the scenario's regions and prices.")


def _check_evaluation(evaluation: Evaluation, axes: Axes, cell_traffic: bool) -> None:
    _check_counts(evaluation.counts, axes)
    if len(evaluation.traffic or ()) != (axes.cells if cell_traffic else 0):
        raise BadInput("the cell traffic does not fit the session.")


def _check_decision(state: State, event: Decided) -> None:
    position = state.position
    if event.action == "jump":
        check_parent(state, event.candidate)
    elif event.action in ("accept", "reject"):
        if event.candidate != position.pending:
            raise NotAllowed(f"there is no proposal to {event.action}. Step an editor first.")
    elif [event.candidate] != (position.undo if event.action == "undo" else position.redo)[-1:]:
        raise NotAllowed(f"there is nothing to {event.action}.")


def _check_result(state: State, result: Result) -> None:
    if not state.lock or state.result:
        raise NotAllowed("a result comes once, after the lock.")
    cells = np.array(result.unvisited, object).reshape(-1, 3)
    if (
        not is_complete(result, state.conditions.format)
        or any(len(mix) != state.axes.levels for mix in astuple(result.mixes))
        or not ((cells >= 0) & (cells < state.axes.shape)).all()
    ):
        raise BadInput("the result is incomplete, or does not fit the scenario.")
