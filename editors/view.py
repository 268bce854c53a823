"""All that an editor may know. A person, a model and a search get the same."""

from collections.abc import Sequence

from msgspec import Struct

from ..engine.model.axes import Axes, Table
from ..engine.model.change_rules import Rules
from ..engine.model.patch import Patch
from ..engine.model.report import Report


class Candidate(Struct, frozen=True, eq=False):
    """An evaluated table."""

    id: int
    table: Table
    report: Report
    rejected: bool = False
    """The operator barred this table: a patch on it would be refused."""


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
    """Oldest first. It leaves out the editor's other restarts."""
    rules: Rules
    """What a patch must obey, and the start table that they count from."""
    restart: int = 0
    stepped: bool = False
    """An operator will judge the next proposal."""
