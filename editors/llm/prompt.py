"""The text that a model gets. It is built from the view alone."""

import re
from collections.abc import Callable, Mapping, Sequence
from itertools import groupby

import msgspec
import numpy as np
from numpy.typing import NDArray

from ...engine.model.axes import Axes
from ...engine.model.bands import Span, span_text, split
from ...engine.model.changes import few_edits
from ...engine.model.money import Earnings
from ...engine.text import one_line
from ..instructions import AUDIT, GOAL, SELECTION, patch_cost
from ..view import View
from ..view_data import view_data
from . import money_evidence
from .evidence import edits_text, history_text, place, report_text, step_text
from .template import PARTS, render
from .tokens import estimate_tokens

TOKENS = 2_400
"""The report gives as many regions in full as keep the prompt within this."""
TABLE_CELLS = 300
"""A larger table is shown in blocks."""
MOST_BANDS = 16
TEMPLATE_STEPS = 20

_ASK_FOR_JSON = "Reply with one JSON object and nothing else:"
_ASK_FOR_A_CALL = "To try a patch, call the tool `apply` with this object as its `patch`:"
_FORM = """\
{"rationale": "<one sentence>", "edits": [{"time": [first, last], "occupancy": [first, last], \
"market": [first, last], <change>}]}
Ranges are inclusive band numbers, never days or rooms. <change> is one of:
"shift": n adds n levels, up or down, stopping at the ends of the ladder
"price": p sets the cells to a price on the ladder
"levels": [a, b, ...] writes a row: one level for each time band of the range
Edits apply in order."""


def build_prompt(view: View, first_look: int | None = None, template: str | None = None) -> str:
    """Write the prompt for a model that replies with a patch.

    `first_look` is a region to start from, or in a revenue session a season, which makes restarts
    differ at temperature 0. Without one, the prompt is for someone who applies the patch by hand.
    """
    parts, _ = _parts(view, _ASK_FOR_JSON, _closing(view, first_look))
    if not template:
        return _joined(parts)
    # Each step has a whole report, so they are left out for a template that cannot read them.
    reads_history = re.search(r"\bview\b(?!\.(?!history|get|items|values|copy)\w)", template)
    data = view_data(view, TEMPLATE_STEPS if reads_history else 0)
    data |= {"restart": view.restart, "stepped": view.stepped, "first_look": first_look}
    return render(template, {"view": msgspec.json.decode(msgspec.json.encode(data)), **parts})


def agent_prompt(view: View, closing: str) -> tuple[str, Sequence[int]]:
    """Write the same prompt for an agent that must call a tool, ending with `closing`.

    It also gives the numbers of the regions that the prompt describes in full.
    """
    parts, regions = _parts(view, _ASK_FOR_A_CALL, closing)
    return _joined(parts), regions


def _joined(parts: Mapping[str, str]) -> str:
    return "\n\n".join(parts[name] for name in PARTS if parts[name])


def _parts(view: View, request: str, closing: str) -> tuple[dict[str, str], Sequence[int]]:
    axes = view.axes
    parts = {
        "form": f"{request}\n{_FORM} {patch_cost(view.rules.max_edits)}",
        "hotel": _hotel(axes),
        "table": _cells("Table of levels", view.current.table, axes, np.median),
        "rules": _rules(view),
        "closing": closing,
    }
    if view.earnings:
        return parts | _money_parts(view, view.earnings), ()
    if (traffic := view.current.report.traffic) is not None:
        per_mille = np.ceil(traffic * 1000 / max(int(traffic.sum()), 1)).astype(np.int64)
        parts["table"] += "\n\n" + _cells("Your table's visits, per 1,000", per_mille, axes, np.sum)
    parts |= {"task": f"{GOAL} {SELECTION} {AUDIT}", "history": history_text(view, step_text)}
    room = TOKENS - estimate_tokens("\n\n".join(parts.values()))
    parts["report"], regions = report_text(view.current.report, axes, room)
    return parts, regions


def _money_parts(view: View, earnings: Earnings) -> dict[str, str]:
    """The parts of a revenue session's prompt. Its maps are in round units, to save tokens."""
    steps = earnings.step_gains(view.current.table)
    unit = 10 ** max(len(f"{np.abs(steps).max():.0f}") - 2, 0)
    maps = [
        _cells(
            f"What each cell alone adds to the gain if it moves {way} 1 level, in units of {unit}",
            np.rint(gains / unit).astype(np.int64),
            view.axes,
            np.sum,
        )
        for way, gains in zip(("up", "down"), steps, strict=True)
    ]
    return {
        "task": money_evidence.TASK,
        "report": "\n\n".join([money_evidence.gain_text(view, earnings), *maps]),
        "history": history_text(view, money_evidence.step_text),
    }


