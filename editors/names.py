"""The built-in editors' names. This file is quick to import, for the console's first frame."""

SUMMARIES = {
    "tree": "beam search, one rectangle at a time",
    "surface": "fits a smooth table",
    "projection": "each region gets its mean price",
    "mend": "few changes, in few evaluations",
    "llm": "a language model reads the report",
    "guided": "control: climbs on the advice",
    "random": "control: climbs at random",
}

LEAST_BUDGETS = {"tree": 100, "random": 500, "guided": 500, "surface": 100}
"""The evaluations that each search needs. With fewer, its result says little about its method."""


def default_editor(*, from_grid: bool) -> str:
    return "mend" if from_grid else "tree"
