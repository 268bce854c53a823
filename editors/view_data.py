"""The view as plain data, for `show --json`, prompt templates and agents."""

from typing import Any

import msgspec

from ..engine.model.axes import Axes
from ..engine.model.change_rules import Rules
from ..engine.model.patch_text import listed_patch
from ..engine.model.report import LEGEND, Report, advice
from .view import Step, View

type Document = dict[str, Any]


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


def step_data(step: Step, axes: Axes) -> Document:
    data: Document = {
        "candidate": step.candidate and step.candidate.id,
        "parent": step.parent.id,
        "who": step.who,
        "patch": step.patch and listed_patch(step.patch),
        "refusal": step.refusal or None,
        "kept": step.kept,
    }
    if step.parent.gain:
        return data | {
            "gain_before": step.parent.gain,
            "gain": step.candidate and step.candidate.gain,
        }
    before, after = step.parent.report, step.candidate and step.candidate.report
    return data | {
        "mismatch_before": before.mismatch,
        "mismatch": after and after.mismatch,
        "parts_before": [row.part for row in before.rows],
        "regions": after and _regions(after, axes),
    }


def _evidence(view: View) -> Document:
    """What the session's goal lets an editor know of the current table."""
    if earnings := view.earnings:
        up, down = earnings.step_gains(view.current.table)
        return {
            "gain": view.current.gain,
            "period": earnings.period,
            "room_nights": earnings.room_nights().round(1).tolist(),
            "step_up": up.round(2).tolist(),
            "step_down": down.round(2).tolist(),
        }
    report = view.current.report
    return {
        "mismatch": report.mismatch,
        "legend": LEGEND,
        "regions": _regions(report, view.axes),
        "traffic": None if report.traffic is None else report.traffic.tolist(),
    }


def view_data(view: View, recent: int) -> Document:
    """Give the view as plain data, with only the last `recent` steps of its history."""
    axes = view.axes
    return {
        "budget_left": view.budget_left,
        "rules": rules_data(view.rules),
        "candidate": view.current.id,
        "prices": axes.prices,
        "table": view.current.table.tolist(),
        "axes": {
            "time": axes.time_labels,
            "occupancy": axes.occupancy_labels,
            "market": axes.markets,
            "rooms": axes.rooms,
            "currency": axes.currency,
            "days_left": axes.days_left,
            "rooms_sold": axes.rooms_sold,
            "rate_names": axes.rate_names,
        },
        "start_table": view.rules.start.tolist(),
        **_evidence(view),
        "history": [step_data(step, axes) for step in view.history[-recent:]] if recent else [],
    }


def rules_data(rules: Rules) -> Document:
    names = ("max_changes", "max_shift", "keep", "max_edits")
    limits = {"min_price": rules.price_limits.lowest, "max_price": rules.price_limits.highest}
    return {name: getattr(rules, name) for name in names} | {k: v for k, v in limits.items() if v}
