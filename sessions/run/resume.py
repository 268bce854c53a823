"""Choose the editor that carries a session on.

A session's file may name a built-in editor. It may never name a module to import, since opening a
file must not run code.
"""

from typing import NamedTuple

from ...editors.names import BUILT_IN, default_editor
from ...engine.errors import BadInput, NotAllowed
from ...engine.text import one_line, plural
from ..session import Session
from ..store.protocol import check_open
from .turns import Outcome, outcome_of


class EditorChoice(NamedTuple):
    editor: str
    shuffled: bool = False


def editor_to_offer(session: Session, wanted: str | None) -> EditorChoice:
    """Choose the editor for a session that an operator opens: `wanted`, or else its last."""
    turn = session.state.turn
    usual = default_editor(from_grid=session.conditions.from_grid, goal=session.conditions.goal)
    name = wanted or (turn.editor if turn and turn.editor in BUILT_IN else usual)
    name = name if ":" in name else name.lower()
    return EditorChoice(name, bool(turn and turn.shuffled and turn.editor == name))


def turn_to_resume(
    session: Session, editor: str | None, *, shuffled: bool, restarts: int | None
) -> EditorChoice | Outcome:
    """Return the turn to resume, or its outcome if it has ended.

    If no turn is under way, a new one is started for `editor`.
    """
    state = session.state
    check_open(state)
    turn = state.turn if state.turn and state.turn.budget else None
    if not turn:
        if not editor:
            raise BadInput(f"{session.path} has no run to resume. Start one with --editor.")
        return EditorChoice(editor, shuffled)
    name = one_line(turn.editor)
    same = (editor or name).lower() == name.lower() and shuffled <= turn.shuffled
    if state.ended and same:
        return outcome_of(state, state.ended.reason)
    if not state.ended and (not same or restarts not in (None, turn.restarts)):
        raise NotAllowed(
            f"{session.path} is in the middle of a run of {name}"
            f"{', shuffled' if turn.shuffled else ''}, with {plural(turn.restarts, 'restart')}. "
            "Resume it as it was."
        )
    if not editor and name not in BUILT_IN:
        raise NotAllowed(
            f"a session file never chooses a module to import. If you trust {name}, "
            "name it with --editor."
        )
    return EditorChoice(editor or name, shuffled if state.ended else turn.shuffled)
