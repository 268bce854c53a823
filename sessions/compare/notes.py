"""What a reader must know before trusting a comparison, in a sentence each."""

from collections.abc import Callable, Iterator

from ...editors.names import LEAST_BUDGETS
from ...engine.text import listed, plural
from .audited import grouped
from .conditions import differences
from .result import AuditedSession, Comparison

FEW_SEATS = 4
"""With fewer seats than this in an arm, the test's error rate can be above 5%."""

_MARKED: dict[str, Callable[[AuditedSession], object]] = {
    "Copies, which count for nothing": lambda s: s.copy_of,
    "Failed to give a valid patch, and scored as the start table": lambda s: s.status == "failed",
    "Stopped by the token cap, and scored as they stood": lambda s: s.status == "token cap",
    "Unfinished, and scored as they stood": lambda s: s.status == "unfinished",
    "Handed in with no evaluation, and scored as the start table": (
        lambda s: s.status == "no evaluation"
    ),
    "Never played, and scored as the start table": (
        lambda s: s.status == "unplayed" and not s.left_out
    ),
    "Informed by an earlier audit, and so no blind test": lambda s: s.informed,
    "The operator overruled the selector in": lambda s: s.overruled_selector,
}


def notes_on(comparison: Comparison) -> list[str]:
    """List the notes, with those that limit the conclusion first."""
    named = [(s.who if comparison.grouped else s.name, s.conditions) for s in comparison.counted]
    return [
        *_on_samples(comparison),
        *_on_unplayed(comparison),
        *_on_marked_sessions(comparison),
        *_on_editors(comparison),
        *differences(named),
        *_on_fairness(comparison),
    ]


def _on_samples(comparison: Comparison) -> Iterator[str]:
    groups, counted = comparison.groups, comparison.counted
    if len(counted) > 1 and all(group.problems == 1 for group in groups):
        yield "This compares tables, not editors: each editor is a sample of one problem."
    if alone := [group.who for group in groups if len(group.seats) == 1]:
        yield (
            "An arm with one seat gives a result about that one player, and about nobody else: "
            f"{listed(alone, 8)}."
        )
    few = [group.who for group in groups if 1 < len(group.seats) < FEW_SEATS]
    if few and comparison.group_pairs:
        yield (
            f"Fewer than {FEW_SEATS} seats show little of how players vary, so the p-values are "
            f"rough for: {listed(few, 8)}."
        )
    if any(group.problems < len({audited.seed for audited in counted}) for group in groups):
        yield (
            "Not all faced the same problems. Sessions with different seeds are not paired, and "
            "their means are hard to compare."
        )


def _on_unplayed(comparison: Comparison) -> Iterator[str]:
    seats = grouped((s for s in comparison.sessions if not s.copy_of), lambda s: (s.who, s.seat))
    absent, partial = [], []
    for sessions in seats:
        missed = sum(audited.left_out for audited in sessions)
        if missed == len(sessions):
            absent.append(f"seat {sessions[0].seat} of {sessions[0].who}")
        elif missed:
            partial.append(f"{plural(missed, 'problem')} of seat {sessions[0].seat}")
    if absent or partial:
        yield (
            f"Never played, and left out: {listed(absent + partial, 8)}. "
            "To score them as the start table, give compare or export --count-unplayed."
        )


def _on_marked_sessions(comparison: Comparison) -> Iterator[str]:
    sizes = {group.who: group.sessions for group in comparison.groups}
    for title, applies in _MARKED.items():
        marked = list(filter(applies, comparison.sessions))
        names = [audited.name for audited in marked]
        if comparison.grouped and len(marked) > 2:
            by_group = {same[0].who: len(same) for same in grouped(marked, lambda s: s.who)}
            names = [f"{n} of {sizes.get(who, n)} by {who}" for who, n in by_group.items()]
        if marked:
            yield f"{title}: {listed(names, 8)}."


def _on_editors(comparison: Comparison) -> Iterator[str]:
    starved = []
    for sessions in grouped(comparison.counted, lambda audited: audited.who):
        who = sessions[0].who
        if short := next((audited for audited in sessions if audited.starved_editor), None):
            least = LEAST_BUDGETS[short.starved_editor]
            starved.append(f"{who} {short.evaluations:,} of {least:,}")
        if len(served := sorted({*s.served_models for s in sessions})) > 1:
            yield f"{who} was served by several models: {listed(served, 6)}."
        if refused := sorted({*s.refused_settings for s in sessions}):
            yield f"The server of {who} refused what was asked for: {listed(refused)}."
    if starved:
        yield f"Too small a budget to search, in evaluations had and needed: {listed(starved, 8)}."


def _on_fairness(comparison: Comparison) -> Iterator[str]:
    problems, late = grouped(comparison.counted, lambda audited: audited.seed), []
    for sessions in problems:
        first_result = min(audited.audited_at for audited in sessions)
        late += [audited.name for audited in sessions if audited.locked_at > first_result]
    if late:
        yield f"Locked after another result on the same guests existed: {listed(late, 6)}."
    if len(problems) > 1 and any(s.seat and not s.header.blind for s in comparison.counted):
        yield "Every problem has one benchmark, so a seat can learn from one for the next."
