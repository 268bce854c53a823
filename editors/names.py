"""The built-in editors' names. This file is quick to import, for the console's first frame."""

GOALS = ("likeness", "revenue")

SUMMARIES = {
    "tree": "beam search, one rectangle at a time",
    "surface": "fits a smooth table",
    "projection": "each region gets its mean price",
    "mend": "few changes, in few evaluations",
    "llm": "a language model reads the report",
    "guided": "control: climbs on the advice",
    "random": "control: climbs at random",
}
"""The editors of a likeness session."""
REVENUE_SUMMARIES = {
    "earn": "looks for a few changes that earn",
    "llm": "a language model reads the figures",
}
BUILT_IN = SUMMARIES | REVENUE_SUMMARIES

LEAST_BUDGETS = {"tree": 100, "random": 500, "guided": 500, "surface": 100}
"""The evaluations that each search needs. With fewer, its result says little about its method."""


def default_editor(*, from_grid: bool, goal: str = "likeness") -> str:
    return "earn" if goal == "revenue" else "mend" if from_grid else "tree"


def goal_of_editor(name: str) -> str | None:
    """The only goal that a built-in editor can work toward, or None if it can take either."""
    name = name.strip().lower()
    if (name in SUMMARIES) == (name in REVENUE_SUMMARIES):
        return None
    return "likeness" if name in SUMMARIES else "revenue"
