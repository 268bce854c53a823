"""An export from the simulator's own model, in which each market is a run of whole months."""

from datetime import date, timedelta
from pathlib import Path

import numpy as np

from repair_console.engine.files.scenarios import load_problem
from repair_console.engine.sim.demand import day_weights, fixed_rival_terms

COLUMNS = [
    "Booked on",
    "Check-in",
    "Nights",
    "Total price",
    "Status",
    "Cancellation date",
    "Segment",
]


def night_rows(night, market, terms, weights, prices, axes, rng):
    """`prices` is by [day, rooms sold], as levels. Each row is one room for one night."""
    first = night - timedelta(axes.furthest)

    def row(booked, price, segment):
        return [booked, night, 1, f"{price:.2f} EUR", "ok", "", segment]

    early = rng.integers(1, 60, rng.choice(terms.opening))
    rows = [row(first - timedelta(int(days)), market.opening_rate, "Direct") for days in early]
    held = list(rows)
    for day in range(axes.days):
        today, before = first + timedelta(day), len(held)
        for index in (rng.random(before) < terms.cancellations[day]).nonzero()[0][::-1].tolist():
            held.pop(index)[4:6] = "cancelled_by_guest", today
        if before < axes.rooms:
            level, extra = prices[day, before], terms.lumpiness - 1
            mean = terms.means[day, level]
            demand = rng.poisson(rng.gamma(mean / extra, extra) if extra else mean)
            for chance in rng.random(min(demand, axes.rooms - before)):
                if chance < market.fixed_per_day * weights[day] / mean:
                    held.append(row(today, market.fixed_rate, "Groups"))
                else:
                    held.append(row(today, axes.prices[level] * market.paid_share, "Direct"))
                rows.append(held[-1])
    return rows


def simulate(scenario, grid, years=1, seed=0):
    """Rows for every night of `years` years, ending with 2026."""
    problem, rng = load_problem(scenario, Path(grid)), np.random.default_rng(seed)
    scenario, rows = problem.scenario, []
    axes, terms, weights = scenario.axes(), fixed_rival_terms(scenario), day_weights(scenario)
    levels = problem.start[axes.time_band][:, axes.occupancy_band]
    ends = np.cumsum(scenario.nights) * 12 / sum(scenario.nights)
    for ordinal in range(date(2027 - years, 1, 1).toordinal(), date(2027, 1, 1).toordinal()):
        night = date.fromordinal(ordinal)
        n = int(ends.searchsorted(night.month - 0.5))
        rows += night_rows(
            night, scenario.markets[n], terms[n], weights[:, n], levels[..., n], axes, rng
        )
    return rows
