"""The command line, timed as whole processes."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

from repair_console.engine.files.scenarios import load_scenario
from repair_console.engine.sim.simulator import Simulator
from support.terminal import PROGRAM

from .baselines import baselines_for
from .harness import LARGE, duration, heading, hotel, report, saved_run, seconds

SEARCHES = "--editors projection tree random guided surface"
ONE_KERNEL = "import numba\n@numba.njit(cache=True)\ndef add(x):\n    return x + 1\nadd(1)\n"
# A child's peak memory starts from its parent's, so a small parent stands in between.
PEAK = """import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True, capture_output=True)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"""


def call(*words):
    return subprocess.run([*map(str, words)], check=True, capture_output=True, text=True).stdout


def command(words, *more):
    return call(PROGRAM, *words.split(), *more)


def peak_megabytes(words):
    peak = int(call(sys.executable, "-c", PEAK, PROGRAM, *words.split()))
    return peak / 1e6 * (1 if sys.platform == "darwin" else 1024)


def every_command():
    heading("Commands, against a process that only imports numba and calls one cached kernel")
    Path("one_kernel.py").write_text(ONE_KERNEL)
    floor = seconds(lambda: call(sys.executable, "one_kernel.py"), 7)
    report("that process", duration(floor))
    for size, budget in (("usual", 500), ("10× cells", 5000), ("usual", 25_000)):
        scenario = hotel(size)
        one, other = (saved_run(e, budget, scenario, audit=True)[0] for e in ("tree", "guided"))
        # The same session before its audit, with budget to spare.
        lines = one.read_text().splitlines(keepends=True)[:-2]
        lines[0] = json.dumps(json.loads(lines[0]) | {"budget": None}) + "\n"
        Path("open.jsonl").write_text("".join(lines))
        commands = {
            "--help": ("--help",),
            "show": ("show", one),
            "apply": ("apply copy.jsonl", "time 0 occ 0 market 0 +6; time 0 occ 0-1 market 0 -1"),
            "audit": ("audit copy.jsonl",),
            "run": (f"run --editor tree --budget {budget} --scenario {scenario}",),
            "replay": ("replay", one),
            "compare": ("compare", one, other),
            "export .xlsx": ("export --force --to out.xlsx", one),
            "export .html": ("export --force --to out.html", one),
            "export --steps": ("export --force --steps --to out.csv", one),
            "scenario": ("scenario", scenario),
        }
        for name, words in commands.items():
            if budget > 500 and name in ("--help", "scenario"):
                continue
            took = seconds(
                lambda w=words: shutil.copy("open.jsonl", "copy.jsonl") and command(*w), 3
            )
            most = 2 if (name, budget) == ("apply", 500) else None
            report(
                f"{name}, {budget:,} evaluations, {size}", duration(took), took / floor, most=most
            )


def study():
    heading("A trial of one seed without mend, against NumPy's time for as many evaluations")
    simulator = Simulator(load_scenario("paper"))
    baselines, table = baselines_for(simulator), simulator.axes.constant(2)
    numpy = seconds(lambda: baselines.numpy(table), 50)
    folders = iter("abc")
    took = seconds(
        lambda: command(f"study {SEARCHES} --seeds 1 --out", next(folders)),
        3,
    )
    sessions = json.loads(command(f"study {SEARCHES} --seeds 1 --out a --json"))["sessions"]
    evaluations = sum(session["evaluations"] for session in sessions)
    ratio = took / (numpy * evaluations)
    report(f"study, {evaluations:,} evaluations", duration(took), ratio, most=0.1)
    whole = seconds(lambda: command("study --seeds 1 --out whole"), 1)
    report("the default trial, which adds mend", duration(whole), whole / (numpy * evaluations))


def memory():
    heading("Peak memory")
    for what, editor, scenario, most in (
        ("audit of a million episodes", "projection", hotel(held_out=10**6), 500),
        (f"tree and audit, {LARGE}", "tree", hotel(LARGE), 1000),
    ):
        peak = peak_megabytes(f"run --editor {editor} --audit --scenario {scenario}")
        report(what, "", peak, " MB", most=most)


def main():
    every_command()
    study()
    memory()
