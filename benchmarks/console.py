"""The console in a real pseudo-terminal, from a key's bytes going in to the repaint coming out."""

import re
import sys
import tempfile
import time
from pathlib import Path
from statistics import median, quantiles

from repair_console.sessions.api import Setup, new_session, run, run_plan
from support.terminal import PROGRAM, Terminal

from .harness import duration, heading, hotel, report

BARE = """from textual.app import App
from textual.widgets import Static
class Bare(App):
    def compose(self):
        yield Static("Repair Console")
Bare().run()"""
RIGHT, LEFT = "\x1b[C", "\x1b[D"


def session(scenario=None, evaluations=0):
    with new_session(None, Setup(scenario, 4242)) as opened:
        while opened.state.evaluations < evaluations:
            run(opened, "random")
    return str(opened.path)


def first_frame():
    heading("First frame, against a bare Textual app's")
    path = session()
    launches = {
        "bare": ((sys.executable, "-c", BARE), False, b"Repair Console"),
        "start screen": ((PROGRAM,), False, b"What would you like"),
        "start screen, with nothing compiled": ((PROGRAM,), True, b"Preparing the simulator"),
        "open, with nothing compiled": ((PROGRAM, "open", path), True, b"Opening"),
        "open, until the workbench shows": ((PROGRAM, "open", path), True, b"early, low"),
    }
    times = {name: [] for name in launches}
    for _ in range(9):
        for name, (command, cold, marker) in launches.items():
            with (
                tempfile.TemporaryDirectory() as cache,
                Terminal(*command, env={"NUMBA_CACHE_DIR": cache} if cold else {}) as terminal,
            ):
                times[name].append(terminal.expect_bytes(marker) - terminal.started)
    bare = median(times.pop("bare"))
    report("bare", duration(bare))
    for name, taken in times.items():
        most = None if "workbench" in name else 1.5
        report(name, duration(median(taken)), median(taken) / bare, most=most)


def latencies(terminal, keys, probe):
    """For each key, the time until `probe` of the screen changes. Emulation is left until after."""
    log, start = [], len(terminal.raw)
    terminal.text()
    for key in keys:
        sent = time.perf_counter()
        terminal.send(key)
        chunks = []
        while time.perf_counter() < sent + 0.12:
            if data := terminal.read(0.005):
                chunks.append((time.perf_counter() - sent, data))
        log.append(chunks)
    terminal.raw, taken = terminal.raw[:start], []
    for chunks in log:
        before, changed = probe(terminal.text()), 0.12
        for at, data in chunks:
            terminal.raw += data
            if changed == 0.12 and probe(terminal.text()) != before:
                changed = at
        taken.append(changed)
    return taken


def cursor(text):
    return max(line.find("[") for line in text.splitlines())


def finding(pattern):
    return lambda text: re.findall(pattern, text)


def keys():
    heading("Key to repaint at 160×48, 95th percentile")
    moves, fine = ([RIGHT] * 5 + [LEFT] * 5) * 6, hotel(time_bands=30, occupancy_bands=50)
    draft, proposal = finding(r"›.*"), finding(r"#\d+ \w")
    long = session(evaluations=10_000)
    with new_session(None, Setup(budget=10**6)) as endless:
        pass
    cases = (
        ("move", session(), "", moves, cursor),
        ("move, with a search at full speed", str(endless.path), "f", moves, cursor),
        ("move, while mend thinks", session(hotel(time_bands=15)), " ", moves[:8], cursor),
        ("move, with 10,000 candidates", long, "", moves, cursor),
        ("move, on a 30×50×3 table", session(fine), "", moves, cursor),
        ("preview a draft", session(), "w", "+-" * 20, draft),
        ("preview a draft, on a 30×50×3 table", session(fine), "", "+-" * 20, draft),
        (
            "type a patch",
            session(),
            ":",
            re.findall(r" ?\S", "time 0-4 occ 5-9 market strong +2; " * 2),
            draft,
        ),
        ("step", session(), "s", "s" * 40, proposal),
        ("step, with 10,000 candidates", long, "s", "s" * 40, proposal),
        ("step, on a 30×50×3 table", session(fine), "s", "s" * 40, proposal),
        ("scroll the archive of 10,000", long, "h", ["\x1b[6~"] * 40, finding(r"\d+ +\d+  \w+")),
        ("replay, forward through 10,000", long, "R", [RIGHT] * 40, finding(r"event [\d,]+")),
    )
    for name, path, lead, presses, probe in cases:
        editor = "mend" if "mend" in name else "guided"
        with Terminal(PROGRAM, "open", path, "--editor", editor, size=(160, 48)) as terminal:
            terminal.expect("saved")
            terminal.send(lead)
            settled = time.monotonic() + (0.1 if editor == "mend" else 1)
            while time.monotonic() < settled:
                terminal.read(0.02)
            taken = latencies(terminal, presses, probe)
            slow = quantiles(taken, n=20, method="inclusive")[-1]
            report(name, f"median {duration(median(taken))}", slow * 1000, " ms", most=33)
            assert editor != "mend" or "running" in terminal.text()
            if lead == "f":
                assert "running" in terminal.text()
                asked = time.perf_counter()
                terminal.send("\x03")
                terminal.wait()
                report("Ctrl+C during that search", "", time.perf_counter() - asked, " s", most=1)


def first_launch():
    heading("The very first launch, while the kernels compile")
    for name in ("move", "quit"):
        with (
            tempfile.TemporaryDirectory() as cache,
            Terminal(PROGRAM, "open", session(), env={"NUMBA_CACHE_DIR": cache}) as terminal,
        ):
            terminal.expect("compiling")
            if name == "move":
                taken = latencies(terminal, [RIGHT, LEFT] * 8, cursor)
                report(
                    "move, the slowest",
                    f"median {duration(median(taken))}",
                    max(taken) * 1e3,
                    " ms",
                )
            else:
                time.sleep(0.8)
                asked = time.perf_counter()
                terminal.send("q")
                terminal.wait()
                report("quit", "", time.perf_counter() - asked, " s", most=1)


def seat():
    heading("A seat at 160×48: the median of its problems")
    for size, problems, seats in (("usual", 10, 2), ("usual", 100, 20), ("10× cells", 10, 2)):
        plan = f'scenario="{hotel(size)}"\nproblems={problems}\n[[arms]]\nseats={seats}'
        Path("plan.toml").write_text(plan)
        run_plan("plan.toml", folder := f"{size}-{problems}")
        with Terminal(PROGRAM, "open", folder, "--seat", "seats 1", size=(160, 48)) as terminal:
            opened = terminal.expect_bytes(b"practice") - terminal.started
            terminal.send("\r")
            terminal.expect("saved")
            patches, turns = [], []
            for number in range(1, 8):
                terminal.send("w-")
                terminal.expect("Evaluate")
                patches += latencies(terminal, ["\r"], finding(r"#\d+ \w"))
                terminal.send("N")
                terminal.expect("Go on")
                since, asked = len(terminal.raw), time.perf_counter()
                terminal.send("\r")
                turns.append(terminal.expect_bytes(f"problem {number} ".encode(), since) - asked)
                terminal.expect(f"problem {number} ")
        detail = f"opens in {duration(opened)}, next problem in {duration(median(turns))}"
        name = f"a patch, {problems * seats:,} sessions, {size}"
        report(name, detail, median(patches) * 1000, " ms", most=33)


def main():
    first_frame()
    keys()
    seat()
    first_launch()
