"""What the commands print of a revenue session."""

from argparse import Namespace

from rich.console import RenderableType
from rich.text import Text

from ...editors.view import Step
from ...engine.model.changes import describe_briefly
from ...engine.shell import shell_words
from ...engine.text import plain, plural
from ...sessions.export.revenue_report import priced_repair
from ...sessions.report.revenue.changes import changes
from ...sessions.report.revenue.contents import audit_report, show_report
from ...sessions.session import Session
from ...sessions.summary import words_for_money
from ..render.report import ReportView, SectionsView
from ..render.words import money_text
from .output import say, say_report, tell


def print_money(session: Session, *remarks: str, details: bool) -> None:
    """The answer and the changes, after `run` or `audit`, and then the next command."""
    path, state = shell_words(session.path), session.state
    after = list(remarks) if state.usage.calls or details else []
    if not state.audited:
        after.append(f"Audit it, once: repair-console audit {path}")
    elif (state.table != state.rules.start).any():
        after.append(f"Why, and what it assumes: repair-console explain {path}")
        after.append(f"Get your grid back with the new prices: repair-console export {path}")
    else:
        after.append(f"What this assumes: repair-console explain {path}")
    say_report(audit_report(priced_repair(session)), *after, details=details)


def show_money(session: Session) -> None:
    earnings = session.earnings()
    assert earnings
    say(ReportView(show_report(priced_repair(session), earnings)))


def total_and_changes(session: Session) -> list[RenderableType]:
    """What the current table earns in all, and each of its changes."""
    words, priced, gain = words_for_money(session), session.priced_changes(), session.state.gain
    if not priced or not gain:
        return ["The table is your grid, unchanged."]
    total = Text.assemble(f"In all, {plural(len(priced), 'change')}: ", money_text(gain, words))
    return [total, "", SectionsView([changes(priced, words)])]


def tell_priced_step(
    args: Namespace, session: Session, step: Step, document: dict[str, object]
) -> None:
    """What `apply` says: the patch's own money first, and then the new total."""
    earnings, words = session.earnings(), words_for_money(session)
    assert earnings and step.candidate and step.patch
    own = earnings.gain_over(step.candidate.table, step.parent.table)
    edits = [
        describe_briefly(edit, step.parent.table, session.axes) for edit in step.patch.edits[:3]
    ]
    more = f"; and {len(step.patch.edits) - 3:,} more" if len(step.patch.edits) > 3 else ""
    lines: list[RenderableType] = [Text.assemble("This patch: ", money_text(own, words))]
    lines += filter(None, ["; ".join(edits) + more, plain(step.patch.rationale)])
    if not step.kept:
        lines.append("It does not earn more, so it was not kept.")
    lines += ["", *total_and_changes(session)]
    if step.kept:
        lines += ["", f"To take it back: repair-console undo {shell_words(session.path)}"]
    tell(args, document | {"patch_gain": own, "changes": session.priced_changes()}, *lines)
