"""How well the editors repair: held-out medians over five seeds. Run with `make quality`."""

import tempfile
from itertools import count, islice
from pathlib import Path
from statistics import median

import numpy as np

from repair_console.audit.measure import audit_table
from repair_console.engine.files.blind import blind_scenario
from repair_console.engine.model.scenario import BidPrice, Pace
from repair_console.engine.sim.draws import Stream
from repair_console.engine.sim.simulator import Simulator
from repair_console.sessions.api import Setup, new_session, run
from repair_console.sessions.setup import make_header

FIRST_SEED = 7001
"""The editors were developed on seeds 100 to 159."""
SEEDS = range(FIRST_SEED, FIRST_SEED + 5)
FINE = Path(__file__).with_name("hotels") / "fine.toml"


def audited(editor, scenario, seed, budget=None):
    with (
        tempfile.TemporaryDirectory() as folder,
        new_session(Path(folder, "a.jsonl"), Setup(scenario, seed, budget)) as session,
    ):
        run(session, editor)
        return session.audit()


def label_reference(scenario, seed):
    """No editor: each cell gets the benchmark's median level over 5,000 training episodes."""
    header = make_header(Setup(scenario, seed))
    simulator, start = Simulator(header.scenario), np.array(header.start, np.uint8)
    guests = simulator.guests(seed, Stream.TRAINING, range(5000))
    below = simulator.visits(simulator.benchmark, [guests]).cumsum(axis=3)
    visits = below[..., -1:]
    table = np.where(visits[..., 0], (2 * below >= visits).argmax(axis=3), start).astype(np.uint8)
    return audit_table(simulator, seed, table, start, start)


def blind_seeds(rule):
    seeds = (s for s in count(FIRST_SEED) if isinstance(blind_scenario(s).benchmark, rule))
    return list(islice(seeds, 5))


def main():
    def values(results, key):
        return [abs(result.metrics[key].value) for result in results]

    print(f"{'':34}{'composition':>12}{'|gap|':>8}{'mismatch':>10}  composition / reference")
    cases = (
        ("paper", "paper", SEEDS, (("tree", None), ("surface", None), ("surface", 100))),
        ("30×50", FINE, SEEDS, (("surface", None),)),
        ("blind, pace", "blind", blind_seeds(Pace), (("surface", None),)),
        ("blind, bid-price", "blind", blind_seeds(BidPrice), (("surface", None),)),
    )
    for title, scenario, seeds, editors in cases:
        reference = [label_reference(scenario, seed) for seed in seeds]
        rows = {"label reference": reference}
        for editor, budget in editors:
            name = f"{editor}, budget {budget}" if budget else editor
            rows[name] = [audited(editor, scenario, seed, budget) for seed in seeds]
        for name, results in rows.items():
            ratios = np.divide(values(results, "composition"), values(reference, "composition"))
            medians = [median(values(results, key)) for key in ("composition", "gap", "mismatch")]
            print(
                f"{f'{title}: {name}':34}{medians[0]:12.4f}{medians[1]:8.3f}{medians[2]:10.3f}"
                f"  median {median(ratios):.2f}, worst {max(ratios):.2f}"
            )


if __name__ == "__main__":
    main()
