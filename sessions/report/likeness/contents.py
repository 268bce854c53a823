"""Which sections each report of a likeness session has, and in what order."""

from ..blocks import Bullets, Report, Section
from .benchmark import benchmark
from .changes import changes, priced_changes
from .closeness import closeness, every_metric, key_figures
from .facts import Repair, Why
from .fixes import fixes
from .money import money, money_by_region
from .pace import pace
from .prices import prices
from .search import search
from .stress import stress
from .verdict import verdict


def audit_report(repair: Repair) -> Report:
    """What the audit found. It needs no further simulation."""
    sections = [verdict(repair.conclusion), changes(repair.changes)]
    if conclusion := repair.conclusion:
        sections += [key_figures(conclusion), closeness(conclusion), prices(repair)]
        sections.append(every_metric(conclusion))
    else:
        sections += [prices(repair), search(repair)]
    return _report(repair, [*sections, _notes(repair)])


def explain_report(repair: Repair, why: Why) -> Report:
    sections = [verdict(why.conclusion), priced_changes(repair.changes, why), stress(why)]
    return _report(repair, [*sections, *_explanation(why), _notes(repair)])


def full_report(repair: Repair, why: Why) -> Report:
    """Everything, for a page or a workbook. What a manager needs comes first."""
    conclusion = why.conclusion
    sections = [verdict(conclusion), priced_changes(repair.changes, why), prices(repair)]
    sections += [stress(why), key_figures(conclusion), *_explanation(why)]
    sections += [closeness(conclusion), every_metric(conclusion), search(repair)]
    return _report(repair, [*sections, _notes(repair)])


def _explanation(why: Why) -> list[Section]:
    return [fixes(why), money(why), money_by_region(why), benchmark(why), pace(why)]


def _notes(repair: Repair) -> Section:
    untested = [repair.conclusion.untested] if repair.conclusion else []
    return Section("Notes", [Bullets([*untested, *repair.notes])])


def _report(repair: Repair, sections: list[Section]) -> Report:
    money_in = f"Money is in {repair.axes.currency}" if repair.axes.currency else ""
    return Report(f"Pricing repair: {repair.scenario}", sections, money_in)
