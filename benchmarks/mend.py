"""How well `mend` repairs: held-out medians and worst cases over twenty seeds."""

import tempfile
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from itertools import count, islice
from pathlib import Path
from random import Random
from statistics import median

import numpy as np

from repair_console.audit.measure import audit_table
from repair_console.engine.files.blind import blind_problem
from repair_console.engine.files.drawn_grids import Kind, drawn_kind
from repair_console.engine.model.scenario import BidPrice, Pace
from repair_console.sessions.api import Setup, new_session, run
from repair_console.sessions.likeness.hidden import sound_and_damaged
from repair_console.sessions.likeness.simulation import simulator_for
from repair_console.sessions.store.reading import read_header

from .harness import heading, report

FIRST_SEED = 7001
"""The editors were developed on seeds 100 to 159."""
SEEDS = 20


def seeds(wanted=lambda _: True):
    return list(islice(filter(wanted, count(FIRST_SEED)), SEEDS))


def mended(scenario, seed, budget, start=None):
    with (
        tempfile.TemporaryDirectory() as folder,
        new_session(Path(folder, "a.jsonl"), Setup(scenario, seed, budget, start)) as session,
    ):
        run(session, "mend")
        return session.audit(), session.state, read_header(session.path).scenario


def against_reference(scenario, seed):
    result, state, _ = mended(scenario, seed, 5)
    ratio = result.metrics["composition"].value / result.reference["composition"].value
    return {"composition over the label reference's": ratio, "evaluations": state.evaluations}


def drawn_grid(seed, scenario="blind-grid"):
    result, state, _ = mended(scenario, seed, 20)
    return {"composition": result.metrics["composition"].value, "evaluations": state.evaluations}


def foreign_grid(seed):
    """A family that `mend` was not designed for: markets out of order, a promotion in mid-horizon,
    and a price that falls for the last rooms."""
    rng, (time, occupancy, market) = Random(seed), np.indices((10, 10, 3))
    promotion = np.abs(time - rng.randint(3, 6)) <= 1
    levels = np.array(rng.sample((2, 3, 4), 3))[market] + (occupancy >= rng.randint(2, 4))
    levels = levels - promotion * rng.randint(1, 2) - (occupancy >= rng.randint(6, 8))
    rows = ["Market,Occupancy," + ",".join(f"{30 - 3 * t}-{28 - 3 * t} days" for t in range(10))]
    for m, name in enumerate(("weak", "normal", "strong")):
        for o in range(10):
            prices = ",".join(str(100 + 20 * level) for level in levels[:, o, m].clip(0, 6))
            rows.append(f"{name},{10 * o}-{10 * o + 9} rooms,{prices}")
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "grid.csv").write_text("\n".join(rows))
        hotel = f"[hotel]\nrooms = 100\ndays = 30\nprices = {list(range(100, 221, 20))}\n"
        Path(folder, "h.toml").write_text(hotel + '[benchmark]\nfile = "grid.csv"')
        return drawn_grid(seed, Path(folder, "h.toml"))


def damaged(seed):
    result, state, scenario = mended("blind-damaged", seed, 20)
    sound, start = sound_and_damaged(scenario, seed)
    best = audit_table(simulator_for(scenario), seed, sound, sound, sound).metrics
    floor, before, after = (m["composition"].value for m in (best, result.start, result.metrics))
    return {
        "excess composition left": (after - floor) / (before - floor),
        "changes": state.rules.count(state.table),
        "sound cells touched": int(((state.table != start) & (start == sound)).sum()),
        "new inversions": int(state.rules.new_inversions(state.table).sum()),
        "evaluations": state.evaluations,
    }


def fitted(folder, seed):
    result, state, _ = mended(folder / "hotel.toml", seed, 20, folder / "history.csv")
    return {
        "share of bid-price's gain left": result.metrics["gap"].value / result.start["gap"].value,
        "the label reference leaves": result.reference["gap"].value / result.start["gap"].value,
        "changes": state.rules.count(state.table),
        "evaluations": state.evaluations,
    }


def main(folders):
    """`folders` are those that `fit` wrote."""
    cases = [("paper", partial(against_reference, "paper"), seeds(), [1.1])]
    for name, rule in (("pace", Pace), ("bid-price", BidPrice)):
        chosen = seeds(lambda s, r=rule: isinstance(blind_problem(s).scenario.benchmark, r))
        cases.append((f"blind, {name}", partial(against_reference, "blind"), chosen, [1.1]))
    for kind in Kind:
        chosen = seeds(lambda seed, kind=kind: drawn_kind(seed) is kind)
        cases.append((f"blind-grid, {kind.name.lower()}", drawn_grid, chosen, [0.03]))
    cases.append(("a grid of another family", foreign_grid, seeds(), []))
    cases.append(("blind-damaged", damaged, seeds(), [0.1, 6, 12, 0.5]))
    cases += [
        (f"{f}, from history.csv", partial(fitted, f), seeds(), [0.4, None, 12]) for f in folders
    ]
    with ProcessPoolExecutor() as pool:
        for title, measure, chosen, targets in cases:
            heading(f"mend on {title}")
            found = list(pool.map(measure, chosen))
            for key, most in zip(found[0], [*targets, *[None] * 5], strict=False):
                values = [figures[key] for figures in found]
                detail = f"median {median(values):.3f}, worst {max(values):.3f}"
                report(key, detail, median(values), "", most=most)
