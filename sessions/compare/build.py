"""Audited sessions side by side. Nothing here audits anything anew."""

from collections.abc import Callable, Sequence
from itertools import combinations
from pathlib import Path

from msgspec.structs import replace

from ...audit.result import DISTANCES, known
from ...engine.errors import BadInput, NotAllowed, suggest
from ...engine.model.scenario import Scenario
from ...engine.text import fold, listed, quoted
from ...engine.validation import argument
from ..session import Session
from ..store.paths import Paths
from .audited import audited_session_of, grouped, told_apart
from .conditions import differences
from .quality import best_tables, quality_curves
from .result import AuditedSession, Comparison, Pair
from .select_files import gather
from .statistics import group_pairs, summarise

ALL_PAIRS = 4
"""More than this are each paired with one: the projection, or the first."""
MOST_PAIRED = 16
"""Of more sessions than this on one problem, only their groups are paired."""

_MARKED: dict[str, Callable[[AuditedSession], object]] = {
    "Copies, which count for nothing": lambda e: e.copy_of,
    "Failed to give a valid patch, and scored as the start table": lambda e: e.status == "failed",
    "Stopped by the token cap, and scored as they stood": lambda e: e.status == "token cap",
    "Unfinished, and scored as they stood": lambda e: e.status == "unfinished",
    "Never played, and scored as the start table": lambda e: e.status == "unplayed",
    "Informed by an earlier audit, and so no blind test": lambda e: e.informed,
    "The operator overruled the selector in": lambda e: e.overruled_selector,
}


def compare(paths: Paths, *, paired: bool = True, baseline: str | None = None) -> Comparison:
    """`paired` plays tables again on their own episodes, for paired intervals and for quality."""
    files, notes, usual, vouched = gather(paths)
    audited_sessions, tables = [], {}
    for file in files:
        try:
            session = Session(file, write=False)
            audited_sessions.append(audited_session_of(session))
        except NotAllowed as error:
            raise NotAllowed(" ".join([*notes, str(error)])) from None
        if paired:
            tables[audited_sessions[-1].path] = best_tables(session.state)
    if any(audited.arm and Path(audited.path) not in vouched for audited in audited_sessions):
        notes.append("Some are a study's sessions without its manifest, so others may be missing.")
    asked = "" if baseline is None else argument("the baseline", baseline, str)
    found = comparison_of(audited_sessions, notes, baseline=asked, usual_baseline=usual)
    if not paired:
        return found
    problems = grouped(found.counted, lambda audited: audited.seed)
    curves = quality_curves(found.counted, tables)
    return replace(
        found,
        pairs=[pair for same in problems for pair in _session_pairs(same, found.baseline)],
        groups=[replace(group, quality=curves[group.who]) for group in found.groups],
    )


def comparison_of(
    audited_sessions: list[AuditedSession],
    notes: list[str],
    *,
    baseline: str = "",
    usual_baseline: str = "",
) -> Comparison:
    """All that needs no simulating. The usual baseline may be absent."""
    everyone = told_apart(audited_sessions)
    audited_sessions = [audited for audited in everyone if not audited.copy_of]
    for same in grouped(audited_sessions, lambda audited: audited.seed):
        for first, other in ((audited_sessions[0], same[0]), *((same[0], e) for e in same[1:])):
            _check_related(first, other)
    by_who = grouped(audited_sessions, lambda audited: audited.who)
    names = {fold(name): e.who for e in audited_sessions for name in (e.name, e.who)}
    if baseline and fold(baseline) not in names:
        hint = suggest(baseline, (same[0].who for same in by_who))
        raise BadInput(f"the baseline {quoted(baseline)} is none of these. {hint}")
    baseline = names.get(fold(baseline or usual_baseline), "")
    pairings = _pairings([same[0] for same in by_who], baseline)
    scenario = audited_sessions[0].header.audit_scenario
    found = Comparison(
        scenario=scenario.name,
        axes=scenario.axes(),
        sessions=everyone,
        pairs=[],
        groups=[summarise(same) for same in by_who],
        group_pairs=group_pairs([(by_who[a], by_who[b]) for a, b in pairings]),
        rankings={},
        notes=[],
        baseline=baseline,
    )
    return replace(found, rankings=_rankings(found), notes=notes + _notes(found))


