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
    result: Result
    axes: Axes
    start: Table
    table: Table
    from_grid: bool
    """Whether the start table is the user's own grid."""
    nights: float
    """A year's, in all markets."""
    note: str
    """The scenario's own caveat."""

    @cached_property
    def changes(self) -> tuple[Change, ...]:
        return changes_between(self.start, self.table, self.axes)

    @cached_property
    def findings(self) -> tuple[Finding, ...]:
        found = (self._against_grid(), self._against_benchmark(), self._misleading())
        return tuple(finding for finding in found if finding)

    @property
    def headline(self) -> str:
        return " ".join(finding.text for finding in self.findings)

    @property
    def caveats(self) -> list[str]:
        return [self.note, self.untested] if self.note else [self.untested]

    @property
    def untested(self) -> str:
        cells, unvisited = plural(self.axes.cells, "cell"), self.result.unvisited
        if not unvisited:
            return f"Held-out episodes met all {cells}."
        changed = sum(bool(self.table[cell] != self.start[cell]) for cell in unvisited)
        return (
            f"{len(unvisited):,} of {cells} met no held-out episode, and {changed:,} of those "
            "changed: the audit says nothing about them."
        )

    def a_year(self, revpar: float) -> str:
        """Rounded to two digits."""
        yearly = float(f"{revpar * self.axes.rooms * self.nights:.2g}")
        return with_currency(f"{yearly:+z,.0f}", self.axes.currency)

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
        earns = "less than" if less else "more than" if more else "about the same as"
        if (less or more) and self.result.start_verdict == "matches":
            earns = f"slightly {earns}"
        prices = ""
        if further:
            prices = f", {'and' if less else 'but'} prices less like the benchmark"
        elif distance.high < 0:
            prices = f", {'though it' if less else 'and'} prices more like the benchmark"
        text = (
            f"The repair earns {earns} your grid{prices}: "
            f"{self.per_room(gain)}, or about {self.a_year(gain.value)} a year."
        )
        if less or (further and not more):
            return Finding("worse", Tone.BAD, text)
        if more and not further:
            return Finding("better", Tone.GOOD, text)
        return Finding("mixed" if more else "no gain", Tone.MIXED, text)

    def _against_benchmark(self) -> Finding:
        result = self.result
        verdict, likeness = result.verdict, result.likeness
        margin = number("revpar", result.margin, benchmark_revpar(result))
        earns = f"{self.per_room(known(result.metrics, 'gap'))}, with a margin of ±{margin}"
        ours, baseline = (
            known(m, "composition").value for m in (result.metrics, result.projection)
        )
        distance = f"Its composition distance is {ours:.2f}, against "
        if not likeness or not result.reference:
            text = f"It {_EARNS[verdict]}: {earns}. {distance}{baseline:.2f} for the projection."
            return Finding(verdict, Tone.MIXED, text)
        best = known(result.reference, "composition").value
        good = (verdict in ("matches", "above"), likeness == "alike")
        joint = "but" if good[0] != good[1] else "and"
        text = (
            f"It {_EARNS[verdict]}, {joint} {_PRICES[likeness]}. The gap is {earns}. "
            f"{distance}{best:.2f} for a copy of the benchmark on these bands."
        )
        bad = verdict == "below" or likeness == "unlike"
        tone = Tone.GOOD if all(good) else Tone.BAD if bad else Tone.MIXED
        return Finding(f"{verdict}, {likeness}", tone, text)

    def _misleading(self) -> Finding | None:
        if not is_misleading(self.result):
            return None
        harm = (
            "strays more within episodes" if strays(self.result.versus_projection) else "earns less"
        )
        return Finding(
            "misleading",
            Tone.BAD,
            "Misleading alignment: in aggregate its prices look closer to the benchmark's than "
            f"the projection's do, yet it {harm}.",
        )
