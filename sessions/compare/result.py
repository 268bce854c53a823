"""What a comparison of audited sessions holds."""

from typing import Literal, TypeAlias

import msgspec
from msgspec import Struct

from ...audit.result import DISTANCES, Interval, Metrics, Result
from ...engine.model.axes import Axes, Table
from ..store.events import Header

Status: TypeAlias = Literal["", "failed", "token cap", "unfinished", "unplayed"]
QUALITY_EPISODES = 1_000
PAIRED = ("revpar", "occupancy", "adr", *DISTANCES)
"""The metrics whose differences are tested. The others repeat `revpar`, or cannot differ."""


class AuditedSession(Struct, frozen=True):
    name: str
    path: str
    who: str
    served_models: list[str]
    seed: int
    budget: int | None
    cell_traffic: bool
    rules: str
    informed: bool
    evaluations: int
    active_seconds: float
    tokens: int
    overruled_selector: bool
    curve: list[tuple[int, float]]
    table: Table
    start: Table
    result: Result
    arm: str
    """Of its study, or nothing."""
    seat: str
    conditions: dict[str, str]
    status: Status
    header: Header
    identity: str
    """The same for a session and its copies."""
    locked_at: float
    audited_at: float
    copy_of: str = ""
    """A copy is listed, and counts for nothing."""


class Pair(Struct, frozen=True):
    """`first` minus `second`."""

    first: str
    second: str
    count: int
    """Of episodes between sessions, and of problems between groups."""
    differences: Metrics
    """Each with its own 95% interval."""
    adjusted: Metrics = {}
    """Between groups: Bonferroni intervals, which hold together over every pair and metric."""
    p_values: dict[str, float] = {}
    """Between groups: of the paired t-test, with Holm's correction over the same."""


class Spread(Struct, frozen=True):
    mean: Interval
    """Student's t over problems, within the metric's range. With one it has no width."""
    median: float
    least: float
    most: float


class Point(Struct, frozen=True):
    """What the best table so far was worth, measured after the lock. Means over problems."""

    evaluations: int
    gap: float
    composition: float


class Group(Struct, frozen=True):
    """The sessions of one arm, or of one editor under one set of conditions."""

    who: str
    sessions: int
    evaluations: float
    misleading: int
    metrics: dict[str, Spread | None]
    problems: int
    failed: int
    active_seconds: float
    tokens: float
    """Medians over sessions, as `evaluations` is."""
    quality: list[Point] = []


class Comparison(Struct, frozen=True):
    scenario: str
    axes: Axes
    sessions: list[AuditedSession]
    pairs: list[Pair]
    groups: list[Group]
    group_pairs: list[Pair]
    rankings: dict[str, list[str]]
    """Per metric, best first: of the groups if any has several sessions, else of the sessions."""
    notes: list[str]
    baseline: str = ""

    @property
    def counted(self) -> list[AuditedSession]:
        return [audited for audited in self.sessions if not audited.copy_of]

    @property
    def grouped(self) -> bool:
        return any(g.sessions > 1 for g in self.groups) or all(e.arm for e in self.sessions)


def as_document(comparison: Comparison) -> dict[str, object]:
    fields = msgspec.structs.asdict(comparison)
    del fields["axes"]
    inner = ("header", "identity")
    fields["sessions"] = [
        {key: value for key, value in msgspec.structs.asdict(audited).items() if key not in inner}
        for audited in comparison.sessions
    ]
    document: dict[str, object] = msgspec.to_builtins(fields, enc_hook=lambda table: table.tolist())
    return document
