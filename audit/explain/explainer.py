"""Put an explanation together."""

from itertools import islice

import numpy as np

from ...engine.model.axes import Table, price_label
from ...engine.model.change_rules import Rules
from ...engine.model.changes import changes_between, describe, without
from ...engine.model.scenario import Approved, Pace, Scenario
from ...engine.sim.draws import Stream
from ...engine.sim.outcomes import outcomes
from ...engine.sim.simulator import Simulator
from ..reference import label_reference
from .cells import split_gap
from .explanation import Explanation, Gain, MarketFigures
from .fixes import FixFinder
from .stress import differences, stresses

MOST_PRICED = 60
"""Changes. Each costs a play of the held-out episodes."""


def explain_table(
    simulator: Simulator, seed: int, table: Table, rules: Rules, fixes: int
) -> Explanation:
    axes, episodes = simulator.axes, simulator.scenario.episodes.held_out
    ours, start = simulator.policy(table), simulator.policy(rules.start)
    policies = {"table": ours, "start": start, "benchmark": simulator.benchmark}
    played = {
        k: outcomes(simulator, p, seed, Stream.HELD_OUT, episodes) for k, p in policies.items()
    }
    days = played["start"].days + 1e-9
    usual = (days @ axes.prices / days.sum(axis=1)).tolist()
    cells, regions = split_gap(simulator, seed, ours)
    unmet = np.full(axes.shape, axes.levels, np.uint8)
    reference = label_reference(simulator, seed, unmet)
    return Explanation(
        gap=float(cells.sum()),
        cells=cells.tolist(),
        regions=regions,
        reference_table=np.where(reference == unmet, rules.start, reference).tolist(),
        benchmark_met=(reference != unmet).tolist(),
        rule=rule_words(simulator.scenario),
        markets=[
            MarketFigures(name, *(found.figures(n, axes.rooms) for found in played.values()))
            for n, name in enumerate(axes.markets)
        ],
        pace={
            name: [
                [
                    rooms / count if count else None
                    for rooms, count in zip(day, found.episodes.tolist(), strict=True)
                ]
                for day in found.books.T.tolist()
            ]
            for name, found in played.items()
        },
        changes=_changes(simulator, seed, table, rules),
        fixes=fixes_for(simulator, seed, table, rules, fixes),
        stress=list(stresses(simulator, seed, ours, start, usual)),
    )


def _changes(simulator: Simulator, seed: int, table: Table, rules: Rules) -> list[Gain]:
    changes = changes_between(rules.start, table, rules.axes) if rules.from_grid else ()
    changes = changes if len(changes) <= MOST_PRICED else ()
    tables = [table, *(without(change.edit, rules.start, table, rules.axes) for change in changes)]
    pairs = [(0, number) for number in range(1, len(tables))]
    gains = differences(simulator, seed, list(map(simulator.policy, tables)), pairs)
    found = [Gain(c.edit, c.text, gain) for c, gain in zip(changes, gains, strict=True)]
    return sorted(found, key=lambda change: -change.gain.value)


def fixes_for(
    simulator: Simulator, seed: int, table: Table, rules: Rules, count: int
) -> list[Gain]:
    """Only once all are found are they measured on the held-out episodes."""
    finder, tables, edits = FixFinder(simulator, seed, table, rules), [table], []
    for edit in islice(finder.fixes(), count):
        edits.append(edit)
        tables.append(finder.table)
    pairs = [(number + 1, number) for number in range(len(edits))]
    gains = differences(simulator, seed, list(map(simulator.policy, tables)), pairs)
    return [
        Gain(edit, describe(edit, before, rules.axes), gain)
        for edit, before, gain in zip(edits, tables, gains, strict=False)
    ]


def rule_words(scenario: Scenario) -> str:
    rule = scenario.benchmark
    if isinstance(rule, Approved):
        return "The benchmark was an approved rate grid."
    rival = (
        "its fixed price"
        if scenario.fixed_rival
        else price_label(round(rule.reference_price or 0, 2))
    )
    if isinstance(rule, Pace):
        return (
            f"The benchmark was the pace rule: the best price against a rival at {rival}, or if "
            f"that is higher, one step up the ladder for every {rule.rooms_per_step:.3g} rooms "
            f"sold ahead of a pace that ends at {rule.target_occupancy:.0%} full."
        )
    return (
        "The benchmark was the bid-price rule: the price that earns most over the days that are "
        f"left, against a rival at {rival}."
    )
