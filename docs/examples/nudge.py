"""An editor of your own. Run it from this folder: repair-console run --editor nudge:Nudge"""

from repair_console.sessions.api import Edit, Editor, Patch


class Nudge(Editor):
    """Move a corner of a badly priced region one step toward the benchmark."""

    budget = 300

    def ask(self, view, rng):
        rows = view.current.report.rows
        advised = [number for number, row in enumerate(rows) if row.gap]
        if not advised:
            return None
        (number,) = rng.choices(advised, [rows[n].part + 1e-9 for n in advised])
        region, too_cheap = view.axes.regions[number], rows[number].gap < 0
        time, occupancy = rng.randint(*region.time), rng.randint(*region.occupancy)
        if too_cheap:  # raise the early, full corner
            spans = (region.time[0], time), (occupancy, region.occupancy[1])
        else:  # lower the late, empty corner
            spans = (time, region.time[1]), (region.occupancy[0], occupancy)
        shift = 1 if too_cheap else -1
        edit = Edit(time=spans[0], occupancy=spans[1], market=region.market, shift=shift)
        return Patch((edit,), rationale=f"nudge {region.name}")
