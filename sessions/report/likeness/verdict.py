"""The answer: one verdict, and then whatever qualifies it."""

from ....audit.conclusion import Conclusion, Finding, Tone
from ..blocks import Block, Depth, Prose, Section

NOT_AUDITED = "This is the current table. Nothing is known yet about what it earns."
BENCHMARK = "The benchmark is the pricing rule or approved grid that the repair aims at."


def verdict(conclusion: Conclusion | None) -> Section:
    if not conclusion:
        return Section("", [Finding("not audited", Tone.MIXED, NOT_AUDITED)], Depth.SHORT)
    remarks = [
        Prose(conclusion.context),
        Prose(conclusion.warning, "warning"),
        Prose(f"{BENCHMARK} {conclusion.note}".rstrip(), "quiet"),
    ]
    blocks: list[Block] = [conclusion.verdict, *(remark for remark in remarks if remark.text)]
    return Section("", blocks, Depth.SHORT)
