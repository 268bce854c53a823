"""The reports of one session. Every command, screen and export gets its report from here."""

from ...audit.explain.explanation import FIXES
from ..report.blocks import Report
from ..report.likeness import contents
from ..report.likeness.facts import Repair, Why
from ..session import Session
from ..summary import session_notes
from .rate_grid import RateGrid


def audit_report(session: Session) -> Report:
    """What `run` and `audit` print, and what the console's result screen opens with."""
    return contents.audit_report(_repair(session))


def explain_report(session: Session, fixes: int = FIXES) -> Report:
    """What `explain` and `check` print. It is refused before the audit."""
    why = why_of(session, fixes)
    return contents.explain_report(_repair(session), why)


def full_report(session: Session) -> Report:
    """What an exported page or workbook holds."""
    if not session.state.audited:
        return audit_report(session)
    return contents.full_report(_repair(session), why_of(session))


def why_of(session: Session, fixes: int = FIXES) -> Why:
    found, conclusion = session.explain(fixes), session.conclusion()
    assert conclusion
    return Why(conclusion, found)


def _repair(session: Session) -> Repair:
    grid, conditions = RateGrid.of(session), session.conditions
    return Repair(
        scenario=conditions.scenario,
        axes=session.axes,
        start=grid.start,
        table=grid.table,
        untested=grid.untested,
        from_grid=conditions.from_grid,
        changes=grid.changes,
        notes=session_notes(session),
        curve=session.state.curve,
        evaluations=session.state.evaluations,
        conclusion=session.conclusion(),
    )
