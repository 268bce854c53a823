"""The view as plain data, for `show --json`, prompt templates and agents."""

from typing import Any

import msgspec

from ..engine.model.axes import Axes
from ..engine.model.change_rules import Rules
from ..engine.model.patch_text import listed_patch
from ..engine.model.report import LEGEND, Report, advice
from .view import Step, View

Document = dict[str, Any]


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


def view_data(view: View, recent: int) -> Document:
    """Give the view as plain data, with only the last `recent` steps of its history."""
    axes, report = view.axes, view.current.report
    return {
        "budget_left": view.budget_left,
        "rules": rules_data(view.rules),
        "candidate": view.current.id,
        "mismatch": report.mismatch,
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
        "legend": LEGEND,
        "start_table": view.rules.start.tolist(),
        "regions": _regions(report, axes),
        "traffic": None if report.traffic is None else report.traffic.tolist(),
        "history": [step_data(step, axes) for step in view.history[-recent:]] if recent else [],
    }


def rules_data(rules: Rules) -> Document:
    return {
        name: getattr(rules, name) for name in ("max_changes", "max_shift", "keep", "max_edits")
    }
