"""Further changes that would earn more."""

from ....audit.money_explanation import MoneyExplanation
from ..blocks import Depth, Prose, Section
from .changes import change_table
from .words import MoneyWords


def fixes(why: MoneyExplanation, words: MoneyWords) -> Section:
    title = "What would earn more"
    if not why.fixes:
        return Section(
            title, [Prose("No further change was found within the rules.")], Depth.SHORT, "Why"
        )
    about = Prose("Each figure is on top of the changes before it. These are not audited.", "quiet")
    return Section(title, [change_table(why.fixes, words), about], Depth.SHORT, "Why")
