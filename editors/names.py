"""The built-in editors' names. Light enough to import before the console's first frame."""

SUMMARIES = {
    "tree": "beam search, one rectangle at a time",
    "surface": "fits a smooth table",
    "projection": "each region gets its mean price",
    "mend": "few changes, in few evaluations",
    "llm": "a language model reads the report",
    "guided": "control: climbs on the advice",
    "random": "control: climbs at random",
}


def default_editor(*, from_grid: bool) -> str:
    return "mend" if from_grid else "tree"
