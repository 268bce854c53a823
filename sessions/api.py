"""The Python API. `docs/your-editor.md` has worked examples."""

from ..audit.conclusion import Conclusion
from ..audit.explain.explanation import Explanation
from ..audit.money import MoneyAudit
from ..audit.money_explanation import MoneyExplanation
from ..audit.result import Interval, Result
from ..editors.base import Editor, Proposal
from ..editors.llm.settings import LlmSettings
from ..editors.view import Candidate, Step, View
from ..engine.errors import BadInput, NotAllowed, PatchError, RepairError
from ..engine.fit.account import Fit
from ..engine.model.changes import Change, PricedChange
from ..engine.model.money import Earnings, Money
from ..engine.model.patch import Edit, Patch, edits_between
from ..engine.questions import Unanswered
from .compare.build import compare
from .compare.result import Comparison
from .effects import Effect, drop, effects
from .export.write import export
from .fitting import fit
from .follow_up import carry_on, check_grid, explain
from .joint_audit import audit_together
from .likeness.checkup import check_up
from .replay import Disagreement, replay
from .run.loop import run, step
from .run.turns import Outcome
from .sample import write_sample
from .session import Session
from .setup import Setup, new_session
from .store.journal import SessionMoved
from .study.closing import audit_study
from .study.runner import Standing, run_plan, study
from .study.seat import Seat

__all__ = [
    "BadInput",
    "Candidate",
    "Change",
    "Comparison",
    "Conclusion",
    "Disagreement",
    "Earnings",
    "Edit",
    "Editor",
    "Effect",
    "Explanation",
    "Fit",
    "Interval",
    "LlmSettings",
    "Money",
    "MoneyAudit",
    "MoneyExplanation",
    "NotAllowed",
    "Outcome",
    "Patch",
    "PatchError",
    "PricedChange",
    "Proposal",
    "RepairError",
    "Result",
    "Seat",
    "Session",
    "SessionMoved",
    "Setup",
    "Standing",
    "Step",
    "Unanswered",
    "View",
    "audit_study",
    "audit_together",
    "carry_on",
    "check_grid",
    "check_up",
    "compare",
    "drop",
    "edits_between",
    "effects",
    "explain",
    "export",
    "fit",
    "new_session",
    "replay",
    "run",
    "run_plan",
    "step",
    "study",
    "write_sample",
]
