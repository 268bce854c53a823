"""`fit`, `mend` and `explain`, on a simulated export of a hotel of real size."""

import re
import shutil
import sys
from functools import partial
from pathlib import Path
from statistics import median

from repair_console.sessions.api import fit
from support.exports import HARBOUR, HARBOUR_RATES, Stay, by_lead_time, save, table
from support.simulated_export import simulate

from .commands import call, command, peak_megabytes
from .harness import duration, heading, hotel, report, seconds

FITTED = "fitted: 230 rooms, 90 days"
ROWS = 80_000
OTHER_COLUMNS = 20
"""Exports have many columns that a fit does not need."""


def export(times=1):
    text = HARBOUR.read_text().replace("rooms = 120", "rooms = 230")
    Path("large.toml").write_text(re.sub("days = 60", "days = 90", text).replace("y = 4", "y = 5"))
    rows = simulate("large.toml", HARBOUR_RATES, years=2)[-ROWS:]
    header, *rows = table(
        by_lead_time,
        [Stay(r[0], r[1], 1, float(r[3].split()[0]), r[5] or None, False) for r in rows],
    )
    header += [f"Other {number}" for number in range(OTHER_COLUMNS)]
    rows = [row + [n * step % 9 for step in range(OTHER_COLUMNS)] for n, row in enumerate(rows)]
    return save(f"export-{times}.csv", [header, *rows * times])


def fitted_hotel():
    return fit(export(), "fitted").files["scenario"]


def mend():
    heading("A whole run of mend, against one of tree, over five seeds")
    real = f"--scenario {fitted_hotel()} --start fitted/history.csv --goal likeness"
    for what, flags, most in (("paper", "", 4), (FITTED, real, 10)):
        tree, ours = (
            median(
                seconds(partial(command, f"run --editor {editor} --seed {seed} {flags}"), 1)
                for seed in range(4242, 4247)
            )
            for editor in ("tree", "mend")
        )
        report(what, duration(ours), ours / tree, most=most)


def explaining():
    heading("The explain command, against the audit command")
    real = f"--scenario {fitted_hotel()} --start fitted/history.csv --goal likeness"
    sizes = [(size, f"--scenario {hotel(size)}", None) for size in ("10× days", "10× episodes")]
    for what, flags, most in (("paper", "", 3), (FITTED, real, 6), *sizes):
        Path("open.jsonl").unlink(missing_ok=True)
        command(f"run --editor projection --seed 4242 --out open.jsonl {flags}")
        audit = seconds(
            lambda: shutil.copy("open.jsonl", "a.jsonl") and command("audit a.jsonl"), 3
        )
        took = seconds(partial(command, "explain a.jsonl"), 3)
        report(what, duration(took), took / audit, most=most)


def fitting():
    heading("Fitting, against a process that only loads the file with pandas")
    path = export()
    usual = f"fit {path} --out one --force"
    load = partial(call, sys.executable, "-c", f"import pandas; pandas.read_csv('{path}')")
    took = seconds(partial(command, usual), 7)
    report(f"fit, {ROWS:,} rows", duration(took), took / seconds(load, 7), most=3)
    called = seconds(partial(fit, path, "one", overwrite=True), 3)
    report("the same from Python, against the command", duration(called), called / took)
    tenfold = f"fit {export(10)} --out ten --force"
    more = seconds(partial(command, tenfold), 1)
    report("ten times the rows, against that", duration(more), more / took, most=10)
    report("its peak memory", "", peak_megabytes(tenfold), " MB", most=1000)


def main():
    fitting()
    mend()
    explaining()
