"""The backtest and the revenue goal, through Python, the command line and the console."""

import shutil
import time
from functools import partial
from pathlib import Path
from statistics import median, quantiles

import numpy as np

from repair_console.engine.backtest.backtest import Backtest
from repair_console.engine.files.scenarios import load_problem
from repair_console.engine.made_up.hotel import MadeUpHotel
from repair_console.sessions.api import Setup, new_session
from support.made_up import FIVE_SEASONS, fit_made_up
from support.plain_backtest import PlainBacktest
from support.terminal import PROGRAM, Terminal

from .commands import command, peak_megabytes
from .console import LEFT, RIGHT, cursor, finding, latencies
from .harness import duration, heading, report, seconds

ROOMS = 230
SEED = 7000 + FIVE_SEASONS


def in_turns(first, second, turns):
    """Take two timings in turns, so that a change in the machine's speed falls on both.

    It gives the median seconds of each, and the median ratio of the second to the first.
    """
    pairs = [(first(), second()) for _ in range(turns)]
    return *map(median, zip(*pairs, strict=True)), median(b / a for a, b in pairs)


def one_table(name, scenario):
    """Time all the cases of one table, and give a function that times them again."""
    problem = load_problem(scenario, with_reservations=True)
    axes, count = problem.scenario.axes(), problem.reservations.bookings().rate.size
    backtest = Backtest(problem.reservations, axes, problem.start)
    moves = np.random.default_rng(0).integers(-1, 2, axes.shape)
    table = (problem.start + moves).clip(0, axes.levels - 1)
    ours, plain = (
        partial(each.gain_by_night, table) for each in (backtest, PlainBacktest(backtest))
    )
    plain()
    time_ours = partial(seconds, ours, 5)
    took, _, ratio = in_turns(time_ours, partial(seconds, plain, 1), 9)
    report(f"{name}: {count:,} reservations", duration(took), ratio, least=4)
    return time_ours


def commands(name, folder, rooms):
    """Time each command against `fit`, and give the seconds of `run --audit`."""
    files = f"{folder}/export.csv --grid {folder}/own-rates.csv --rooms {rooms}"
    refit = f"fit {files} --out {folder}/hotel --force"
    whole = f"run --audit --scenario {folder}/hotel/hotel.toml"
    timers = (partial(seconds, partial(command, words), 1) for words in (refit, whole))
    fit, run, ratio = in_turns(*timers, 3)
    report(f"{name}: fit", duration(fit))
    report(f"{name}: run --audit", duration(run), ratio, most=3)
    report(
        "its peak memory",
        "",
        peak_megabytes(f"{whole} --out {folder}/done.jsonl"),
        " MB",
        most=1000,
    )
    command(f"new {folder}/open.jsonl --scenario {folder}/hotel/hotel.toml")
    others = {
        "apply": lambda: (
            shutil.copy(f"{folder}/open.jsonl", "a.jsonl") and command("apply a.jsonl +1")
        ),
        "explain": partial(command, f"explain {folder}/done.jsonl"),
        "export to .xlsx": partial(command, f"export {folder}/done.jsonl --force --to a.xlsx"),
        "replay": partial(command, f"replay {folder}/done.jsonl"),
    }
    for what, work in others.items():
        took = seconds(work, 3)
        report(f"{name}: {what}", duration(took), took / fit)
    return run


def keys(name, scenario):
    moves, draft = ([RIGHT] * 5 + [LEFT] * 5) * 4, finding(r"›.*")
    cases = (
        ("move", "", moves, cursor),
        ("change a draft while it is priced", "w", "++--" * 10, draft),
        ("move, while earn runs", "f", moves[:10], cursor),
    )
    for what, lead, presses, probe in cases:
        new_session(path := Path(f"{time.monotonic_ns()}.jsonl"), Setup(scenario)).close()
        with Terminal(PROGRAM, "open", path, size=(160, 48)) as terminal:
            terminal.expect("saved")
            terminal.expect("step up")
            terminal.send(lead)
            taken = latencies(terminal, presses, probe)
        slow = quantiles(taken, n=20, method="inclusive")[-1]
        report(f"{name}: {what}", f"median {duration(median(taken))}", slow * 1000, " ms", most=33)


def main():
    sizes = {"usual": ROOMS, "10×": 10 * ROOMS}
    folders = {name: f"hotel-{rooms}" for name, rooms in sizes.items()}
    hotels = {
        name: fit_made_up(MadeUpHotel(SEED, rooms=sizes[name]), folders[name]) for name in sizes
    }
    heading("All eight cases of one table, against a plain numba loop run once for each")
    *_, ratio = in_turns(*(one_table(*each) for each in hotels.items()), 9)
    report("ten times the reservations, against the usual", "", ratio, most=12)
    heading("The revenue goal's commands, against fit")
    usual, large = (commands(name, folders[name], rooms) for name, rooms in sizes.items())
    report("run --audit at ten times, against the usual", "", large / usual, most=12)
    heading("Key to repaint in a revenue session at 160×48, 95th percentile")
    for each in hotels.items():
        keys(*each)
