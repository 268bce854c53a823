"""Say what each change does to a table's score, using only what an editor may see."""

from msgspec import Struct

from ..engine.errors import BadInput, NotAllowed
from ..engine.model.changes import Change, without
from ..engine.model.patch import Patch, edits_between, merge_edits
from .session import OPERATOR, Session, operator_name
from .store.archive import digest
from .store.events import Kept, now
lazy from ..editors.mend.evidence import estimates

MOST_WEIGHED = 200


class Effect(Struct, frozen=True):
    change: Change
    effect: float | None
    """The table's mismatch, less what it would be without this change.

    It is None if the table has too many changes to weigh each one.
    """
    measured: bool = False
    """Whether the table without this change was evaluated. If not, the effect is an estimate."""

    @property
    def words(self) -> str:
        return "" if self.effect is None else f"{'' if self.measured else '≈'}{self.effect:+.3f}"


def effects(session: Session) -> list[Effect]:
    """List the table's changes with their effects, the most useful first. It costs no budget."""
    view, changes = session.view(), session.changes()
    if not 0 < len(changes) <= MOST_WEIGHED:
        return [Effect(change, None) for change in changes]
    table, score_now = view.current.table, view.current.report.mismatch
    tables = [without(change.edit, view.rules.start, table, view.axes) for change in changes]
    scores = {entry.digest: entry.mismatch for entry in session.state.archive.candidates}
    known = [scores.get(digest(other.tobytes())) for other in tables]
    guesses = estimates(view, tables) if None in known else [score_now] * len(known)
    found = [
        Effect(change, score_now - (guess if score is None else score), score is not None)
        for change, score, guess in zip(changes, known, guesses, strict=True)
    ]
    return sorted(found, key=lambda found: found.effect or 0)


def drop(session: Session, change: Change, *, who: str = OPERATOR) -> None:
    """Take one change back, and keep its cells, so that no editor or selector restores it.

    That costs an evaluation, unless the table is already a candidate.
    """
    with session.writing():
        if change.edit not in [each.edit for each in session.changes()]:
            raise BadInput("that is not one of the current table's changes.")
        state, axes = session.state, session.axes
        table = without(change.edit, state.rules.base, state.table, axes)
        if (table == state.table).all():
            raise NotAllowed("that change keeps the grid within your price limits, so it stays.")
        wanted = digest(table.tobytes())
        same = [entry.id for entry in state.archive.candidates if entry.digest == wanted]
        if same and wanted not in state.archive.barred:
            session.decide("jump", same[0], who=who)
        else:
            edits = merge_edits(edits_between(state.table, table), axes)
            session.apply(Patch(edits, f"Dropped: {change.text}"), who=who)
        session.record(Kept(now(), operator_name(who), change.edit.spans(axes)))
