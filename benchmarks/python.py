"""The engine and the Python API."""

from functools import partial
from itertools import count
from pathlib import Path

from repair_console.audit.measure import audit_table
from repair_console.engine.files.scenarios import load_problem, load_scenario
from repair_console.engine.sim.simulator import Simulator
from repair_console.sessions.api import Session, Setup, new_session, replay, step
from repair_console.sessions.compare.build import compare
from repair_console.sessions.export.write import FORMATS, export
from support.models import simulation_of

from .baselines import baselines_for
from .fitting import FITTED, fitted_hotel
from .harness import LARGE, SIZES, duration, heading, hotel, report, saved_run, seconds


def each(work, tables, repeats=5):
    work(tables[0])
    return seconds(lambda: [work(table) for table in tables], repeats) / len(tables)


def evaluations():
    """Timed on the different tables that a search proposed, so that no cache is flattered."""
    heading("One evaluation, table in and report out, against the faster plain baseline")
    numpy_times = {}
    for size in (*SIZES, FITTED):
        scenario = fitted_hotel() if size == FITTED else hotel(size)
        session = Session(saved_run("tree", 500, scenario)[0], write=False)
        tables = [session.state.archive.table(number) for number in range(0, 500, 5)]
        simulation = simulation_of(session)
        simulation.training.prepare()
        baselines = baselines_for(simulation.simulator)
        ours = each(simulation.training.report, tables)
        numpy, numba = (
            each(plain, tables[::10], 3) for plain in (baselines.numpy, baselines.numba)
        )
        detail = f"{duration(ours)}; NumPy {duration(numpy)}, numba {duration(numba)}"
        least = {"usual": 30, "10× days": 30, FITTED: 30, LARGE: 20}.get(size)
        report(size, detail, min(numpy, numba) / ours, least=least)
        numpy_times[size] = numpy
    return numpy_times


def searches(numpy_times):
    heading("A search step, all in, against the NumPy baseline's simulation alone")
    cases = [(editor, "usual", 2500) for editor in ("tree", "random", "guided", "surface")]
    cases += [("guided", "usual", 25_000)]
    cases += [(editor, size, 2500) for size in list(SIZES)[1:5] for editor in ("tree", "surface")]
    for editor, size, budget in cases:
        runs = [saved_run(editor, budget, hotel(size)) for _ in range(3 if size == "usual" else 1)]
        _, took, done = sorted(runs, key=lambda run: run[1])[len(runs) // 2]
        ratio, least = numpy_times[size] * done / took, 20 if size == "usual" else None
        report(f"{editor}, {done:,} steps, {size}", duration(took / done), ratio, least=least)


def reopening():
    heading("Reopening and replaying, as a share of the run")
    for editor, budget in (("tree", 2500), ("tree", 25_000), ("random", 25_000), ("surface", 2500)):
        path, made, done = min((saved_run(editor, budget) for _ in range(2)), key=lambda r: r[1])
        opened = seconds(lambda path=path: Session(path, write=False).view(), 3)
        replayed = seconds(partial(replay, path), 3)
        most = 0.2 if budget == 25_000 else None
        report(f"reopen {editor}, {done:,}", duration(opened), opened / made, most=most)
        report(f"replay {editor}, {done:,}", duration(replayed), replayed / made, most=1)


def audits():
    heading("The audit")
    times = {}
    for episodes, threads in ((100_000, 1), (1_000_000, 1), (1_000_000, 2)):
        simulator = Simulator(load_scenario(hotel(held_out=episodes)))
        tables = [simulator.axes.constant(level) for level in (1, 2, 3)]
        audit = partial(audit_table, simulator, 1, *tables, threads=threads)
        times[episodes, threads] = seconds(audit, 3)
    tenth, one, two = times.values()
    report(
        "time per episode, a million against 100,000", duration(one), one / tenth / 10, most=1.15
    )
    report("a million episodes, two cores against one", duration(two), one / two, least=1.7)


def features():
    heading("Other calls: their time at the usual size, and at ten times the cells and evaluations")
    times, names = {}, count()
    for size, budget in (("usual", 500), ("10× cells", 5000)):
        scenario = hotel(size)
        paths = [
            saved_run(editor, budget, scenario, audit=True)[0] for editor in ("tree", "guided")
        ]
        with new_session(None, Setup(scenario)) as session:
            calls = {
                "new_session": lambda s=scenario: new_session(None, Setup(s)).close(),
                "apply": lambda s=session: s.apply(f"time 0 {1 - next(names) % 2 * 2:+d}"),
                "step": partial(step, session, "tree"),
                "select": session.select,
                "compare": partial(compare, paths),
            }
            for kind in FORMATS:
                target = Path(f"out{kind}")
                calls[f"export {kind}"] = partial(export, paths[:1], target, overwrite=True)
            for kind in (".csv", ".xlsx"):
                calls[f"read {kind}"] = partial(load_problem, scenario, Path(f"out{kind}"))
            for name, call in calls.items():
                times.setdefault(name, []).append(seconds(call))
        with new_session(None, Setup(scenario, start="out.xlsx")) as session:
            session.apply("time 0-4 market 0 +1")
            own = partial(export, session, "own.xlsx", overwrite=True)
            times.setdefault("export into the grid's own workbook", []).append(seconds(own))
    for name, (usual, tenfold) in times.items():
        report(name, f"{duration(usual)}, then {duration(tenfold)}", tenfold / usual)


def main():
    searches(evaluations())
    reopening()
    audits()
    features()
