"""Build a comparison from audited sessions. Nothing here audits a session."""

from collections.abc import Sequence
from itertools import combinations
from pathlib import Path

from msgspec.structs import replace

from ...audit.metrics import DISTANCES
from ...engine.errors import BadInput, NotAllowed, suggest
from ...engine.model.scenario import Scenario
from ...engine.text import fold, quoted
from ...engine.validation import argument
from ..session import Session
from ..store.paths import Paths
from .audited import audited_session_of, grouped, told_apart
from .notes import notes_on
from .quality import best_tables, quality_curves
from .result import USUAL_PRIMARY, AuditedSession, Comparison, Pair
from .select_files import gather
from .statistics import group_pairs, summarise, summarise_reference
from .wording import means_of
lazy from ...audit.measure import Measurements
lazy from ..likeness.simulation import simulator_for

ALL_PAIRS = 4
"""Without a baseline, up to this many groups are each paired with every other."""
MOST_PAIRED = 16
"""Sessions are paired with each other only on a problem that has at most this many."""


def compare(
    paths: Paths,
    *,
    paired: bool = True,
    curves: bool = True,
    baseline: str | None = None,
    count_unplayed: bool = False,
) -> Comparison:
    """Compare audited sessions. A folder stands for the sessions in it.

    `paired` gives the differences between single sessions, and `curves` gives each group's quality
    against evaluations. Both play held-out episodes again, which the tests between groups do not.
    With `count_unplayed`, a problem that a seat never played counts as the start table.
    """
    found = gather(paths)
    sessions, tables, notes = [], {}, list(found.notes)
    for file in found.files:
        try:
            session = Session(file, write=False)
            sessions.append(audited_session_of(session))
        except NotAllowed as error:
            raise NotAllowed(" ".join([*notes, str(error)])) from None
        if curves:
            tables[sessions[-1].path] = best_tables(session.state)
    if any(audited.arm and Path(audited.path) not in found.listed for audited in sessions):
        notes.append("Some are a trial's sessions without its manifest, so others may be missing.")
    comparison = comparison_of(
        sessions,
        notes,
        baseline="" if baseline is None else argument("the baseline", baseline, str),
        usual_baseline=found.baseline,
        primary=found.primary,
        count_unplayed=argument("count_unplayed", count_unplayed, bool),
    )
    if curves:
        points = quality_curves(comparison.counted, tables)
        groups = [replace(group, quality=points[group.who]) for group in comparison.groups]
        comparison = replace(comparison, groups=groups)
    return _with_session_pairs(comparison) if paired else comparison


def comparison_of(
    sessions: list[AuditedSession],
    notes: list[str],
    *,
    baseline: str = "",
    usual_baseline: str = "",
    primary: Sequence[str] = (),
    count_unplayed: bool = False,
) -> Comparison:
    """Work out every part of a comparison that needs no simulation.

    `baseline` must name one of the groups. `usual_baseline` is the plan's, and may be absent.
    """
    everyone = told_apart(sessions)
    if not count_unplayed and any(audited.status != "unplayed" for audited in everyone):
        everyone = [replace(s, left_out=s.status == "unplayed") for s in everyone]
    counted = [s for s in everyone if not s.copy_of and not s.left_out]
    for problem in grouped(counted, lambda audited: audited.seed):
        _check_related(counted[0], problem[0])
        for other in problem[1:]:
            _check_related(problem[0], other)
    groups = grouped(counted, lambda audited: audited.who)
    baseline = _group_named(baseline, everyone) or _group_named(usual_baseline, counted, need=False)
    primary = list(primary or USUAL_PRIMARY)
    scenario = counted[0].header.audit_scenario
    comparison = Comparison(
        scenario=scenario.name,
        axes=scenario.axes(),
        sessions=everyone,
        pairs=[],
        groups=[summarise(group) for group in groups],
        group_pairs=group_pairs(groups, _pairings([g[0].who for g in groups], baseline), primary),
        rankings={},
        ranks={},
        notes=[],
        primary=primary,
        reference=summarise_reference(counted),
        baseline=baseline,
    )
    ranks = {key: _ranks(comparison, key) for key in ("gap", *DISTANCES)}
    return replace(
        comparison,
        ranks=ranks,
        rankings={key: list(ranked) for key, ranked in ranks.items()},
        notes=notes + notes_on(comparison),
    )


def _group_named(name: str, sessions: Sequence[AuditedSession], *, need: bool = True) -> str:
    """Find a group by its own name or by a session's. Give an empty string for no name."""
    named = [s for s in sessions if name and fold(name) in (fold(s.name), fold(s.who))]
    if counted := [audited for audited in named if not audited.left_out]:
        return counted[-1].who
    if named:
        raise BadInput(f"the baseline {quoted(name)} never played. Choose another.")
    if name and need:
        hint = suggest(name, dict.fromkeys(audited.who for audited in sessions))
        raise BadInput(f"the baseline {quoted(name)} is none of these. {hint}")
    return ""


def _check_related(first: AuditedSession, other: AuditedSession) -> None:
    """Refuse two sessions whose scenarios differ in more than their names and hidden draws."""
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


def _pairings(names: Sequence[str], baseline: str) -> list[tuple[int, int]]:
    """Choose which names to pair, by their positions.

    Each is paired with the baseline. Without one, a few are paired in every way, and more than a
    few are each paired with the projection, or else with the first.
    """
    if baseline not in names and len(names) <= ALL_PAIRS:
        return list(combinations(range(len(names)), 2))
    base = next((names.index(name) for name in (baseline, "projection") if name in names), 0)
    return [(number, base) for number in range(len(names)) if number != base]


def ready_to_report(comparison: Comparison) -> Comparison:
    """Add the differences between single sessions, if the report would have none without them."""
    lacks_pairs = comparison.of_single_tables and not comparison.pairs
    return _with_session_pairs(comparison) if lacks_pairs else comparison


def _with_session_pairs(comparison: Comparison) -> Comparison:
    """Add the differences between sessions of one problem, by playing its episodes again."""
    problems = grouped(comparison.counted, lambda audited: audited.seed)
    pairs = [*_session_pairs(same, comparison.baseline) for same in problems]
    return replace(comparison, pairs=pairs)


def _session_pairs(same: list[AuditedSession], baseline: str) -> list[Pair]:
    if not 1 < len(same) <= MOST_PAIRED:
        return []
    simulator = simulator_for(same[0].header.audit_scenario)
    measured = Measurements(simulator, same[0].seed, [audited.table for audited in same])
    return [
        Pair(same[a].name, same[b].name, measured.episodes, measured.metrics(a + 1, minus=b + 1))
        for a, b in _pairings([audited.who for audited in same], baseline)
    ]


def _ranks(comparison: Comparison, key: str) -> dict[str, int]:
    """Rank the means, best first. Two that differ only by rounding error share a rank."""
    sign = -1 if key == "gap" else 1
    losses = {name: round(sign * mean.value, 9) for name, mean in means_of(comparison, key).items()}
    order = sorted(losses.values())
    return {name: 1 + order.index(losses[name]) for name in sorted(losses, key=losses.__getitem__)}
