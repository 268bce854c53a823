"""All that an editor may know. A person, a model and a search get the same."""

from collections.abc import Sequence

from msgspec import Struct

from ..engine.errors import NotAllowed
from ..engine.model.axes import Axes, Table
from ..engine.model.change_rules import Rules
from ..engine.model.money import Earnings, Money
from ..engine.model.patch import Patch
from ..engine.model.report import Report


class Candidate(Struct, frozen=True, eq=False):
    """An evaluated table."""

    id: int
    table: Table
    diagnosis: Report | None
    """How it differs from the benchmark. Read it as `report`."""
    rejected: bool = False
    """Whether the operator rejected this table, so that a patch on it would be refused."""
    gain: Money | None = None
    """In a revenue session, what it earns over the start table, on the weeks that editors see."""

    @property
    def report(self) -> Report:
        if self.diagnosis is None:
            raise NotAllowed("a revenue session has no report on regions. Read the table's gain.")
        return self.diagnosis


class Step(Struct, frozen=True, eq=False):
    """A patch and what came of it: a candidate, or a refusal."""

    who: str
    parent: Candidate
    patch: Patch | None
    candidate: Candidate | None
    refusal: str
    kept: bool
    memo: tuple[float, ...]


class View(Struct, frozen=True, eq=False):
    axes: Axes
    current: Candidate
    """The table to carry on from: the operator's choice, or this restart's best since then."""
    budget_left: int | None
    history: Sequence[Step]
    """The steps so far, oldest first. Those of the editor's other restarts are left out."""
    rules: Rules
    """What a patch must obey, and the start table that they count from."""
    restart: int = 0
    stepped: bool = False
    """Whether an operator will judge the next proposal."""
    earnings: Earnings | None = None
    """In a revenue session, it prices any table for free. In a likeness session it is None."""
