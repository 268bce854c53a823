"""Timing, the hotels that are timed, and the lines of the report."""

import time
from pathlib import Path
from statistics import median

from repair_console.sessions.api import Setup, new_session, run

missed = []

_HOTEL = """
[hotel]
rooms = {rooms}
days = {days}
prices = {prices}
[demand]
booking_curve = {curve}
[table]
time_bands = {time_bands}
occupancy_bands = {occupancy_bands}
[episodes]
training = {training}
held_out = {held_out}
"""
_USUAL = {
    "rooms": 100,
    "days": 30,
    "prices": list(range(100, 221, 20)),
    "curve": [1.0],
    "time_bands": 10,
    "occupancy_bands": 10,
    "training": 1000,
    "held_out": 5000,
}
LARGE = "2,000 rooms, 365 days, 16 prices"
SIZES = {
    "usual": {},
    "10× episodes": {"training": 10_000, "held_out": 50_000},
    "10× rooms": {"rooms": 1000},
    "10× days": {"days": 300},
    "10× cells": {"time_bands": 30, "occupancy_bands": 34},
    LARGE: {"rooms": 2000, "days": 365, "prices": list(range(100, 251, 10)), "curve": [0.5, 1.5]},
}


def hotel(size="usual", **changes):
    """Write the scenario, and give its path."""
    path = Path(f"hotel-{time.monotonic_ns()}.toml")
    path.write_text(_HOTEL.format(**_USUAL | SIZES[size] | changes))
    return path


def saved_run(editor, budget, scenario=None, audit=False):
    """Run an editor for likeness, and return the path, the run's seconds and its evaluations."""
    with new_session(None, Setup(scenario, 4242, budget, goal="likeness")) as session:
        started = time.perf_counter()
        outcome = run(session, editor)
        took = time.perf_counter() - started
        if audit:
            session.audit()
    return session.path, took, outcome.evaluations


def seconds(work, repeats=5):
    """The median time of `work()`."""
    times = []
    for _ in range(repeats):
        started = time.perf_counter()
        work()
        times.append(time.perf_counter() - started)
    return median(times)


def duration(time):
    for unit, size in (("s", 1), ("ms", 1e-3), ("µs", 1e-6)):
        if time >= size or unit == "µs":
            return f"{time / size:.3g} {unit}"
    raise AssertionError


def heading(title):
    print(f"\n{title}")


def report(what, detail, value=None, unit="×", *, least=None, most=None):
    figure = "" if value is None else f"{value:.{2 if value < 10 else 0}f}{unit}"
    target = ""
    if least or most:
        met = value >= least if least else value <= most
        target = f"{'≥' if least else '≤'} {least or most}{unit} {'ok' if met else 'MISSED'}"
        if not met:
            missed.append(what)
    print(f"  {what:<46}{figure:>9}  {target:<17}{detail}", flush=True)
