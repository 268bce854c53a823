"""Audited sessions side by side. Nothing here audits anything anew."""

import statistics
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable
from itertools import combinations
from typing import TypeVar

from msgspec.structs import replace

from ...audit.intervals import of_sample
from ...audit.result import DISTANCES, METRICS, Interval, is_misleading, known
from ...engine.errors import NotAllowed
from ...engine.model.scenario import Scenario
from ...engine.text import one_line
from ..session import Session
from ..store.events import Header
from ..store.paths import Paths, session_files
from ..store.reading import read_header
from ..summary import authors, served_models
from .comparison import Comparison, Entrant, Group, Pair, Spread

Item = TypeVar("Item")

ALL_PAIRS = 4
"""More sessions than this are each paired with one: the projection, or the first."""


def compare(paths: Paths, *, paired: bool = True) -> Comparison:
    """`paired` plays the locked tables again on their own episodes, for paired intervals."""
    files = session_files(paths)
    stems = [file.stem for file in files]
    names = [f.stem if stems.count(f.stem) == 1 else f"{f.parent.name}/{f.stem}" for f in files]
    if len(set(names)) < len(names):
        names = [str(file) for file in files]
    entrants, headers, times = [], {}, {}
    for file, name in zip(files, (one_line(name, 4096) for name in names), strict=True):
        session = Session(file, write=False)
        headers[name] = read_header(file)
        entrants.append(_entrant(session, headers[name], name))
        assert session.state.lock
        times[name] = (session.state.lock.time, session.state.usage.last_time)
        _check_related(entrants[0], headers[entrants[0].name], entrants[-1], headers[name])

    by_seed = _group(entrants, lambda entrant: entrant.seed)
    pairs = [
        pair
        for same in by_seed
        if paired and len(same) > 1
        for pair in _session_pairs(same, headers[same[0].name])
    ]
    by_who = _group(entrants, lambda entrant: entrant.who)
    groups = [_summarise(same) for same in by_who]
    firsts = [same[0] for same in by_who]
    group_pairs = [_group_pair(by_who[a], by_who[b]) for a, b in _pairings(firsts)]
    notes = _conditions(entrants)
    if len(by_seed) > 1:
        notes.append("Sessions with different seeds met different guests, so they are not paired.")
    for same in by_seed:
        first_result = min(times[entrant.name][1] for entrant in same)
        if late := [entrant.name for entrant in same if times[entrant.name][0] > first_result]:
            notes.append(f"Locked after another result on the same guests existed: {_some(late)}.")
    if len(groups) == len(entrants) > 1:
        notes.append(
            "These intervals compare tables, not editors: each editor is a sample of one session."
        )
    header = headers[entrants[0].name]
    return Comparison(
        header.scenario.name,
        header.scenario.axes(),
        entrants,
        pairs,
        groups,
        [pair for pair in group_pairs if pair],
        _rankings(entrants, groups),
        notes,
    )


def _entrant(session: Session, header: Header, name: str) -> Entrant:
    state = session.state
    if not state.result or not state.lock:
        raise NotAllowed(
            f"{session.path} is not audited, and comparing never audits. "
            "Audit the sessions together first: repair-console audit FILE FILE"
        )
    who = " + ".join(sorted(authors(state))) or (
        "carried table" if header.carried else "start table"
    )
    return Entrant(
        name=name,
        path=str(session.path),
        who=f"{who}, informed" if header.informed else who,
        informed=header.informed,
        served_models=served_models(state),
        seed=header.seed,
        budget=header.budget,
        cell_traffic=state.conditions.cell_traffic,
        rules=state.rules.words,
        evaluations=state.evaluations,
        active_seconds=round(state.usage.active_seconds, 3),
        tokens=state.usage.tokens,
        overruled_selector=state.lock.candidate != state.lock.selected,
        curve=list(state.curve),
        table=state.table,
        start=state.archive.table(0),
        result=session.audit(),
    )


def _check_related(first: Entrant, ours: Header, other: Entrant, theirs: Header) -> None:
    def parts(scenario: Scenario) -> dict[str, object]:
        axes = scenario.axes()  # the same bands may be written in other words
        found = {
            "hotel": replace(scenario.hotel, rate_names=()),
            "table": (axes.time_edges, axes.occupancy_edges, scenario.table.start_price),
            "regions": scenario.regions,
            "episodes": scenario.episodes,
        }
        if ours.blind and theirs.blind and ours.seed != theirs.seed:
            return found
        hidden = {"demand": scenario.demand, "markets": scenario.markets}
        return found | hidden | {"benchmark": scenario.benchmark}

    one, two = parts(ours.scenario), parts(theirs.scenario)
    if differing := [key for key in one if one[key] != two[key]]:
        raise NotAllowed(
            f"{first.path} and {other.path} have unrelated scenarios, "
            f"which differ in: {', '.join(differing)}."
        )


