"""One moment of a session, as the board draws it. It holds nothing that an editor may not see."""

from dataclasses import dataclass

from ....editors.view import Step
from ....engine.model.axes import Axes, Table
from ....engine.model.report import Report
from ....sessions.session import Session
from ....sessions.store.archive import Archive, Entry
from ....sessions.store.state import Curve


@dataclass(frozen=True, eq=False)
class Picture:
    axes: Axes
    candidate: int
    table: Table
    base: Table | None
    """Cells that differ from this are marked as a patch's."""
    report: Report
    before: Report | None
    """The report before the patch that made this table."""
    comparing: bool
    """Where there is room for only one, show before and after in place of advice."""
    entry: Entry | None
    step: Step | None
    archive: Archive
    evaluations: int
    curve: Curve


def picture_of(
    session: Session,
    candidate: int,
    evaluations: int,
    entry: Entry | None,
    *,
    comparing: bool = False,
) -> Picture:
    shown, step = session.viewer.candidate(candidate), session.viewer.step(entry) if entry else None
    parent = step.parent if step and entry and entry.id == candidate else None
    return Picture(
        session.axes,
        candidate,
        shown.table,
        parent.table if parent else None,
        shown.report,
        parent.report if parent else None,
        comparing and parent is not None,
        entry,
        step,
        session.state.archive,
        evaluations,
        session.state.curve,
    )
