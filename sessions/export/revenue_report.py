"""Gather what a revenue report says of a session."""

from ...editors.earn.search import LEAST_GAIN
from ...engine.text import plural
from ..report.revenue.facts import PricedRepair
from ..session import Session
from ..summary import money_headline, session_notes, words_for_money


def priced_repair(session: Session) -> PricedRepair:
    """For a revenue session, or for an audited likeness session that has reservations."""
    state, words, changes = session.state, words_for_money(session), session.priced_changes()
    headline = money_headline(session)
    if not headline:
        assert state.gain
        headline = words.before_audit(state.gain, len(changes))
    return PricedRepair(
        hotel=session.conditions.scenario,
        axes=session.axes,
        start=state.rules.start,
        table=state.table,
        words=words,
        changes=changes,
        headline=headline,
        audit=state.money,
        informed=session.conditions.informed,
        tried=_what_was_tried(session),
        notes=session_notes(session),
    )


def _what_was_tried(session: Session) -> str:
    state = session.state
    if state.evaluations:
        return f"The session priced {plural(state.evaluations, 'other table')}, and kept none."
    if not any(turn.editor == "earn" for turn in state.turns):
        return ""
    within = " within your rules" if state.rules.binding else ""
    return (
        f"The search priced a step up and a step down in the grid's {session.axes.cells:,} cells, "
        "and then the most promising blocks of cells. Once its doubt is allowed for, none earns "
        f"even {LEAST_GAIN:.2%} of your revenue{within}."
    )
