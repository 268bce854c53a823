"""The Python API. `docs/python.md` has worked examples."""

from ..audit.result import Interval, Result
from ..editors.base import Editor, Proposal
from ..editors.llm.settings import LlmSettings
from ..editors.view import Candidate, Step, View
from ..engine.errors import BadInput, NotAllowed, PatchError, RepairError
from ..engine.model.patch import Edit, Patch, edits_between
from .replay import Disagreement, replay
from .run.loop import run, step
from .run.turns import Outcome
from .session import Session, audit_together
from .setup import Setup, new_session

__all__ = [
    "BadInput",
    "Candidate",
    "Disagreement",
    "Edit",
    "Editor",
    "Interval",
    "LlmSettings",
    "NotAllowed",
    "Outcome",
    "Patch",
    "PatchError",
    "Proposal",
    "RepairError",
    "Result",
    "Session",
    "Setup",
    "Step",
    "View",
    "audit_together",
    "edits_between",
    "new_session",
    "replay",
    "run",
    "step",
]