def _group(items: Iterable[Item], key: Callable[[Item], Hashable]) -> list[list[Item]]:
    groups = defaultdict(list)
    for item in items:
        groups[key(item)].append(item)
    return list(groups.values())


def _pairings(entrants: list[Entrant]) -> list[tuple[int, int]]:
    if len(entrants) <= ALL_PAIRS:
        return list(combinations(range(len(entrants)), 2))
    base = next((n for n, entrant in enumerate(entrants) if entrant.who == "projection"), 0)
    return [(number, base) for number in range(len(entrants)) if number != base]


def _session_pairs(same: list[Entrant], header: Header) -> list[Pair]:
    from ...audit.measure import Measurements
    from ..simulation import simulator_for

    measured = Measurements(simulator_for(header.scenario), header.seed, [e.table for e in same])
    return [
        Pair(same[a].name, same[b].name, measured.episodes, measured.metrics(a + 1, minus=b + 1))
        for a, b in _pairings(same)
    ]


def _values(entrants: Iterable[Entrant], key: str) -> list[float]:
    return [interval.value for e in entrants if (interval := e.result.metrics[key])]


def _summarise(same: list[Entrant]) -> Group:
    def spread(values: list[float]) -> Spread | None:
        if not values:
            return None
        mean = of_sample(values) if len(values) > 1 else Interval(*values * 3)
        return Spread(mean, statistics.median(values), min(values), max(values))

    return Group(
        same[0].who,
        len(same),
        statistics.median(entrant.evaluations for entrant in same),
        sum(is_misleading(entrant.result) for entrant in same),
        {key: spread(_values(same, key)) for key in METRICS},
    )


def _group_pair(first: list[Entrant], second: list[Entrant]) -> Pair | None:
    """Differences over the seeds that both editors faced."""
    seeds = sorted({entrant.seed for entrant in first} & {entrant.seed for entrant in second})

    def difference(key: str) -> Interval | None:
        sides = [
            [_values((e for e in side if e.seed == seed), key) for side in (first, second)]
            for seed in seeds
        ]
        gaps = [statistics.fmean(a) - statistics.fmean(b) for a, b in sides if a and b]
        return of_sample(gaps) if len(gaps) > 1 else None

    if len(seeds) < 2:
        return None
    return Pair(first[0].who, second[0].who, len(seeds), {key: difference(key) for key in METRICS})


def _rankings(entrants: list[Entrant], groups: list[Group]) -> dict[str, list[str]]:
    rankings = {}
    for key in ("gap", *DISTANCES):
        if len(groups) < len(entrants):
            scores = {g.who: spread.mean.value for g in groups if (spread := g.metrics[key])}
        else:
            scores = {e.name: known(e.result.metrics, key).value for e in entrants}
        rankings[key] = sorted(scores, key=scores.__getitem__, reverse=key == "gap")
    return rankings


def _some(names: list[str]) -> str:
    return ", ".join(names[:4]) + (f" and {len(names) - 4} more" if len(names) > 4 else "")


def _named(some: list[Entrant], entrants: list[Entrant]) -> str:
    """By editor where that says the same in fewer words."""
    editors = list(dict.fromkeys(entrant.who for entrant in some))
    whole = len(editors) < len(some) == sum(entrant.who in editors for entrant in entrants)
    return _some(editors if whole else [entrant.name for entrant in some])


def _conditions(entrants: list[Entrant]) -> list[str]:
    starts = list(dict.fromkeys(entrant.start.tobytes() for entrant in entrants))
    conditions: dict[str, Callable[[Entrant], str]] = {
        "Budgets differ": lambda e: f"{e.budget:,}" if e.budget else "none",
        "Cell traffic differs": lambda e: "shown" if e.cell_traffic else "withheld",
        "Rules on changes differ": lambda e: e.rules.removeprefix("Rules: ").rstrip(".") or "none",
        "Start tables differ": lambda e: f"table {starts.index(e.start.tobytes()) + 1}",
    }
    notes = []
    for title, describe in conditions.items():
        kinds = _group(entrants, describe)
        if len(kinds) > 1:
            parts = [f"{describe(same[0])} for {_named(same, entrants)}" for same in kinds]
            notes.append(f"{title}: {'; '.join(parts)}.")
    if informed := [entrant.name for entrant in entrants if entrant.informed]:
        notes.append(f"Informed by an earlier audit, and so no blind test: {_some(informed)}.")
    if overruled := [entrant.name for entrant in entrants if entrant.overruled_selector]:
        notes.append(f"The operator overruled the selector in: {_some(overruled)}.")
    return notes
