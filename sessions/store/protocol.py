"""The rules of a session: which event may come next, and which changes a table may take."""

import numpy as np
from msgspec.structs import astuple

from ...audit.result import Result
from ...engine.errors import BadInput, NotAllowed
from ...engine.model.axes import Axes, Table, rectangle
from ...engine.model.grid import check_levels
from ...engine.model.patch import Patch, apply_patch, check_box, check_patch
from ...engine.model.scenario import check_scenario, check_simulator_limits
from .events import (
    Audited,
    Decided,
    Evaluation,
    Event,
    Goal,
    Header,
    Kept,
    Locked,
    Proposed,
    Refused,
    TrafficShown,
    Turn,
)
from .formats import is_complete
from .state import State


def patched(state: State, parent: int, patch: Patch) -> Table:
    """Return the patched table, or refuse the patch.

    Every change passes here, whoever proposed it, and passes again in a replay.
    """
    check_parent(state, parent)
    table = apply_patch(state.archive.table(parent), patch, state.axes)
    state.rules.check(table)
    return table


def check_open(state: State) -> None:
    if state.lock:
        raise NotAllowed(
            f"the session is locked on table #{state.lock.candidate} for its audit, "
            "and takes no more changes. Start a new one."
        )
    if state.handed_in:
        raise NotAllowed("this problem has been handed in, and takes no more changes.")


def check_can_evaluate(state: State) -> None:
    """Refuse an evaluation now. Saved lines are not held to the clock, which may have been set."""
    _check_budget(state)
    if state.seconds_left() == 0:
        raise NotAllowed("the time for this problem is up. Go on to the next problem.")


def _check_budget(state: State) -> None:
    check_open(state)
    if state.budget_left == 0:
        then = "Go on to the next problem" if state.conditions.seat else "Audit it next"
        raise NotAllowed(f"the budget of {state.budget:,} evaluations is spent. {then}.")


def check_candidate(state: State, candidate: int) -> None:
    if not 0 <= candidate <= state.last_candidate:
        raise BadInput(f"there is no candidate {candidate}: they run 0 to {state.last_candidate}.")


def check_parent(state: State, candidate: int) -> None:
    check_candidate(state, candidate)
    if state.archive.rejected(candidate):
        raise NotAllowed(f"table #{candidate} was rejected, so nothing can build on it.")


def check_header(header: Header) -> None:
    for scenario in dict.fromkeys((header.scenario, header.audit_scenario)):
        check_scenario(scenario)
        if header.goal == "likeness":
            check_simulator_limits(scenario)
    axes = header.scenario.axes()
    check_levels("start", header.start, axes.shape, axes)
    if header.price_limits:
        header.price_limits.check(axes)
    if header.reservations:
        header.reservations.check(axes)
    if header.goal == "likeness":
        _check_counts(header.benchmark_counts, axes)
    elif not header.reservations or header.benchmark_counts or header.study or header.shuffled:
        raise BadInput("a revenue session needs reservations, and cannot be part of a trial.")
    _check_evaluation(header.evaluation, axes, header.goal, header.cell_traffic)
    if carried := header.carried:
        if carried.parent:
            raise BadInput("the carried table must build on the start table.")
        check_patch(carried.patch, axes)
        _check_evaluation(carried.evaluation, axes, header.goal, header.cell_traffic)
    for box in header.keep:
        check_box(box, axes)
    if header.layout:
        header.layout.check(axes)


