"""The `explain` and `check` commands."""

from argparse import Namespace

import msgspec

from ...audit.explain.explanation import MOST_FIXES
from ...engine import limits
from ...engine.shell import shell_words
from ...sessions.export.documents import session_document
from ...sessions.export.session_report import explain_report
from ...sessions.follow_up import check_grid, explain
from ...sessions.session import Session
from ...sessions.summary import standing
from ..render.report import ReportView
from .files import note_setup
from .output import tell


def _print(session: Session, args: Namespace, document: dict[str, object]) -> None:
    found = explain(session, args.fixes)
    path, count = shell_words(session.path), len(found.fixes)
    carry = f"To go on from these fixes: repair-console new NEXT --from {path} --fixes {count}"
    tell(
        args,
        document | msgspec.structs.asdict(found),
        ReportView(explain_report(session, args.fixes), details=True),
        "",
        standing(session),
        *([carry] if count else []),
    )


def explain_command(args: Namespace) -> None:
    session = Session(args.file, write=False)
    _print(
        session,
        args,
        {
            "path": str(session.path),
            "goal": session.conditions.goal,
            "informed": session.conditions.informed,
        },
    )


def check_command(args: Namespace) -> None:
    limits.check_range("--fixes", args.fixes, 0, MOST_FIXES)
    session = check_grid(args.scenario, args.start, args.out, seed=args.seed, goal=args.goal)
    note_setup(session)
    _print(session, args, session_document(session))
