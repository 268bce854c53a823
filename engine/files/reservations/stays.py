"""An export's reservations as arrays, with an account of how they were read."""

from dataclasses import dataclass, field
from typing import NamedTuple

from ...arrays import Floats, Ints, Mask


class Doubt(NamedTuple):
    """A reason to distrust a reading, which no answer of the user's could remove."""

    text: str
    serious: bool


@dataclass(frozen=True, kw_only=True)
class Stays:
    """Each array has an item for each reservation. Dates are ordinals. No guest is named."""

    booked: Ints
    arrival: Ints
    nights: Ints
    rooms: Ints
    rate: Floats
    """The price of one room for one night."""
    cancelled: Ints
    """The date of cancellation, or NO_DATE. A no-show is cancelled on its day of arrival."""
    fixed: Mask
    """Marks groups, contracts and free rooms, which do not pay the posted price."""
    rows: int
    """How many rows the export has under its header."""
    left_out: dict[str, int]
    """How many of those rows were left out, by cause. The rest are in the arrays."""
    columns: dict[str, str]
    """The heading that was read for each role."""
    hotel: str
    currency: str
    notes: list[str]
    """Sentences that say what was assumed in reading."""
    unread: list[str] = field(default_factory=list)
    """Descriptions of the sheets and title lines that hold no reservations."""
    doubts: list[Doubt] = field(default_factory=list)
