"""What a model is told in a revenue session. All its money is from the weeks that editors see."""

from ...engine.model.axes import Axes
from ...engine.model.changes import few_edits, without
from ...engine.model.money import Earnings, Money
from ...engine.text import one_line
from ..view import Step, View
from .evidence import edits_text

MOST_CHANGES = 12

TASK = (
    "Change a hotel's rate grid so that it earns more, with a few changes that a manager can "
    "follow. A table's gain is its room revenue minus that of the hotel's own grid. It is measured "
    "by playing the hotel's real reservations again under the new prices, in several cases for "
    "what is not known, so it has a range. Prefer gains whose low end is above 0, move prices by "
    "about 5% to 15%, and do not let a price fall as the hotel fills. Afterwards an audit prices "
    "your current table on weeks that you have not seen."
)


def money_words(money: Money) -> str:
    return f"{money.value:+.0f} (range {money.low:+.0f} to {money.high:+.0f})"


def gain_text(view: View, earnings: Earnings) -> str:
    """The current table's gain, and what each of its changes adds to the others."""
    table, start, axes = view.current.table, view.rules.start, view.axes
    lines = [f"Your table's gain, {earnings.period}: {money_words(earnings.gain(table))}."]
    edits = few_edits(start, table, axes)
    for edit in edits[:MOST_CHANGES]:
        own = earnings.gain_over(table, without(edit, start, table, axes))
        lines.append(f"- {edits_text([edit], axes, 1)} adds {money_words(own)}")
    return "\n".join(lines)


def outcome_text(step: Step) -> str:
    """What came of a patch that was priced."""
    assert step.candidate and step.candidate.gain and step.parent.gain
    before, after = step.parent.gain.value, step.candidate.gain.value
    discarded = "Rejected by the operator" if step.candidate.rejected else "Discarded"
    return (
        f"{'Kept' if step.kept else discarded}: the gain went from {before:+.0f} to {after:+.0f}."
    )


def step_text(step: Step, axes: Axes) -> str:
    if not step.candidate or not step.patch:
        return f"- Refused: {one_line(step.refusal, 240)}"
    return f"- {edits_text(step.patch.edits[:4], axes, 3)}. {outcome_text(step)}"
