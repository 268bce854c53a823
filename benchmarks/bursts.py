"""Many seeded runs of keys in bursts, in a real pseudo-terminal: python -m benchmarks.bursts N"""

import os
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import chdir

from repair_console.sessions.api import Setup, new_session
from support.bursts import random_bursts, trouble_with


def attempt(seed):
    if trouble := trouble_with(f"{seed}.jsonl", random_bursts(seed)):
        print(f"seed {seed}: {trouble}", flush=True)
    return bool(trouble)


if __name__ == "__main__":
    runs = int(sys.argv[1]) if sys.argv[1:] else 200
    with tempfile.TemporaryDirectory() as folder, chdir(folder), ThreadPoolExecutor(2) as pool:
        os.environ.update(XDG_DATA_HOME=folder, XDG_CONFIG_HOME=folder)
        for seed in range(runs):
            new_session(f"{seed}.jsonl", Setup(seed=seed)).close()
        failures = sum(pool.map(attempt, range(runs)))
    print(f"{failures} of {runs} runs failed.")
    sys.exit(bool(failures))
