"""How well the editors repair: held-out medians over five seeds. Run with `make quality`.

Its arguments are folders that `fit` wrote, on which `mend` is measured too.
"""

import sys
import tempfile
from itertools import count, islice
from pathlib import Path
from statistics import median

import numpy as np

from repair_console.engine.files.blind import blind_problem
from repair_console.engine.model.scenario import BidPrice, Pace
from repair_console.sessions.api import Setup, new_session, run

from . import irregular, mend, money
from .harness import missed
from .mend import FIRST_SEED

SEEDS = range(FIRST_SEED, FIRST_SEED + 5)
FINE = Path(__file__).with_name("hotels") / "fine.toml"


def audited(editor, scenario, seed, budget=None):
    with (
        tempfile.TemporaryDirectory() as folder,
        new_session(Path(folder, "a.jsonl"), Setup(scenario, seed, budget)) as session,
    ):
        run(session, editor)
        return session.audit()


def blind_seeds(rule):
    seeds = (s for s in count(FIRST_SEED) if isinstance(blind_problem(s).scenario.benchmark, rule))
    return list(islice(seeds, 5))


def main():
    def values(results, key):
        return [abs(metrics[key].value) for metrics in results]

    print(f"{'':34}{'composition':>12}{'|gap|':>8}{'mismatch':>10}  composition / reference")
    cases = (
        ("paper", "paper", SEEDS, (("tree", None), ("surface", None), ("surface", 100))),
        ("30×50", FINE, SEEDS, (("surface", None),)),
        ("blind, pace", "blind", blind_seeds(Pace), (("surface", None),)),
        ("blind, bid-price", "blind", blind_seeds(BidPrice), (("surface", None),)),
    )
    for title, scenario, seeds, editors in cases:
        rows = {}
        for editor, budget in editors:
            name = f"{editor}, budget {budget}" if budget else editor
            audits = [audited(editor, scenario, seed, budget) for seed in seeds]
            rows[name] = [result.metrics for result in audits]
        reference = [result.reference for result in audits]
        for name, results in ({"label reference": reference} | rows).items():
            ratios = np.divide(values(results, "composition"), values(reference, "composition"))
            medians = [median(values(results, key)) for key in ("composition", "gap", "mismatch")]
            print(
                f"{f'{title}: {name}':34}{medians[0]:12.4f}{medians[1]:8.3f}{medians[2]:10.3f}"
                f"  median {median(ratios):.2f}, worst {max(ratios):.2f}"
            )


if __name__ == "__main__":
    money.main()
    main()
    irregular.main()
    mend.main(map(Path, sys.argv[1:]))
    sys.exit(bool(missed))
