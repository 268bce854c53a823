"""The lines of a session file. `formats.py` says how they may change."""

import time
from typing import Annotated, Literal

from msgspec import Meta, Struct
from msgspec.structs import replace

from ...audit.money import MoneyAudit
from ...audit.result import Result
from ...editors.base import Exchange, ModelSettings
from ...engine import limits
from ...engine.model.axes import Box
from ...engine.model.layout import Layout
from ...engine.model.money import Money
from ...engine.model.patch import Patch
from ...engine.model.price_limits import PriceLimits
from ...engine.model.reservations import Reservations
from ...engine.model.scenario import Regions, Scenario

type Origin = Literal["person", "editor", "both", "agent"]
"""Who shaped a patch. "both" is an editor's proposal that a person edited."""
type Goal = Literal["likeness", "revenue"]
type Action = Literal["accept", "reject", "jump", "undo", "redo"]
type Visits = list[Annotated[int, Meta(ge=0, lt=2**31)]]
type Budget = Annotated[int, Meta(ge=1, le=limits.BUDGET)]
type Minutes = Annotated[float, Meta(gt=0, le=100_000)]

FINALISTS = 5


def now() -> float:
    return int(time.time() * 1000) / 1000


class Line(
    Struct, frozen=True, gc=False, tag_field="event", omit_defaults=True, forbid_unknown_fields=True
):
    time: Annotated[float, Meta(ge=0, le=1e11)]
    """When the line was written, in seconds since 1970."""


class Evaluation(
    Struct, frozen=True, gc=False, omit_defaults=True, forbid_unknown_fields=True, kw_only=True
):
    """A table's score. A revenue session stores only its digest and its gain."""

    mismatch: Annotated[float, Meta(ge=0, le=2)] | None = None
    digest: str
    """A digest of the table, so that replay notices a change even to cells that nobody visits."""
    counts: Visits = []
    traffic: Visits | None = None
    gain: Money | None = None
    """What the table earns over the start table, on the weeks that editors see."""

    @property
    def loss(self) -> float:
        """What editors try to lower: the mismatch, or the gain with its sign turned."""
        return -self.gain.value if self.gain else self.mismatch or 0.0


class Given(Struct, frozen=True, forbid_unknown_fields=True):
    """A candidate that no editor proposed, such as a table carried over. It costs no budget."""

    parent: int
    patch: Patch
    evaluation: Evaluation


class Original(Struct, frozen=True, forbid_unknown_fields=True):
    """The session that this one copied its problem from, if that was not yet audited."""

    path: str
    time: float
    """The time on its first line, by which the session is recognised even if it is renamed."""


class Place(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """The arm, the problem and the seat that a session belongs to in a trial."""

    arm: str
    problem: int
    seat: str = ""


class Header(Line, frozen=True, tag="session"):
    format: int
    version: str
    seed: Annotated[int, Meta(ge=0, le=limits.SEED)]
    scenario: Scenario
    blind: bool
    budget: Budget | None
    cell_traffic: bool
    start: tuple[tuple[tuple[int, ...], ...], ...]
    benchmark_counts: Visits
    evaluation: Evaluation
    layout: Layout | None = None
    """How the start grid was laid out, if the session began with one."""
    max_changes: Annotated[int, Meta(ge=1, le=limits.CELLS)] | None = None
    max_shift: Annotated[int, Meta(ge=1, le=limits.PRICES)] | None = None
    keep: tuple[Box, ...] = ()
    informed: bool = False
    """Whether the session follows an audit of the same hotel, and so is no blind test."""
    carried: Given | None = None
    """Candidate 1, if the session begins there: the table that it took over from that audit, or
    the start table brought within the limits on prices."""
    originals: tuple[Original, ...] = ()
    study: Place | None = None
    finalists: Annotated[int, Meta(ge=1, le=limits.FINALISTS)] = FINALISTS
    audit_regions: Regions | None = None
    """The regions that the audit's metrics use, if they are not the ones that editors see."""
    shuffled: bool = False
    """Whether the person or agent is shown reports with their regions mislabelled, as a placebo."""
    max_edits: Annotated[int, Meta(ge=1, le=limits.CELLS)] | None = None
    """The most edits that one patch may be written with."""
    minutes: Minutes | None = None
    """A seat's time for this problem, counted from when the seat first takes it up."""
    goal: Goal = "likeness"
    reservations: Reservations | None = None
    """A fitted hotel's reservations, which the backtest plays again."""
    price_limits: PriceLimits | None = None

    @property
    def audit_scenario(self) -> Scenario:
        return replace(self.scenario, regions=self.audit_regions or self.scenario.regions)


class Turn(Line, frozen=True, tag="turn"):
    """An editor takes over, from the current table."""

    editor: str
    restarts: Annotated[int, Meta(ge=1, le=limits.RESTARTS)]
    budget: Budget | None
    """The evaluations that the editor's restarts share in a run. It is None for single steps."""
    shuffled: bool = False
    endpoint: str = ""
    model: str = ""
    settings: ModelSettings | None = None


class Adjusted(Line, frozen=True, tag="settings"):
    """The model's turn goes on with other settings."""

    settings: ModelSettings


class Ended(Line, frozen=True, tag="end"):
    """The watched editor has no more to do in its turn."""

    reason: Literal["budget", "finished", "refusals"]


class Cap(Line, frozen=True, tag="cap"):
    tokens: Annotated[int, Meta(ge=1)]


class Proposed(Line, frozen=True, tag="proposal"):
    """A valid patch with its evaluation: a new candidate."""

    candidate: int
    parent: int
    who: str
    origin: Origin
    patch: Patch
    evaluation: Evaluation
    restart: int | None = None
    step: int | None = None
    accepted: bool = False
    memo: tuple[float, ...] = ()
    exchange: Exchange | None = None
    probe: bool = False
    """Whether this was a stepped editor's try that did no better, and so awaits no decision."""


class Refused(Line, frozen=True, tag="refusal"):
    parent: int
    who: str
    restart: int
    step: int
    reason: str
    patch: Patch | None = None
    memo: tuple[float, ...] = ()
    exchange: Exchange | None = None


class Decided(Line, frozen=True, tag="decision"):
    who: str
    action: Action
    candidate: int


class Kept(Line, frozen=True, tag="keep"):
    """Some cells must from now on stay as they are in the start table, or are free again."""

    who: str
    cells: Box
    keep: bool = True


class TrafficShown(Line, frozen=True, tag="traffic"):
    """From now on evaluations have cell traffic."""

    who: str
    earlier: dict[int, Visits]
    """The cell traffic of the start table, the current table and any waiting proposal, by id."""


class Seated(Line, frozen=True, tag="seat"):
    """Someone takes up a trial's problem, for the first time or again."""

    origin: Literal["person", "agent"]


class HandedIn(Line, frozen=True, tag="hand_in"):
    """The seat has gone on to its next problem. Only the lock may follow."""


class Locked(Line, frozen=True, tag="lock"):
    candidate: int
    selected: int
    """The selector's pick. If it is not the candidate, the operator overruled it."""
    safe: bool = False
    """Whether the selector tidied each finalist before scoring it, as it does for a start grid."""
    tidied: Given | None = None
    """The selector's pick after tidying, if that changed it. It is then the locked candidate."""


class Audited(Line, frozen=True, tag="result"):
    """A likeness session has a result, and any session with reservations has money."""

    result: Result | None = None
    money: MoneyAudit | None = None


type Event = (
    Turn | Adjusted | Ended | Cap | Proposed | Refused | Decided | Kept | TrafficShown
    | Seated | HandedIn | Locked | Audited
)  # fmt: skip
