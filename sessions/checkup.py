"""What a scenario's benchmark does on training episodes, for the person who wrote the file."""

from pathlib import Path

import numpy as np
from msgspec import Struct

from ..engine.errors import NotAllowed
from ..engine.files.scenarios import load_problem
from ..engine.sim.draws import Stream
from .simulation import Simulation

SEED = 0


class Checkup(Struct, frozen=True):
    scenario: str
    episodes: int
    occupancy: float
    adr: float
    sold_out: float
    """The share of episodes that fill the hotel."""
    price_mix: dict[str, float]
    assumed: tuple[str, ...]
    warnings: list[str]
    benchmark_grid: tuple[str, ...]
    """How an approved grid was read."""


def check_up(source: str | Path) -> Checkup:
    if source == "blind":
        raise NotAllowed("blind is never checked: its benchmark stays hidden until the audit.")
    problem = load_problem(source)
    scenario = problem.scenario
    simulation = Simulation(scenario, SEED, cell_traffic=False)
    simulation.check_sales()
    simulator, episodes = simulation.simulator, scenario.episodes.training
    axes = simulator.axes
    days, sales = np.zeros((2, axes.levels + 1))
    full = 0
    for chunk in simulator.chunks(range(episodes)):
        trace = simulator.play(simulator.benchmark, simulator.guests(SEED, Stream.TRAINING, chunk))
        days += np.bincount(trace.level.ravel(), minlength=days.size)
        sales += np.bincount(trace.level.ravel(), np.diff(trace.sold, axis=0).ravel(), days.size)
        full += int((trace.sold[-1] == axes.rooms).sum())
    mix = days[:-1] / days[:-1].sum()
    occupancy = float(sales.sum()) / episodes / axes.rooms
    warnings = []
    if occupancy < 0.1:
        warnings.append(
            "The benchmark almost never sells. Raise demand.shoppers_per_day or the markets' "
            "appeal, or lower demand.price_sensitivity."
        )
    if days[:-1].sum() / episodes <= max(1.05, axes.days / 5):
        warnings.append("The hotel sells out at once. Lower demand.shoppers_per_day.")
    if mix.max() > 0.95:
        warnings.append(
            f"The benchmark uses one price, {axes.price_labels[mix.argmax()]}, "
            "so there is little to repair."
        )
    return Checkup(
        scenario.name,
        episodes,
        occupancy,
        float(sales[:-1] @ axes.prices / sales.sum()),
        full / episodes,
        dict(zip(axes.price_labels, mix.tolist(), strict=True)),
        scenario.assumed,
        warnings,
        problem.benchmark_notes,
    )
