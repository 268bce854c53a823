"""Let tests share the slow results that depend on nothing but their arguments."""

from functools import lru_cache

import msgspec
import pytest

from repair_console.audit.explain import fixes as fix_search
from repair_console.audit.explain.explainer import explain_table
from repair_console.engine.sim import simulator
from repair_console.sessions.likeness import simulation

_explanations = {}


def keep_simulators_and_draws():
    """The product keeps one simulator and no draws, but tests keep coming back to the same few."""
    patch = pytest.MonkeyPatch()
    patch.setattr(simulation, "simulator_for", lru_cache(40)(simulator.Simulator))
    patch.setattr(simulator, "episode_words", lru_cache(100)(simulator.episode_words))


def explain_once(hotel, seed, table, rules, fixes):
    """Do as `explain_table` does, but work each explanation out only once in a process."""
    limits = (rules.from_grid, rules.max_changes, rules.max_shift, fix_search.MOST_DAYS)
    arrays = (table, rules.start, *rules.bounds)
    key = (msgspec.json.encode(hotel.scenario), seed, fixes, limits, *map(bytes, arrays))
    if key not in _explanations:
        _explanations[key] = explain_table(hotel, seed, table, rules, fixes)
    return _explanations[key]
