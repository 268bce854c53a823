"""Speed and memory, as ratios within one run. `make bench` runs them all."""

import os
import sys
from pathlib import Path

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # as the command line does
sys.path.append(str(Path(__file__).parents[1] / "tests"))  # the scripted server and the terminal
