"""Let tests share the slow results that depend on nothing but their arguments."""

import msgspec

from repair_console.audit.explain import fixes as fix_search
from repair_console.audit.explain.explainer import explain_table

_explanations = {}


def explain_once(simulator, seed, table, rules, fixes):
    """Do as `explain_table` does, but work each explanation out only once in a process."""
    limits = (rules.from_grid, rules.max_changes, rules.max_shift, fix_search.MOST_DAYS)
    arrays = (table, rules.start, *rules.bounds)
    key = (msgspec.json.encode(simulator.scenario), seed, fixes, limits, *map(bytes, arrays))
    if key not in _explanations:
        _explanations[key] = explain_table(simulator, seed, table, rules, fixes)
    return _explanations[key]