def _closing(view: View, first_look: int | None) -> str:
    better, worse = "the mismatch falls", "the mismatch rises"
    if view.earnings:
        better, worse = "the gain rises", "the gain falls"
    if first_look is None:
        kept = f"A patch is kept even if {worse}, unless it is applied as if-better."
    elif view.stepped:
        kept = f"An operator decides whether to keep a patch, even if {worse}."
    else:
        kept = f"A patch is kept only if {better}."
    left = "" if view.budget_left is None else f" Evaluations left: {view.budget_left}."
    where = f"market {first_look}" if view.earnings else f"R{first_look}"
    look = "" if first_look is None else f" Attempt {view.restart + 1}: look first at {where}."
    return f"{kept}{left}{look} Give your next patch as JSON."


def _hotel(axes: Axes) -> str:
    def numbered(bands: int, words: Callable[[Span], str]) -> str:
        spans = split(bands, bands if bands <= MOST_BANDS else MOST_BANDS // 2)
        return " ".join(f"{span_text(s)}={words(s).removesuffix(' rooms')}" for s in spans)

    prices = " ".join(f"{n}={one_line(axes.price_words(n), 40)}" for n in range(axes.levels))
    markets = " ".join(f"{n}={one_line(name, 40)}" for n, name in enumerate(axes.markets))
    sold = numbered(axes.occupancy_bands, axes.occupancy_words)
    currency = f" in {one_line(axes.currency, 12)}" if axes.currency else ""
    return (
        f"The hotel has {axes.rooms} rooms.\n"
        f"Levels, with their prices{currency}: {prices}\n"
        f"time bands, with days before arrival: {numbered(axes.time_bands, axes.days_words)}\n"
        f"occupancy bands, with rooms sold: {sold}\n"
        f"market bands: {markets}"
    )


def _rules(view: View) -> str:
    rules, axes = view.rules, view.axes
    lines = []
    if rules.max_changes:
        lines.append(
            f"It may differ from the start table in at most {rules.max_changes} changes: "
            "rectangles that do not overlap, each with one shift."
        )
    if rules.max_shift:
        lines.append(f"Each cell stays within {rules.max_shift} of its level in the start table.")
    lowest, highest = rules.price_limits.levels(axes)
    lines += [
        f"In market {market}, use only levels {low} to {high}."
        for market, (low, high) in enumerate(zip(lowest, highest, strict=True))
        if high - low < axes.levels - 1
    ]
    lines += [f"Keep {place(box)} as it is." for box in rules.keep]
    if lines:
        lines.insert(0, "Rules for the table. A patch that breaks one is refused.")
    if rules.max_changes or rules.max_shift:
        made = few_edits(rules.start, view.current.table, axes)
        so_far = f"{len(made)}: {edits_text(made, axes, 6)}" if made else "none"
        lines.append(f"Changes from the start table so far: {so_far}.")
    if rules.from_grid:
        lines.append("The start table is the hotel's own grid, so change only what needs it.")
    return "\n".join(lines)


def _cells(
    title: str, values: NDArray[np.integer], axes: Axes, reduce: Callable[..., object]
) -> str:
    """Write a value for each cell, market by market. `reduce` sums up a large table's blocks."""
    times, occupancies, markets = axes.shape
    while times * occupancies * markets > TABLE_CELLS:
        times, occupancies = (
            (times - 1, occupancies) if times > occupancies else (times, occupancies - 1)
        )
    columns, rows = split(axes.time_bands, times), split(axes.occupancy_bands, occupancies)
    heads = span_text(axes.whole[0])
    if (times, occupancies) != axes.shape[:2]:
        title += f", summarised in blocks by their {reduce.__name__}"
        heads = " ".join(map(span_text, columns))
        values = np.array(
            [[reduce(values[a : b + 1, c : d + 1], (0, 1)) for c, d in rows] for a, b in columns]
        ).astype(np.int64)
    lines = [f"{title}. Rows are occupancy bands, and columns are time bands {heads}."]
    for market in range(markets):
        lines.append(f"market {market}")
        by_row = zip(rows, values[:, :, market].T.tolist(), strict=True)
        for cells, same in groupby(by_row, key=lambda row: row[1]):
            spans = [span for span, _ in same]
            lines.append(f"{span_text((spans[0][0], spans[-1][1]))}: {' '.join(map(str, cells))}")
    return "\n".join(lines)
