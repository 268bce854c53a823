"""Further changes that would earn more."""

from ..blocks import Block, Prose, Section, Table
from .facts import Why

FIXES = (
    "These would earn more, each on top of those before. They are suggestions made with hindsight, "
    "and no part of the audit: found on other episodes, then measured on the held-out ones."
)


def fixes(why: Why) -> Section:
    blocks: list[Block] = [Prose("No change that the rules allow would clearly earn more.")]
    if found := why.found.fixes:
        total = why.a_year(sum(fix.gain.value for fix in found))
        blocks = [
            Prose(f"{FIXES} In all, about {total} a year."),
            Table(("Change", "Per room", "A year"), why.gain_rows(found)),
        ]
    return Section("What would earn more", blocks, sheet="Why")
