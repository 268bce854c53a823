"""Put together the explanation of an audited table, for a session whose goal is likeness."""

from itertools import islice

import numpy as np

from ...engine.model.axes import Axes, Table
from ...engine.model.change_rules import Rules
from ...engine.model.changes import changes_between, describe, without
from ...engine.model.scenario import Approved, Pace
from ...engine.sim.draws import Stream
from ...engine.sim.hotel_model import HotelModel
from ...engine.sim.outcomes import Outcomes, outcomes
from ...engine.sim.simulator import Simulator
from ..reference import label_reference
from .cells import split_gap
from .differences import differences
from .explanation import Explanation, Gain, MarketFigures
from .fixes import FixFinder
from .stress import stresses

MOST_PRICED = 60
"""With more changes than this, none is priced, as each costs a play of the held-out episodes."""


def explain_table(
    simulator: Simulator, seed: int, table: Table, rules: Rules, fixes: int
) -> Explanation:
    """Explain an audited table, and suggest up to `fixes` further changes to it."""
    axes, episodes = simulator.axes, simulator.scenario.episodes.held_out
    ours, start = simulator.policy(table), simulator.policy(rules.start)
    policies = {"table": ours, "start": start, "benchmark": simulator.benchmark}
    played = {
        name: outcomes(simulator, policy, seed, Stream.HELD_OUT, episodes)
        for name, policy in policies.items()
    }
    cells, regions = split_gap(simulator, seed, ours)
    unmet = np.full(axes.shape, axes.levels, np.uint8)  # The benchmark's median is never this.
    reference = label_reference(simulator, seed, unmet)
    return Explanation(
        gap=float(cells.sum()),
        cells=cells.tolist(),
        regions=regions,
        reference_table=np.where(reference == unmet, rules.start, reference).tolist(),
        benchmark_met=(reference != unmet).tolist(),
        rule=_rule_words(simulator.model),
        markets=[
            MarketFigures(name, *(found.figures(n, axes.rooms) for found in played.values()))
            for n, name in enumerate(axes.markets)
        ],
        pace={name: _mean_books(found) for name, found in played.items()},
        changes=_changes(simulator, seed, table, rules),
        fixes=fixes_for(simulator, seed, table, rules, fixes),
        stress=list(stresses(simulator, seed, ours, start, _mean_prices(played["start"], axes))),
    )


def _mean_books(played: Outcomes) -> list[list[float | None]]:
    """Return the mean rooms on the books by [day][market]. A market with no episode has None."""
    episodes = played.episodes.tolist()
    return [
        [rooms / count if count else None for rooms, count in zip(day, episodes, strict=True)]
        for day in played.books.T.tolist()
    ]


def _mean_prices(played: Outcomes, axes: Axes) -> list[float]:
    """Return the mean posted price in each market, over the days with rooms to sell."""
    days = played.days + 1e-9  # A market with no such day gets the mean of the ladder.
    return list((days @ axes.prices / days.sum(axis=1)).tolist())


def _changes(simulator: Simulator, seed: int, table: Table, rules: Rules) -> list[Gain]:
    """Price each change from the start grid against the table without it, largest gain first."""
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
    """Find up to `count` fixes, and measure what each adds to those before it.

    All of them are found before any is measured, so the held-out episodes cannot steer the search.
    """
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


def _rule_words(model: HotelModel) -> str:
    """Say in a sentence what the hidden benchmark was."""
    rule = model.scenario.benchmark
    if isinstance(rule, Approved):
        return "The benchmark was an approved rate grid."
    rival = model.rival_price_words(rule.reference_price)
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
