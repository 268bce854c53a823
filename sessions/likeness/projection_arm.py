"""A trial's `projection` arm, which is a fixed baseline and not a search."""

from ..store.state import State


def is_projection_alone(state: State) -> bool:
    """Say whether the `projection` editor made a table, and no other editor took a turn."""
    return [turn.editor for turn in state.turns] == ["projection"] and state.evaluations > 0


def candidate_for_trial(state: State) -> int | None:
    """Give the candidate that a trial must lock, or None to leave that to the selector.

    The projection is locked whatever its mismatch. Where the start table is already good, the
    selector would pick that, and the arm would only repeat the start table's figures.
    """
    if state.lock or not is_projection_alone(state):
        return None
    return next(entry.id for entry in state.archive.entries if entry.id is not None)
