"""The grid before and after, with each season's dates."""

from dataclasses import replace

from ..blocks import Depth, Section
from ..grids import Grids, before_and_after
from .facts import PricedRepair

_LINES_ON_A4 = 39
"""The rows of a grid that would fit on the first page, if it had no changes and no warnings."""
_CHANGE_LINES, _WARNING_LINES, _HEADING_LINES = 1.3, 4, 2.6
_LETTERS_ACROSS_A4, _LABEL_LETTERS = 108, 8


def _grids(repair: PricedRepair) -> Grids:
    axes, nights = repair.axes, repair.words.reservations.season_nights
    dates = [
        dates if count else f"{dates}; no nights in the export"
        for dates, count in zip(axes.season_dates, nights, strict=False)
    ]
    named = replace(axes, markets=axes.short_markets)  # the dates stand under each name
    note = "A changed cell has its old price, and then its new one." if repair.changes else ""
    return before_and_after(named, repair.start, repair.table, dates, note=note)


def grid(repair: PricedRepair, depth: Depth = Depth.DETAILS) -> Section:
    title = "Your grid, before and after" if repair.changes else "Your grid"
    return Section(title, [_grids(repair)], depth, sheet=None)


def grid_over_two_pages(repair: PricedRepair, listed: int) -> tuple[Section, Section]:
    """The seasons that fit on a printed first page under `listed` changes, and then the others.

    The seasons with the most changed cells go on the first page.
    """
    grids, whole = _grids(repair), grid(repair)
    changed = (repair.table != repair.start).sum(axis=(0, 1))
    by_changes = sorted(grids.panels, key=lambda panel: -changed[panel.market])
    first = by_changes[: _seasons_that_fit(repair, listed)]
    if not (others := [panel for panel in grids.panels if panel not in first]):
        return whole, Section("", [])
    note = f"{grids.note} The other seasons follow the assumptions.".lstrip()
    front = replace(grids, panels=[panel for panel in grids.panels if panel in first], note=note)
    back = Section("The other seasons", [replace(grids, panels=others)], sheet=None)
    return replace(whole, blocks=[front]), back


def _seasons_that_fit(repair: PricedRepair, listed: int) -> int:
    axes, warnings = repair.axes, repair.words.reservations.warnings
    lines = _LINES_ON_A4 - _CHANGE_LINES * listed - _WARNING_LINES * len(warnings)
    letters = axes.time_bands * (2 * max(map(len, axes.price_labels)) + 1)
    abreast = max(_LETTERS_ACROSS_A4 // (letters + _LABEL_LETTERS), 1)
    return abreast * max(int(lines / (axes.occupancy_bands + _HEADING_LINES)), 1)
