"""Regions and patches in a few words."""

from rich.text import Text

from ...audit.words import misleading_text, unvisited_text, verdict_text
from ...editors.view import Step
from ...engine.axes import Axes
from ...engine.errors import PatchError
from ...engine.patch import Patch, check_patch, edits_between, merge_edits
from ...engine.patch_text import patch_text
from ...engine.report import Row
from ...engine.text import one_line, plural
from ...sessions.session import Session
from ...sessions.state import State
from ...sessions.summary import authors

BETTER, WORSE = "bold green", "bold red"


def direction(row: Row, wordy: bool = False) -> Text:
    """Which way to move a region's prices, and by how many levels on average."""
    gap = row.gap
    if gap is None:
        return Text("too few visits", "dim italic")
    if abs(gap) < 0.15:
        if max(row.excess) >= 0.15:
            return Text("≠ mix differs" if wordy else "≠mix", "bold")
        return Text("✓ close" if wordy else "✓", "green")
    word, style = ("▼ lower ", "#2f9fd8") if gap > 0 else ("▲ raise ", "#d98212")
    size = f"{abs(gap):.{int(abs(gap) < 9.95)}f}"
    return Text((word if wordy else word[0]) + size, f"bold {style}")


def change(before: float, after: float) -> Text:
    word, style = ("better", BETTER) if after < before else ("worse", WORSE)
    if after == before:
        word, style = "same", "dim"
    elif abs(after - before) < 0.001:
        word, style = f"barely {word}", "dim"
    return Text.assemble(f"{before:.3f} → {after:.3f} ", (word, style))


def tidy_patch(step: Step, axes: Axes) -> Patch | None:
    """The step's patch, in fewer edits if a search spelled it out column by column."""
    patch = step.patch
    if patch and step.candidate and len(patch.edits) > 1:
        merged = merge_edits(edits_between(step.parent.table, step.candidate.table), axes)
        return Patch(merged, patch.rationale) if 0 < len(merged) < len(patch.edits) else patch
    return patch


def patch_words(patch: Patch | None, axes: Axes, most: int | None = 3) -> str:
    if not patch:
        return "no patch"
    try:
        check_patch(Patch(patch.edits[:most]), axes)
    except PatchError:  # a refused patch may name bands that do not exist
        return plural(len(patch.edits), "edit")
    return patch_text(patch, axes, most)


def usage(state: State) -> str:
    """What the model has cost, or nothing if there was no call."""
    if not state.calls:
        return ""
    cap = f" of {state.token_cap:,}" if state.token_cap else ""
    calls, refusals = plural(state.calls, "call"), plural(state.refusals, "refusal")
    return f"{calls}, {state.tokens:,}{cap} tokens, {refusals}"


def assumed_text(session: Session) -> str:
    """It names no key, since those would give the benchmark's rule away."""
    if not any(key.startswith(("demand", "markets")) for key in session.header.scenario.assumed):
        return ""
    return (
        "Demand is assumed from the hotel's rooms, days and prices, where the scenario is silent."
    )


def spent(state: State) -> str:
    cap = f" of {state.budget:,}" if state.budget else ""
    return f"{state.evaluations:,}{cap} evaluation{'s' * (state.evaluations != 1 or bool(cap))}"


def standing(session: Session) -> str:
    state = session.state
    stage = "audited" if state.result else "locked" if state.lock else "current"
    return (
        f"{one_line(str(session.path), 4096)}: {session.header.scenario.name}, {spent(state)}, "
        f"{stage} candidate {state.current}, training mismatch {state.mismatch:.3f}"
    )


def session_notes(session: Session) -> list[str]:
    """What a reader of an export should know."""
    state, result = session.state, session.state.result
    notes = ["This is the current table. Nothing is known yet about what it earns."]
    if result:
        untested = unvisited_text(result, session.axes.cells)
        notes = [verdict_text(result), misleading_text(result), untested]
    who = ", ".join(authors(state)) or "nobody"
    notes += [f"Edited by {who}, in {spent(state)}.", assumed_text(session)]
    return [note for note in notes if note]
