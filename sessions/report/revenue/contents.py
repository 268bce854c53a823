"""Which sections each report of a revenue session has, and in what order."""

from dataclasses import replace

from ....audit.conclusion import Finding
from ....audit.money_explanation import MoneyExplanation
from ....engine.model.money import Earnings
from ..blocks import Bullets, Depth, Prose, Report, Section
from .answer import answer
from .assumptions import assumptions
from .breakdown import by_month, by_season
from .cases import by_case
from .changes import changes
from .facts import PricedRepair
from .fixes import fixes
from .grid import grid, grid_over_two_pages
from .steps import best_steps


def audit_report(repair: PricedRepair) -> Report:
    """What the audit found, or before it how the session stands."""
    sections = [answer(repair), changes(repair.changes, repair.words), grid(repair)]
    return _report(repair, [*sections, _notes(repair)])


def show_report(repair: PricedRepair, earnings: Earnings) -> Report:
    """What an editor may see."""
    words = repair.words
    sections = [answer(repair), changes(repair.changes, words), grid(repair, Depth.SHORT)]
    sections.append(best_steps(repair.table, earnings, repair.axes, words))
    return _report(repair, [*sections, replace(_notes(repair), depth=Depth.SHORT)])


def explain_report(repair: PricedRepair, why: MoneyExplanation) -> Report:
    listed = changes(repair.changes, repair.words)
    if why.about == "suggested":  # they are listed in the order in which --fixes takes them
        listed = fixes(why, repair.words)
    sections = [answer(repair, why), listed, assumptions(repair, why, Depth.SHORT)]
    return _report(repair, [*sections, *_explanation(repair, why), _notes(repair)])


def full_report(repair: PricedRepair, why: MoneyExplanation) -> Report:
    """Everything, for a page or a workbook. The first four sections stand alone as a first page."""
    listed = (
        fixes(why, repair.words)
        if why.about == "suggested"
        else changes(repair.changes, repair.words)
    )
    seasons, other_seasons = grid_over_two_pages(repair, len(repair.changes or why.fixes))
    first_page = [
        answer(repair, why),
        replace(listed, sheet="About"),
        seasons,
        assumptions(repair, why),
    ]
    later = [other_seasons, *_explanation(repair, why), _notes(repair)]
    first, *rest = (section for section in later if section.blocks)
    return _report(repair, [*first_page, replace(first, new_page=True), *rest])


def before_likeness(repair: PricedRepair, likeness: Report) -> Report:
    """Put the backtest's answer ahead of a likeness report.

    That report opens with its own verdict and its own list of changes. The verdict becomes plain
    prose, so that there is one banner, and the list gives way to the one that the backtest priced.
    """
    verdict, _, *rest = likeness.sections
    blocks = [
        Prose(block.text) if isinstance(block, Finding) else block for block in verdict.blocks
    ]
    simulated = [Section("In the simulator", blocks[:1], Depth.SHORT), Section("", blocks[1:])]
    later = [replace(section, depth=max(section.depth, Depth.DETAILS)) for section in rest]
    priced = changes(repair.changes, repair.words)
    return _report(repair, [answer(repair), priced, *simulated, *later])


def _explanation(repair: PricedRepair, why: MoneyExplanation) -> list[Section]:
    words = repair.words
    if not why.changes:
        return []
    further = [fixes(why, words)] if why.about == "audited" else []
    return [by_season(why, words), by_month(why, words), by_case(why, words), *further]


def _notes(repair: PricedRepair) -> Section:
    """A workbook draws no grids, so the dates that the seasons' names lack are given here too."""
    seasons = zip(repair.axes.markets, repair.axes.season_dates, strict=False)
    dates = "; ".join(f"{name} is {dates}" for name, dates in seasons if dates not in name)
    return Section("Notes", [Bullets([*repair.notes, f"{dates}."] if dates else repair.notes)])


def _report(repair: PricedRepair, sections: list[Section]) -> Report:
    return Report(repair.hotel, sections, repair.words.subtitle)
