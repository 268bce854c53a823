"""Measure what each group would have reached had it stopped sooner. This follows the lock."""

import statistics
from collections.abc import Mapping, Sequence

from ...engine.model.axes import Table
from ..store.state import State
from .audited import grouped
from .result import QUALITY_EPISODES, AuditedSession, Point
lazy from ...audit.tally import per_episode
lazy from ..likeness.simulation import simulator_for

STOPS = (0, 1, 2, 3, 4, 6, 8, 12, *(2**power for power in range(4, 21)))


def _stops(evaluations: int) -> list[int]:
    return [*(stop for stop in STOPS if stop < evaluations), evaluations]


def best_tables(state: State) -> dict[int, Table]:
    """Give the table of lowest training mismatch after each of a few numbers of evaluations."""
    given = state.last_candidate - state.evaluations - bool(state.lock and state.lock.tidied)
    return {
        stop: state.archive.table(max(n for n, _ in state.curve if n <= stop + given))
        for stop in _stops(state.evaluations)
    }


def quality_curves(
    audited_sessions: Sequence[AuditedSession], tables: Mapping[str, dict[int, Table]]
) -> dict[str, list[Point]]:
    """Give each group's curve, by its name. `tables` has each session's `best_tables`, by path."""
    worth: dict[str, dict[int, tuple[float, float]]] = {}
    for same in grouped(audited_sessions, lambda audited: audited.seed):
        scenario = same[0].header.audit_scenario
        distinct = {t.tobytes(): t for audited in same for t in tables[audited.path].values()}
        episodes = min(QUALITY_EPISODES, scenario.episodes.held_out)
        played = per_episode(simulator_for(scenario), same[0].seed, [*distinct.values()], episodes)
        benchmark, *revpars = played["revpar"].mean(axis=0).tolist()
        _, *compositions = played["composition"].mean(axis=0).tolist()
        scores = {
            key: (revpar - benchmark, composition)
            for key, revpar, composition in zip(distinct, revpars, compositions, strict=True)
        }
        for audited in same:
            worth[audited.path] = {n: scores[t.tobytes()] for n, t in tables[audited.path].items()}

    def point(same: list[AuditedSession], stop: int) -> Point:
        problems = [
            [worth[e.path][min(stop, e.evaluations)] for e in problem]
            for problem in grouped(same, lambda audited: audited.seed)
        ]
        gap, composition = (
            statistics.fmean(
                statistics.fmean(score[n] for score in problem) for problem in problems
            )
            for n in range(2)
        )
        return Point(stop, gap, composition)

    return {
        same[0].who: [point(same, stop) for stop in _stops(max(e.evaluations for e in same))]
        for same in grouped(audited_sessions, lambda audited: audited.who)
    }
