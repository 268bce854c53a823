"""The reports of one session. Every command, screen and export gets its report from here."""

from ...audit.explain.explanation import FIXES
from ..report.blocks import Report
from ..report.likeness import contents
from ..report.likeness.facts import Repair, Why
from ..report.revenue import contents as revenue
from ..session import Session
from ..summary import session_notes
from .rate_grid import RateGrid
from .revenue_report import priced_repair


def audit_report(session: Session) -> Report:
    """What `run` and `audit` print, and what the console's result screen opens with."""
    if session.conditions.goal == "revenue":
        return revenue.audit_report(priced_repair(session))
    return _led_by_money(session, contents.audit_report(_repair(session)))


def explain_report(session: Session, fixes: int = FIXES) -> Report:
    """What `explain` and `check` print. It is refused before the audit."""
    if session.conditions.goal == "revenue":
        why = session.explain_money(fixes)
        return revenue.explain_report(priced_repair(session), why)
    return _led_by_money(session, contents.explain_report(_repair(session), why_of(session, fixes)))


def full_report(session: Session) -> Report:
    """What an exported page or workbook holds."""
    if not session.state.audited:
        return audit_report(session)
    if session.conditions.goal == "revenue":
        return revenue.full_report(priced_repair(session), session.explain_money())
    return _led_by_money(session, contents.full_report(_repair(session), why_of(session)))


def _led_by_money(session: Session, likeness: Report) -> Report:
    """Whatever the goal, an audit of a hotel with reservations opens with the backtest's money."""
    if not session.state.money:
        return likeness
    return revenue.before_likeness(priced_repair(session), likeness)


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
