"""Write the report and the recent steps for a prompt, in few tokens."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import lru_cache
from itertools import product

import numpy as np

from ...engine.model.axes import Axes, Box
from ...engine.model.bands import span_text
from ...engine.model.patch import Edit
from ...engine.model.report import Report, Row
from ...engine.text import one_line
from ..view import Step, View
from .tokens import estimate_tokens

LEAST_REGIONS = 4
"""This many regions are given in full, however little room there is."""
MOST_REGIONS = 20
MOST_PRICES = 7
MOST_BLOCKS = 12
RECENT_STEPS = 3
MOST_EFFECTS = 2


@lru_cache(maxsize=1024)
def place(box: Box) -> str:
    return "time {} occ {} market {}".format(*map(span_text, box))


def edits_text(edits: Sequence[Edit], axes: Axes, most: int) -> str:
    shown = [f"{place(edit.spans(axes))} {edit.shift:+d}" for edit in edits[:most]]
    return "; ".join(shown) + (f"; {len(edits) - most} more" if len(edits) > most else "")


def _mean(mix: tuple[float, ...]) -> float:
    return sum(level * share for level, share in enumerate(mix))


@lru_cache(maxsize=1024)  # a patch leaves most mixes as they were
def _mix(mix: tuple[float, ...]) -> str:
    common = [level for level, share in enumerate(mix) if share >= 0.015]
    if len(common) > MOST_PRICES:
        common = sorted(sorted(common, key=lambda level: -mix[level])[:MOST_PRICES])
    return " ".join([f"{level}:{mix[level] * 100:.0f}" for level in common])


def _in_full(number: int, row: Row, axes: Axes) -> str:
    days = f"{row.share * 100:.0f}/{row.benchmark_share * 100:.0f}"
    line = f"R{number} {place(axes.regions[number].spans)}|{row.part:.3f}|{days}|"
    if row.too_few:
        return line + "too few visits"
    return line + f"{row.gap:+.1f}|{_mix(row.mix)}|{_mix(row.benchmark_mix)}"


def _summary(numbers: Sequence[int], report: Report, axes: Axes) -> list[str]:
    """Describe these regions briefly, pooled into a few blocks of neighbours."""
    if not numbers:
        return []
    counts = list(axes.region_shape)
    while counts[0] * counts[1] * counts[2] > MOST_BLOCKS and max(counts[:2]) > 1:
        counts[counts[1] >= counts[0]] -= 1
    sizes = zip(axes.region_shape, counts, strict=True)
    block_of = list(product(*([n * count // size for n in range(size)] for size, count in sizes)))
    blocks = defaultdict(list)
    for number in numbers:
        blocks[block_of[number]].append(number)
    lines, unlisted = [], 0.0
    for members in sorted(blocks.values(), key=lambda m: -sum(report.rows[n].part for n in m)):
        rows = [report.rows[number] for number in members]
        part = sum(row.part for row in rows)
        if part < 0.005:
            unlisted += part
            continue
        spans = np.array([axes.regions[number].spans for number in members])
        time, occupancy, market = zip(spans[..., 0].min(0), spans[..., 1].max(0), strict=True)
        weighed = [(r.gap, min(r.share, r.benchmark_share)) for r in rows if r.gap is not None]
        weight = sum(share for _, share in weighed)
        gap = f"{sum(g * share for g, share in weighed) / weight:+.1f}" if weight else "unknown"
        lines.append(f"{place((time, occupancy, market))}|{part:.3f}|{gap}")
    tail = [f"elsewhere|{unlisted:.3f}"] if unlisted >= 0.0005 else []
    return ["The other regions, pooled: place|part|gap", *lines, *tail] if lines or tail else []


def report_text(
    report: Report, axes: Axes, room: int, subject: str = "your current table"
) -> tuple[str, Sequence[int]]:
    """Describe in full as many of the worst regions as fit `room` tokens, and pool the rest.

    It also gives the numbers of the regions that are in full.
    """
    lines = [
        f"Report on {subject}: mismatch {report.mismatch:.3f}. "
        "Worst regions first: region|its part of the "
        "mismatch|% of selling days, yours/the benchmark's|gap, your mean level minus the "
        "benchmark's|your prices as level:%|the benchmark's"
    ]
    ranked = report.worst_first
    lines += [_in_full(number, report.rows[number], axes) for number in ranked[:MOST_REGIONS]]
    while True:
        text = "\n".join(lines + _summary(ranked[len(lines) - 1 :], report, axes))
        if len(lines) <= LEAST_REGIONS + 1 or len(text) <= room or estimate_tokens(text) <= room:
            return text, ranked[: len(lines) - 1]
        lines.pop()


def mismatch_change(before: float, after: float) -> str:
    """Say which way the mismatch went, as in "mismatch rose from 0.072 to 0.089"."""
    if before == after:
        return f"mismatch stayed at {before:.3f}"
    verb, old, new = "fell" if after < before else "rose", f"{before:.3f}", f"{after:.3f}"
    if old == new:
        return f"mismatch {verb} by less than 0.001, to {new}"
    return f"mismatch {verb} from {old} to {new}"


def history_text(view: View, describe: Callable[[Step, Axes], str]) -> str:
    """List the recent steps, each in the line that `describe` writes for the session's goal."""
    lines = [describe(step, view.axes) for step in view.history[-RECENT_STEPS:]]
    return "\n".join(["Recent patches, oldest first:", *lines]) if lines else ""


def step_text(step: Step, axes: Axes) -> str:
    why = one_line(step.patch.rationale, 100) if step.patch else ""
    reason = f'"{why}" ' if why else ""
    if not step.candidate or not step.patch:
        return f"- {reason}Refused: {one_line(step.refusal, 240)}"
    moves = step.candidate.table.astype(np.int16) - step.parent.table
    what = f"{(moves > 0).sum()} cells up, {(moves < 0).sum()} down"
    if len(step.patch.edits) <= 2:
        what = edits_text(step.patch.edits[:], axes, 2)
    before, after = step.parent.report, step.candidate.report
    changes = np.abs(after.excess - before.excess).sum(axis=1)
    effects = [
        f"; R{number} mean level {_mean(old.mix):.1f} to {_mean(new.mix):.1f}, "
        f"part {old.part:.2f} to {new.part:.2f}"
        for number in np.argsort(-changes, kind="stable")[:MOST_EFFECTS].tolist()
        if changes[number] >= 0.005
        and (old := before.rows[number]).visits
        and (new := after.rows[number]).visits
    ]
    outcome = "Rejected by the operator" if step.candidate.rejected else "Discarded"
    return (
        f"- {reason}{what}. {'Kept' if step.kept else outcome}: "
        f"{mismatch_change(before.mismatch, after.mismatch)}{''.join(effects)}"
    )
