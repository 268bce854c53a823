"""What an audit concludes, in the order that a reader needs it."""

from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property
from typing import NamedTuple

from ..engine.model.axes import Axes, Table
from ..engine.model.changes import Change, changes_between
from ..engine.text import plural
from .result import Interval, Result, is_misleading, known, strays
from .words import benchmark_revpar, number, range_text, value_text, with_currency


class Tone(StrEnum):
    GOOD = "good"
    MIXED = "mixed"
    BAD = "bad"


class Finding(NamedTuple):
    """An answer in a sentence or two, with a word or two that sum it up."""

    badge: str
    tone: Tone
    text: str


_EARNS = {
    "matches": "earns what the benchmark earns",
    "below": "earns less than the benchmark",
    "above": "earns more than the benchmark",
    "inconclusive": "earns too near the benchmark to call",
}
_PRICES = {
    "alike": "prices like it",
    "closer": "prices only partly like it",
    "unlike": "does not price like it",
}


@dataclass(frozen=True, eq=False)
class Conclusion:
    """An audit in words: one verdict, and then what qualifies it.

    A repair of the user's own grid is judged against that grid, which is what they would otherwise
    use. Any other table is judged against the benchmark.
    """

    result: Result
    axes: Axes
    start: Table
    table: Table
    from_grid: bool
    """Whether the start table is the user's own grid."""
    nights: float
    """The nights in a year, over all markets."""
    note: str
    """The scenario's note on where it came from, which a reader of the audit should see."""

    @cached_property
    def changes(self) -> tuple[Change, ...]:
        return changes_between(self.start, self.table, self.axes)

    @cached_property
    def verdict(self) -> Finding:
        return self._against_grid() or self._against_benchmark()

    @property
    def context(self) -> str:
        """How the table compares with the benchmark, unless the verdict has already said that."""
        return self._against_benchmark().text if self._against_grid() else ""

    @property
    def warning(self) -> str:
        """Why the table only seems to price like the benchmark, or nothing if that is not so."""
        if not is_misleading(self.result):
            return ""
        harm = (
            "strays further from the benchmark on single nights"
            if strays(self.result.versus_projection)
            else "earns less"
        )
        return (
            "Misleading alignment: over all nights together, its prices look closer to the "
            f"benchmark's than those of a simple baseline, the projection. Yet it {harm}."
        )

    @property
    def findings(self) -> tuple[Finding, ...]:
        """The verdict, the context and the warning, each with a badge and a tone of its own."""
        misleading = Finding("misleading", Tone.BAD, self.warning) if self.warning else None
        return tuple(filter(None, (self._against_grid(), self._against_benchmark(), misleading)))

    @property
    def headline(self) -> str:
        return " ".join(finding.text for finding in self.findings)

    @property
    def untested(self) -> str:
        """How many cells the audit could not test, because no simulated night reached them."""
        cells, unvisited = plural(self.axes.cells, "cell"), self.result.unvisited
        if not unvisited:
            return f"Held-out episodes met all {cells}."
        changed = sum(bool(self.table[cell] != self.start[cell]) for cell in unvisited)
        return (
            f"{len(unvisited):,} of {cells} met no held-out episode, and {changed:,} of those "
            "changed: the audit says nothing about them."
        )

    def yearly(self, revpar: float) -> float:
        """What an amount for each room and night comes to, for the whole hotel in a year."""
        return revpar * self.axes.rooms * self.nights

    def a_year(self, revpar: float) -> str:
        """The yearly amount as text, rounded to two digits."""
        rounded = float(f"{self.yearly(revpar):.2g}")
        return with_currency(f"{rounded:+z,.0f}", self.axes.currency)

    def per_room(self, gap: Interval) -> str:
        revpar = benchmark_revpar(self.result)
        size = with_currency(value_text("gap", gap, revpar), self.axes.currency)
        interval = range_text("gap", gap, revpar)
        return f"{size} per room ({interval})" if interval else f"{size} per room"

    def _against_grid(self) -> Finding | None:
        versus = self.result.versus_start
        if not self.from_grid or not versus:
            return None
        if (self.table == self.start).all():
            return Finding("unchanged", Tone.MIXED, "The audited table is your grid, unchanged.")
        gain, distance = known(versus, "revpar"), known(versus, "composition")
        less, more, further = gain.high < 0, gain.low > 0, distance.low > 0
        text = (
            f"The repair earns {self._earns_words(less, more)} your grid"
            f"{_prices_words(distance, earns_less=less)}: {self.per_room(gain)}, "
            f"or about {self.a_year(gain.value)} a year. That money is the simulator's."
        )
        if less or (further and not more):
            return Finding("worse", Tone.BAD, text)
        if more and not further:
            return Finding("better", Tone.GOOD, text)
        return Finding("mixed" if more else "no gain", Tone.MIXED, text)

    def _earns_words(self, less: bool, more: bool) -> str:
        if not less and not more:
            return "about the same as"
        slightly = "slightly " if self.result.start_verdict == "matches" else ""
        return f"{slightly}{'less' if less else 'more'} than"

    def _against_benchmark(self) -> Finding:
        result = self.result
        verdict, likeness = result.verdict, result.likeness
        margin = number("revpar", result.margin, benchmark_revpar(result))
        gap = (
            f"The gap in the simulator is {self.per_room(known(result.metrics, 'gap'))}, "
            f"and one within ±{margin} counts as a match."
        )
        if not likeness:
            return Finding(verdict, Tone.MIXED, f"The table {_EARNS[verdict]}. {gap}")
        good = (verdict in ("matches", "above"), likeness == "alike")
        joint = "but" if good[0] != good[1] else "and"
        text = f"The table {_EARNS[verdict]}, {joint} {_PRICES[likeness]}. {gap}"
        bad = verdict == "below" or likeness == "unlike"
        tone = Tone.GOOD if all(good) else Tone.BAD if bad else Tone.MIXED
        return Finding(f"{verdict}, {likeness}", tone, text)


def _prices_words(distance: Interval, *, earns_less: bool) -> str:
    """A clause on whether the repair moved its prices toward the benchmark's, if that is clear."""
    if distance.low > 0:
        return f", {'and' if earns_less else 'but'} prices less like the benchmark"
    if distance.high < 0:
        return f", {'though it' if earns_less else 'and'} prices more like the benchmark"
    return ""
