"""Break an audited table's gain down, test its assumptions, and look for further changes."""

from datetime import date

import numpy as np

from ...audit.money_explanation import CaseGain, Fix, MoneyExplanation, Part, WhatIf
from ...editors.earn.search import Search
from ...engine.arrays import Floats, Mask
from ...engine.backtest.backtest import Backtest
from ...engine.backtest.cases import CASES
from ...engine.backtest.period import Weeks
from ...engine.model.axes import Table
from ...engine.model.change_rules import Rules
from ...engine.model.changes import describe_briefly, few_edits, priced_changes
from ...engine.model.patch import Patch, apply_patch
from ...engine.model.season_dates import SHORT_MONTHS
from .pricing import Pricing

LOWER_SENSITIVITIES = (0.9, 0.8, 0.7, 0.6, 0.5, 0.4, 0.3, 0.2)
HIGHER_SENSITIVITIES = (1.1, 1.2, 1.3, 1.4, 1.5, 1.75, 2, 2.5, 3)


def explain_money(
    pricing: Pricing, rules: Rules, table: Table, most_fixes: int
) -> MoneyExplanation:
    backtest = pricing.backtest
    fixes, fixed = _fixes(pricing, rules, table, most_fixes)
    suggested = bool(fixes) and bool((table == rules.start).all())
    table = fixed if suggested else table
    period, by_night = backtest.period, backtest.gain_by_night(table)
    gain, names = period.gain(by_night, Weeks.ALL), backtest.axes.short_markets
    days = map(date.fromordinal, period.ordinals.tolist())
    months = np.array([f"{SHORT_MONTHS[day.month - 1]} {day.year}" for day in days])
    seasons = {name: period.season == number for number, name in enumerate(names)}
    held_back = period.nights_in(Weeks.HELD_BACK)

    def first_loss(factors: tuple[float, ...]) -> float | None:
        losing = (by for by in factors if backtest.mean_gain_if(table, sensitivity=by) < 0)
        return next(losing, None) if gain.value > 0 else None

    return MoneyExplanation(
        about="suggested" if suggested else "audited",
        gain=gain,
        seasons=_parts(backtest, by_night, seasons),
        months=_parts(backtest, by_night, {m: months == m for m in dict.fromkeys(months.tolist())}),
        changes=priced_changes(
            rules.start, table, rules.axes, pricing.change_gains(table, Weeks.ALL)
        ),
        cases=_cases(backtest, by_night),
        what_ifs=_what_ifs(backtest, table),
        least_sensitivity=first_loss(LOWER_SENSITIVITIES),
        most_sensitivity=first_loss(HIGHER_SENSITIVITIES),
        unchecked_seasons=[
            name
            for number, (name, nights) in enumerate(seasons.items())
            if (table != rules.start)[:, :, number].any() and not (nights & held_back).any()
        ],
        fixes=fixes,
    )


def _parts(backtest: Backtest, by_night: Floats, groups: dict[str, Mask]) -> list[Part]:
    period = backtest.period
    return [
        Part(
            name,
            int((nights & period.open).sum()),
            float(backtest.demand.revenue[nights].sum()),
            period.gain(by_night, Weeks.ALL, only=nights),
        )
        for name, nights in groups.items()
        if (nights & period.open).any()
    ]


def _cases(backtest: Backtest, by_night: Floats) -> list[CaseGain]:
    period = backtest.period
    revenue = period.by_season(backtest.demand.revenue[:, None], Weeks.ALL)[:, 0]
    elasticities = np.average(backtest.elasticities, 0, revenue + 1e-9).tolist()
    gains = period.scaled(by_night, Weeks.ALL).sum(axis=0).tolist()
    return [
        CaseGain(
            elasticity=e, late=case.late, unsellable=case.unsellable, choosy=case.choosy, gain=gain
        )
        for case, e, gain in zip(CASES, elasticities, gains, strict=True)
    ]


def _what_ifs(backtest: Backtest, table: Table) -> list[WhatIf]:
    gains = {
        "Guests mind the price half as much": backtest.mean_gain_if(table, sensitivity=0.5),
        "Guests mind the price twice as much": backtest.mean_gain_if(table, sensitivity=2),
        "Late bookers hardly mind the price": backtest.mean_gain_if(table, late=0.2),
        "Late bookers mind the price more than early ones": backtest.mean_gain_if(table, late=1.4),
        "Nobody was ever turned away from a full hotel": backtest.mean_gain_if(table, refill=False),
    }
    return [WhatIf(assumption, gain) for assumption, gain in gains.items()]


def _fixes(pricing: Pricing, rules: Rules, table: Table, most: int) -> tuple[list[Fix], Table]:
    """Fixes are found on the weeks that editors see, so that the others can still check them."""
    search, fixes = Search(rules, pricing.earnings), list[Fix]()
    while len(fixes) < most and (better := search.next_table(table)) is not None:
        edit = few_edits(table, better, rules.axes)[0]
        better = apply_patch(table, Patch((edit,)), rules.axes)
        gain = pricing.backtest.gain_over(better, table, Weeks.ALL)
        fixes.append(Fix(edit, describe_briefly(edit, table, rules.axes), gain))
        table = better
    return fixes, table
