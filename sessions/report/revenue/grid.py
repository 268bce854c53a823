"""The grid before and after, with each season's dates."""

from dataclasses import replace

from ..blocks import Depth, Section
from ..grids import before_and_after
from .facts import PricedRepair


def grid(repair: PricedRepair, depth: Depth = Depth.DETAILS) -> Section:
    axes, nights = repair.axes, repair.words.reservations.season_nights
    dates = [
        dates if count else f"{dates}; no nights in the export"
        for dates, count in zip(axes.season_dates, nights, strict=False)
    ]
    named = replace(axes, markets=axes.short_markets)  # the dates stand under each name
    title = "Your grid, before and after" if repair.changes else "Your grid"
    block = before_and_after(named, repair.start, repair.table, dates)
    return Section(title, [block], depth)
