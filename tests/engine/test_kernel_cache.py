"""A kernel that was compiled from older code never runs, whichever file has changed."""

import subprocess
import sys
from pathlib import Path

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
ASK = "from shop.outer import answer; print(answer(10), len(answer.stats.cache_hits))"


def answer_and_cache_hits():
    done = subprocess.run([sys.executable, "-B", "-c", ASK], capture_output=True, check=True)
    return tuple(map(int, done.stdout.split()))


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
