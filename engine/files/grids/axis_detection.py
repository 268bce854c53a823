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
    """Every label of a block, with its unit filled in."""
    written: dict[Line, dict[Place, Label | None]] = {}
    for line, place in dict.fromkeys(band for entry in block.entries for band in entry.bands):
        written.setdefault(line, {})[place] = _label(block.sheet, line, place)
    votes = {line: _days_vote(line, list(found.values())) for line, found in written.items()}
    result = {}
    for line, found in written.items():
        # A line that says nothing of itself is on the axis that its partner is not.
        pairs = (entry.bands for entry in block.entries if any(line is b[0] for b in entry.bands))
        partners = [other for other, _ in next(pairs) if other is not line]
        vote = votes[line] or -sum(votes[other] for other in partners)
        place = next(iter(found))
        if any(vote * votes[other] > 0 and abs(votes[other]) > abs(vote) for other in partners):
            vote = -vote
        if not vote or any(vote * votes[other] > 0 and votes[other] == vote for other in partners):
            raise block.sheet.fault(
                place,
                "a price needs one band of days and one of occupancy, and it is not clear which "
                'this is. Write them like "4 to 7 days" and "50 to 79%".',
            )
        for place, label in found.items():
            if not label or (label.unit and (label.unit == "days") != (vote > 0)):
                raise not_a_band(block.sheet, place, vote > 0)
        known = {place: label for place, label in found.items() if label}
        heading = " ".join([line.heading, *(other.heading for other in partners if line.across)])
        result[line] = (
            _in_days(known, line, heading)
            if vote > 0
            else _in_occupancy(block.sheet, known, line, heading, hotel)
        )
    return result


def _label(sheet: Sheet, line: Line, place: Place) -> Label | None:
    text = sheet.text(*place)
    if not line.across and len(line.columns) == 2:
        high = sheet.text(place[0], line.columns[1])
        return read_label(f"{text or 0} to {high}" if read_label(high) else f"{text}+")
    return read_label(text)


def _days_vote(line: Line, found: Sequence[Label | None]) -> int:
    """Above 0 for days and below for occupancy. Units count for more than a heading."""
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
    stated = [(place, label.unit) for place, label in found.items() if label.unit]
    ends = [end for label in found.values() for end in (label.low, label.high) if end is not None]
    top = max(ends, default=0)
    free = any(label.free for label in found.values()) or bool(labels.FREE_HEADING.search(heading))
    fractions = not stated and top <= 1 and any(end % 1 for end in ends)
    unit: Unit
    if stated:
        unit = stated[0][1]
    elif "%" in heading or fractions or not ends:
        unit = "%"
    elif labels.ROOMS_HEADING.search(heading) or free:
        unit = "rooms"
    elif hotel.rooms == 100 or (top in (99, 100) and hotel.rooms != 101):
        unit = "%"
    elif top in (hotel.rooms - 1, hotel.rooms) and top not in (99, 100):
        unit = "rooms"
    else:
        place = next(iter(found))
        problem = "could be per cent or rooms. Add % or the word rooms to the labels."
        raise sheet.fault(place, f"{quoted(sheet.cell(*place))} {problem}")
    return {
        place: _bounded(label.scaled(100 if fractions else 1), line)._replace(
            unit=label.unit or unit, free=free
        )
        for place, label in found.items()
    }
