"""Decide which candidate is better. All code that keeps or selects a candidate asks here."""

from collections.abc import Sequence

from ...engine.model.change_rules import Rules
from .archive import Archive, Entry

type Curve = Sequence[tuple[int, float]]
"""The pair (evaluations so far, mismatch) for each time that the lowest mismatch fell."""


def is_better(entry: Entry, other: Entry) -> bool:
    return entry.loss < other.loss


def seniority(entry: Entry) -> tuple[int, int, int]:
    """Return a key that sorts the earliest first, however concurrent replies happened to arrive."""
    return entry.anchor.serial, entry.step, entry.restart


def rank(entry: Entry) -> tuple[float, int, int, int]:
    return entry.loss, *seniority(entry)


def finalists(archive: Archive, rules: Rules, most: int) -> list[Entry]:
    """Return the best candidates that obey the rules, were not rejected, and differ in counts."""
    found: dict[bytes, Entry] = {}
    for entry in sorted(archive.candidates, key=rank):
        broken = rules.binding and rules.breach(archive.table(entry.id or 0))
        if entry.digest not in archive.barred and not broken:
            found.setdefault(entry.counts, entry)
        if len(found) == most:
            break
    return list(found.values())


class BestSoFar:
    def __init__(self, start: Entry) -> None:
        self.entry = start
        self.curve: tuple[tuple[int, float], ...] = ((0, start.loss),)

    def offer(self, entry: Entry) -> None:
        if is_better(entry, self.entry):
            self.entry = entry
            self.curve += ((entry.id or 0, entry.loss),)
