"""The changes from the user's own grid."""

from collections.abc import Sequence

from ....engine.model.changes import Change
from ....engine.text import plural
from ..blocks import Block, Bullets, Depth, Prose, Section, Table
from .facts import Why

MOST_LISTED = 200
_IN_SHORT_FORM = 8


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


def priced_changes(found: Sequence[Change], why: Why) -> Section:
    """The same list, with what each change earns, unless there are too many to price."""
    gains = {gain.edit: gain for gain in why.found.changes}
    if not gains:
        return changes(found)
    rows = why.gain_rows([gains[change.edit] for change in found])
    note = "What each earns in the simulator, against the table without it, with 95% intervals."
    return _section(len(found), [Table(("Change", "Per room", "A year"), rows, note=note)])
