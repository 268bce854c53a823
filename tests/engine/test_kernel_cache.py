"""A kernel that was compiled from older code never runs, and nor does a damaged one."""

import subprocess
import sys
from pathlib import Path

import numpy as np

from repair_console.engine.jit import kernel
from repair_console.engine.sim.kernels import fill_guides
from support.forks import Forked

FILES = {
    "__init__": "",
    "constants": "OFFSET = 1\n",
    "inner": (
        "from repair_console.engine.jit import kernel\nfrom .constants import OFFSET\n"
        "@kernel\ndef twice(x):\n    return 2 * x + OFFSET\n"
    ),
    "outer": (
        "from repair_console.engine.jit import kernel\nfrom .inner import twice\n"
        "@kernel\ndef answer(x):\n    return twice(x)\n"
    ),
}
ASK = """
import sys
sys.dont_write_bytecode = True  # Python would miss a change of the same size in the same second
from shop.outer import answer
print(answer(10), len(answer.stats.cache_hits))
"""


def answer_and_cache_hits():
    with Forked([sys.executable, "-c", ASK], stdout=subprocess.PIPE) as process:
        return tuple(map(int, process.stdout.read().split()))


def test_a_kernel_follows_a_change_to_a_kernel_or_a_constant_in_another_file():
    Path("shop").mkdir()
    for name, text in FILES.items():
        Path("shop", f"{name}.py").write_text(text)
    assert answer_and_cache_hits() == (21, 0)
    assert answer_and_cache_hits() == (21, 1)
    Path("shop/inner.py").write_text(FILES["inner"].replace("2 * x", "3 * x"))
    assert answer_and_cache_hits() == (31, 0)
    Path("shop/constants.py").write_text("OFFSET = 5\n")
    assert answer_and_cache_hits() == (35, 0)


def test_a_damaged_cache_of_kernels_is_compiled_again(tmp_path, monkeypatch):
    monkeypatch.setattr("numba.config.CACHE_DIR", str(tmp_path / "cache"))
    for damage, hits in ((None, 0), ("*.nbi", 0), (None, 1), ("*.nbc", 0), (None, 1)):
        for path in tmp_path.rglob(damage or "nothing"):
            path.write_bytes(b"")
        fresh = kernel(fill_guides.py_func)  # as a new process would have it
        fresh(np.zeros(1, int), np.array([2**32]), np.zeros(32))
        assert len(fresh.stats.cache_hits) == hits
