"""How an editor's turn begins, and how it stands."""

from dataclasses import dataclass
from typing import Literal

from ...editors.base import USUAL_SETTINGS, EditorSpec, Service
from ...editors.names import goal_of_editor
from ...engine import limits
from ...engine.errors import BadInput, NotAllowed, RepairError
from ...engine.model.axes import Axes
from ...engine.text import one_line, plural
from ...engine.validation import argument
from ..store.events import Adjusted, Cap, Event, Turn, now
from ..store.protocol import check_can_evaluate, check_open
from ..store.state import State

type Reason = Literal["budget", "finished", "refusals", "tokens", "paused"]

REASONS: dict[Reason, str] = {
    "budget": "its budget is spent",
    "finished": "it has nothing new to propose",
    "refusals": "too many of its patches were refused",
    "tokens": "the token cap is reached",
    "paused": "it was paused",
}


@dataclass(frozen=True)
class Outcome:
    reason: Reason
    evaluations: int
    refusals: int


class NoValidPatch(RepairError):
    pass


def outcome_of(state: State, reason: Reason) -> Outcome:
    """Sum up the last turn. If every proposal in it was refused, raise an error instead."""
    entries = [entry for entry in state.archive.entries if entry.turn is state.turn]
    refusals = sum(entry.id is None for entry in entries)
    if refusals == len(entries) > 0 and reason != "paused":
        raise NoValidPatch(
            f"{one_line(entries[-1].who)} gave no valid patch in {plural(refusals, 'attempt')}, "
            f"so nothing was repaired. The last refusal: {one_line(entries[-1].refusal)}"
        )
    return Outcome(reason, len(entries) - refusals, refusals)


def check_budget(budget: int, axes: Axes, cell_traffic: bool) -> None:
    limits.check_range("the budget", budget, 1, limits.BUDGET)
    each = 900 + 8 * len(axes.regions) * axes.levels + axes.cells * (9 if cell_traffic else 1)
    limits.check_memory(budget * each, "the budget, or the table's bands")


def check_shuffling(axes: Axes, cell_traffic: bool) -> None:
    if cell_traffic:
        raise BadInput("--shuffled cannot go with --cell-traffic, which would give it away.")
    if len(axes.regions) < 2:
        raise BadInput("--shuffled needs a scenario with two regions or more.")


def opening_events(
    state: State, spec: EditorSpec, *, shuffled: bool, stepping: bool = False
) -> list[Event]:
    """Return the events to record before an editor proposes.

    An editor that is continuing its own turn needs no new one.
    """
    check_open(state)
    shuffled, goal = argument("shuffled", shuffled, bool), state.conditions.goal
    if spec.built_in and (needed := goal_of_editor(spec.name)) not in (None, goal):
        raise NotAllowed(
            f"{spec.name} works only toward the {needed} goal, and this session's goal is {goal}. "
            f"Start a session with --goal {needed}."
        )
    if shuffled and goal == "revenue":
        raise BadInput("--shuffled is a placebo for the likeness goal. Add --goal likeness.")
    if shuffled:
        check_shuffling(state.axes, state.conditions.cell_traffic)
    events: list[Event] = []
    if service := spec.service:
        _check_same_service(state, service)
        if service.token_cap and service.token_cap != state.usage.token_cap:
            events.append(Cap(now(), service.token_cap))
    last = None if state.ended else state.turn
    if last and (last.editor, last.shuffled, not last.budget) == (spec.name, shuffled, stepping):
        earlier = state.model_settings
        if service and (settings := service.settings.over(earlier)) != earlier:
            events.append(Adjusted(now(), settings))
        return events
    check_can_evaluate(state)
    budget = state.budget_left or spec.budget
    check_budget(budget, state.axes, state.conditions.cell_traffic)
    turn = Turn(
        time=now(),
        editor=spec.name,
        restarts=1 if stepping else min(spec.restarts, budget),
        budget=None if stepping else budget,
        shuffled=shuffled,
        endpoint=service.endpoint if service else "",
        model=service.model if service else "",
        settings=service.settings.over(USUAL_SETTINGS) if service else None,
    )
    return [*events, turn]


def _check_same_service(state: State, service: Service) -> None:
    for turn in state.turns:
        if turn.endpoint and (turn.endpoint, turn.model) != (service.endpoint, service.model):
            raise NotAllowed(
                f"this session used {one_line(turn.model)} at {one_line(turn.endpoint)}, not "
                f"{service.model} at {service.endpoint}. If you trust that endpoint, pass it "
                "as --base-url and --model. Otherwise start a new session."
            )
