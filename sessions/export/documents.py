"""What `--json` prints. Before the audit, everything here comes from the editor's view."""

import json

import msgspec

from ...editors.view import Step
from ...engine.model.axes import Axes
from ...engine.model.patch_text import listed_patch
from ...engine.model.report import LEGEND, Report, advice
from ..session import Session
from ..summary import authors, editors, grid_notes, served_models

Document = dict[str, object]


def dumps(document: object) -> str:
    """ASCII only, so that no text from a file can act on a terminal."""
    return json.dumps(msgspec.to_builtins(document))


def session_document(session: Session, *, whole: bool = False) -> Document:
    """How the session stands, with its result and its seed once it is audited.

    With `whole`, a result from an earlier release is simulated again for what it lacks.
    """
    state = session.state
    document: Document = {
        "path": str(session.path),
        "scenario": session.conditions.scenario,
        "demand_assumed": session.conditions.demand_assumed,
        "informed": session.conditions.informed,
        "editors": editors(state),
        "authors": authors(state),
        "evaluations": state.evaluations,
        "refusals": state.refusals,
        "budget": state.budget,
        "budget_left": state.budget_left,
        "cell_traffic": session.conditions.cell_traffic,
        "rules": {
            name: getattr(state.rules, name) for name in ("max_changes", "max_shift", "keep")
        },
        "calls": state.usage.calls,
        "tokens": state.usage.tokens,
        "token_cap": state.usage.token_cap,
        "served_models": served_models(state),
        "stopped": state.ended and state.ended.reason,
        "locked": state.lock is not None,
        "candidate": state.current,
        "mismatch": state.mismatch,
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
    return document


def _regions(report: Report, axes: Axes) -> list[Document]:
    return [
        {
            "name": region.name,
            "time": region.time,
            "occupancy": region.occupancy,
            "market": region.market,
            **msgspec.to_builtins(row),
            "too_few": row.too_few,
            "gap": row.gap,
            "advice": advice(row, axes),
        }
        for region, row in zip(axes.regions, report.rows, strict=True)
    ]


def step_document(step: Step, axes: Axes) -> Document:
    before, after = step.parent.report, step.candidate and step.candidate.report
    return {
        "candidate": step.candidate and step.candidate.id,
        "parent": step.parent.id,
        "who": step.who,
        "patch": step.patch and listed_patch(step.patch),
        "refusal": step.refusal or None,
        "kept": step.kept,
        "mismatch_before": before.mismatch,
        "mismatch": after and after.mismatch,
        "parts_before": [row.part for row in before.rows],
        "regions": after and _regions(after, axes),
    }


def view_document(session: Session, recent: int, *, whole: bool = False) -> Document:
    view, axes = session.view(), session.axes
    report = view.current.report
    return session_document(session, whole=whole) | {
        "axes": {
            "time": axes.time_labels,
            "occupancy": axes.occupancy_labels,
            "market": axes.markets,
            "currency": axes.currency,
            "days_left": axes.days_left,
            "rooms_sold": axes.rooms_sold,
            "rate_names": axes.rate_names,
        },
        "legend": LEGEND,
        "start_table": view.rules.start.tolist(),
        "regions": _regions(report, axes),
        "traffic": None if report.traffic is None else report.traffic.tolist(),
        "history": [step_document(step, axes) for step in view.history[-recent:]] if recent else [],
    }
