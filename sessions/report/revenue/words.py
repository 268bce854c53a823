"""The backtest's money in words, the same on every screen and page."""

from dataclasses import dataclass, replace
from functools import cached_property

from ....audit.conclusion import Finding, Tone
from ....audit.money import MoneyAudit
from ....engine.model.money import Money
from ....engine.model.reservations import Summary
from ....engine.model.season_dates import day_words
from ....engine.text import plural
from ..figures import Unit

_BADGES = {
    "better": ("better", Tone.GOOD),
    "likely-better": ("likely better", Tone.GOOD),
    "unclear": ("unclear", Tone.MIXED),
    "unchanged": ("unchanged", Tone.MIXED),
    "worse": ("worse", Tone.BAD),
}


def gain_unit(currency: str) -> Unit:
    """Gains have two significant digits, as more would claim a precision that is not there."""
    return Unit(currency=currency, signed=True, digits=2)


@dataclass(frozen=True)
class MoneyWords:
    currency: str
    reservations: Summary

    @property
    def period(self) -> str:
        return self.reservations.period

    @property
    def heading(self) -> str:
        """The heading of a column of gains, such as "A year"."""
        return self.period.capitalize()

    @property
    def subtitle(self) -> str:
        """The period and the currency, such as "1 Jan 2026 to 31 Dec 2026 · money in €"."""
        ends = self.reservations.first_night, self.reservations.last_night
        dates = " to ".join(map(day_words, ends))
        return (
            f"{dates} · money in {self.currency}"
            if self.currency
            else f"{dates} · currency as exported"
        )

    @cached_property
    def gain(self) -> Unit:
        return gain_unit(self.currency)

    @cached_property
    def revenue(self) -> Unit:
        return Unit(currency=self.currency)

    def with_range(self, money: Money) -> str:
        """Such as "+€3,900 a year (-€500 to +€9,000)"."""
        figure = self.gain(money)
        spread = f" ({figure.range_text})" if figure.range_text else ""
        return f"{figure.text} {self.period}{spread}"

    def _size(self, value: float) -> str:
        return replace(self.gain, signed=False).text(abs(value))

    def outcome(self, subject: str, gain: Money) -> str:
        """A sentence such as "These 4 changes would probably have earned about …"."""
        low, high = self.gain.text(gain.low), self.gain.text(gain.high)
        way = "more" if gain.value >= 0 else "less"
        return (
            f"{subject} would probably have earned about {self._size(gain.value)} {way} "
            f"{self.period} (between {low} and {high})."
        )

    def before_audit(self, gain: Money, changes: int) -> Finding:
        if not changes:
            return Finding("not audited", Tone.MIXED, "This is your grid, unchanged.")
        outcome = self.outcome(these_changes(changes), gain)
        rest = "That is from two weeks in three. The audit checks it on the third."
        return Finding("not audited", Tone.MIXED, f"{outcome} {rest}")

    def headline(self, money: MoneyAudit, changes: int, *, searched: bool) -> Finding:
        """The audit's answer. `searched` says whether anyone looked for changes."""
        badge, tone = _BADGES[money.verdict]
        if not changes:
            found = "No change was found that is worth making, so your grid stays as it is."
            return Finding(badge, tone, found if searched else "This is your grid, unchanged.")
        held_out = money.held_out.value
        verb = ("earn" if held_out >= 0 else "lose") + ("s" if changes == 1 else "")
        check = (
            f"On the weeks held back from the search, {'it' if changes == 1 else 'they'} {verb} "
            f"{self._size(held_out)}."
        )
        if not money.held_out.low and not money.held_out.high:
            check = "The weeks held back from the search cannot check that."
        return Finding(badge, tone, f"{self.outcome(these_changes(changes), money.gain)} {check}")


def these_changes(count: int) -> str:
    return "This change" if count == 1 else f"These {plural(count, 'change')}"


def money_words(currency: str, reservations: Summary | None) -> MoneyWords:
    assert reservations, "only a session with reservations has money"
    return MoneyWords(currency, reservations)
