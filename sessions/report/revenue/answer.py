"""The sentence that a report opens with, and any reason to doubt it."""

from ....audit.conclusion import Finding, Tone
from ....audit.money_explanation import MoneyExplanation
from ....engine.text import plural
from ..blocks import Block, Depth, Prose, Section
from .facts import PricedRepair

_INFORMED = (
    "This session was informed by an earlier audit, which showed the weeks held back. "
    "So they are no longer an independent check."
)


def answer(repair: PricedRepair, why: MoneyExplanation | None = None) -> Section:
    blocks: list[Block] = [repair.headline]
    if why and why.about == "suggested":
        subject = f"Your grid can be improved. {plural(len(why.fixes), 'change')}"
        blocks = [Finding("could earn more", Tone.MIXED, repair.words.outcome(subject, why.gain))]
    elif not repair.changes and (repair.tried or why):
        blocks.append(Prose(repair.tried or "A search of your grid found no change worth making."))
    blocks += [Prose(warning, "warning") for warning in repair.words.reservations.warnings]
    if repair.informed and repair.audit:
        blocks.append(Prose(_INFORMED, "warning"))
    return Section("", blocks, Depth.SHORT)
