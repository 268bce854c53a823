"""An explanation in sentences and tables of text, for the terminal, the report and the workbook."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from ...audit.conclusion import Conclusion
from ...audit.explain.explanation import Explanation, Gain
from ...audit.result import Interval
from ...audit.words import benchmark_revpar, range_text, value_text
from ...engine.model.axes import Table
from ...engine.model.changes import place_words
from ...engine.text import listed, plural
from .tables import TextTable, figure_cells

Cell = tuple[int, int, int]

MONEY = (
    "The gap to the benchmark, split exactly over the cells: what pricing each as you do lost or "
    "won, if the benchmark took over afterwards."
)
REFERENCE = (
    "The benchmark's usual price in each cell. Where it never went, the start table's shows."
)
PACE = "Rooms on the books as the night nears, on average."
FIXES = (
    "These would earn more, each on top of those before. They are suggestions made with hindsight, "
    "and no part of the audit: found on other episodes, then measured on the held-out ones."
)
NO_FIXES = "No rectangle that the rules allow would clearly earn more."


@dataclass(frozen=True, eq=False)
class Why:
    conclusion: Conclusion
    found: Explanation

    @cached_property
    def cells(self) -> NDArray[np.float64]:
        return np.array(self.found.cells)

    @cached_property
    def shades(self) -> NDArray[np.int64]:
        """From -3 for the largest losses to 3 for the largest wins."""
        sizes = np.abs(self.cells) / (np.abs(self.cells).max() or 1)
        return np.asarray(np.sign(self.cells) * np.digitize(sizes, (0.01, 0.1, 0.4)), np.int64)

    @cached_property
    def reference(self) -> Table:
        return np.array(self.found.reference_table, np.uint8)

    @property
    def start_name(self) -> str:
        return "your grid" if self.conclusion.from_grid else "the start table"

    def _gap(self, gap: Interval) -> str:
        revpar = benchmark_revpar(self.conclusion.result)
        return f"{value_text('gap', gap, revpar)}\n{range_text('gap', gap, revpar)}".strip()

    def _cell(self, cell: Cell) -> list[str]:
        axes, (t, o, m), gap = self.conclusion.axes, cell, float(self.cells[cell])
        theirs = axes.price_words(self.reference[cell])
        if gap and self.reference[cell] == self.conclusion.table[cell]:
            theirs = f"mostly {theirs}"  # it can vary within a cell
        return [
            place_words(((t, t), (o, o), (m, m)), axes),
            axes.price_words(self.conclusion.table[cell]),
            theirs if self.found.benchmark_met[t][o][m] else "never there",
            self._gap(Interval(gap, gap, gap)),
            self.conclusion.a_year(gap),
        ]

    def cell_words(self, cell: Cell) -> str:
        place, ours, theirs, per_room, a_year = self._cell(cell)
        money = f"{per_room} per room, about {a_year} a year" if self.cells[cell] else "no money"
        return f"{place}\nYours {ours} · benchmark {theirs} · {money}"

    def losses(self, most: int) -> TextTable:
        order = np.argsort(self.cells, axis=None, kind="stable")[:most]
        cells = np.transpose(np.unravel_index(order, self.cells.shape)).tolist()
        rows = [self._cell((t, o, m)) for t, o, m in cells if self.cells[t, o, m] < 0]
        columns = ("Cell", "Yours", "Benchmark", "Per room", "A year")
        return TextTable("The cells that lose most", columns, rows)

    def regions(self) -> TextTable:
        rows = [[r.name, self._gap(r), self.conclusion.a_year(r.value)] for r in self.found.regions]
        return TextTable("The gap, by region", ("Region", "Per room", "A year"), rows)

    def markets(self) -> TextTable:
        rows = [
            [market.name, side, *figure_cells(figures)]
            for market in self.found.markets
            for side, figures in (
                ("this table", market.table),
                (self.start_name, market.start),
                ("the benchmark", market.benchmark),
            )
        ]
        columns = ("Market", "Policy", "RevPAR", "Occupancy", "ADR", "Sold out")
        return TextTable("By the market that a night starts in", columns, rows)

    def paces(self, market: int) -> dict[str, list[float]]:
        """Shares of the hotel, by day."""
        names = {"table": "this table", "start": self.start_name, "benchmark": "the benchmark"}
        return {
            names[key]: [(day[market] or 0) / self.conclusion.axes.rooms for day in days]
            for key, days in self.found.pace.items()
        }

    def gains(self, title: str, gains: Sequence[Gain]) -> TextTable:
        rows = [
            [f"{number}. {g.text}", self._gap(g.gain), self.conclusion.a_year(g.gain.value)]
            for number, g in enumerate(gains, 1)
        ]
        return TextTable(title, ("Change", "Per room", "A year"), rows)

    def changes(self) -> TextTable:
        title = f"{plural(len(self.found.changes), 'change')} from your grid"
        return self.gains(f"{title}, each against the table without it", self.found.changes)

    def fixes(self) -> TextTable:
        return self.gains("What would earn more", self.found.fixes)

    def fixes_words(self) -> str:
        total = self.conclusion.a_year(sum(fix.gain.value for fix in self.found.fixes))
        return f"{FIXES} In all, about {total} a year." if self.found.fixes else NO_FIXES

    def stress(self) -> TextTable:
        rows = [[s.name, self._gap(s.versus_start), self._gap(s.gap)] for s in self.found.stress]
        columns = ("If", f"Against {self.start_name}", "Against the benchmark")
        return TextTable("RevPAR if the scenario is wrong", columns, rows)

    def stress_words(self) -> str:
        about = "Every policy stays as it is, and meets other demand."
        if not any(stress.name.startswith("rival") for stress in self.found.stress):
            about += " A cheaper rival is left out: this hotel is too large to simulate one."
        if (self.conclusion.table == self.conclusion.start).all():
            return about
        worse = [s.name for s in self.found.stress if s.versus_start.high < 0]
        unsure = [s.name for s in self.found.stress if s.versus_start.low <= 0]
        if worse:
            return f"{about} The table earns less than {self.start_name} with: {listed(worse)}."
        if unsure:
            return f"{about} It shows no gain over {self.start_name} with: {listed(unsure)}."
        return f"{about} The table earns more than {self.start_name} in every case."
