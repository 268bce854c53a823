"""The blind scenarios, each drawn from the session's seed."""

from dataclasses import replace
from pathlib import Path

import numpy as np
from msgspec import structs

from ...engine.errors import BadInput
from ...engine.files.blind import blind_problem
from ...engine.files.drawn_grids import drawn_grid, irregular_grid
from ...engine.files.scenarios import Problem
from ...engine.model.axes import Table, rectangle
from ...engine.model.scenario import Approved, Scenario
from ...engine.sim.draws import Stream, whole_numbers
lazy from ...audit.reference import label_reference
lazy from .simulation import Simulation

FAULTS = 3
LEAST_SHARE = 0.03
"""A fault changes the price on at least this share of the benchmark's selling days."""
_DRAWN_GRIDS = {"blind-grid": drawn_grid, "blind-irregular": irregular_grid}


def hidden_problem(name: str, seed: int, grid: Path | None) -> Problem:
    if name == "blind-damaged" and grid:
        raise BadInput("blind-damaged brings its own start table, so it takes no --start.")
    problem = blind_problem(seed, grid)
    scenario = structs.replace(problem.scenario, name=name)
    if draw := _DRAWN_GRIDS.get(name):
        scenario = structs.replace(scenario, benchmark=Approved(draw(seed, scenario.axes())))
    if name == "blind-damaged":
        problem = replace(problem, start=sound_and_damaged(scenario, seed)[1])
    return replace(problem, scenario=scenario)


def sound_and_damaged(scenario: Scenario, seed: int) -> tuple[Table, Table]:
    """Give the label reference, and the same table with faults in it.

    A fault is a rectangle in one market whose prices are one or two levels off.
    """
    simulation, between = Simulation(scenario, seed), whole_numbers(seed, Stream.FAULTS)
    simulator, axes = simulation.simulator, scenario.axes()
    days, rooms = (np.mean(s, axis=1, dtype=np.int64) for s in (axes.days_left, axes.rooms_sold))
    middles = simulator.benchmark.levels[axes.furthest - days][:, :, rooms].transpose(0, 2, 1)
    sound = label_reference(simulator, seed, middles)
    guests = simulator.guests_in_chunks(seed, Stream.TRAINING, range(1000))
    visits = simulator.visits(simulator.benchmark, guests).sum(axis=3)
    cells, faults = sound.astype(np.int64), 0
    while faults < FAULTS:
        sizes = (between(2, 5), between(2, 5), 1)
        firsts = [between(0, bands - size) for bands, size in zip(axes.shape, sizes, strict=True)]
        time, occupancy, market = ((a, a + n - 1) for a, n in zip(firsts, sizes, strict=True))
        box, shift = rectangle((time, occupancy, market)), between(1, 2) * (2 * between(0, 1) - 1)
        moved = (cells[box] + shift).clip(0, axes.levels - 1)
        if visits[box][moved != cells[box]].sum() >= LEAST_SHARE * visits.sum():
            cells[box], faults = moved, faults + 1
    return sound, axes.table(cells.astype(np.uint8).tobytes())
