"""What the money assumes, and what would turn the gain into a loss."""

from ....audit.money_explanation import MoneyExplanation
from ....engine.text import listed
from ..blocks import Bullets, Depth, Section
from .facts import PricedRepair


def assumptions(
    repair: PricedRepair, why: MoneyExplanation, depth: Depth = Depth.DETAILS
) -> Section:
    items = [_method(repair), _sensitivity(repair, why), _UNSEEN]
    if why.unchecked_seasons:
        items.append(
            f"No week could be held back from {listed(why.unchecked_seasons)}, as it is so short."
        )
    if why.gain.value <= 0:
        return Section("What this assumes", [Bullets(items)], depth)
    title = "What this assumes, and what would turn the gain into a loss"
    return Section(title, [Bullets([*items, _losses(why)])], depth)


_UNSEEN = (
    "Guests who found you full left no record, so they are estimated from the weeks around. "
    "Groups and contracts keep their rates, and other hotels do not answer your prices."
)


def _method(repair: PricedRepair) -> str:
    earned = repair.words.revenue.text(repair.audit.revenue) if repair.audit else "money"
    in_force = (
        "Your grid is taken to have set their prices."
        if repair.words.reservations.start_was_in_force
        else "The grid that you gave to fit set their prices, and gains count from your start grid."
    )
    return (
        f"Your real reservations, which earned {earned}, were played again under the new prices. "
        f"{in_force} Gains are room revenue, before the cost of serving a room."
    )


def _sensitivity(repair: PricedRepair, why: MoneyExplanation) -> str:
    each = [case.elasticity for case in why.cases]
    source = "Reservations cannot show this, so your past prices are taken to have been about right"
    if given := repair.words.reservations.elasticity:
        source = f"You set the middle figure to {given:g}"
    lost = f"{min(each):.1f}% to {max(each):.1f}%"
    return f"A price that is 1% higher loses {lost} of bookings. {source}."


def _losses(why: MoneyExplanation) -> str:
    causes = []
    if least := why.least_sensitivity:
        causes.append(f"guests mind the price only {least:.0%} as much as that")
    if most := why.most_sensitivity:
        causes.append(f"guests mind the price {most:g} times as much as that")
    causes += [
        each.assumption[0].lower() + each.assumption[1:]
        for each in why.what_ifs
        if each.gain < 0 and not each.assumption.startswith("Guests mind")
    ]
    if causes:
        return f"The gain becomes a loss if {', or if '.join(causes)}."
    return (
        "No single assumption that was tried turns the gain into a loss, even guests who mind the "
        "price a fifth as much or three times as much. A year unlike this one still could."
    )
