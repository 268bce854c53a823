"""Print pip constraints that hold what users install at the lowest versions allowed.

`make lowest` uses them. The tools of the `dev` extra are left free, as no user installs those.
"""

import re
import tomllib
from pathlib import Path

project = tomllib.loads((Path(__file__).parents[1] / "pyproject.toml").read_text())["project"]
extras = [needs for name, needs in project["optional-dependencies"].items() if name != "dev"]
for requirement in [*project["dependencies"], *(need for needs in extras for need in needs)]:
    bound = re.match(r"([\w.-]+)(?:\[.*\])?>=([\d.]+)", requirement)
    assert bound, f"{requirement} has no lower bound"
    print(f"{bound[1]}=={bound[2]}")