def _check_related(first: AuditedSession, other: AuditedSession) -> None:
    ours, theirs = first.header, other.header

    def parts(scenario: Scenario) -> dict[str, object]:
        axes = scenario.axes()  # the same bands may be written in other words
        found = {
            "hotel": replace(scenario.hotel, rate_names=()),
            "table": (axes.time_edges, axes.occupancy_edges, scenario.table.start_price),
            "regions": scenario.regions,
            "episodes": scenario.episodes,
        }
        if ours.blind and theirs.blind and ours.seed != theirs.seed:
            return found | {"kind": scenario.name}
        hidden = {"demand": scenario.demand, "markets": scenario.markets}
        return found | hidden | {"benchmark": scenario.benchmark}

    one, two = parts(ours.audit_scenario), parts(theirs.audit_scenario)
    if differing := [key for key in one if one[key] != two[key]]:
        raise NotAllowed(
            f"{first.path} and {other.path} have unrelated scenarios, "
            f"which differ in: {', '.join(differing)}."
        )


def _pairings(audited_sessions: Sequence[AuditedSession], baseline: str) -> list[tuple[int, int]]:
    names = [audited.who for audited in audited_sessions]
    if baseline not in names and len(names) <= ALL_PAIRS:
        return list(combinations(range(len(names)), 2))
    base = next((names.index(name) for name in (baseline, "projection") if name in names), 0)
    return [(number, base) for number in range(len(names)) if number != base]


def _session_pairs(same: list[AuditedSession], baseline: str) -> list[Pair]:
    from ...audit.measure import Measurements
    from ..likeness.simulation import simulator_for

    if not 1 < len(same) <= MOST_PAIRED:
        return []
    simulator = simulator_for(same[0].header.audit_scenario)
    measured = Measurements(simulator, same[0].seed, [audited.table for audited in same])
    return [
        Pair(same[a].name, same[b].name, measured.episodes, measured.metrics(a + 1, minus=b + 1))
        for a, b in _pairings(same, baseline)
    ]


def _rankings(found: Comparison) -> dict[str, list[str]]:
    rankings = {}
    for key in ("gap", *DISTANCES):
        if found.grouped:
            scores = {g.who: spread.mean.value for g in found.groups if (spread := g.metrics[key])}
        else:
            scores = {e.name: known(e.result.metrics, key).value for e in found.counted}
        rankings[key] = sorted(scores, key=scores.__getitem__, reverse=key == "gap")
    return rankings


def _notes(found: Comparison) -> list[str]:
    audited_sessions = found.counted
    notes = differences(
        [(e.who if found.grouped else e.name, e.conditions) for e in audited_sessions]
    )
    sizes = {group.who: group.sessions for group in found.groups}
    for title, applies in _MARKED.items():
        marked = list(filter(applies, found.sessions))
        names = [audited.name for audited in marked]
        if found.grouped and len(marked) > 2:
            kinds = grouped(marked, lambda audited: audited.who)
            names = [f"{len(same)} of {sizes[same[0].who]} by {same[0].who}" for same in kinds]
        notes += [f"{title}: {listed(names, 8)}."] if marked else []
    for same in grouped(audited_sessions, lambda audited: audited.who):
        if len(served := sorted({model for e in same for model in e.served_models})) > 1:
            notes.append(f"{same[0].who} was served by several models: {listed(served, 6)}.")
    problems = grouped(audited_sessions, lambda audited: audited.seed)
    if any(group.problems < len(problems) for group in found.groups):
        notes.append(
            "Not all faced the same problems. Sessions with different seeds are not paired, and "
            "their means are hard to compare."
        )
    late = []
    for same in problems:
        first_result = min(audited.audited_at for audited in same)
        late += [audited.name for audited in same if audited.locked_at > first_result]
    if late:
        notes.append(f"Locked after another result on the same guests existed: {listed(late, 6)}.")
    if len(problems) > 1 and any(e.seat and not e.header.blind for e in audited_sessions):
        notes.append("Every problem has one benchmark, so a seat can learn from one for the next.")
    if len(audited_sessions) > 1 and all(group.problems == 1 for group in found.groups):
        notes.append("This compares tables, not editors: each editor is a sample of one problem.")
    return notes
