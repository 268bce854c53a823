"""What `--json` prints. Before the audit, everything here comes from the editor's view."""

import json

import msgspec

from ...editors.view_data import rules_data, view_data
from ..session import Session
from ..summary import authors, dropped_options, editors, grid_notes, money_headline, served_models

type Document = dict[str, object]


def dumps(document: object) -> str:
    """The document as JSON. It is all ASCII, so that no text from a file can act on a terminal."""
    return json.dumps(msgspec.to_builtins(document))


def session_document(session: Session, *, whole: bool = False) -> Document:
    """Describe how a session stands. Once it is audited, include its result and its seed.

    A result from an earlier release lacks some of today's figures. With `whole`, the audit is
    simulated again to supply them.
    """
    state = session.state
    document: Document = {
        "path": str(session.path),
        "scenario": session.conditions.scenario,
        "goal": session.conditions.goal,
        "demand_assumed": session.conditions.demand_assumed,
        "informed": session.conditions.informed,
        "editors": editors(state),
        "authors": authors(state),
        "evaluations": state.evaluations,
        "refusals": state.refusals,
        "budget": state.budget,
        "budget_left": state.budget_left,
        "cell_traffic": session.conditions.cell_traffic,
        "rules": rules_data(state.rules),
        "calls": state.usage.calls,
        "tokens": state.usage.tokens,
        "token_cap": state.usage.token_cap,
        "served_models": served_models(state),
        "model_settings": state.settings_used,
        "dropped_options": dropped_options(state),
        "stopped": state.ended and state.ended.reason,
        "locked": state.lock is not None,
        "candidate": state.current,
        **({"gain": state.gain} if state.gain else {"mismatch": state.mismatch}),
        "prices": session.axes.prices,
        "table": state.table.tolist(),
    }
    if session.conditions.layout:
        document["start_grid"] = grid_notes(session.conditions)
    if state.lock and (conclusion := session.conclusion(as_stored=not whole)):
        document |= {"seed": session.seed, "selected": state.lock.selected}
        document["tidied_from"] = state.lock.tidied and state.lock.tidied.parent
        document |= msgspec.structs.asdict(conclusion.result)
        document |= {
            "headline": conclusion.headline,
            "changes": conclusion.changes,
            "note": conclusion.note,
        }
    if state.gain and not state.money:
        document["changes"] = session.priced_changes()
    if state.money and (headline := money_headline(session)):
        money = msgspec.structs.asdict(state.money)
        del money["change_gains"]  # they stand beside the changes
        text = f"{headline.text} {document.get('headline', '')}".rstrip()
        document |= {"money": money, "headline": text, "changes": session.priced_changes()}
    return document


def view_document(session: Session, recent: int, *, whole: bool = False) -> Document:
    return session_document(session, whole=whole) | view_data(session.view(), recent)
