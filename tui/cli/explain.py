"""The `explain` and `check` commands."""

import shlex
from argparse import Namespace

import msgspec

from ...audit.explain.explanation import MOST_FIXES
from ...engine import limits
from ...sessions.export.documents import session_document
from ...sessions.export.why import Why
from ...sessions.follow_up import check_grid
from ...sessions.session import Session
from ...sessions.summary import standing
from ..render.why import WhyView
from ..render.words import finding_line
from .files import note_setup
from .output import tell


def _print(session: Session, args: Namespace, document: dict[str, object]) -> None:
    found, conclusion = session.explain(args.fixes), session.conclusion()
    assert conclusion
    path, count = shlex.quote(str(session.path)), len(found.fixes)
    carry = f"To go on from these fixes: repair-console new NEXT --from {path} --fixes {count}"
    tell(
        args,
        document | msgspec.structs.asdict(found),
        *(finding_line(*finding) for finding in conclusion.findings),
        *conclusion.caveats,
        WhyView(Why(conclusion, found)),
        "",
        standing(session),
        *([carry] if count else []),
    )


def explain_command(args: Namespace) -> None:
    session = Session(args.file, write=False)
    _print(session, args, {"path": str(session.path), "informed": session.conditions.informed})


def check_command(args: Namespace) -> None:
    limits.check_range("--fixes", args.fixes, 0, MOST_FIXES)
    session = check_grid(args.scenario, args.start, args.out, seed=args.seed, goal=args.goal)
    note_setup(session)
    _print(session, args, session_document(session))
