"""The changes from the user's own grid."""

from collections.abc import Sequence

from ....engine.model.changes import Change
from ....engine.text import plural
from ..blocks import Block, Bullets, Depth, Prose, Section, Table
from .facts import Why

MOST_LISTED = 200
_IN_SHORT_FORM = 4


def _section(count: int, blocks: Sequence[Block]) -> Section:
    return Section(
        f"{plural(count, 'change')} from your grid", blocks if count else [], Depth.SHORT
    )


def changes(found: Sequence[Change]) -> Section:
    texts = [change.text for change in found[:MOST_LISTED]]
    blocks: list[Block] = [Bullets(texts, numbered=True, short_items=_IN_SHORT_FORM)]
    if len(found) > MOST_LISTED:
        rest = f"Only the first {MOST_LISTED} are listed. A workbook lists every changed cell."
        blocks.append(Prose(rest, "quiet"))
    return _section(len(found), blocks)


def priced_changes(why: Why) -> Section:
    """The changes with what each earns. If there are too many to price, they are only listed."""
    if not why.found.changes:
        return changes(why.conclusion.changes if why.conclusion.from_grid else ())
    note = "What each earns, against the table without it. Ranges are 95% intervals."
    table = Table(("Change", "Per room", "A year"), why.gain_rows(why.found.changes), note=note)
    return _section(len(why.found.changes), [table])