def check_event(state: State, event: Event) -> None:
    """Refuse an event that cannot come next."""
    if isinstance(event, Audited):
        _check_audit(state, event)
        return
    if state.lock or not isinstance(event, Locked):
        check_open(state)
    if state.conditions.goal == "revenue" and (
        isinstance(event, TrafficShown) or (isinstance(event, Turn) and event.shuffled)
    ):
        raise NotAllowed("cell traffic and shuffled reports belong to the likeness goal.")
    if state.conditions.seat and isinstance(event, Turn | TrafficShown):
        raise NotAllowed("a seat plays by hand, and under its trial's conditions.")
    if isinstance(event, Proposed):
        _check_budget(state)
        if event.candidate != state.last_candidate + 1:
            raise BadInput(f"candidate {state.last_candidate + 1} should come next.")
        check_parent(state, event.parent)
        _check_restart(state, event)
        check_patch(event.patch, state.axes)
        _check_evaluation(
            event.evaluation, state.axes, state.conditions.goal, state.conditions.cell_traffic
        )
    elif isinstance(event, Refused):
        check_candidate(state, event.parent)
        _check_restart(state, event)
    elif isinstance(event, Decided):
        _check_decision(state, event)
    elif isinstance(event, Kept):
        _check_keep(state, event)
    elif isinstance(event, TrafficShown):
        _check_traffic(state, event)
    elif isinstance(event, Locked):
        _check_lock(state, event)


def _check_keep(state: State, event: Kept) -> None:
    check_box(event.cells, state.axes)
    cells = rectangle(event.cells)
    if not event.keep and state.first_rules.kept[cells].any():
        raise NotAllowed("cells that the set-up keeps stay kept for the whole session.")
    if event.keep and (state.table[cells] != state.rules.base[cells]).any():
        raise NotAllowed("some of those cells have changed. Take that back first, then keep them.")


def _check_traffic(state: State, event: TrafficShown) -> None:
    if state.conditions.cell_traffic:
        raise NotAllowed("cell traffic is shown already.")
    if any(turn.shuffled for turn in state.turns):
        raise NotAllowed("this session has shuffled reports, which cell traffic would give away.")
    for candidate, visits in event.earlier.items():
        check_candidate(state, candidate)
        if len(visits) != state.axes.cells:
            raise BadInput("the cell traffic does not fit the session.")


def _check_lock(state: State, event: Locked) -> None:
    if not (tidied := event.tidied):
        check_candidate(state, event.candidate)
        check_candidate(state, event.selected)
        return
    if not event.candidate == event.selected == state.last_candidate + 1:
        raise BadInput(f"the tidied table should be candidate {state.last_candidate + 1}.")
    check_candidate(state, tidied.parent)
    check_patch(tidied.patch, state.axes)
    _check_evaluation(
        tidied.evaluation, state.axes, state.conditions.goal, state.conditions.cell_traffic
    )


def _check_restart(state: State, event: Proposed | Refused) -> None:
    turn = state.turn
    if event.restart is not None and not (turn and 0 <= event.restart < turn.restarts):
        raise BadInput("the proposal belongs to no editor's turn.")


def _check_counts(counts: list[int], axes: Axes) -> None:
    if len(counts) != len(axes.regions) * axes.levels or not any(counts):
        raise BadInput("the counts do not fit the scenario's regions and prices.")


def _check_evaluation(evaluation: Evaluation, axes: Axes, goal: Goal, cell_traffic: bool) -> None:
    priced = goal == "revenue"
    if (evaluation.gain is not None, evaluation.mismatch is None) != (priced, priced):
        raise BadInput(f"the evaluation is not one of a {goal} session.")
    if not priced:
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
    if state.rules.binding and (breach := state.rules.breach(state.archive.table(event.candidate))):
        raise NotAllowed(f"table #{event.candidate} breaks a rule: {breach}")


def _check_audit(state: State, event: Audited) -> None:
    if not state.lock or state.audited:
        raise NotAllowed("a result comes once, after the lock.")
    needed = state.conditions.goal == "likeness", state.conditions.reservations is not None
    if (event.result is not None, event.money is not None) != needed:
        raise BadInput("the result is incomplete, or does not fit the scenario.")
    if event.money and len(event.money.change_gains) not in (0, state.rules.count(state.table)):
        raise BadInput("the result's gains do not fit the table's changes.")
    if event.result:
        _check_result(state, event.result)


def _check_result(state: State, result: Result) -> None:
    cells = np.array(result.unvisited, object).reshape(-1, 3)
    if (
        not is_complete(result, state.conditions.format)
        or any(len(mix) != state.axes.levels for mix in astuple(result.mixes))
        or not ((cells >= 0) & (cells < state.axes.shape)).all()
    ):
        raise BadInput("the result is incomplete, or does not fit the scenario.")
