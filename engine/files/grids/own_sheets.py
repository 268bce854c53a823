"""Recognise the sheets that an export adds to a workbook, so that they are not read as a grid."""

from collections.abc import Sequence

REPORT_MARK = "Report by Repair Console"
"""The first cell of each sheet of a report."""
CHANGE_COLUMNS = ("market", "days", "occupancy", "old", "new", "steps")
"""The first columns of the list of changed cells."""

_EARLIER_MARK = "Why the audit came out as it did"
"""Earlier releases began the sheet "Why" with this, and the sheet "About" with "Conclusion"."""


def is_own_sheet(name: str, first_row: Sequence[object]) -> bool:
    first = first_row[0] if first_row else None
    return (
        first in (REPORT_MARK, _EARLIER_MARK)
        or tuple(first_row[: len(CHANGE_COLUMNS)]) == CHANGE_COLUMNS
        or (name, first) == ("About", "Conclusion")
    )
