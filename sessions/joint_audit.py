"""Open sessions for their audit, and audit several as one."""

from collections.abc import Iterable
from pathlib import Path

from ..audit.money import MoneyAudit
from ..audit.progress import Progress
from ..audit.result import Result
from ..engine.errors import BadInput, RepairError
from ..engine.validation import argument
from .session import Choice, Session


def open_or_read(path: Path) -> Session:
    """Open a session for writing. If it is audited and cannot be written, open it for reading."""
    try:
        return Session(path)
    except BadInput:
        raise
    except RepairError:  # read-only, or open in another program
        session = Session(path, write=False)
        if not session.state.audited:
            raise
        return session


def audit_together(
    sessions: Iterable[Session], choice: Choice = None, progress: Progress | None = None
) -> list[Result | MoneyAudit]:
    """Audit several sessions. All are locked first, so that no result can influence another."""
    given = sessions if isinstance(sessions, Iterable) else [sessions]
    together = [argument("each session", session, Session) for session in given]
    for session in together:
        session.check_can_lock(choice, together)
    for session in together:
        session.lock(choice, together)
    return [session.audit(progress=progress) for session in together]
