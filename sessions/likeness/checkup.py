"""What a scenario's benchmark does on training episodes, for the person who wrote the file."""

from pathlib import Path

from msgspec import Struct

from ...audit.explain.explanation import Figures
from ...engine.arrays import Floats
from ...engine.errors import NotAllowed
from ...engine.files.names import BLIND
from ...engine.files.scenarios import load_problem
from ...engine.model.axes import Axes
from ...engine.sim.draws import Stream
from ...engine.sim.outcomes import outcomes
from ...engine.text import one_line
from ...engine.validation import path_argument
from .simulation import Simulation

SEED = 0
EPISODES = 6000
"""A check-up plays at least this many episodes, so that each market has enough."""


class MarketCheckup(Struct, frozen=True):
    """How the benchmark, and any start grid, did on the nights that began in one market."""

    name: str
    nights: float
    dates: str
    benchmark: Figures
    start: Figures | None


class Checkup(Struct, frozen=True, kw_only=True):
    """How the benchmark did over all markets and in each, with any warnings about the scenario."""

    scenario: str
    episodes: int
    occupancy: float
    adr: float
    sold_out: float
    """The share of episodes that fill the hotel."""
    price_mix: dict[str, float]
    """The share of selling days on which the benchmark posts each price."""
    markets: list[MarketCheckup]
    overall: MarketCheckup
    assumed: tuple[str, ...]
    """The keys that the file left out, and for which a default was used."""
    warnings: list[str]
    grid_notes: tuple[str, ...]
    """Remarks on how an approved grid and the start grid were read."""


def check_up(source: str | Path, start: str | Path | None = None) -> Checkup:
    """Play a scenario's benchmark, and sum it up. A `start` grid's results are put beside it."""
    if source in BLIND:
        raise NotAllowed(f"{source} is never checked: its benchmark stays hidden until the audit.")
    problem = load_problem(source, None if start is None else path_argument("the grid", start))
    scenario = problem.scenario
    simulation = Simulation(scenario, SEED)
    simulation.check_sales()
    simulator, episodes = simulation.simulator, max(scenario.episodes.training, EPISODES)
    axes = simulator.axes
    policies = [simulator.benchmark, *([simulator.policy(problem.start)] if start else [])]
    sides = [outcomes(simulator, policy, SEED, Stream.TRAINING, episodes) for policy in policies]

    def market(name: str, nights: float, dates: str, number: int | None) -> MarketCheckup:
        found = [
            (s.pooled() if number is None else s).figures(number or 0, axes.rooms) for s in sides
        ]
        return MarketCheckup(name, nights, dates, found[0], found[1] if start else None)

    overall, days = market("all", sum(scenario.nights), "", None), sides[0].days.sum(axis=0)
    mix, occupancy = days / days.sum(), overall.benchmark["occupancy"] or 0
    return Checkup(
        scenario=scenario.name,
        episodes=episodes,
        occupancy=occupancy,
        adr=overall.benchmark["adr"] or 0,
        sold_out=overall.benchmark["sold_out"] or 0,
        price_mix=dict(zip(axes.price_labels, mix.tolist(), strict=True)),
        markets=[
            market(m.name, nights, one_line(m.dates, 300), number)
            for number, (m, nights) in enumerate(
                zip(scenario.markets, scenario.nights, strict=True)
            )
        ],
        overall=overall,
        assumed=scenario.assumed,
        warnings=_warnings(occupancy, days.sum() / episodes, mix, axes),
        grid_notes=problem.benchmark_notes + (problem.layout.notes if problem.layout else ()),
    )


def _warnings(occupancy: float, open_days: float, mix: Floats, axes: Axes) -> list[str]:
    """Point out a benchmark that would make a poor problem.

    `open_days` is the mean number of days on which it has rooms to sell, and `mix` is the share of
    those days at each level.
    """
    warnings = []
    if occupancy < 0.1:
        warnings.append(
            "The benchmark almost never sells. Raise demand.shoppers_per_day or the markets' "
            "appeal, or lower demand.price_sensitivity."
        )
    if open_days <= max(1.05, axes.days / 5):
        warnings.append("The hotel sells out at once. Lower demand.shoppers_per_day.")
    if mix.max() > 0.95:
        warnings.append(
            f"The benchmark uses one price, {axes.price_labels[mix.argmax()]}, "
            "so there is little to repair."
        )
    return warnings
