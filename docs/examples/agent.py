"""An outside agent that needs only `show` and `apply`: python agent.py SESSION"""

import json
import subprocess
import sys


def console(*words):
    done = subprocess.run(["repair-console", *words, "--json"], check=True, stdout=subprocess.PIPE)
    return json.loads(done.stdout)


session = sys.argv[1]
for _ in range(2):
    edits = [
        {axis: region[axis] for axis in ("time", "occupancy", "market")} | {"shift": shift}
        for region in console("show", session)["regions"]
        if (shift := -round(region["gap"] or 0))
    ]
    if edits:
        patch = json.dumps({"rationale": "close each region's gap", "edits": edits})
        print(console("apply", session, patch, "--as", "gap-closer", "--if-better")["mismatch"])
