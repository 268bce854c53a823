"""Every stored format, and the one place where lines become objects and objects become lines.

Format 2 grows without a new number: by events, and by optional fields whose absence means what the
line meant before. A result may gain metrics too. Anything else needs a new number and a migration
here. A file keeps its first line for ever, and takes further lines in today's form.
"""

from typing import Annotated

import msgspec
from msgspec import Meta, Struct
from msgspec.structs import asdict, replace

from ...audit.metrics import METRICS
from ...audit.result import Metrics, Result, was_misleading
from ...engine import limits
from ...engine.errors import BadInput
from ...engine.model.bands import Bands
from ...engine.model.scenario import Scenario
from .events import Event, Header

FORMAT = 2

FIRST_METRICS = (
    "revpar", "benchmark_revpar", "gap", "occupancy", "adr",
    "mismatch", "pooled", "composition", "reference_d1", "action_gap",
)  # fmt: skip
"""Every stored result has these, whatever has been added since."""

encode = msgspec.json.Encoder().encode
decode_event = msgspec.json.Decoder(Event).decode


class _Format(Struct):
    format: int


class _Hotel1(Struct):
    rooms: Annotated[int, Meta(ge=1, le=limits.ROOMS)]
    days: Annotated[int, Meta(ge=2, le=limits.DAYS)]


class _Table1(Struct, forbid_unknown_fields=True):
    time_bands: Annotated[int, Meta(ge=1, le=limits.DAYS)]
    occupancy_bands: Annotated[int, Meta(ge=1, le=limits.ROOMS)]
    start_price: float


class _Scenario1(Struct):
    hotel: _Hotel1
    table: _Table1


class _Header1(Struct):
    scenario: _Scenario1


def decode_header(line: bytes) -> Header:
    """Read a session's first line, in any format.

    Raises BadInput if the line is no header or is too new, and ValueError if it is damaged.
    """
    try:
        version = msgspec.json.decode(line, type=_Format).format
    except ValueError, RecursionError:
        raise BadInput("this is not a session file, or its header is damaged.") from None
    if not 1 <= version <= FORMAT:
        raise BadInput(
            f"the session has format {version}, and this program reads formats 1 to {FORMAT}. "
            "Upgrade Repair Console to open it."
        )
    return msgspec.json.decode(_from_format_1(line) if version == 1 else line, type=Header)


def _from_format_1(line: bytes) -> bytes:
    """Rewrite a format 1 header, which stores only how many even bands it has, with their edges."""
    scenario = msgspec.json.decode(line, type=_Header1).scenario
    hotel, table = scenario.hotel, scenario.table
    header = msgspec.json.decode(line)
    header["scenario"]["table"] = {
        "time": Bands.even_days(table.time_bands, hotel.days, last_day=1),
        "occupancy": Bands.even_occupancy(table.occupancy_bands, hotel.rooms),
        "start_price": table.start_price,
    }
    return encode(header)


def began_with_grid(header: Header) -> bool:
    """Whether a session began from a rate grid.

    Format 1 does not record this, but only a grid gives a start table other than the scenario's.
    """
    scenario = header.scenario
    level = scenario.hotel.prices.index(scenario.table.start_price)
    return bool(header.layout) or any(n != level for t in header.start for o in t for n in o)


def was_fitted(scenario: Scenario) -> bool:
    """Whether `fit` wrote a scenario. It always gives a note, dates and a fixed rival."""
    return bool(scenario.note) and all(m.dates and m.rival_price for m in scenario.markets)


def sides(result: Result) -> dict[str, Metrics]:
    """Return the fields of a result that hold a full set of metrics, by name."""
    fields = asdict(result).items()
    return {name: side for name, side in fields if isinstance(side, dict) and name != "benchmark"}


def is_complete(stored: Result, version: int) -> bool:
    """Whether a stored result has everything that a result of that format must have."""
    added = {bool(field) for field in _added_in_2(stored)}
    return added in ([{True}] if version > 1 else [{True}, {False}]) and all(
        key in side and (side[key] or key == "adr")
        for side in sides(stored).values()
        for key in FIRST_METRICS
    )


def _added_in_2(result: Result) -> tuple[object, ...]:
    return result.versus_start, result.start_verdict, result.reference, result.likeness


def is_current(stored: Result) -> bool:
    """Whether a stored result has everything that an audit measures today."""
    return all(_added_in_2(stored)) and METRICS.keys() <= stored.metrics.keys()


def filled_in(stored: Result, fresh: Result) -> Result:
    """Return the stored result, with whatever it lacks taken from the same audit played again."""
    merged = {name: sides(fresh)[name] | side for name, side in sides(stored).items()}
    kept = {name: value for name, value in asdict(stored).items() if value is not None}
    return replace(fresh, **kept | merged)


def as_stored(fresh: Result, stored: Result) -> Result:
    """Cut a fresh result down to what the release that wrote `stored` would have written."""
    trimmed = {
        name: {key: value for key, value in sides(fresh)[name].items() if key in side}
        for name, side in sides(stored).items()
    }
    absent = {name: None for name, value in asdict(stored).items() if value is None}
    result = replace(fresh, **trimmed | absent)
    earlier_flag = was_misleading(fresh, in_format_1=not stored.versus_start)
    if not stored.versus_start or stored.misleading_alignment == earlier_flag:
        return replace(result, misleading_alignment=earlier_flag)
    return result  # format 2 holds flags by two rules, and does not say which made each
