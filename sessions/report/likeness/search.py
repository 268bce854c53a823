"""How the search went."""

from ..blocks import Section
from ..charts import Axis, Line, LineChart
from ..figures import COUNT
from .facts import Repair


def search(repair: Repair) -> Section:
    last = max(repair.evaluations, repair.curve[-1][0])
    evaluations, lowest = zip(*repair.curve, (last, repair.curve[-1][1]), strict=True)
    chart = LineChart(
        "",
        {"": [Line("this session", evaluations, lowest)]},
        Axis("evaluations", COUNT, log=last > 30),
        note="The lowest mismatch so far, on the episodes that the editor could see.",
        steps=True,
    )
    return Section("The search", [chart] if last else [], sheet=None)
