"""Decide which axis each line of labels is on, and in which unit."""

from collections.abc import Sequence

from ...model.bands import Unit
from ...model.scenario import Hotel
from ...text import quoted
from . import labels
from .blocks import Block, Line
from .labels import Label, is_date, read_label
from .sheets import Place, Sheet


def not_a_band(sheet: Sheet, place: Place, in_days: bool) -> Exception:
    """Make the error for a cell that should hold a band of days, or of occupancy."""
    text, example = sheet.text(*place), "4 to 7 days" if in_days else "50 to 79%"
    if not text:
        return sheet.fault(place, f'it is empty, and needs a label such as "{example}".')
    shown = quoted(sheet.cell(*place))
    if is_date(text):
        return sheet.fault(
            place,
            f"{shown} is a date, which a spreadsheet makes of a label such as 9-7. "
            f'Type the label with "to", as in "{example}".',
        )
    axis = "days before arrival" if in_days else "occupancy"
    return sheet.fault(place, f'{shown} is not a band of {axis}. Write it like "{example}".')


def read_lines(block: Block, hotel: Hotel) -> dict[Line, dict[Place, Label]]:
    """Read every label of a block, and fill in the unit of those that state none."""
    written: dict[Line, dict[Place, Label | None]] = {}
    for line, place in dict.fromkeys(band for entry in block.entries for band in entry.bands):
        written.setdefault(line, {})[place] = _label(block.sheet, line, place)
    votes = {line: _days_vote(line, list(found.values())) for line, found in written.items()}
    result = {}
    for line, found in written.items():
        pairs = (entry.bands for entry in block.entries if any(line is b[0] for b in entry.bands))
        partners = [other for other, _ in next(pairs) if other is not line]
        vote = _settled_vote(votes[line], [votes[other] for other in partners])
        if not vote:
            raise block.sheet.fault(
                next(iter(found)),
                "a price needs one band of days and one of occupancy, and it is not clear which "
                'this is. Write them like "4 to 7 days" and "50 to 79%".',
            )
        _check_units(block.sheet, found, in_days=vote > 0)
        known = {place: label for place, label in found.items() if label}
        heading = " ".join([line.heading, *(other.heading for other in partners if line.across)])
        result[line] = (
            _in_days(known, line, heading)
            if vote > 0
            else _in_occupancy(block.sheet, known, line, heading, hotel)
        )
    return result


def _settled_vote(own: int, partners: list[int]) -> int:
    """Weigh a line's vote against those of the other lines that label the same prices.

    A line is on the axis that its partner is not, unless it has more evidence of its own. The
    result is 0 if nothing tells them apart.
    """
    vote = own or -sum(partners)
    if any(vote * other > 0 and abs(other) > abs(vote) for other in partners):
        vote = -vote
    return 0 if vote in partners else vote


def _check_units(sheet: Sheet, found: dict[Place, Label | None], *, in_days: bool) -> None:
    for place, label in found.items():
        if not label or (label.unit and (label.unit == "days") != in_days):
            raise not_a_band(sheet, place, in_days)


def _label(sheet: Sheet, line: Line, place: Place) -> Label | None:
    text = sheet.text(*place)
    if not line.across and len(line.columns) == 2:
        high = sheet.text(place[0], line.columns[1])
        return read_label(f"{text or 0} to {high}" if read_label(high) else f"{text}+")
    return read_label(text)


def _days_vote(line: Line, found: Sequence[Label | None]) -> int:
    """Vote above 0 for days, and below 0 for occupancy. Units count for 2, a heading for 1."""
    units = [label.unit or ("rooms" if label.free else None) for label in found if label]
    if balance := sum(1 if unit == "days" else -1 for unit in units if unit):
        return 2 if balance > 0 else -2
    # In a corner such as "Occupancy / Days", the first names the rows.
    days, sold = (p.search(line.heading) for p in (labels.DAYS_HEADING, labels.OCCUPANCY_HEADING))
    if days and sold:
        return 1 if days.start() < sold.start() else -1
    return 1 if days else -1 if sold or "%" in line.heading else 0


def _bounded(label: Label, line: Line) -> Label:
    """Under "From" or "Up to", a lone number is that end of its band."""
    if label.lone and not line.across and len(line.columns) == 1:
        if labels.HIGH_HEADING.search(line.heading):
            return label._replace(low=None, lone=False)
        if labels.LOW_HEADING.search(line.heading) and "from arrival" not in line.heading:
            return label._replace(high=None, lone=False)
    return label


def _in_days(found: dict[Place, Label], line: Line, heading: str) -> dict[Place, Label]:
    step = 7 if labels.WEEKS_HEADING.search(heading) else 1
    return {
        place: _bounded(
            label if label.unit else label.scaled(step)._replace(unit="days", step=step), line
        )._replace(free=False)
        for place, label in found.items()
    }


def _in_occupancy(
    sheet: Sheet, found: dict[Place, Label], line: Line, heading: str, hotel: Hotel
) -> dict[Place, Label]:
    ends = [end for label in found.values() for end in (label.low, label.high) if end is not None]
    free = any(label.free for label in found.values()) or bool(labels.FREE_HEADING.search(heading))
    stated = next((label.unit for label in found.values() if label.unit), None)
    fractions = not stated and max(ends, default=0) <= 1 and any(end % 1 for end in ends)
    unit = stated or ("%" if fractions else _implied_unit(heading, ends, hotel, free=free))
    if not unit:
        place = next(iter(found))
        problem = "could be per cent or rooms. Add % or the word rooms to the labels."
        raise sheet.fault(place, f"{quoted(sheet.cell(*place))} {problem}")
    return {
        place: _bounded(label.scaled(100 if fractions else 1), line)._replace(
            unit=label.unit or unit, free=free
        )
        for place, label in found.items()
    }


def _implied_unit(heading: str, ends: list[float], hotel: Hotel, *, free: bool) -> Unit | None:
    """Tell the unit of bare numbers from their heading, or else from where they stop."""
    if "%" in heading or not ends:
        return "%"
    if labels.ROOMS_HEADING.search(heading) or free:
        return "rooms"
    top = max(ends)
    if hotel.rooms == 100 or (top in (99, 100) and hotel.rooms != 101):
        return "%"
    return "rooms" if top in (hotel.rooms - 1, hotel.rooms) and top not in (99, 100) else None
