"""What every player is told about the task, in the same words for a person, a model and an agent.

A comparison of people with models is fair only if both know the same things, so a seat's console,
the prompt and the MCP server all take their sentences from here. Nothing here may give the
benchmark or any revenue away.
"""

from ..engine.text import plural

GOAL = (
    "Repair a hotel's pricing table so that it prices like a hidden benchmark. You see only how "
    "your prices differ from the benchmark's, by region. Lower the mismatch (0 to 2). It adds up, "
    "over regions and prices, how far your share of selling days is from the benchmark's. 0 is "
    "usually out of reach. Prices change how fast rooms sell, and so which cells are visited later."
)

AUDIT = (
    "Afterwards an audit plays your table on new guests. It measures how closely your prices "
    "follow the benchmark's, for each night on sale as well as overall, and how your revenue "
    "compares with the benchmark's."
)

SELECTION = (
    "The table that is audited is picked from among your tables of lowest mismatch, so a bad try "
    "costs only its evaluation."
)


def patch_cost(max_edits: int | None) -> str:
    """Say what a patch costs, and how many edits it may have."""
    if max_edits is None:
        return "A patch costs one evaluation, however many edits it has, so extra edits are free."
    if max_edits == 1:
        return "A patch costs one evaluation, and may have only one edit."
    return f"A patch costs one evaluation, and may have up to {plural(max_edits, 'edit')} for that."


def time_limit(minutes: float) -> str:
    """Say how a seat's clock works."""
    return (
        f"You have {minutes:g} minute{'' if minutes == 1 else 's'} for each problem, from when it "
        "is first shown. The clock does not stop while you are away."
    )
