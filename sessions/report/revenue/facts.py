"""What the sections of a revenue report are made from."""

from collections.abc import Sequence
from dataclasses import dataclass

from ....audit.conclusion import Finding
from ....audit.money import MoneyAudit
from ....engine.model.axes import Axes, Table
from ....engine.model.changes import PricedChange
from .words import MoneyWords


@dataclass(frozen=True, eq=False, kw_only=True)
class PricedRepair:
    """A session with reservations as it stands, whether or not it is audited."""

    hotel: str
    axes: Axes
    start: Table
    table: Table
    words: MoneyWords
    changes: Sequence[PricedChange]
    """The changes, largest first. Before the audit, their money is from the weeks that are seen."""
    headline: Finding
    audit: MoneyAudit | None
    informed: bool
    """Whether the session carries on from an earlier audit of the same reservations."""
    tried: str
    """What was tried, in a sentence, for a report that has no change to show."""
    notes: Sequence[str]
    """Who edited the table, under what rules, and how the grid was read."""
