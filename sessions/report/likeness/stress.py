"""Whether the result would hold if the scenario were wrong."""

from ....engine.text import listed
from ..blocks import Cell, Prose, Section, Table
from .facts import Why, start_name


def stress(why: Why) -> Section:
    cases, start = why.found.stress, start_name(why.conclusion)
    about = "Every policy stays as it is, and meets other demand. The figures are RevPAR."
    if any(case.name.startswith("rival") for case in cases):
        about += " The rival is the hotel that the simulated guests compare yours with."
    else:
        about += " A cheaper rival is left out: this hotel is too large to simulate one."
    rows: list[list[Cell]] = [
        [case.name, why.per_room(case.versus_start), why.per_room(case.gap)] for case in cases
    ]
    table = Table(("If", f"Against {start}", "Against the benchmark"), rows, note=about)
    changed = (why.conclusion.table != why.conclusion.start).any()
    return Section("How sure it is", [Prose(_outcome(why)), table] if changed else [table])


def _outcome(why: Why) -> str:
    cases, start = why.found.stress, start_name(why.conclusion)
    if worse := [case.name for case in cases if case.versus_start.high < 0]:
        return f"The table earns less than {start} with: {listed(worse)}."
    if unsure := [case.name for case in cases if case.versus_start.low <= 0]:
        return f"The table shows no gain over {start} with: {listed(unsure)}."
    return f"The table earns more than {start} in every case below."
